/* Selections. Verilator has rebased the indices to zero, and has added no checks of their range:
 * here a read outside it gives zeros, and a write there is dropped. */
#include "sim/frontend/execute/place.h"

#include <stdlib.h>
#include <string.h>

#include "sim/frontend/builtin/container.h"
#include "sim/frontend/execute/index.h"

/* In a wider vector, multiplexers find an element of a packed array sooner than a shift does. */
enum { WIDE_FIELD = 64 };

bool is_place(const ast *a) {
  return ast_is_selection(a) || container_is_element(a);
}

place place_nowhere(lowering *l, uint32_t width) {
  return (place){.memory = NO_INDEX, .valid = l->one, .words = 1, .span = width, .width = width};
}

place place_of_value(lowering *l, node_id value) {
  place p = place_nowhere(l, bits(l, value));
  p.value = value;
  return p;
}

place place_in_memory(lowering *l, uint32_t memory_index, node_id address, node_id valid) {
  place p = place_nowhere(l, l->draft->memories[memory_index].width);
  p.memory = memory_index;
  p.address = address;
  p.valid = valid;
  return p;
}

static bool is_refused(const place *p) {
  return !p->variable && p->memory == NO_INDEX && !p->value;
}

/* A parameter, or a variable that nothing assigns but its declaration. */
static bool is_fixed(const variable *v) {
  return v->declared && v->declared == v->start && !v->drivers && !is_overlaid(v) &&
         !v->type->has_defaults && v->usage.writers == !ast_child(v->declaration, LIST_valuep) &&
         patches_find(v->declared, 0, v->width);
}

static place find_variable(lowering *l, ast *a) {
  variable *v = variable_of(l, a);
  if (v && v->container)
    lowering_refuse(l, a, "this use of a whole queue, dynamic array or associative array");
  if (!v || v->container)
    return place_nowhere(l, width_of(l, a));
  if (v->memory != NO_INDEX) {
    place p = place_in_memory(l, v->memory, number(l, 1, 0), l->one);
    p.words = type_leaf_count(v->type);
    return p;
  }
  place p = place_nowhere(l, v->width);
  if (!ast_has(a, FLAG_WRITTEN) && v->floats && l->run->floats_high)
    p.value = either(l, read_variable(l, v), read_variable(l, v->floats));
  else if (!ast_has(a, FLAG_WRITTEN) && is_fixed(v))
    p.value = patches_read(l, v->start, 0, v->width, v->placeholder);
  else
    p.variable = v;
  return p;
}

/* Moves the start of the place up by a constant, and gives it a new width. */
static void narrow(lowering *l, place *p, uint64_t offset, uint32_t width) {
  if (p->shift) {
    uint32_t room = max_u32(bits(l, p->shift), width_for(offset)) + 1;
    p->shift = offset ? apply_number(l, OP_ADD, resize(l, p->shift, room), offset) : p->shift;
  } else if (offset >= p->span) {
    p->valid = l->zero;
  } else {
    p->lsb += (uint32_t)offset;
    p->span = min_u32(p->span - (uint32_t)offset, width);
  }
  p->width = width;
}

static void select_words(lowering *l, place *p, node_id index, uint64_t count, uint64_t stride) {
  uint64_t depth = l->draft->memories[p->memory].depth;
  if (p->words == depth && stride == 1) {
    p->address = index; /* the memory checks this range itself */
  } else {
    uint32_t width = width_for(depth - 1);
    node_id offset = apply_number(l, OP_MUL, resize(l, index, width), stride);
    p->address = apply(l, OP_ADD, resize(l, p->address, width), offset);
    p->valid = both(l, p->valid, netlist_add_below(l->draft, index, count));
  }
}

static void select_element(lowering *l, place *p, ast *a) {
  const type *t = lowering_type(l, ast_child(a, LIST_fromp));
  node_id index = evaluate_child(l, a, LIST_bitp);
  uint64_t constant;
  if (t->kind != TYPE_ARRAY || p->step_count == PLACE_MAX_STEPS) {
    lowering_refuse_node(l, a);
    *p = place_nowhere(l, width_of(l, a));
  } else if (p->words > 1) {
    select_words(l, p, index, t->count, type_leaf_count(t->element));
    p->words = type_leaf_count(t->element);
  } else if (netlist_as_u64(l->draft, index, &constant)) {
    narrow(l, p, constant < t->count ? constant * t->element->width : p->span,
           (uint32_t)t->element->width);
  } else {
    p->steps[p->step_count++] =
        (place_step){index, (uint32_t)t->element->width, (uint32_t)t->count};
    narrow(l, p, 0, (uint32_t)t->element->width);
  }
}

