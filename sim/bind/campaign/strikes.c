/* Turns a lane's parameter into its fault or its mutant.
 *
 * The chosen bits lie side by side in rows of 32. A piece's mask is `row == 7 ? column : 0`, cut to
 * its own columns. A stuck bit has that between its state and all readers, and a flip is an upset
 * that adds it to the state. */
#include "sim/bind/campaign/passes.h"
#include "sim/netlist/known.h"

typedef struct {
  binder *binder;
  const netlist *source;
  uint32_t *firsts; /* of each strike: the state of its parameter's first limb */
  /* Of each of the source's states: the bits that are held at 0, held at 1 and flipped. */
  node_id *lows, *highs, *flips;
  bool has_begun;
} striker;

void strike_encode(const site_choice *choice, const site_piece *piece, const fault *f,
                   uint32_t limbs[LIMB_TRACE]) {
  uint32_t width = choice->table->sites[piece->site].site.width;
  uint64_t address = piece->field ? 0 : f->bit / width;
  limbs[LIMB_ROW] = piece->row;
  limbs[LIMB_COLUMN] =
      piece->field ? 1U << (piece->column + f->bit - piece->first) : (uint32_t)(f->bit % width);
  limbs[LIMB_WHEN] = f->kind == FAULT_STUCK1 ? limbs[LIMB_COLUMN] : (uint32_t)f->cycle;
  limbs[LIMB_ADDRESS] = (uint32_t)address;
  limbs[LIMB_ADDRESS + 1] = (uint32_t)(address >> 32);
}

/* Fixed limbs are states too, so that the other passes treat a replay as they did the campaign. */
static uint32_t add_parameter(binder *b, netlist *n) {
  for (uint32_t i = 0; i < PARAMETER_LIMBS; i++)
    variation_add_incidental(b, n, arena_printf(&n->arena, "$parameter%u", i), 32);
  return array_count(n->states) - PARAMETER_LIMBS;
}

static node_id limb_of(netlist *n, uint32_t first, uint32_t limb, uint64_t largest) {
  node_id leaf = netlist_add_leaf(n, OP_STATE, first + limb);
  return netlist_add_slice(n, leaf, 0, min_u32(32, bit_length(largest | 1)));
}

static node_id is_row(netlist *n, uint32_t first, const site_choice *c, const site_piece *piece) {
  node_id row = limb_of(n, first, LIMB_ROW, arrlast(c->pieces).row);
  return netlist_add_eq(n, row, netlist_add_const(n, netlist_width(n, row), piece->row));
}

static node_id mask_of(netlist *n, node_id is_chosen, node_id columns, const site_piece *piece) {
  node_id row = netlist_add_mux(n, is_chosen, columns, netlist_add_const(n, 32, 0));
  return netlist_add_slice(n, row, piece->column, (uint32_t)piece->count);
}

/* Joins a mask into those of a state, from that bit up. */
static void join_mask(netlist *n, node_id *masks, uint32_t index, uint32_t lsb, op_code op,
                      node_id mask) {
  if (index == NO_INDEX)
    return;
  node_id all = masks[index] ?: netlist_add_const(n, n->states[index].width, 0);
  node_id before = netlist_add_slice(n, all, lsb, netlist_width(n, mask));
  masks[index] = netlist_add_insert(n, all, lsb, netlist_add_binary(n, op, before, mask));
}

static void join_field(netlist *n, node_id *masks, const site_choice *c, const site_piece *piece,
                       op_code op, node_id mask) {
  const site_field *field = piece->field;
  uint32_t lsb = field->lsb + (uint32_t)piece->first - field->first;
  join_mask(n, masks, field->state, lsb, op, mask);
  join_mask(n, masks, c->table->shadows[field->state], lsb, op, mask);
}

static void add_stuck(const striker *s, netlist *n, const site_choice *c, uint32_t first) {
  array_each (piece, c->pieces) {
    const located_site *site = &c->table->sites[piece->site];
    node_id is_chosen = is_row(n, first, c, piece);
    node_id low = mask_of(n, is_chosen, limb_of(n, first, LIMB_COLUMN, UINT32_MAX), piece);
    node_id high = mask_of(n, is_chosen, limb_of(n, first, LIMB_WHEN, UINT32_MAX), piece);
    if (site->tap == NO_INDEX) {
      join_field(n, s->lows, c, piece, OP_OR, low);
      join_field(n, s->highs, c, piece, OP_OR, high);
    } else {
      uint32_t lsb = site->lsb + (uint32_t)piece->first;
      join_mask(n, s->highs, site->tap, lsb, OP_OR, low);
      join_mask(n, s->highs, site->tap, n->states[site->tap].width / 2 + lsb, OP_OR, high);
    }
  }
}

static void flip_word(const striker *s, netlist *n, uint32_t index, uint32_t first, node_id comes) {
  const memory *m = &n->memories[index];
  node_id address = netlist_add_concat(n, limb_of(n, first, LIMB_ADDRESS + 1, UINT32_MAX),
                                       limb_of(n, first, LIMB_ADDRESS, UINT32_MAX));
  address = netlist_add_slice(n, address, 0, bit_length((m->depth - 1) | 1));
  node_id mask = netlist_add_binary(n, OP_SHL, netlist_add_const(n, m->width, 1),
                                    limb_of(n, first, LIMB_COLUMN, m->width));
  node_id data = netlist_add_not(n, netlist_add_read(n, index, address));
  arrput(s->binder->bound->binding.upset_writes,
         ((memory_write){.memory = index, comes, address, data, mask}));
}

