/* What a variable is, given its drivers. Each stretch of bits that the drivers treat alike becomes
 * plain logic, a latch, a register or a constant. */

#include "sim/frontend/draft/prove.h"
#include "sim/frontend/draft/resolve.h"
#include "sim/frontend/draft/store.h"

/* The drivers of one stretch, cut to fit it. */
typedef struct {
  variable *variable;
  uint32_t lsb, width;
  driver *drivers;
} stretch;

/* When something is assigned, and what. `enable` is the constant 0 while nothing is. */
typedef struct {
  node_id enable, value;
} change;

static const char *stretch_name(lowering *l, const variable *v, uint32_t lsb, uint32_t width,
                                const char *suffix) {
  arena *home = &l->result->arena;
  const char *name = v->name;
  const type *t = v->type;
  while (t->kind == TYPE_ARRAY && lsb % t->element->width + width <= t->element->width) {
    name = arena_printf(home, "%s[%lld]", name, (long long)(lsb / t->element->width) + type_low(t));
    lsb %= (uint32_t)t->element->width;
    t = t->element;
  }
  if (width == t->width)
    return *suffix ? arena_printf(home, "%s%s", name, suffix) : name;
  long long step = t->kind == TYPE_BITS && type_ascends(t) ? -1 : 1;
  long long right = (t->kind == TYPE_BITS ? t->right : 0) + step * lsb;
  if (width == 1)
    return arena_printf(home, "%s[%lld]%s", name, right, suffix);
  return arena_printf(home, "%s[%lld:%lld]%s", name, right + step * (width - 1), right, suffix);
}

const char *define_name(lowering *l, const variable *v, uint32_t lsb, uint32_t width) {
  return stretch_name(l, v, lsb, width, "");
}

static node_id constant_in(lowering *l, const patch_list *list, const variable *v, uint32_t lsb,
                           uint32_t width) {
  return list ? patches_read(l, list, lsb, width, number(l, v->width, 0)) : number(l, width, 0);
}

static uint32_t add_state(lowering *l, variable *v, state s, node_id declared) {
  s.at = v->at;
  arrput(l->draft->states, s);
  arrput(l->states, ((draft_state){.owner = v, .declared = declared}));
  return array_count(l->states) - 1;
}

uint32_t define_state(lowering *l, variable *v, uint32_t lsb, uint32_t width) {
  bool given = v->type->two_state || patches_overlap(v->start, lsb, width);
  node_id initial = given ? constant_in(l, v->start, v, lsb, width) : NO_NODE;
  state s = {stretch_name(l, v, lsb, width, ""), width, initial, .origin = v->origin};
  s.is_bypassed = (v->origin == ORIGIN_USER || name_stands_in(v->name)) &&
                  ((v->usage.blocking && v->usage.read) || v->forces);
  return add_state(l, v, s, constant_in(l, v->declared, v, lsb, width));
}

static uint32_t add_helper(lowering *l, const stretch *s, uint32_t width, const char *suffix) {
  node_id zero = number(l, width, 0);
  const char *name = stretch_name(l, s->variable, s->lsb, s->width, suffix);
  return add_state(l, s->variable, (state){name, width, zero, .origin = ORIGIN_HELPER}, zero);
}

static node_id leaf(lowering *l, uint32_t index) {
  return netlist_add_leaf(l->draft, OP_STATE, index);
}

static void set_update(lowering *l, uint32_t index, region r, change c) {
  if (c.enable != l->zero) {
    l->states[index].enable[r] = c.enable;
    l->states[index].value[r] = c.value;
  }
}

static change override(lowering *l, change earlier, node_id enable, node_id value) {
  if (earlier.enable == l->zero)
    return (change){enable, value};
  return (change){either(l, earlier.enable, enable), choose(l, enable, value, earlier.value)};
}

/* When the drivers of this kind assign, and what. Where a driver's held value already includes the
 * drivers before it, its trigger alone serves as the enable, which is simpler logic. */
static change gather(lowering *l, const stretch *s, driver_kind kind, change c) {
  array_each (d, s->drivers) {
    if (d->kind != kind)
      continue;
    if (kind == DRIVER_ACTIVE || kind == DRIVER_BLOCKING ||
        ((kind == DRIVER_NONBLOCKING || kind == DRIVER_EARLY) && c.enable == l->zero))
      c = override(l, c, d->trigger, d->patch.held);
    else
      c = override(l, c, both(l, d->trigger, d->patch.enable), d->patch.value);
  }
  return c;
}

/* As gather, with an enable that is set only if the bits are assigned. */
static change gather_exactly(lowering *l, const stretch *s, driver_kind kind, change c) {
  array_each (d, s->drivers)
    if (d->kind == kind)
      c = override(l, c, both(l, d->trigger, d->patch.enable), d->patch.value);
  return c;
}

