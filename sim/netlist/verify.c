#include "sim/netlist/verify.h"

#include <stdlib.h>
#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/format.h"
#include "sim/netlist/host/calls.h"
#include "sim/netlist/real_math.h"

/* Each check returns the rule that its item breaks, or NULL. */
#define REQUIRE(condition, fault)                                                                  \
  if (!(condition))                                                                                \
  return fault

static bool is_node(const netlist *n, node_id id) {
  return id != NO_NODE && id < array_count(n->nodes);
}

static bool has_width(const netlist *n, node_id id, uint32_t width) {
  return is_node(n, id) && netlist_width(n, id) == width;
}

static bool is_width(uint32_t width) {
  return width >= 1 && width <= NETLIST_MAX_WIDTH;
}

static bool is_time_unit(int unit) {
  return unit >= NETLIST_MIN_TIME_UNIT && unit <= NETLIST_MAX_TIME_UNIT;
}

static const char *check_node(const netlist *n, const node *x) {
  node_id id = (node_id)(x - n->nodes);
  if (id == NO_NODE)
    return NULL;
  REQUIRE(x->args[0] < id && x->args[1] < id && x->args[2] < id,
          "an argument is not an earlier node");
  const char *fault = netlist_check_node(n, x);
  if (fault || x->op != OP_CONST)
    return fault;
  REQUIRE(x->width <= 32 || (uint64_t)x->index + limb_count(x->width) <= arrlenu(n->limbs),
          "its limbs lie outside the pool");
  REQUIRE(x->width % 32 == 0 || netlist_constant(n, id)[x->width / 32] >> x->width % 32 == 0,
          "it has bits above its width");
  return NULL;
}

static const char *check_input(const netlist *n, const input_port *p) {
  (void)n;
  REQUIRE(p->name && *p->name, "it has no name");
  REQUIRE(is_width(p->width), "its width is not from 1 to 2^20");
  REQUIRE(!p->generated || p->width == 1, "a generated clock must be one bit");
  REQUIRE(!p->generated || (p->wave.first && p->wave.high && p->wave.low),
          "the times of a generated clock must be above zero");
  return NULL;
}

static const char *check_output(const netlist *n, const output_port *p) {
  REQUIRE(p->name && *p->name, "it has no name");
  REQUIRE(is_node(n, p->value), "its value is no node");
  return NULL;
}

static const char *check_state(const netlist *n, const state *s) {
  REQUIRE(s->name, "it has no name");
  REQUIRE(is_width(s->width), "its width is not from 1 to 2^20");
  REQUIRE(s->initial == NO_NODE ||
              (has_width(n, s->initial, s->width) && n->nodes[s->initial].op == OP_CONST),
          "its initial value is not a constant of its width");
  REQUIRE((uint32_t)s->origin < ORIGIN_COUNT && s->origin != ORIGIN_CONTAINER &&
              s->origin != ORIGIN_REPLY,
          "a state cannot have that origin");
  return NULL;
}

static const char *check_update(const netlist *n, const update *u) {
  REQUIRE((uint32_t)u->region < REGION_COUNT, "an update cannot lie in that region");
  REQUIRE(u->state < array_count(n->states), "there is no such state");
  REQUIRE(has_width(n, u->enable, 1), "its enable is not a node of one bit");
  REQUIRE(has_width(n, u->value, n->states[u->state].width),
          "its value is not a node as wide as the state");
  return NULL;
}

static const char *check_memory(const netlist *n, const memory *m) {
  REQUIRE(m->name, "it has no name");
  REQUIRE(is_width(m->width), "its width is not from 1 to 2^20");
  REQUIRE(m->depth > 0, "its depth is zero");
  REQUIRE(!m->is_list || m->width > 64, "a list needs more than 64 bits");
  REQUIRE(m->origin == ORIGIN_USER || m->origin == ORIGIN_TABLE || m->origin == ORIGIN_CONTAINER ||
              m->origin == ORIGIN_HELPER || m->origin == ORIGIN_REPLY || m->origin == ORIGIN_RUN,
          "a memory cannot have that origin");
  REQUIRE(m->origin != ORIGIN_REPLY || (m->width == 32 && m->depth <= REPLY_MOST_ROWS &&
                                        m == &n->memories[call_reply_memory(n)]),
          "only one memory, of up to 65,536 words of 32 bits, can hold replies");
  return NULL;
}