static void add_flips(const striker *s, netlist *n, const site_choice *c, uint32_t first) {
  binding *b = &s->binder->bound->binding;
  node_id is_over = variation_add_incidental(s->binder, n, "$flipped", 1);
  node_id is_now =
      netlist_add_eq(n, variation_cycle(s->binder, n), limb_of(n, first, LIMB_WHEN, UINT32_MAX));
  /* A lane without a fault must not set `is_over`, since others go on from its copies. */
  node_id has_fault = netlist_add_any(n, limb_of(n, first, LIMB_ROW, arrlast(c->pieces).row));
  node_id comes =
      netlist_add_and(n, netlist_add_and(n, is_now, has_fault), netlist_add_not(n, is_over));
  b->upset = b->upset ? netlist_add_or(n, b->upset, comes) : comes;
  arrput(b->upsets,
         ((update){.state = n->nodes[is_over].index, comes, netlist_add_const(n, 1, 1)}));
  node_id columns = netlist_add_mux(n, comes, limb_of(n, first, LIMB_COLUMN, UINT32_MAX),
                                    netlist_add_const(n, 32, 0));
  array_each (piece, c->pieces) {
    node_id is_chosen = is_row(n, first, c, piece);
    if (piece->field)
      join_field(n, s->flips, c, piece, OP_XOR, mask_of(n, is_chosen, columns, piece));
    else
      flip_word(s, n, c->table->sites[piece->site].memory, first,
                netlist_add_and(n, comes, is_chosen));
  }
}

static void begin(striker *s, netlist *n) {
  const bind_variation *v = s->binder->variation;
  bound_design *bound = s->binder->bound;
  if (v->purpose == PURPOSE_CAMPAIGN) {
    bound->parameter_state = add_parameter(s->binder, n);
    bound->parameter_limbs = PARAMETER_LIMBS;
  }
  for (uint32_t i = 0; i < array_count(v->strikes); i++) {
    const strike *own = &v->strikes[i];
    s->firsts[i] = own->is_fixed ? add_parameter(s->binder, n) : bound->parameter_state;
    (own->choice.flips ? add_flips : add_stuck)(s, n, &own->choice, s->firsts[i]);
  }
  s->has_begun = true;
}

static node_id mutant_id(const striker *s, netlist *n) {
  const bound_design *bound = s->binder->bound;
  if (!bound->parameter_limbs || !bound->design->mutants)
    return netlist_add_const(n, 32, 0);
  node_id id = limb_of(n, bound->parameter_state, LIMB_ROW, arrlast(bound->design->mutants).id);
  return netlist_add_resize(n, id, 32, false);
}

static node_id replace(netlist *n, node_id original, node_id copy, void *context) {
  striker *s = context;
  if (!s->has_begun)
    begin(s, n);
  const node *x = &s->source->nodes[original];
  if (x->op != OP_STATE)
    return copy;
  if (n->states[x->index].origin == ORIGIN_MUTANT)
    return mutant_id(s, n);
  if (n->states[x->index].origin == ORIGIN_TAP)
    return s->highs[x->index] ?: netlist_add_const(n, x->width, 0);
  if (!s->lows[x->index])
    return copy;
  return netlist_add_or(n, netlist_add_and(n, copy, netlist_add_not(n, s->lows[x->index])),
                        s->highs[x->index]);
}

static void fix_limbs(netlist *n, const strike *own, uint32_t first) {
  for (uint32_t i = 0; i < PARAMETER_LIMBS; i++) {
    n->states[first + i].initial = netlist_add_const(n, 32, own->limbs[i]);
    n->states[first + i].loaded = false;
  }
}

netlist *strikes_copy_netlist(binder *b) {
  const netlist *source = b->bound->design->netlist;
  const strike *strikes = b->variation->strikes;
  uint32_t states = array_count(source->states);
  arena scratch = {0};
  striker s = {b,
               source,
               arena_new(&scratch, uint32_t, array_count(strikes)),
               arena_new(&scratch, node_id, states),
               arena_new(&scratch, node_id, states),
               .flips = arena_new(&scratch, node_id, states)};
  netlist *n = netlist_rewrite(source, replace, &s);
  if (!s.has_begun)
    begin(&s, n);
  for (uint32_t i = 0; i < array_count(strikes); i++)
    if (strikes[i].is_fixed)
      fix_limbs(n, &strikes[i], s.firsts[i]);
  for (uint32_t i = 0; i < states; i++)
    if (s.flips[i]) {
      node_id flipped = netlist_add_binary(n, OP_XOR, netlist_add_leaf(n, OP_STATE, i), s.flips[i]);
      arrput(b->bound->binding.upsets, ((update){.state = i, netlist_add_const(n, 1, 1), flipped}));
    }
  arena_free(&scratch);
  return n;
}
