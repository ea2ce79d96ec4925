#include "tests/solve/rig.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/netlist/cone.h"

/* ---- Leaves ---- */

static node_id add_leaf_input(rig *r, uint32_t width) {
  arrput(r->inputs, arena_new(&r->logic->arena, uint32_t, limb_count(width) + 1));
  return add_input(r->logic, "", width);
}

static node_id add_random(draw_source *source) {
  rig *r = (rig *)source;
  arrput(r->randoms, array_count(r->inputs));
  return add_leaf_input(r, 32);
}

uint32_t rig_memory(rig *r, uint32_t width, const uint32_t *words, uint32_t count) {
  arrput(r->tables, arena_copy(&r->logic->arena, words, count * sizeof *words));
  return add_memory(r->logic, "", width, count);
}

static uint32_t add_table(draw_source *source, const uint32_t *words, uint32_t count) {
  return rig_memory((rig *)source, 32, words, count);
}

rig *rig_create(uint64_t seed) {
  rig *r = memory_checked(calloc(1, sizeof *r));
  r->logic = netlist_create();
  r->source = (draw_source){r->logic, add_random, .table = add_table};
  r->dice.seed = seed;
  r->seed = add_leaf_input(r, 64);
  r->solver = solver_create(SOLVER_USUAL_EFFORT);
  return r;
}

static void stop_evaluator(rig *r) {
  if (r->evaluated_nodes)
    evaluator_end(&r->values);
}

void rig_destroy(rig *r) {
  stop_evaluator(r);
  if (r->values.image)
    image_destroy(r->values.image);
  session_free(&r->session);
  solver_destroy(r->solver);
  arrfree(r->list.unknowns);
  arrfree(r->list.clauses);
  shfree(r->names);
  arrfree(r->inputs);
  arrfree(r->randoms);
  arrfree(r->tables);
  arrfree(r->drawn);
  netlist_destroy(r->logic);
  free(r);
}

void rig_set_effort(rig *r, solver_effort effort) {
  solver_destroy(r->solver);
  r->solver = solver_create(effort);
}

static node_id name_leaf(rig *r, const char *name, node_id leaf, int width) {
  shput(r->names, arena_strdup(&r->logic->arena, name), ((typed){leaf, width < 0}));
  return leaf;
}

node_id rig_unknown(rig *r, const char *name, int width) {
  node_id leaf = add_state(r->logic, name, (uint32_t)abs(width));
  arrput(r->list.unknowns, ((unknown){leaf, .number = array_count(r->logic->states)}));
  return name_leaf(r, name, leaf, width);
}

static void store(uint32_t *limbs, uint32_t width, uint64_t value) {
  for (uint32_t bit = 0; bit < width; bit += 32, value >>= 32)
    limbs[bit / 32] = (uint32_t)(width - bit < 32 ? value & ((1U << (width - bit)) - 1) : value);
}

void rig_set_state(rig *r, node_id leaf, uint64_t value) {
  store(r->inputs[r->logic->nodes[leaf].index], netlist_width(r->logic, leaf), value);
  evaluator_forget(&r->values);
}

node_id rig_state(rig *r, const char *name, int width, uint64_t value) {
  node_id leaf = add_leaf_input(r, (uint32_t)abs(width));
  rig_set_state(r, leaf, value);
  return name_leaf(r, name, leaf, width);
}

/* ---- Terms and clauses ---- */

static node_id operate(netlist *n, const char *word, typed a, typed b, bool *is_signed) {
  static const struct {
    const char *word;
    op_code ops[2];
    bool swaps, inverts;
  } table[] = {{"+", .ops = {OP_ADD, OP_ADD}},         {"-", .ops = {OP_SUB, OP_SUB}},
               {"*", .ops = {OP_MUL, OP_MUL}},         {"%", .ops = {OP_MODU, OP_MODS}},
               {"**", .ops = {OP_POW, OP_POW}},        {"<<", .ops = {OP_SHL, OP_SHL}},
               {"^", .ops = {OP_XOR, OP_XOR}},         {"<", .ops = {OP_LTU, OP_LTS}},
               {">", {OP_LTU, OP_LTS}, .swaps = true}, {">=", {OP_LTU, OP_LTS}, .inverts = true},
               {"<=", {OP_LTU, OP_LTS}, true, true},   {"==", .ops = {OP_EQ, OP_EQ}},
               {"!=", {OP_EQ, OP_EQ}, .inverts = true}};
  if (is_among(word, "&& || ->"))
    return netlist_add_binary(n, *word == '&' ? OP_AND : OP_OR,
                              *word == '-' ? netlist_add_not(n, a.value) : a.value, b.value);
  if (*word == '@')
    return netlist_add_slice(n, netlist_add_binary(n, OP_SHR, a.value, b.value), 0, 1);
  uint32_t width = max_u32(32, max_u32(netlist_width(n, a.value), netlist_width(n, b.value)));
  *is_signed = a.is_signed && b.is_signed;
  node_id sides[] = {netlist_add_resize(n, a.value, width, *is_signed),
                     netlist_add_resize(n, b.value, width, *is_signed)};
  uint32_t i = 0;
  while (i + 1 < COUNT(table) && strcmp(table[i].word, word) != 0)
    i++;
  assert_string_equal(table[i].word, word);
  node_id result = netlist_add_binary(n, table[i].ops[*is_signed], sides[table[i].swaps],
                                      sides[!table[i].swaps]);
  return table[i].inverts ? netlist_add_not(n, result) : result;
}

