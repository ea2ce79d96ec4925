#include "sim/verilator/draws.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/netlist/mix.h"

/* What takes the place of a comma and of the closing bracket in a call's arguments. */
typedef struct {
  const char *comma, *close;
} bracket;

typedef struct {
  arena *arena;
  FILE *out;
  const char *at, *line_start;
  const char *file; /* without its folder */
  unsigned long line;
  bracket *open;
  bool *concatenates; /* of each open bracket, in or outside a call */
  char last;          /* the first character of the last token but white space and comments */
  const char *place;  /* of the first of a run of calls that Verilator folds into one */
  uint32_t limbs;     /* how many of those are still to come */
} rewriter;

bool draws_mentioned(const char *text) {
  return strstr(text, "$random") || strstr(text, "$urandom");
}

static void copy(rewriter *r, size_t size) {
  for (const char *end = r->at + size; r->at < end; r->at++) {
    fputc(*r->at, r->out);
    if (*r->at == '\n') {
      r->line++;
      r->line_start = r->at + 1;
    }
  }
}

static bool is_at(const rewriter *r, const char *text) {
  return strncmp(r->at, text, strlen(text)) == 0;
}

/* `line NUMBER "FILE" LEVEL gives the place of the next line. */
static void follow_line_directive(rewriter *r) {
  char *name = NULL;
  unsigned long line = strtoul(r->at + strlen("`line "), &name, 10);
  name += strspn(name, " \"");
  r->file = basename(arena_copy(r->arena, name, strcspn(name, "\"\n")));
  copy(r, strcspn(r->at, "\n"));
  r->line = line - 1;
}

/* Up to and including `end`, which a backslash may escape. */
static size_t span_to(const char *start, size_t skip, const char *end, bool escapes) {
  const char *at = start + skip;
  while (*at && strncmp(at, end, strlen(end)) != 0)
    at += escapes && at[0] == '\\' && at[1] ? 2 : 1;
  return (size_t)(at - start) + (*at ? strlen(end) : 0);
}

static size_t word_size(const char *at) {
  size_t size = 0;
  while (isalnum((unsigned char)at[size]) || at[size] == '_' || at[size] == '$')
    size++;
  return size;
}

/* Copies white space, then skips that character if it is next. */
static bool take(rewriter *r, char wanted) {
  size_t space = strspn(r->at, " \t\r\n");
  if (r->at[space] != wanted)
    return false;
  copy(r, space);
  r->at++;
  return true;
}

static void open_call(rewriter *r, const char *start, bracket rest) {
  fputs(start, r->out);
  arrput(r->open, rest);
  arrput(r->concatenates, false);
}

static const char *skip_space(const char *at) {
  return at + strspn(at, " \t\r\n");
}

/* How many neighbouring items of a concatenation, from here on, are that call without arguments. */
static uint32_t count_run(const rewriter *r, const char *name) {
  if (!array_count(r->concatenates) || !arrlast(r->concatenates) || !strchr("{,", r->last))
    return 0;
  uint32_t count = 0;
  for (const char *at = r->at; strncmp(at, name, strlen(name)) == 0; at = skip_space(at + 1)) {
    at = skip_space(at + strlen(name));
    if (*at == '(' && *skip_space(at + 1) == ')')
      at = skip_space(skip_space(at + 1) + 1);
    count += *at == ',' || *at == '}';
    if (*at != ',')
      break;
  }
  return count;
}

static void rewrite_call(rewriter *r, const char *name) {
  if (!r->limbs) {
    r->place = arena_printf(r->arena, "%s:%lu:%td", r->file, r->line, r->at - r->line_start + 1);
    r->limbs = count_run(r, name) ?: 1;
  }
  uint32_t site = mix_site(r->place, --r->limbs);
  r->at += strlen(name);
  bool has_arguments = take(r, '(') && !take(r, ')');
  bool is_signed = strcmp(name, "$random") == 0;
  if (!has_arguments)
    fprintf(r->out, "%s($c32(\"taro_draw(%uU)\"))", is_signed ? "$signed" : "$unsigned", site);
  else if (strcmp(name, "$urandom_range") == 0)
    open_call(r, arena_printf(r->arena, "$c32(\"taro_draw_range(%uU,\", 32'(", site),
              (bracket){"), \",\", 32'(", "), \")\")"});
  else /* IEEE 1800 defines $random(seed) so; Verilator's own has another generator. */
    open_call(r, is_signed ? "$signed($dist_uniform(" : "$unsigned($dist_uniform(",
              (bracket){",", ", 32'sh80000000, 32'sh7fffffff))"});
}

static void rewrite_word(rewriter *r) {
  static const char *const calls[] = {"$random", "$urandom", "$urandom_range"};
  size_t size = word_size(r->at);
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    if (size == strlen(calls[i]) && is_at(r, calls[i])) {
      rewrite_call(r, calls[i]);
      return;
    }
  }
  copy(r, size);
}

static void rewrite_mark(rewriter *r) {
  const char *replacement = NULL;
  if (strchr("([{", *r->at))
    arrput(r->concatenates, *r->at == '{' && r->last != '\'');
  else if (strchr(")]}", *r->at) && array_count(r->concatenates))
    (void)arrpop(r->concatenates);
  if (array_count(r->open) > 0) {
    if (strchr("([{", *r->at))
      arrput(r->open, (bracket){0});
    else if (strchr(")]}", *r->at))
      replacement = arrpop(r->open).close;
    else if (*r->at == ',')
      replacement = arrlast(r->open).comma;
  }
  if (replacement) {
    fputs(replacement, r->out);
    r->at++;
  } else {
    copy(r, 1);
  }
}

static void rewrite_token(rewriter *r) {
  if (r->at == r->line_start && is_at(r, "`line "))
    follow_line_directive(r);
  else if (is_at(r, "\"\"\""))
    copy(r, span_to(r->at, 3, "\"\"\"", true));
  else if (is_at(r, "\""))
    copy(r, span_to(r->at, 1, "\"", true));
  else if (is_at(r, "/*"))
    copy(r, span_to(r->at, 2, "*/", false));
  else if (is_at(r, "\\")) /* an escaped name */
    copy(r, strcspn(r->at, " \t\r\n"));
  else if (word_size(r->at) > 0)
    rewrite_word(r);
  else
    rewrite_mark(r);
}

const char *draws_rewrite(arena *a, const char *text) {
  char *rewritten = NULL;
  size_t size = 0;
  rewriter r = {a, open_memstream(&rewritten, &size), text, text, "", .line = 1};
  while (*r.at) {
    char first = isspace((unsigned char)*r.at) || is_at(&r, "/*") ? r.last : *r.at;
    rewrite_token(&r);
    r.last = first;
  }
  fclose(r.out);
  arrfree(r.open);
  arrfree(r.concatenates);
  const char *result = arena_copy(a, rewritten, size);
  free(rewritten);
  return result;
}