/* An NBA from a thread is made in REGION_ACTIVE, and waits in two states for REGION_NBA. */
static change defer(lowering *l, const stretch *s, change earlier) {
  change c = gather(l, s, DRIVER_DEFERRED, (change){l->zero, NO_NODE});
  if (c.enable == l->zero)
    return earlier;
  uint32_t pending = add_helper(l, s, 1, "$pending");
  uint32_t next = add_helper(l, s, s->width, "$next");
  set_update(l, pending, REGION_ACTIVE, (change){c.enable, l->one});
  set_update(l, pending, REGION_NBA, (change){l->one, l->zero});
  set_update(l, next, REGION_ACTIVE, c);
  return override(l, earlier, leaf(l, pending), leaf(l, next));
}

/* If `always @* y = a;` shares y with other processes, it assigns y only when its own result
 * changes. */
static change when_changed(lowering *l, const stretch *s, change logic) {
  node_id result = join(l, logic.enable, logic.value);
  uint32_t last = add_helper(l, s, s->width + 1, "$last");
  set_update(l, last, REGION_SETTLE, (change){l->one, result});
  return (change){both(l, logic.enable, differs(l, result, leaf(l, last))), logic.value};
}

static change then(lowering *l, change earlier, change later, node_id unless) {
  node_id enable = both(l, later.enable, invert(l, unless));
  return enable == l->zero ? earlier : override(l, earlier, enable, later.value);
}

/* Any other write shows at once, so it goes to the shadow too. It must not change the flop while
 * that holds a value whose delay has not ended. */
static node_id define_delayed_flop(lowering *l, const stretch *s, change early, uint32_t *cell) {
  const flop_group *g = s->variable->flops;
  const change none = {l->zero, NO_NODE};
  change active = gather_exactly(l, s, DRIVER_ACTIVE, none);
  change blocking = gather_exactly(l, s, DRIVER_BLOCKING, none);
  change reset = gather_exactly(l, s, DRIVER_LATE_RESET, none);
  change nba = defer(l, s, gather_exactly(l, s, DRIVER_POSTED, none));
  nba = gather_exactly(l, s, DRIVER_NONBLOCKING, nba);
  *cell = define_state(l, s->variable, s->lsb, s->width);
  node_id flop = leaf(l, *cell), awaited = g->busy->placeholder;
  if (early.enable != g->edge &&
      either(l, active.enable, either(l, blocking.enable, nba.enable)) != l->zero) {
    uint32_t assigned = add_helper(l, s, 1, "$assigned");
    set_update(l, assigned, REGION_NBA, (change){g->edge, early.enable});
    awaited = both(l, awaited, leaf(l, assigned));
  }
  change others = then(l, then(l, none, blocking, awaited), reset, l->zero);
  others = then(l, others, nba, both(l, awaited, invert(l, g->ends)));
  change all = gather(l, s, DRIVER_EARLY, none);
  if (others.enable != l->zero)
    all = (change){
        either(l, g->edge, others.enable),
        choose(l, early.enable, early.value, choose(l, others.enable, others.value, flop))};
  set_update(l, *cell, REGION_NBA, all);
  set_update(l, *cell, REGION_ACTIVE, then(l, none, active, awaited));
  uint32_t shadow = add_helper(l, s, s->width, "$shadow");
  change shown = then(l, then(l, (change){g->edge, flop}, blocking, l->zero), reset, l->zero);
  set_update(l, shadow, REGION_NBA, then(l, shown, nba, l->zero));
  set_update(l, shadow, REGION_ACTIVE, active);
  return choose(l, g->busy->placeholder, leaf(l, shadow), flop);
}