static const char *check_port(const netlist *n, uint32_t index, const node_id port[3]) {
  REQUIRE(index < array_count(n->memories), "there is no such memory");
  REQUIRE(is_node(n, port[0]), "its address is no node");
  REQUIRE(has_width(n, port[1], n->memories[index].width) &&
              has_width(n, port[2], n->memories[index].width),
          "its data and mask are not nodes as wide as the memory");
  return NULL;
}

static const char *check_write(const netlist *n, const memory_write *w) {
  REQUIRE((uint32_t)w->region < REGION_COUNT, "a write cannot lie in that region");
  REQUIRE(has_width(n, w->enable, 1), "its enable is not a node of one bit");
  return check_port(n, w->memory, (node_id[]){w->address, w->data, w->mask});
}

static const char *check_choice(const netlist *n, const effect *e) {
  REQUIRE(e->choice ? has_width(n, e->choice, 32) : !e->choice_count,
          "its choice is not a node of 32 bits");
  REQUIRE(e->choice_count <= (size_t)(n->effects + arrlenu(n->effects) - e) &&
              (!e->choice || e->region != REGION_PROCEDURE),
          "it cannot choose among these effects");
  for (const effect *other = e + 1; other < e + e->choice_count; other++) {
    bool is_alike = other->kind == e->kind && other->region == e->region &&
                    other->choice == e->choice && !other->choice_count &&
                    other->argument_count == e->argument_count;
    for (uint32_t i = 0; is_alike && i < e->argument_count; i++)
      is_alike = other->arguments[i].value == e->arguments[i].value;
    REQUIRE(is_alike, "an effect that it may choose is not like it");
  }
  return NULL;
}

static const char *check_format(const effect *e) {
  REQUIRE(format_argument_count(e->format) != NO_INDEX, "its format has an unknown conversion");
  REQUIRE(format_argument_count(e->format) == e->argument_count,
          "its format takes another number of arguments");
  return NULL;
}

static const char *check_call(const netlist *n, const effect *e) {
  arena scratch = {0};
  call_signature signature;
  bool is_call = call_parse(&scratch, e, &signature);
  arena_free(&scratch);
  uint32_t replies = call_reply_memory(n);
  REQUIRE(is_call, "its format names no call that it can make");
  REQUIRE(e->kind == EFFECT_CALL ||
              (replies != NO_INDEX && n->memories[replies].depth >= signature.reply_rows),
          "no memory holds its reply");
  return NULL;
}

static const char *check_effect(const netlist *n, const effect *e) {
  REQUIRE((uint32_t)e->region <= REGION_PROCEDURE, "its region is unknown");
  REQUIRE((uint32_t)e->kind < EFFECT_KIND_COUNT, "its kind is unknown");
  REQUIRE(has_width(n, e->enable, 1), "its enable is not a node of one bit");
  REQUIRE(is_time_unit(e->time_unit), "its time unit is out of range");
  REQUIRE(e->format, "it has no format");
  const char *fault = effect_calls_host(e->kind) ? check_call(n, e) : check_format(e);
  REQUIRE(!fault, fault);
  for (uint32_t i = 0; i < e->argument_count; i++) {
    const effect_argument *a = &e->arguments[i];
    REQUIRE(is_node(n, a->value), "an argument is no node");
    REQUIRE(!a->is_real || has_width(n, a->value, 64), "a real argument is not 64 bits wide");
  }
  REQUIRE(!effect_takes_descriptor(e->kind) ||
              (strncmp(e->format, "%u", 2) == 0 && has_width(n, e->arguments[0].value, 32) &&
               !e->arguments[0].is_string),
          "its format does not start with %u and a descriptor of 32 bits");
  REQUIRE(e->kind != EFFECT_LOADED ||
              (e->argument_count == 1 && has_width(n, e->arguments[0].value, 32)),
          "it does not have one argument of 32 bits");
  return check_choice(n, e);
}

/* Whether the statement has from `least` to `most` arguments, and all are nodes. */
static bool takes(const netlist *n, const statement *s, int least, int most) {
  for (int i = 0; i < 3; i++)
    if (s->args[i] == NO_NODE ? i < least : i >= most || !is_node(n, s->args[i]))
      return false;
  return true;
}

static bool can_be_hit(const netlist *n, uint32_t point) {
  return point < array_count(n->cover_points) && n->cover_points[point].kind < COVER_TOGGLE;
}