static void select_slice(lowering *l, place *p, ast *a) {
  const type *t = lowering_type(l, a);
  index_bounds range = ast_bounds(a, FIELD_declRange);
  uint64_t first = (uint64_t)(range.left < range.right ? range.left : range.right);
  if (t->kind != TYPE_ARRAY) {
    lowering_refuse_node(l, a);
  } else if (p->words > 1) {
    uint32_t width = width_for(l->draft->memories[p->memory].depth - 1);
    p->address =
        apply_number(l, OP_ADD, resize(l, p->address, width), first * type_leaf_count(t->element));
    p->words = type_leaf_count(t);
  } else {
    narrow(l, p, first * t->element->width, (uint32_t)t->width);
  }
}

static void select_member(lowering *l, place *p, ast *a) {
  const type_member *m = type_find_member(lowering_type(l, ast_child(a, LIST_fromp)), a->name);
  if (m)
    narrow(l, p, m->lsb, (uint32_t)m->type->width);
  else
    lowering_refuse_node(l, a);
}

/* Whether the offset is an index times a constant, with no overflow, as for a packed array. */
static bool as_step(lowering *l, node_id offset, place_step *step) {
  node x = l->draft->nodes[offset];
  uint64_t stride = 0;
  if (x.op == OP_ZEXT)
    return as_step(l, x.args[0], step);
  if (x.op == OP_CONCAT && netlist_is_zero(l->draft, x.args[1]) && bits(l, x.args[1]) < 20) {
    *step = (place_step){.index = x.args[0], .stride = 1U << bits(l, x.args[1])};
    return true;
  }
  if (x.op != OP_MUL || !netlist_as_u64(l->draft, x.args[1], &stride) || stride >> 20)
    return false;
  node index = l->draft->nodes[x.args[0]];
  if (index.op != OP_ZEXT || bits(l, index.args[0]) > 20)
    return false;
  *step = (place_step){.index = index.args[0], .stride = (uint32_t)stride};
  return width_for(((UINT64_C(1) << bits(l, step->index)) - 1) * stride) <= x.width;
}

/* Keeps a part-select inside its range, and returns its offset. Verilator may have merged it with
 * the selects before it, and with a narrower one after it. */
static node_id confine(lowering *l, place *p, const index_window *w, node_id offset,
                       uint32_t width) {
  p->valid = both(l, p->valid, w->valid);
  bool ends_with_field = w->whole == p->span && !p->shift;
  if (netlist_is_zero(l->draft, w->under) &&
      (ends_with_field || netlist_is_zero(l->draft, w->over)))
    return offset;
  offset = resize(l, offset, 32);
  node_id mask = both(l, apply(l, OP_SHL, ones(l, w->width), w->under),
                      apply(l, OP_SHR, ones(l, w->width), w->over));
  if (width != w->width)
    mask = apply(l, OP_SHR, mask,
                 apply_number(l, OP_MODU, apply(l, OP_SUB, offset, w->offset), w->whole));
  node_id start = apply(l, OP_SUB, offset, w->under);
  node_id none = number(l, 32, 0);
  p->mask = resize(l, mask, width);
  p->under = choose(l, top_bit(l, start), negate(l, start), none);
  return choose(l, top_bit(l, start), none, start);
}

static node_id evaluate_offset(lowering *l, place *p, const ast *a, uint32_t width) {
  execution *run = l->run;
  uint32_t outer = array_count(run->windows);
  node_id offset = evaluate_child(l, a, LIST_lsbp);
  while (array_count(run->windows) > outer) {
    index_window w = arrpop(run->windows);
    offset = confine(l, p, &w, offset, width);
  }
  return offset;
}

static void select_bits(lowering *l, place *p, ast *a) {
  uint64_t width = strtoull(ast_text(a, FIELD_widthConst), NULL, 10);
  if (p->mask)
    *p = place_of_value(l, place_read(l, p));
  node_id offset =
      evaluate_offset(l, p, a, width && width <= NETLIST_MAX_WIDTH ? (uint32_t)width : 1);
  uint64_t constant;
  place_step step;
  if (width == 0 || width > NETLIST_MAX_WIDTH || p->words > 1) {
    lowering_refuse_node(l, a);
    *p = place_nowhere(l, width_of(l, a));
  } else if (!p->mask && netlist_as_u64(l->draft, offset, &constant)) {
    narrow(l, p, constant, (uint32_t)width);
  } else if (!p->mask && !p->shift && p->span > WIDE_FIELD && p->step_count < PLACE_MAX_STEPS &&
             p->memory == NO_INDEX && as_step(l, offset, &step) && step.stride >= width &&
             p->span % step.stride == 0) {
    step.count = p->span / step.stride;
    p->steps[p->step_count++] = step;
    narrow(l, p, 0, (uint32_t)width);
  } else {
    if (p->shift) {
      uint32_t room = max_u32(bits(l, p->shift), bits(l, offset)) + 1;
      offset = apply(l, OP_ADD, resize(l, p->shift, room), resize(l, offset, room));
    }
    p->shift = offset;
    p->width = (uint32_t)width;
  }
}

