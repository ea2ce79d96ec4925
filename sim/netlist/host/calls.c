#include "sim/netlist/host/calls.h"

#include <ctype.h>
#include <stdlib.h>

#define X(name, word, arguments, targets) [CALL_##name] = {word, arguments, targets},
static const struct {
  const char *name;
  uint32_t arguments, targets;
} calls[] = {CALLS(X)};
#undef X

const char *call_name(call_kind kind) {
  return calls[kind].name;
}

uint32_t call_fewest_arguments(call_kind kind) {
  return calls[kind].arguments;
}

call_kind call_kind_of(const effect *e) {
  size_t length = strcspn(e->format, " :");
  call_kind kind = 0;
  while (kind < CALL_KIND_COUNT &&
         (strncmp(calls[kind].name, e->format, length) != 0 || calls[kind].name[length]))
    kind++;
  return kind;
}

bool call_only_reads(const effect *e) {
  return e->kind == EFFECT_REQUEST && !e->choice && call_is_read(call_kind_of(e));
}

bool call_may_print(const effect *e) {
  return e->kind == EFFECT_PRINT || e->kind == EFFECT_WRITE ||
         (effect_calls_host(e->kind) && !call_only_reads(e));
}

/* `*at` is at the space before it. */
static bool parse_target(const char **at, call_signature *signature) {
  char letter = (*at)[1], *end;
  if (!letter || !strchr("bsr", letter) || !isdigit((unsigned char)(*at)[2]))
    return false;
  unsigned long width = strtoul(*at + 2, &end, 10);
  if (!width || width > NETLIST_MAX_WIDTH || (letter == TARGET_REAL && width != 64))
    return false;
  signature->targets[signature->target_count++] =
      (call_target){(target_kind)letter, (uint32_t)width, signature->reply_rows};
  signature->reply_rows += limb_count((uint32_t)width);
  *at = end;
  return signature->reply_rows <= REPLY_MOST_ROWS;
}

static bool fits_kind(const effect *e, const call_signature *signature) {
  if (e->kind == EFFECT_REQUEST)
    return signature->kind != CALL_CONSTRAIN;
  return (call_runs_code(signature->kind) || signature->kind == CALL_CONSTRAIN) &&
         !signature->target_count;
}

bool call_parse(arena *a, const effect *e, call_signature *signature) {
  const char *at = e->format + strcspn(e->format, " :");
  *signature = (call_signature){
      call_kind_of(e), arena_new(a, call_target, strcspn(at, ":") / 3 + 1), .reply_rows = 1};
  while (*at == ' ')
    if (!parse_target(&at, signature))
      return false;
  signature->text = at + (*at == ':');
  if ((*at && *at != ':') || signature->kind == CALL_KIND_COUNT || !fits_kind(e, signature) ||
      e->argument_count < calls[signature->kind].arguments ||
      signature->target_count < calls[signature->kind].targets)
    return false;
  if (call_gives_words(signature->kind))
    signature->reply_rows =
        signature->targets[2].row + call_most_entries(signature) * call_entry_rows(signature);
  return true;
}

uint32_t call_reply_memory(const netlist *n) {
  array_each (m, n->memories)
    if (m->origin == ORIGIN_REPLY)
      return (uint32_t)(m - n->memories);
  return NO_INDEX;
}

bool call_any_waits(const netlist *n) {
  array_each (e, n->effects)
    if (e->kind == EFFECT_REQUEST && e->region != REGION_PROCEDURE)
      return true;
  return false;
}