static const char *check_statement(const netlist *n, const statement *s, uint32_t count) {
  bool sets_state = s->target < array_count(n->states);
  switch (s->kind) {
  case STATEMENT_ASSIGN:
    REQUIRE(sets_state, "there is no such state");
    REQUIRE(takes(n, s, 1, 1) && has_width(n, s->args[0], n->states[s->target].width),
            "it needs one node, as wide as the state");
    return NULL;
  case STATEMENT_WRITE:
    return check_port(n, s->target, s->args);
  case STATEMENT_JUMP:
    REQUIRE(s->target <= count, "it jumps out of its procedure");
    REQUIRE(takes(n, s, 1, 1) && has_width(n, s->args[0], 1), "it needs one node, of one bit");
    return NULL;
  case STATEMENT_EFFECT:
    REQUIRE(s->target < array_count(n->effects), "there is no such effect");
    REQUIRE(takes(n, s, 0, 0), "it takes no nodes");
    return NULL;
  case STATEMENT_READMEMH:
  case STATEMENT_READMEMB:
    REQUIRE(s->target < array_count(n->memories), "there is no such memory");
    REQUIRE(takes(n, s, 1, 3), "its file name or an index is no node");
    return NULL;
  case STATEMENT_FIND_PLUSARG:
  case STATEMENT_READ_PLUSARG:
  case STATEMENT_CAN_OPEN:
    REQUIRE(sets_state, "there is no such state");
    REQUIRE(takes(n, s, 1, 1), "it needs one node");
    return NULL;
  case STATEMENT_FORMAT:
    REQUIRE(sets_state, "there is no such state");
    REQUIRE(s->effect < array_count(n->effects), "there is no such effect");
    REQUIRE(takes(n, s, 0, 0), "it takes no nodes");
    return NULL;
  case STATEMENT_MATH:
    REQUIRE(sets_state && n->states[s->target].width == 64, "there is no such state of 64 bits");
    REQUIRE(s->function < MATH_COUNT, "there is no such function");
    REQUIRE(takes(n, s, 2, 2) && has_width(n, s->args[0], 64) && has_width(n, s->args[1], 64),
            "it needs two nodes, of 64 bits");
    return NULL;
  case STATEMENT_COVER:
    REQUIRE(can_be_hit(n, s->target), "there is no such point");
    REQUIRE(takes(n, s, 1, 1) && has_width(n, s->args[0], 1), "it needs one node, of one bit");
    return NULL;
  case STATEMENT_KIND_COUNT:
    break;
  }
  return "its kind is unknown";
}

static const char *check_setup(const netlist *n, const statement *s) {
  return check_statement(n, s, array_count(n->setup));
}

static const char *check_final(const netlist *n, const statement *s) {
  return check_statement(n, s, array_count(n->final));
}

static const char *check_scope(const netlist *n, const scope *s) {
  REQUIRE(s->name, "it has no name");
  REQUIRE(s->parent == NO_INDEX || s->parent < s - n->scopes, "it does not follow its parent");
  return NULL;
}

static const char *check_signal(const netlist *n, const named_signal *s) {
  REQUIRE(s->name, "it has no name");
  REQUIRE(s->scope < array_count(n->scopes), "there is no such scope");
  REQUIRE((uint32_t)s->kind <= SIGNAL_EVENT, "its kind is unknown");
  REQUIRE(is_node(n, s->value), "its value is no node");
  REQUIRE(!s->stored || has_width(n, s->stored, netlist_width(n, s->value)),
          "`stored` is no node of its width");
  REQUIRE(s->kind != SIGNAL_REAL || has_width(n, s->value, 64), "a real has 64 bits");
  return NULL;
}

static const char *check_point(const netlist *n, const cover_point *p) {
  REQUIRE(p->kind == COVER_TOGGLE ? is_node(n, p->value) : p->value == NO_NODE,
          "a toggle, and no other point, needs a value");
  if (p->kind != COVER_BIN)
    return NULL;
  REQUIRE(p->memory < array_count(n->memories), "there is no such memory");
  const memory *m = &n->memories[p->memory];
  REQUIRE(m->width == 32 && m->depth <= NETLIST_MAX_BINS && p->address < m->depth,
          "a bin needs a word of 32 bits, in a memory of up to 2^20");
  return NULL;
}

static const char *check_hit(const netlist *n, const cover_hit *hit) {
  REQUIRE(hit->region < REGION_COUNT, "its region is unknown");
  REQUIRE(can_be_hit(n, hit->point), "there is no such point");
  REQUIRE(has_width(n, hit->enable, 1), "its enable is not a node of one bit");
  return NULL;
}