place place_find(lowering *l, ast *a) {
  if (a && a->kind == AST_VARREF)
    return find_variable(l, a);
  if (a && container_is_element(a))
    return container_element(l, a);
  if (!a || !is_place(a))
    return place_of_value(l, evaluate(l, a));
  place p = place_find(l, ast_child(a, LIST_fromp));
  if (is_refused(&p))
    return place_nowhere(l, width_of(l, a));
  if (a->kind == AST_SEL)
    select_bits(l, &p, a);
  else if (a->kind == AST_ARRAYSEL)
    select_element(l, &p, a);
  else if (a->kind == AST_SLICESEL)
    select_slice(l, &p, a);
  else
    select_member(l, &p, a);
  return p;
}

static node_id word_address(lowering *l, const place *p, uint64_t word) {
  if (p->words == 1)
    return p->address;
  uint32_t width = width_for(l->draft->memories[p->memory].depth - 1);
  return apply_number(l, OP_ADD, resize(l, p->address, width), word);
}

/* `whole` is the value or the word in which the place lies, or NO_NODE for a variable. */
static node_id read_field(lowering *l, const place *p, node_id whole, uint32_t step, uint32_t lsb);

/* A tree of multiplexers on the index's bits, for the 2^level elements from `first`. */
static node_id read_among(lowering *l, const place *p, node_id whole, uint32_t step, uint32_t lsb,
                          uint32_t first, uint32_t level) {
  const place_step *s = &p->steps[step];
  if (first >= s->count)
    return number(l, p->span, 0);
  if (level == 0)
    return read_field(l, p, whole, step + 1, lsb + first * s->stride);
  node_id low = read_among(l, p, whole, step, lsb, first, level - 1);
  node_id high = read_among(l, p, whole, step, lsb, first + (1U << (level - 1)), level - 1);
  return choose(l, slice(l, s->index, level - 1, 1), high, low);
}

static node_id read_field(lowering *l, const place *p, node_id whole, uint32_t step, uint32_t lsb) {
  if (step < p->step_count) {
    const place_step *s = &p->steps[step];
    uint32_t levels = min_u32(bits(l, s->index), width_for(s->count - 1));
    return choose(l, netlist_add_below(l->draft, s->index, UINT64_C(1) << levels),
                  read_among(l, p, whole, step, lsb, 0, levels), number(l, p->span, 0));
  }
  if (whole)
    return slice(l, whole, lsb, p->span);
  node_id value = store_read(l, l->run->flow.store, p->variable, LAYER_BLOCKING, lsb, p->span);
  return force_overlay(l, p->variable, lsb, value);
}

node_id place_read(lowering *l, const place *p) {
  if (p->words * p->width > NETLIST_MAX_WIDTH)
    return NO_NODE;
  node_id nothing = number(l, (uint32_t)p->words * p->width, 0);
  if (is_refused(p) || p->valid == l->zero)
    return nothing;
  node_id *parts = NULL;
  for (uint64_t word = 0; word < p->words; word++) {
    node_id whole =
        p->memory == NO_INDEX ? p->value : read_word(l, p->memory, word_address(l, p, word));
    node_id field = read_field(l, p, whole, 0, p->lsb);
    arrput(parts, resize(l, p->shift ? apply(l, OP_SHR, field, p->shift) : field, p->width));
  }
  node_id value = join_all(l, parts, p->words);
  arrfree(parts);
  if (p->mask)
    value = both(l, apply(l, OP_SHL, value, p->under), p->mask);
  return choose(l, p->valid, value, nothing);
}

/* Data and a mask, as wide as the field. */
typedef struct {
  node_id data, mask;
} masked;

