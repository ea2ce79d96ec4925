/* Pass and fail conditions.
 *
 * `--pass done=1` becomes a bit of binding.stop: `enable & (done == value)`. Each lane is loaded
 * with its test's `enable` and `value`. A condition on text is matched by the host as lines are
 * printed, and ends the lane at the next RECORD_MARK. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/passes.h"
#include "sim/options/literal.h"

/* A comparison in the netlist, which each test may use for one of its conditions. */
typedef struct {
  const char *name;
  node_id signal;
  uint32_t enable_state, value_state;
  const test *user; /* the latest */
} comparator;

typedef struct pattern {
  const char *key;
  line_pattern *value;
} pattern;

static bool add_comparator(binder *b, comparator **comparators, const char *name,
                           taro_error *error) {
  netlist *n = b->netlist;
  comparator s = {.name = name, .signal = names_find_value(b->netlist, name)};
  if (!s.signal) {
    error_set(error, TARO_BAD_INPUT, "the design has no signal named '%s'", name);
    return names_suggest_signal(b->netlist, name, error);
  }
  node_id enable = bind_add_state(n, name, 1);
  node_id value = bind_add_state(n, name, netlist_width(n, s.signal));
  node_id holds = netlist_add_and(n, enable, netlist_add_eq(n, s.signal, value));
  s.enable_state = n->nodes[enable].index;
  s.value_state = n->nodes[value].index;
  arrput(*comparators, s);
  node_id *stop = &b->bound->binding.stop;
  *stop = *stop ? netlist_add_concat(n, holds, *stop) : holds;
  return true;
}

static bool bind_signal(binder *b, test *t, condition *c, comparator **comparators,
                        taro_error *error) {
  static const uint32_t one = 1;
  while (c->stop_bit < array_count(*comparators) &&
         ((*comparators)[c->stop_bit].user == t ||
          strcmp((*comparators)[c->stop_bit].name, c->signal) != 0))
    c->stop_bit++;
  if (c->stop_bit == array_count(*comparators) && !add_comparator(b, comparators, c->signal, error))
    return false;
  assert(*comparators);
  comparator *s = &(*comparators)[c->stop_bit];
  uint32_t width = netlist_width(b->netlist, s->signal);
  uint32_t *limbs = arena_new(&b->bound->arena, uint32_t, limb_count(width));
  s->user = t;
  c->width = width;
  c->value = limbs;
  arrput(t->presets, ((preset){s->enable_state, &one}));
  arrput(t->presets, ((preset){s->value_state, limbs}));
  return literal_value(c->text, width, limbs, error);
}

enum { MOST_PATTERN_ITEMS = 10000, DEEPEST_PATTERN = 64 };

/* The last character of the item that starts at `at`. */
static const char *item_end(const char *at) {
  if (*at == '\\')
    return at + (at[1] != '\0');
  const char *first = at + 1 + (at[1] == '^');
  return *at == '[' && *first ? strchr(first + 1, ']') ?: at : at;
}

/* regcomp copies what a + or a count repeats, so a banner of forty plus signs would never end. */
static bool is_small(const char *text) {
  double sums[DEEPEST_PATTERN] = {0}, last = 0;
  int depth = 0;
  for (const char *at = text; *at; at = item_end(at) + 1) {
    if (*at == '(') {
      if (++depth == DEEPEST_PATTERN)
        return false;
      sums[depth] = last = 0;
      continue;
    }
    char *end = NULL;
    double copies = *at == '+' ? 2 : *at == '{' ? (double)strtoul(at + 1, &end, 10) + 1 : 1;
    if (end && *end == ',')
      copies += (double)strtoul(end + 1, &end, 10);
    at = end && *end == '}' ? end : at;
    bool repeats = end || strchr("+*?", *at);
    sums[depth] -= repeats ? last : 0;
    last = repeats ? last * copies + 1 : *at == ')' && depth ? sums[depth--] : 1;
    if ((sums[depth] += last) > MOST_PATTERN_ITEMS)
      return false;
  }
  return true;
}