static typed parse(rig *r, const char *text) {
  netlist *n = r->logic;
  typed stack[16] = {0}, *top = stack + 2;
  char *rest = arena_strdup(&n->arena, text);
  for (char *word; (word = strsep(&rest, " "));) {
    bool is_signed = false;
    if (shgeti(r->names, word) >= 0) {
      *++top = shget(r->names, word);
    } else if (isdigit(word[*word == '-'])) {
      *++top = (typed){netlist_add_const(n, 32, (uint64_t)strtoll(word, NULL, 0)), true};
    } else if (*word == '[') {
      uint32_t high = (uint32_t)strtoul(word + 1, &word, 10), low = strtoul(word + 1, NULL, 10);
      *top = (typed){.value = netlist_add_slice(n, top->value, low, high - low + 1)};
    } else if (is_among(word, "! ones")) {
      top->value = netlist_add_unary(n, *word == '!' ? OP_NOT : OP_POPCOUNT, top->value);
    } else if (strcmp(word, "in") == 0) {
      top -= 2;
      top->value = netlist_add_and(n, operate(n, ">=", top[0], top[1], &is_signed),
                                   operate(n, "<=", top[0], top[2], &is_signed));
    } else {
      top--;
      top->value = operate(n, word, top[0], top[1], &is_signed);
      top->is_signed = is_signed;
    }
  }
  assert_ptr_equal(top, stack + 3);
  return *top;
}

#define FORMAT_TEXT                                                                                \
  char text[4096];                                                                                 \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  vsnprintf(text, sizeof text, format, arguments);                                                 \
  va_end(arguments)

node_id rig_term(rig *r, const char *format, ...) {
  FORMAT_TEXT;
  return parse(r, text).value;
}

void rig_add(rig *r, clause c) {
  arrput(r->list.clauses, c);
}

void rig_hard(rig *r, const char *format, ...) {
  FORMAT_TEXT;
  rig_add(r, (clause){CLAUSE_HARD, .term = parse(r, text).value,
                      .name = arena_printf(&r->logic->arena, "(%s)", text)});
}

void rig_dist(rig *r, const char *guard, const char *value, const char *items) {
  netlist *n = r->logic;
  typed term = parse(r, value);
  rig_add(r, (clause){CLAUSE_DIST, .guard = guard ? parse(r, guard).value : NO_NODE,
                      netlist_add_resize(n, term.value, 32, term.is_signed),
                      .is_signed = term.is_signed});
  char *rest = arena_strdup(&n->arena, items);
  for (char *high; (high = strsep(&rest, " "));) {
    char *weight = high;
    strsep(&weight, ":");
    const char *low = strsep(&high, ".");
    rig_add(r, (clause){CLAUSE_ITEM, .term = netlist_add_resize(n, parse(r, low).value, 32, false),
                        parse(r, high ? high + 1 : low).value, parse(r, weight + 1).value,
                        *weight == '/'});
  }
}

/* ---- Values ---- */

/* A netlist that has grown needs another image and evaluator. */
static evaluator *evaluator_of(rig *r) {
  const netlist *n = r->logic;
  if (r->evaluated_nodes != array_count(n->nodes)) {
    stop_evaluator(r);
    if (r->values.image)
      image_destroy(r->values.image);
    evaluator_start(&r->values, n);
    r->values.image = image_create(n);
    array_each (m, n->memories)
      for (uint64_t i = 0; i < m->depth; i++)
        *image_word(r->values.image, m - n->memories, i) = r->tables[m - n->memories][i];
    r->evaluated_nodes = array_count(n->nodes);
  }
  r->values.inputs = (const uint32_t *const *)r->inputs;
  return &r->values;
}

static uint32_t *limbs_of(rig *r, uint32_t index) {
  evaluator *e = evaluator_of(r);
  evaluator_forget(e);
  return image_state(e->image, r->logic->nodes[r->list.unknowns[index].leaf].index);
}

uint64_t rig_value(rig *r, node_id id) {
  return evaluator_get(evaluator_of(r), id)->value;
}

void rig_set_unknown(rig *r, uint32_t index, uint64_t value) {
  store(limbs_of(r, index), netlist_width(r->logic, r->list.unknowns[index].leaf), value);
}

void rig_assert_hard_clauses(rig *r) {
  array_each (c, r->list.clauses)
    if (c->kind == CLAUSE_HARD && (!c->guard || rig_value(r, c->guard)) && !rig_value(r, c->term))
      fail_msg("%s does not hold", c->name ?: "a clause");
}

