#include "sim/bind/harness/harness.h"

#include <stdlib.h>

#include "sim/bind/harness/quiet.h"
#include "sim/bind/names.h"

/* ---- What the front end has made ---- */

/* Its index among the effects, or NO_INDEX. */
static uint32_t find_import(const design *d, const char *name) {
  uint32_t function = design_harness_function(d, name);
  array_each (e, d->netlist->effects)
    if (e->kind == EFFECT_REQUEST && call_kind_of(e) == CALL_IMPORT && e->argument_count == 1 &&
        strchr(e->format, ':') && strtoul(strchr(e->format, ':') + 1, NULL, 10) == function)
      return (uint32_t)(e - d->netlist->effects);
  return NO_INDEX;
}

static effect_argument *argument_of(const binder *b, const char *import) {
  return b->netlist->effects[find_import(b->bound->design, import)].arguments;
}

/* NO_NODE if nothing reads it. */
static node_id find_state(const netlist *n, const char *name) {
  array_each (x, n->nodes)
    if (x->op == OP_STATE && n->states[x->index].origin == ORIGIN_HELPER &&
        strcmp(n->states[x->index].name, name) == 0)
      return (node_id)(x - n->nodes);
  return NO_NODE;
}

static uint32_t input_lsb(const netlist *n, uint32_t input) {
  uint32_t lsb = 0;
  while (input-- > 0)
    lsb += n->inputs[input].width;
  return lsb;
}

static uint32_t port_bits(const netlist *n) {
  return input_lsb(n, array_count(n->inputs));
}

static node_id input_value(netlist *n, uint32_t inputs_state, uint32_t input) {
  return netlist_add_slice(n, netlist_add_leaf(n, OP_STATE, inputs_state), input_lsb(n, input),
                           n->inputs[input].width);
}

static node_id replace_input(netlist *n, node_id original, node_id copy, void *inputs_state) {
  (void)original;
  const node *x = &n->nodes[copy];
  return x->op == OP_INPUT ? input_value(n, *(uint32_t *)inputs_state, x->index) : copy;
}

static bool has_argument(const design *d, const char *import, uint32_t least, uint32_t most) {
  uint32_t index = find_import(d, import);
  node_id value = index == NO_INDEX ? NO_NODE : d->netlist->effects[index].arguments->value;
  return value && netlist_width(d->netlist, value) >= least &&
         netlist_width(d->netlist, value) <= most &&
         (least < most || netlist_constant(d->netlist, value));
}

netlist *harness_copy_netlist(const design *d, taro_error *error) {
  const netlist *n = d->netlist;
  node_id inputs = find_state(n, HARNESS_INPUTS);
  uint32_t bits = port_bits(n) + HARNESS_FLAG_BITS, settings = 32 * harness_settings_rows(bits);
  if (inputs && netlist_width(n, inputs) == bits &&
      has_argument(d, HARNESS_MAIN, settings, settings) &&
      has_argument(d, HARNESS_EVAL, HARNESS_FINISH_BITS, NETLIST_MAX_WIDTH))
    return netlist_rewrite(n, replace_input, &(uint32_t){n->nodes[inputs].index});
  error_set(error, TARO_BAD_INPUT, "the design's process for its harness is malformed");
  return NULL;
}

/* ---- Inputs and the clock ---- */

static bool refuse_other_drivers(const binder *b, taro_error *error) {
  const run_settings *s = b->settings;
  const char *other = s->held ? "--reset or --set" : s->testbench ? "--testbench" : NULL;
  array_each (t, b->bound->tests)
    other = other ?: t->recording ? "a recording" : t->sets ? "a test's \"set\"" : NULL;
  if (other)
    return error_set(error, TARO_BAD_INPUT, "the harness drives the inputs, so %s cannot", other);
  return !s->clocks || (arrlenu(s->clocks) == 1 && !strchr(s->clocks->value, ':')) ||
         error_set(
             error, TARO_BAD_INPUT,
             "the harness makes the clocks, so --clock only names the one that counts cycles");
}