static const char *check_wait(const netlist *n, const wait_point *point) {
  REQUIRE(has_width(n, point->waiting, 1), "waiting is not a node of one bit");
  return NULL;
}

static const char *check_time(const netlist *n) {
  REQUIRE(n->wake == NO_NODE || has_width(n, n->wake, 64), "wake is not a node of 64 bits");
  REQUIRE(n->speculated == NO_NODE || has_width(n, n->speculated, 1),
          "usual is not a node of one bit");
  REQUIRE(is_time_unit(n->time_unit), "time_unit is out of range");
  REQUIRE(is_time_unit(n->time_precision), "time_precision is out of range");
  REQUIRE(n->settle_limit > 0, "settle_limit is zero");
  return NULL;
}

static bool updates_are_unique(const netlist *n, taro_error *error) {
  arena scratch = {0};
  bool *seen = arena_new(&scratch, bool, (size_t)REGION_COUNT *array_count(n->states));
  bool ok = true;
  for (uint32_t i = 0; ok && i < array_count(n->updates); i++) {
    const update *u = &n->updates[i];
    bool *flag = &seen[(size_t)u->state * REGION_COUNT + u->region];
    if (*flag)
      ok = error_set(error, TARO_BAD_INPUT, "updates[%u]: %s already has an update in this region",
                     i, n->states[u->state].name);
    *flag = true;
  }
  arena_free(&scratch);
  return ok;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Frees `names`. */
static bool names_are_unique(const char **names, const char *list, taro_error *error) {
  bool ok = true;
  if (names)
    qsort((void *)names, arrlenu(names), sizeof *names, compare_names);
  for (size_t i = 1; ok && i < arrlenu(names); i++)
    if (strcmp(names[i - 1], names[i]) == 0)
      ok = error_set(error, TARO_BAD_INPUT, "%s: two are named %s", list, names[i]);
  arrfree(names);
  return ok;
}

static bool ports_are_unique(const netlist *n, taro_error *error) {
  const char **names = NULL;
  array_each (p, n->inputs)
    if (!p->generated)
      arrput(names, p->name);
  if (!names_are_unique(names, "inputs", error))
    return false;
  names = NULL;
  array_each (p, n->outputs)
    arrput(names, p->name);
  return names_are_unique(names, "outputs", error);
}

bool netlist_check_size(const netlist *n, taro_error *error) {
  uint64_t limbs = 0;
  array_each (x, n->nodes)
    limbs += limb_count(x->width);
  array_each (s, n->states)
    limbs += limb_count(s->width);
  return (array_count(n->nodes) <= NETLIST_MAX_NODES && limbs <= NETLIST_MAX_LIMBS) ||
         error_set(error, TARO_BAD_INPUT,
                   "the design is too large: it may have %d nodes, and %d words of 32 bits in its "
                   "nodes and states",
                   NETLIST_MAX_NODES, NETLIST_MAX_LIMBS);
}

#define CHECK_EACH(list, check)                                                                    \
  for (uint32_t i = 0; i < array_count(n->list); i++)                                              \
    if ((fault = check(n, &n->list[i])) != NULL)                                                   \
  return error_set(error, TARO_BAD_INPUT, #list "[%u]: %s", i, fault)

bool netlist_verify(const netlist *n, taro_error *error) {
  const char *fault = NULL;
  CHECK_EACH(inputs, check_input);
  CHECK_EACH(memories, check_memory);
  CHECK_EACH(states, check_state);
  CHECK_EACH(nodes, check_node);
  CHECK_EACH(outputs, check_output);
  CHECK_EACH(updates, check_update);
  CHECK_EACH(writes, check_write);
  CHECK_EACH(effects, check_effect);
  CHECK_EACH(setup, check_setup);
  CHECK_EACH(final, check_final);
  CHECK_EACH(scopes, check_scope);
  CHECK_EACH(signals, check_signal);
  CHECK_EACH(unshown, check_signal);
  CHECK_EACH(cover_points, check_point);
  CHECK_EACH(cover_hits, check_hit);
  CHECK_EACH(waits, check_wait);
  fault = check_time(n);
  if (fault)
    return error_set(error, TARO_BAD_INPUT, "%s", fault);
  return netlist_check_size(n, error) && updates_are_unique(n, error) && ports_are_unique(n, error);
}
