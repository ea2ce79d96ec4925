/* Locations, refusals and memos. */
#include "sim/frontend/draft/lowering.h"

#include "sim/frontend/host/harness_tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"

struct refusal {
  location at;
  const char *what;
};

void **lowering_memo(lowering *l, memo_kind kind, uint64_t key) {
  struct memo_key whole = {kind, key};
  if (hmgeti(l->memos, whole) < 0)
    hmput(l->memos, whole, NULL);
  return &hmgetp(l->memos, whole)->value;
}

node_id now(lowering *l) {
  return l->harness ? l->harness->time->placeholder : step_tick(l);
}

node_id join_all(lowering *l, const node_id *parts, uint64_t count) {
  if (count == 1)
    return parts[0];
  node_id low = join_all(l, parts, count / 2);
  return join(l, join_all(l, parts + count / 2, count - count / 2), low);
}

location lowering_locate(lowering *l, const ast *a) {
  if (!a || a->file >= array_count(l->paths) || !l->paths[a->file])
    return (location){0};
  return (location){l->paths[a->file], a->line};
}

void lowering_refuse(lowering *l, const ast *a, const char *format, ...) {
  char what[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  struct refusal r = {lowering_locate(l, a), NULL};
  r.at.line = a ? a->line : 0;
  /* An unrolled loop comes back to the same place. */
  if (arrlen(l->refusals) && arrlast(l->refusals).at.line == r.at.line &&
      arrlast(l->refusals).at.file == r.at.file && !strcmp(arrlast(l->refusals).what, what))
    return;
  r.what = arena_strdup(&l->arena, what);
  arrput(l->refusals, r);
}

void lowering_note(lowering *l, const ast *a, const char *text) {
  void **said = lowering_memo(l, MEMO_NOTE, (uintptr_t)text);
  location at = lowering_locate(l, a);
  if (!*said && l->notes)
    fprintf(l->notes, "note: %s:%u: %s\n", at.file ? at.file : "?", at.line, text);
  *said = l;
}

/* What users call the nodes that Verilator names otherwise. */
static const char *familiar_name(const char *kind) {
  static const char *const names[][2] = {
      {"CNEW", "a class"},
      {"CMETHODCALL", "a class"},
      {"MEMBERSEL", "a member of a class or of a virtual interface"},
      {"CEXPRUSER", "C++ text in $c"},
      {"CSTMTUSER", "C++ text in $c"},
      {"SYSTEMF", "$system"},
      {"SYSTEMT", "$system"},
      {"FSCANF", "$fscanf"},
      {"SSCANF", "$sscanf"},
      {"FGETC", "$fgetc"},
      {"FUNGETC", "$ungetc"},
      {"FGETS", "$fgets"},
      {"FREAD", "$fread"},
      {"FEOF", "$feof"},
      {"FERROR", "$ferror"},
      {"FSEEK", "$fseek"},
      {"FTELL", "$ftell"},
      {"FREWIND", "$rewind"},
      {"DIST", "a $dist_ function other than $dist_uniform"},
      {"STACKTRACE", "$stacktrace"},
      {"COVER", "a coverage point"},
      {"TOSTRINGN", "%p of this type"},
      {"CVTARRAYTOARRAY", "streaming to or from a queue"},
  };
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (starts_with(kind, names[i][0]))
      return names[i][1];
  return NULL;
}

void lowering_refuse_node(lowering *l, const ast *a) {
  const char *kind = a ? ast_kind_name(a) : "node without its operand";
  const char *name = familiar_name(kind);
  if (name)
    lowering_refuse(l, a, "%s", name);
  else
    lowering_refuse(l, a, "Verilator's %s here", kind);
}

static int compare_refusals(const void *left, const void *right) {
  const struct refusal *a = left;
  const struct refusal *b = right;
  int order = strcmp(a->at.file ? a->at.file : "", b->at.file ? b->at.file : "");
  if (order)
    return order;
  return a->at.line != b->at.line ? (a->at.line < b->at.line ? -1 : 1) : strcmp(a->what, b->what);
}

bool lowering_report(lowering *l, taro_error *error) {
  if (!arrlen(l->refusals))
    return true;
  qsort(l->refusals, arrlenu(l->refusals), sizeof *l->refusals, compare_refusals);
  char text[sizeof error->message - 64];
  size_t used = 0;
  uint32_t left_out = 0;
  array_each (r, l->refusals) {
    if (r > l->refusals && !compare_refusals(r - 1, r))
      continue;
    size_t length = (size_t)snprintf(text + used, sizeof text - used, "\n%s:%u: %s",
                                     r->at.file ? r->at.file : "?", r->at.line, r->what);
    if (!left_out && used + length < sizeof text)
      used += length;
    else
      left_out++;
    if (left_out && l->notes)
      fprintf(l->notes, "not supported: %s:%u: %s\n", r->at.file ? r->at.file : "?", r->at.line,
              r->what);
    text[used] = 0;
  }
  if (left_out)
    return error_set(error, TARO_BAD_INPUT, "not supported:%s\nand %u more places%s", text,
                     left_out, l->notes ? ", which are listed above" : "");
  return error_set(error, TARO_BAD_INPUT, "not supported:%s", text);
}