/* Sets the input's index, or NO_INDEX if the clock is no input or there is none. */
static bool choose_clock(binder *b, uint32_t *input, taro_error *error) {
  netlist *n = b->netlist;
  const netlist *original = b->bound->design->netlist;
  binding *clocking = &b->bound->binding;
  const setting *given = b->settings->clocks;
  *input = given ? names_find_input(n, given->value, &(taro_error){0}) : clocks_guess_main(b);
  const named_signal *signal =
      given && *input == NO_INDEX ? names_find_signal(n, given->value) : NULL;
  if (given && *input == NO_INDEX && !signal)
    return names_find_input(n, given->value, error) != NO_INDEX || setting_blame(given, error);
  const node *x = signal ? &original->nodes[original->signals[signal - n->signals].value] : NULL;
  *input = x && x->op == OP_INPUT ? x->index : *input;
  clocking->counted = signal ? signal->value
                      : *input == NO_INDEX
                          ? NO_NODE
                          : input_value(n, n->nodes[find_state(n, HARNESS_INPUTS)].index, *input);
  clocking->cycle = clocking->counted ? CYCLE_SIGNAL : CYCLE_POINT;
  b->bound->clock_name = given ? given->value : *input == NO_INDEX ? NULL : n->inputs[*input].name;
  if (!clocking->counted)
    notes_add(b->notes, "no clock: each eval() that changes something counts as a cycle, unless "
                        "--clock names a signal");
  return !clocking->counted || netlist_width(n, clocking->counted) == 1 ||
         error_set(error, TARO_BAD_INPUT, "--clock: %s has several bits", b->bound->clock_name);
}

/* ---- The settings ---- */

static void put_mask(const binder *b, uint32_t clock, bool is_low, uint32_t *mask) {
  const design *d = b->bound->design;
  const netlist *n = d->netlist;
  arena scratch = {0};
  bool *is_quiet = quiet_find(
      &scratch, (quiet_question){n, &n->effects[find_import(d, HARNESS_EVAL)],
                                 find_state(n, HARNESS_TIME), is_low ? clock : NO_INDEX});
  if (clock != NO_INDEX && !is_low)
    is_quiet[clock] = false; /* its rise may be the last cycle */
  for (uint32_t i = 0, bit = 0; i <= array_count(n->inputs); i++)
    for (uint32_t end = bit + (i < array_count(n->inputs) ? n->inputs[i].width : 1); bit < end;
         bit++)
      mask[bit / 32] |= (uint32_t)is_quiet[i] << bit % 32;
  arena_free(&scratch);
}

static uint32_t find_flags(const binder *b) {
  const setting *init = settings_find(b->settings->all, OPTION_INIT);
  uint32_t flags = b->settings->init << HARNESS_INIT_SHIFT;
  flags |= (init && !init->is_default) || b->settings->has_zero_x ? HARNESS_INIT_IS_GIVEN : 0;
  array_each (s, b->netlist->setup)
    flags |= s->kind == STATEMENT_FIND_PLUSARG ? HARNESS_READS_PLUSARGS : 0;
  array_each (t, b->bound->tests)
    flags |= t->cycles ? HARNESS_HAS_LIMIT : 0;
  return flags;
}

static void fill_settings(const binder *b, uint32_t clock) {
  netlist *n = b->netlist;
  effect_argument *argument = argument_of(b, HARNESS_MAIN);
  uint32_t width = netlist_width(n, argument->value), rows = limb_count(width);
  uint32_t *settings = arena_new(&n->arena, uint32_t, rows), *masks = settings + SETTING_MASKS;
  settings[SETTING_FLAGS] =
      (*netlist_constant(n, argument->value) & HARNESS_SHOWS_NAME) | find_flags(b);
  settings[SETTING_CLOCK] = clock == NO_INDEX ? UINT32_MAX : input_lsb(n, clock);
  put_mask(b, clock, false, masks);
  put_mask(b, clock, true, masks + (rows - SETTING_MASKS) / 2);
  argument->value = netlist_add_limbs(n, width, settings);
}

/* ---- Exports ---- */

static bool can_write(const design *d) {
  array_each (f, d->dpi_functions)
    if (f->scope != NO_INDEX && (!f->is_harness || strcmp(f->name, HARNESS_WRITE) == 0))
      return true;
  return false;
}

/* A harness's writes arrive one at a time, and no latch or assertion may see only some of them. Its
 * process has no time to wake until it has the next inputs, and keeps all others waiting anyway. */