static masked place_in_field(lowering *l, const place *p, node_id value) {
  masked m = {value, ones(l, p->width)};
  if (p->mask)
    m = (masked){apply(l, OP_SHR, value, p->under), apply(l, OP_SHR, p->mask, p->under)};
  m = (masked){resize(l, m.data, p->span), resize(l, m.mask, p->span)};
  if (p->shift)
    m = (masked){apply(l, OP_SHL, m.data, p->shift), apply(l, OP_SHL, m.mask, p->shift)};
  return m;
}

/* Moves them to where the field lies in its variable or word, and ANDs `*enable` with whether it
 * lies anywhere. */
static masked place_in_whole(lowering *l, const place *p, masked m, node_id *enable) {
  uint32_t width = p->variable ? p->variable->width : l->draft->memories[p->memory].width;
  node_id offset = number(l, 32, p->lsb);
  for (const place_step *s = p->steps; s < p->steps + p->step_count; s++) {
    offset = apply(l, OP_ADD, offset, apply_number(l, OP_MUL, resize(l, s->index, 32), s->stride));
    *enable = both(l, *enable, netlist_add_below(l->draft, s->index, s->count));
  }
  return (masked){apply(l, OP_SHL, resize(l, m.data, width), offset),
                  apply(l, OP_SHL, resize(l, m.mask, width), offset)};
}

node_id place_footprint(lowering *l, const place *p) {
  node_id exists = p->valid;
  node_id mask = place_in_whole(l, p, place_in_field(l, p, ones(l, p->width)), &exists).mask;
  return choose(l, exists, mask, number(l, bits(l, mask), 0));
}

place place_of_word(lowering *l, const place *p, uint64_t word) {
  place one = *p;
  one.address = word_address(l, p, word);
  one.words = 1;
  return one;
}

static void write_memory(lowering *l, const place *p, node_id value, layer which) {
  for (uint64_t word = 0; word < p->words; word++) {
    node_id enable = p->valid;
    masked m = place_in_field(l, p, slice(l, value, (uint32_t)word * p->width, p->width));
    m = place_in_whole(l, p, m, &enable);
    write_word(l, which,
               (memory_write){.memory = p->memory,
                              .enable = enable,
                              .address = word_address(l, p, word),
                              .data = m.data,
                              .mask = p->spared ? both(l, m.mask, invert(l, p->spared)) : m.mask});
  }
}

/* Whether `v[i] = x` may be lowered as one assignment to all of v, with the other bits unchanged.
 * That is wrong if it would make a latch, or undo what another process or another delay assigns. */
static bool may_rewrite(lowering *l, const place *p, uint32_t lsb, layer which) {
  const variable *v = p->variable;
  const store *s = l->run->flow.store;
  if (l->run->mode == MODE_COMBINATIONAL) {
    const patch *old = patches_find(store_patches(s, v, which), lsb, p->span);
    return old && old->enable == l->one;
  }
  return which == LAYER_BLOCKING || (l->run->mode == MODE_TRIGGERED && !v->usage.blocking &&
                                     !v->usage.mixes_delays && v->usage.run_time_writers == 1);
}

static void write_field(lowering *l, const place *p, masked m, layer which, uint32_t step,
                        uint32_t lsb, node_id enable) {
  const store **s = &l->run->flow.store;
  if (step < p->step_count) {
    const place_step *at = &p->steps[step];
    for (uint32_t i = 0; i < at->count && width_for(i) <= bits(l, at->index); i++)
      write_field(l, p, m, which, step + 1, lsb + i * at->stride,
                  both(l, enable, apply_number(l, OP_EQ, at->index, i)));
  } else if (!p->shift && !p->spared) {
    *s = store_write(l, *s, p->variable, which, lsb, m.data, enable);
  } else if (may_rewrite(l, p, lsb, which)) {
    node_id old = store_read(l, *s, p->variable, which, lsb, p->span);
    node_id blend = netlist_add_blend(l->draft, m.mask, m.data, old);
    *s = store_write(l, *s, p->variable, which, lsb, blend, enable);
  } else {
    if (p->spared)
      m.mask = both(l, m.mask, invert(l, slice(l, p->spared, lsb, p->span)));
    for (uint32_t i = 0; i < p->span; i++)
      *s = store_write(l, *s, p->variable, which, lsb + i, slice(l, m.data, i, 1),
                       both(l, enable, slice(l, m.mask, i, 1)));
  }
}

void place_write(lowering *l, const place *p, node_id value, layer which) {
  if (p->valid == l->zero)
    return;
  value = resize(l, value, (uint32_t)p->words * p->width);
  if (p->memory != NO_INDEX)
    write_memory(l, p, value, which);
  else if (p->variable)
    write_field(l, p, place_in_field(l, p, value), which, 0, p->lsb, p->valid);
}