/* Returns the stretch's value. `*cell` is its state, if it has one. */
static node_id define_stretch(lowering *l, const stretch *s, uint32_t *cell) {
  variable *v = s->variable;
  const change none = {l->zero, NO_NODE};
  change early = gather_exactly(l, s, DRIVER_EARLY, none);
  if (early.enable != l->zero)
    return define_delayed_flop(l, s, early, cell);
  change logic = gather(l, s, DRIVER_LOGIC, none);
  change active = gather(l, s, DRIVER_ACTIVE, none);
  change nba = gather(l, s, DRIVER_POSTED, gather(l, s, DRIVER_BLOCKING, none));
  nba = gather(l, s, DRIVER_NONBLOCKING, defer(l, s, nba));
  change settle = gather(l, s, DRIVER_SETTLE, none);
  bool shared = active.enable != l->zero || nba.enable != l->zero || settle.enable != l->zero;
  *cell = NO_INDEX;
  if (!shared && prove_always(l, logic.enable))
    return logic.value;
  bool is_net = !ast_text_is(v->declaration, FIELD_varType, "VAR PORT");
  if (!s->drivers && (is_net || v->type->two_state || patches_find(v->start, s->lsb, s->width)) &&
      constant_in(l, v->start, v, s->lsb, s->width) ==
          constant_in(l, v->declared, v, s->lsb, s->width))
    return constant_in(l, v->start, v, s->lsb, s->width);
  *cell = define_state(l, v, s->lsb, s->width);
  set_update(l, *cell, REGION_ACTIVE, active);
  set_update(l, *cell, REGION_NBA, nba);
  set_update(l, *cell, REGION_SETTLE, settle);
  if (logic.enable == l->zero)
    return leaf(l, *cell);
  set_update(l, *cell, REGION_SETTLE, shared ? when_changed(l, s, logic) : logic);
  return shared ? leaf(l, *cell) : choose(l, logic.enable, logic.value, leaf(l, *cell));
}

static uint32_t border_index(const uint32_t *borders, uint32_t lsb) {
  uint32_t low = 0;
  for (uint32_t high = array_count(borders); low + 1 < high;) {
    uint32_t middle = (low + high) / 2;
    *(borders[middle] <= lsb ? &low : &high) = middle;
  }
  return low;
}

static uint32_t *find_borders(const variable *v) {
  uint32_t *borders = NULL;
  arrput(borders, 0);
  arrput(borders, v->width);
  array_each (d, v->drivers) {
    arrput(borders, d->patch.lsb);
    arrput(borders, d->patch.lsb + d->patch.width);
  }
  uint32_t step = (uint32_t)type_leaf(v->type)->width;
  for (uint32_t lsb = step; lsb < v->width; lsb += step)
    arrput(borders, lsb);
  sort_borders(&borders);
  return borders;
}

void define_variable(lowering *l, variable *v) {
  if (v->definition)
    return;
  uint32_t *borders = find_borders(v);
  uint32_t count = array_count(borders) - 1;
  stretch *stretches = arena_new(&l->scratch, stretch, count);
  array_each (d, v->drivers)
    for (uint32_t i = border_index(borders, d->patch.lsb);
         borders[i] < d->patch.lsb + d->patch.width; i++) {
      driver cut = *d;
      if (d->kind != DRIVER_PROCEDURE)
        cut.patch = patch_cut(l, &d->patch, borders[i], borders[i + 1] - borders[i]);
      arrput(stretches[i].drivers, cut);
    }
  patch_list *definition = arena_alloc(&l->arena, sizeof *definition + count * sizeof(patch));
  v->cells = arena_new(&l->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    stretch s = {v, borders[i], borders[i + 1] - borders[i], stretches[i].drivers};
    node_id value = define_stretch(l, &s, &v->cells[i]);
    definition->items[definition->count++] = (patch){s.lsb, s.width, l->one, value, value};
    arrfree(s.drivers);
  }
  v->definition = definition;
  arrfree(borders);
  arena_free(&l->scratch);
}

static void split_assignment(lowering *l, statement s, statement **out) {
  variable *v = l->states[s.target].owner;
  define_variable(l, v);
  if (s.kind != STATEMENT_ASSIGN) {
    s.target = v->cells[0];
    arrput(*out, s);
    return;
  }
  node_id value = s.args[0];
  uint32_t lsb = s.lsb, width = bits(l, value);
  const patch *first = patches_find(v->definition, lsb, 1);
  s.lsb = 0;
  if (first->width < width && !is_constant(l, value)) {
    s.target = add_helper(l, &(stretch){v, lsb, width, NULL}, width, "$saved");
    arrput(*out, s);
    value = leaf(l, s.target);
  }
  for (const patch *p = first;
       p < v->definition->items + v->definition->count && p->lsb < lsb + width; p++) {
    s.target = v->cells[p - v->definition->items];
    s.args[0] = slice(l, value, p->lsb - lsb, p->width);
    if (s.target != NO_INDEX)
      arrput(*out, s);
  }
}

void define_statements(lowering *l, statement **list) {
  statement *out = NULL;
  uint32_t *moved = NULL;
  array_each (s, *list) {
    arrput(moved, array_count(out));
    if (statement_sets_state(s))
      split_assignment(l, *s, &out);
    else
      arrput(out, *s);
  }
  arrput(moved, array_count(out));
  array_each (s, out)
    if (s->kind == STATEMENT_JUMP)
      s->target = moved[s->target];
  arrfree(moved);
  arrfree(*list);
  *list = out;
}
