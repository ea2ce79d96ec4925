#include "sim/frontend/execute/index.h"

#include <stdlib.h>

#include "sim/frontend/builtin/real.h"

typedef struct {
  int64_t low, high, count, bits;
  bool ascends;
} index_range;

static int64_t constant_of(lowering *l, const ast *a, ast_list list) {
  uint64_t value = 0;
  if (!netlist_as_u64(l->draft, resize(l, evaluate_child(l, a, list), 32), &value))
    lowering_refuse_node(l, a);
  return (int32_t)value;
}

static index_range range_of(lowering *l, const ast *a) {
  int64_t left = constant_of(l, a, LIST_lsbp), right = constant_of(l, a, LIST_msbp);
  return (index_range){left < right ? left : right, left < right ? right : left,
                       constant_of(l, a, LIST_countp), constant_of(l, a, LIST_widthp),
                       left < right};
}

static node_id add_signed(lowering *l, node_id a, int64_t b) {
  return apply(l, OP_ADD, a, resize_signed(l, number(l, 64, (uint64_t)b), bits(l, a)));
}

/* The index, widened so that no value outside the range can wrap to one from `least` up. */
static node_id read_index(lowering *l, const ast *a, int64_t least) {
  ast *source = ast_child(a, LIST_exprp);
  node_id index = evaluate(l, source);
  if (lowering_type(l, source)->kind == TYPE_REAL) /* a constant, which Verilator has converted */
    index = real_to_integer(l, index, 64, true);
  bool is_signed = ast_has(a, FLAG_signed);
  return netlist_add_resize(l->draft, index,
                            max_u32(bits(l, index) + (!is_signed && least < 0), 32), is_signed);
}

static node_id position_in_array(lowering *l, const ast *a, index_range range) {
  uint64_t count = (uint64_t)(range.high - range.low) + 1;
  node_id position = add_signed(l, read_index(l, a, range.low), -range.low);
  node_id outside = invert(l, netlist_add_below(l->draft, position, count));
  if (outside == l->one && l->run->flow.condition == l->one && l->run->mode != MODE_PROCEDURE)
    lowering_note(l, a,
                  "this index lies outside its array: a write is dropped, and a read gives 0");
  node_id low_bits = resize(l, position, width_for(count - 1));
  return outside == l->zero ? low_bits : join(l, outside, low_bits);
}

static node_id positive_part(lowering *l, node_id a) {
  a = resize(l, a, 32);
  return choose(l, top_bit(l, a), number(l, 32, 0), a);
}

static node_id start_in_vector(lowering *l, const ast *a, index_range range) {
  int64_t count = llabs(range.count), size = range.high - range.low + 1;
  int64_t back = range.count < 0 ? count - 1 : 0; /* from the index to the lowest that it selects */
  node_id index = read_index(l, a, range.low + back - (count - 1));
  /* In elements, from the range's least significant to the select's. */
  node_id distance = range.ascends ? negate(l, add_signed(l, index, count - 1 - back - range.high))
                                   : add_signed(l, index, -back - range.low);
  node_id none = number(l, 32, 0);
  node_id under = count == 1 ? none : positive_part(l, negate(l, distance));
  node_id over = count == 1 ? none : positive_part(l, add_signed(l, distance, count - size));
  index_window w = {
      netlist_add_below(l->draft, add_signed(l, distance, count - 1), (uint64_t)(size + count - 1)),
      apply_number(l, OP_MUL, under, (uint64_t)range.bits),
      apply_number(l, OP_MUL, over, (uint64_t)range.bits),
      apply_number(l, OP_MUL, positive_part(l, distance), (uint64_t)range.bits),
      (uint32_t)(count * range.bits),
      (uint32_t)(size * range.bits)};
  arrput(l->run->windows, w);
  return apply(l, range.ascends ? OP_SUB : OP_ADD, resize(l, index, 32), under);
}

static node_id check_cut_index(lowering *l, const ast *a) {
  node_id index = evaluate_child(l, a, LIST_fromp);
  fail_if(l, any(l, apply_number(l, OP_SHR, index, width_of(l, a))), a,
          "this write may lie outside its range, which a .tree.json does not show: import the "
          "sources instead");
  return index;
}

node_id evaluate_index(lowering *l, ast *a) {
  if (a->kind == AST_CUTINDEX)
    return check_cut_index(l, a);
  index_range range = range_of(l, a);
  if (range.count == 0 || range.bits <= 0 || llabs(range.count) * range.bits > NETLIST_MAX_WIDTH)
    return refused_value(l, a);
  return a->list == LIST_bitp ? position_in_array(l, a, range) : start_in_vector(l, a, range);
}