static bool compile(regex_t *compiled, const char *text, taro_error *error) {
  for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
    if (at[1] == 'd' || at[1] == 'n') /* each would silently match that letter */
      return error_set(error, TARO_BAD_INPUT, "%s",
                       at[1] == 'd' ? "write [0-9] for \\d"
                                    : "it is matched with one line at a time");
  if (!is_small(text))
    return error_set(error, TARO_BAD_INPUT,
                     "it repeats or nests too much; write \\+ for a plus sign");
  int code = regcomp(compiled, text, REG_EXTENDED | REG_NOSUB);
  char reason[256] = "";
  if (code)
    regerror(code, compiled, reason, sizeof reason);
  return !code || error_set(error, TARO_BAD_INPUT, "%s", reason);
}

static bool is_required_character(const char *at) {
  return isascii(*at) && !strchr(".[]()*+?{}|^$\\", *at) && !(at[1] && strchr("*+?{", at[1]));
}

/* The longest plain stretch of each alternative, outside any group: "^TEST (.*)ED|time *out" gives
 * "TEST " and "time". */
static const char **find_clues(arena *a, const char *text) {
  if (strstr(text, "[:") || strstr(text, "[=") ||
      strstr(text, "[.")) /* item_end does not know these */
    return NULL;
  const char **clues = NULL, *best = NULL;
  size_t length = 0, longest = 0;
  int depth = 0;
  for (const char *at = text; depth >= 0; at = item_end(at) + 1) {
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    length = !depth && *at && is_required_character(at) ? length + 1 : 0;
    best = length > longest ? at + 1 - length : best;
    longest = length > longest ? length : longest;
    if (*at && (depth || *at != '|'))
      continue;
    if (!longest)
      break;
    arrput(clues, arena_copy(a, best, longest));
    longest = 0;
    if (!*at)
      return clues;
  }
  arrfree(clues);
  return NULL;
}

static bool bind_text(binder *b, test *t, const condition *c, taro_error *error) {
  if (b->ends_lanes)
    return error_set(error, TARO_BAD_INPUT, "it cannot go with a testbench that gives verdicts");
  if (shgeti(b->bound->patterns, c->text) < 0) {
    line_pattern *compiled = arena_new(&b->bound->arena, line_pattern, 1);
    if (!compile(&compiled->regex, c->text, error))
      return false;
    compiled->clues = find_clues(&b->bound->arena, c->text);
    shput(b->bound->patterns, c->text, compiled);
  }
  const line_pattern ***list = c->fails ? &t->rules.fails : &t->rules.passes;
  arrput(*list, shget(b->bound->patterns, c->text));
  b->bound->binding.marks = true;
  return true;
}

static bool bind_test(binder *b, test *t, comparator **comparators, taro_error *error) {
  t->rules.stop_passes = b->settings->stop_passes;
  t->rules.reports_tail = b->settings->is_sharded || b->settings->junit || b->settings->html;
  array_each (c, t->conditions)
    if (!(c->signal ? bind_signal(b, t, c, comparators, error) : bind_text(b, t, c, error)))
      return error_prefix(error, "the %s condition %s%s%s: ", c->fails ? "fail" : "pass",
                          c->signal ? c->signal : "", c->signal ? "=" : "", c->text);
  return true;
}

bool conditions_bind(binder *b, taro_error *error) {
  comparator *comparators = NULL;
  bool ok = true;
  array_each (t, b->bound->tests)
    ok = ok && (bind_test(b, t, &comparators, error) || test_blame(t, error));
  arrfree(comparators);
  return ok;
}

void conditions_free(bound_design *bound) {
  for (ptrdiff_t i = 0; i < shlen(bound->patterns); i++) {
    regfree(&bound->patterns[i].value->regex);
    arrfree(bound->patterns[i].value->clues);
  }
  shfree(bound->patterns);
}