/* ---- The host ---- */

letter rig_write(rig *r, bool begins, message_order order, const uint32_t *listed) {
  arena *a = &r->logic->arena;
  uint32_t *all = NULL;
  for (uint32_t i = 0; i < array_count(r->list.unknowns); i++)
    arrput(all, i);
  node_id *arguments = NULL;
  message m = {&r->list, begins, r->seed, order, listed ?: all};
  taro_error error = {0};
  letter l = {parsed_read(a, message_write(a, r->logic, &m, &arguments), &error),
              arena_copy(a, arguments, arrlenu(arguments) * sizeof *arguments),
              arena_copy(a, m.listed, arrlenu(m.listed) * sizeof *m.listed)};
  assert_string_equal(error.message, "");
  assert_int_equal(l.parsed->argument_count, arrlenu(arguments));
  arrfree(arguments);
  arrfree(all);
  return l;
}

session_status rig_send(rig *r, const letter *l) {
  const parsed_message *m = l->parsed;
  uint32_t *limbs = NULL;
  rig_set_state(r, r->seed, r->dice.seed << 32 | r->dice.draws++);
  for (uint32_t i = 0; i < m->argument_count; i++)
    evaluator_append(evaluator_of(r), l->arguments[i], &limbs);
  session_reply reply = session_take(&r->session, r->solver, m, limbs);
  r->failure = reply.failure;
  r->conflict = reply.warns ? "" : NULL;
  array_each (name, reply.conflict)
    r->conflict = arena_printf(&r->logic->arena, "%s%s%s", r->conflict,
                               name > reply.conflict ? " " : "", *name);
  for (uint32_t i = 0; i < m->listed_count && reply.status; i++)
    session_value(&r->session, m, m->listed[i], limbs, limbs_of(r, l->listed[i]));
  arrfree(reply.conflict);
  arrfree(limbs);
  return reply.status;
}

/* ---- The device ---- */

void rig_build_draw(rig *r) {
  arrsetlen(r->drawn, arrlenu(r->list.unknowns));
  r->outcome = draw_solution(&r->source, &r->list, r->drawn);
  array_each (u, r->list.unknowns)
    assert_int_equal(netlist_width(r->logic, r->drawn[u - r->list.unknowns]),
                     netlist_width(r->logic, u->leaf));
}

bool rig_try(rig *r) {
  array_each (input, r->randoms)
    *r->inputs[*input] = dice_word(&r->dice);
  evaluator_forget(evaluator_of(r));
  if (!rig_value(r, r->outcome.succeeds))
    return false;
  uint32_t *limbs = NULL;
  array_each (value, r->drawn)
    evaluator_append(&r->values, *value, &limbs);
  const uint32_t *next = limbs;
  for (uint32_t i = 0; next && i < array_count(r->drawn); i++) {
    uint32_t count = limb_count(netlist_width(r->logic, r->drawn[i]));
    memcpy(limbs_of(r, i), next, count * sizeof *next);
    next += count;
  }
  arrfree(limbs);
  return true;
}

draw_size rig_measure(rig *r) {
  const netlist *n = r->logic;
  bool *needed = arena_new(&r->logic->arena, bool, arrlenu(n->nodes));
  needed[r->outcome.succeeds] = true;
  array_each (value, r->drawn)
    needed[*value] = true;
  cone_complete(n, needed);
  draw_size size = {.randoms = array_count(r->randoms)};
  array_each (x, n->nodes) {
    assert_false(needed[x - n->nodes] && x->op == OP_STATE);
    size.nodes += needed[x - n->nodes] && x->args[0];
    size.reads += needed[x - n->nodes] && x->op == OP_READ;
  }
  array_each (m, n->memories)
    size.table_words += m->depth;
  return size;
}

/* Outcomes that are expected only a few times are pooled. */
void assert_distribution(const uint32_t *counts, const double *probabilities, uint32_t size,
                         const char *what) {
  double total = 0, square = 0, classes = 0, pooled = 0, pooled_expected = 0;
  for (uint32_t i = 0; i < size; i++)
    total += counts[i];
  for (uint32_t i = 0; i < size; i++) {
    if (counts[i] && probabilities[i] <= 0)
      fail_msg("%s: outcome %u is impossible", what, i);
    pooled += counts[i];
    pooled_expected += probabilities[i] * total;
    if (pooled_expected >= 10) {
      square += (pooled - pooled_expected) * (pooled - pooled_expected) / pooled_expected;
      classes++;
      pooled = pooled_expected = 0;
    }
  }
  double spread = 2 / (9 * fmax(classes, 1));
  double limit = fmax(classes, 1) * pow(1 - spread + 5.5 * sqrt(spread), 3);
  if (square > limit)
    fail_msg("%s: chi-squared is %.0f over %.0f classes", what, square, classes);
}