static void hold_logic(const binder *b) {
  netlist *n = b->netlist;
  if (!n->wake || !can_write(b->bound->design))
    return;
  node_id is_asleep = netlist_add_or(
      n,
      netlist_add_not(n,
                      netlist_add_binary(n, OP_EQ, n->wake, netlist_add_const(n, 64, UINT64_MAX))),
      netlist_add_binary(n, OP_EQ, netlist_add_leaf(n, OP_TIME, 0), netlist_add_const(n, 64, 0)));
  array_each (u, n->updates)
    u->enable = u->region == REGION_SETTLE ? netlist_add_and(n, u->enable, is_asleep) : u->enable;
  array_each (w, n->writes)
    w->enable = w->region == REGION_SETTLE ? netlist_add_and(n, w->enable, is_asleep) : w->enable;
  array_each (e, n->effects)
    e->enable = e->region == REGION_SETTLE ? netlist_add_and(n, e->enable, is_asleep) : e->enable;
}

static void note_kept_memories(const binder *b) {
  enum { CHEAP_BITS = 8 << 12 };
  array_each (m, b->bound->design->members)
    if (m->use == MEMBER_KEPT && m->width * member_elements(m) > CHEAP_BITS)
      notes_add(
          b->notes,
          "the harness may keep a pointer into %s, so each eval compares all of that memory. It is "
          "far faster if it only indexes it, or gives its address straight to memcpy or fread",
          m->path);
}

bool harness_bind(binder *b, taro_error *error) {
  const netlist *n = b->netlist;
  uint32_t clock = NO_INDEX;
  if (!refuse_other_drivers(b, error) || !drives_bind_given(b, error))
    return false;
  b->bound->host.time_limit = b->settings->time_limit;
  b->uses = input_uses_find(&b->bound->arena, b->bound->design->netlist);
  if (!choose_clock(b, &clock, error))
    return false;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    b->drives[i] = (drive){DRIVE_CONSTANT, .value = arena_new(&b->bound->arena, uint32_t,
                                                              limb_count(n->inputs[i].width))};
  resets_bind_gated(b, clock);
  fill_settings(b, clock);
  hold_logic(b);
  note_kept_memories(b);
  array_each (s, n->states)
    if (s->origin == ORIGIN_HELPER && strcmp(s->name, HARNESS_TIME) == 0 && s->width == 64)
      b->bound->harness_time = netlist_add_leaf(b->netlist, OP_STATE, (uint32_t)(s - n->states));
  return true;
}

/* ---- $finish ---- */

/* A page of a memory has two arguments, and the user's exports have a place. */
static bool is_look(const netlist *n, const effect *e, uint32_t width) {
  return e->kind == EFFECT_REQUEST && call_kind_of(e) == CALL_RETURN && !e->at.file &&
         e->argument_count == 1 && netlist_width(n, e->arguments->value) == width;
}

void harness_bind_finishes(binder *b) {
  netlist *n = b->netlist;
  effect *eval = &n->effects[find_import(b->bound->design, HARNESS_EVAL)];
  uint32_t index = array_count(n->states), count = 0;
  node_id none = netlist_add_const(n, HARNESS_FINISH_BITS, 0), never = netlist_add_const(n, 1, 0);
  arrput(n->states, ((state){"$finish", HARNESS_FINISH_BITS, none, .origin = ORIGIN_RUN}));
  node_id made = netlist_add_leaf(n, OP_STATE, index);
  update updates[REGION_COUNT];
  for (region r = 0; r < REGION_COUNT; r++)
    updates[r] = (update){.region = r, index, r == eval->region ? eval->enable : never, none};
  array_each (e, n->effects) {
    if (e->kind != EFFECT_FINISH)
      continue;
    count += count < (1 << HARNESS_FINISH_BITS) - 1;
    node_id which = netlist_add_const(n, HARNESS_FINISH_BITS, count);
    array_each (s, e->region == REGION_PROCEDURE ? n->setup : NULL)
      if (s->kind == STATEMENT_EFFECT && s->target == e - n->effects)
        *s = (statement){
            STATEMENT_ASSIGN, index, {netlist_add_mux(n, e->enable, which, made)}, .at = s->at};
    if (e->region != REGION_PROCEDURE) {
      update *u = &updates[e->region];
      u->value = netlist_add_mux(n, e->enable, which, u->value);
      u->enable = netlist_add_or(n, u->enable, e->enable);
    }
    e->enable = never;
  }
  for (region r = 0; r < REGION_COUNT; r++)
    if (!netlist_is_zero(n, updates[r].enable))
      arrput(n->updates, updates[r]);
  uint32_t width = netlist_width(n, eval->arguments->value);
  array_each (e, n->effects)
    if (e == eval || is_look(n, e, width))
      e->arguments->value = netlist_add_binary(n, OP_OR, e->arguments->value,
                                               netlist_add_resize(n, made, width, false));
}
