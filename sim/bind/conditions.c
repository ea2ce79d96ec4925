#include "sim/bind/conditions.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/names.h"
#include "sim/options/literal.h"
#include "sim/regress/report/causes.h"

/* A comparison in the netlist, which each test may use for one of its conditions. */
typedef struct {
  const char *name;
  node_id signal, holds;
  uint32_t enable_state, value_state;
  const test *user; /* the latest */
} slot;

typedef struct pattern {
  const char *key;
  regex_t *value;
} pattern;

static node_id find_signal(const netlist *n, const char *name) {
  array_each (output, n->outputs)
    if (strcmp(output->name, name) == 0)
      return output->value;
  const named_signal *signal = names_find_signal(n, name);
  return signal ? signal->value : NO_NODE;
}

static bool add_slot(taro_sim *sim, slot **slots, const char *name, taro_error *error) {
  adapted_netlist *n = &sim->adapted;
  slot s = {.name = name, .signal = find_signal(sim->netlist, name)};
  if (!s.signal) {
    error_set(error, TARO_BAD_INPUT, "the design has no signal named '%s'", name);
    return names_suggest_signal(sim->netlist, name, error);
  }
  node_id enable = adapt_add_state(n, name, 1, &s.enable_state);
  node_id value = adapt_add_state(n, name, netlist_width(sim->netlist, s.signal), &s.value_state);
  node_id equal = adapt_add_node(n, (node){OP_EQ, 1, {s.signal, value}, 0});
  s.holds = adapt_add_node(n, (node){OP_AND, 1, {enable, equal}, 0});
  arrput(*slots, s);
  node_id *stop = &sim->main.binding.stop;
  *stop = *stop ? adapt_add_node(n, (node){OP_CONCAT, array_count(*slots), {s.holds, *stop}, 0})
                : s.holds;
  return true;
}

static bool bind_signal(taro_sim *sim, test *t, condition *c, slot **slots, taro_error *error) {
  static const uint32_t one = 1;
  while (c->slot < array_count(*slots) &&
         ((*slots)[c->slot].user == t || strcmp((*slots)[c->slot].name, c->signal) != 0))
    c->slot++;
  if (c->slot == array_count(*slots) && !add_slot(sim, slots, c->signal, error))
    return false;
  assert(*slots);
  slot *s = &(*slots)[c->slot];
  uint32_t width = netlist_width(sim->netlist, s->signal);
  uint32_t *limbs = arena_new(&sim->arena, uint32_t, limb_count(width));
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

static bool bind_text(taro_sim *sim, test *t, const condition *c, taro_error *error) {
  if (sim->can_stop_lanes)
    return error_set(error, TARO_BAD_INPUT, "it cannot go with a testbench that gives verdicts");
  if (shgeti(sim->patterns, c->text) < 0) {
    regex_t *compiled = arena_new(&sim->arena, regex_t, 1);
    if (!compile(compiled, c->text, error))
      return false;
    shput(sim->patterns, c->text, compiled);
  }
  const regex_t ***list = c->fails ? &t->rules.fails : &t->rules.passes;
  arrput(*list, shget(sim->patterns, c->text));
  sim->main.binding.marks = true;
  return true;
}

static bool bind_test(taro_sim *sim, test *t, slot **slots, taro_error *error) {
  t->rules.stop_passes = options_find(sim->options, OPTION_STOP_PASSES);
  t->rules.reports_tail =
      options_find(sim->options, OPTION_SHARD) || options_find(sim->options, OPTION_JUNIT);
  array_each (c, t->conditions)
    if (!(c->signal ? bind_signal(sim, t, c, slots, error) : bind_text(sim, t, c, error)))
      return error_prefix(error, "the %s condition %s%s%s: ", c->fails ? "fail" : "pass",
                          c->signal ? c->signal : "", c->signal ? "=" : "", c->text);
  return true;
}

bool conditions_bind(taro_sim *sim, taro_error *error) {
  slot *slots = NULL;
  bool ok = true;
  array_each (t, sim->tests)
    ok = ok && (bind_test(sim, t, &slots, error) || test_blame(t, sim->options, error));
  arrfree(slots);
  return ok;
}

void conditions_end(taro_sim *sim) {
  for (ptrdiff_t i = 0; i < shlen(sim->patterns); i++)
    regfree(sim->patterns[i].value);
  shfree(sim->patterns);
}

void conditions_take_stop(const test *t, const uint32_t *stop, size_t stride, transcript *lane) {
  array_each (c, t->conditions) {
    if (!c->signal || !(stop[c->slot / 32 * stride] >> c->slot % 32 & 1))
      continue;
    lane->has_passed |= !c->fails;
    if (!c->fails)
      continue;
    char message[512];
    snprintf(message, sizeof message, CAUSE_EXACT "%s=%s holds", c->signal, c->text);
    transcript_fail(lane, message, strlen(message));
  }
}

void conditions_judge(const test *t, transcript *lane) {
  static const char finished[] = "$finish came without the pass condition";
  static const char unloaded[] = "it ended before the $readmem that loads its program";
  if (arrlenu(lane->line))
    transcript_end_line(lane);
  if (lane->verdict != TARO_FAIL && lane->has_passed)
    lane->verdict = TARO_PASS;
  else if (lane->verdict == TARO_PASS && test_wants_pass(t))
    transcript_fail(lane, finished, strlen(finished));
  if (lane->verdict == TARO_PASS && lane->awaited & ~lane->loaded)
    transcript_fail(lane, unloaded, strlen(unloaded));
  if (lane->verdict == TARO_FAIL && !lane->message)
    lane->message = strdup("failed without a message");
}
