/* Only set-up can read a file. For a $readmem that comes later, or that fills an associative array,
 * it lists the file's words in a memory of their own, and a built-in loop copies them. */
#include "sim/frontend/builtin/memory_file.h"

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/file_order.h"
#include "sim/frontend/execute/procedure.h"

enum { LONGEST_LIST = 1 << 22 };

uint32_t memory_file_target(lowering *l, const ast *s) {
  const variable *v = variable_named(l, ast_child(s, LIST_memp));
  if (v && v->container)
    return s->kind == AST_READMEM ? container_plain_memory(v) : NO_INDEX;
  return v && type_leaf(v->type)->kind == TYPE_BITS ? v->memory : NO_INDEX;
}

static node_id source_index(lowering *l, ast *a) {
  return a ? netlist_add_resize(l->draft, evaluate(l, a), 64, lowering_type(l, a)->is_signed)
           : NO_NODE;
}

statement memory_file_statement(lowering *l, ast *s, uint32_t target) {
  statement read = {.kind = ast_has(s, FLAG_isHex) ? STATEMENT_READMEMH : STATEMENT_READMEMB,
                    .target = target};
  read.args[0] = evaluate_child(l, s, LIST_filenamep);
  read.args[1] = source_index(l, ast_child(s, LIST_lsbp));
  read.args[2] = source_index(l, ast_child(s, LIST_msbp));
  file_order_check_read(l, s, read.args[0]);
  return read;
}

typedef struct {
  uint32_t memory;
  variable *operands; /* as set-up found them; NULL until it is told to read the file */
} file_list;

static file_list *list_of(lowering *l, const ast *s, variable *v) {
  file_list *list = *lowering_memo(l, MEMO_LIST, s->id);
  if (list)
    return list;
  uint64_t words = v->container ? LONGEST_LIST : 2 * l->draft->memories[v->memory].depth + 1;
  list = arena_new(&l->arena, file_list, 1);
  list->memory = variable_add_memory(l, v, arena_printf(&l->scratch, "$file@%u", s->line),
                                     v->width + 64, words < LONGEST_LIST ? words : LONGEST_LIST);
  l->draft->memories[list->memory].is_list = l->draft->memories[list->memory].two_state = true;
  l->draft->memories[list->memory].base = 0;
  return *lowering_memo(l, MEMO_LIST, s->id) = list;
}

static void begin_reading(lowering *l, ast *s, const variable *v, file_list *list) {
  statement read = memory_file_statement(l, s, list->memory);
  if (!read.args[1])
    read.args[1] = number(l, 64, v->container ? 0 : (uint64_t)l->draft->memories[v->memory].base);
  node_id operands = join(l, join(l, read.args[0], read.args[1]), read.args[2]);
  if (l->run->mode == MODE_PROCEDURE) {
    procedure_emit(l, s, read);
    return;
  }
  if (!list->operands) {
    procedure_emit(l, s, read);
    list->operands = procedure_keep(l, s, operands);
  }
  uint32_t width = max_u32(bits(l, operands), list->operands->width);
  fail_if(l, differs(l, resize(l, operands, width), resize(l, list->operands->placeholder, width)),
          s,
          "after time zero, $readmem takes only a name and a range that were known at time zero");
}

node_id loop_readmem(lowering *l, builtin_loop *op, ast *s) {
  variable *v = variable_named(l, ast_child(s, LIST_memp));
  bool keyed = v && v->type->kind == TYPE_ASSOCIATIVE;
  collection x = keyed ? collection_find(l, ast_child(s, LIST_memp), op) : (collection){0};
  if (!v || (keyed ? !x.variable : memory_file_target(l, s) == NO_INDEX)) {
    lowering_refuse(l, s, "$readmem into anything but a whole array of vectors");
    return l->one;
  }
  file_list *list = list_of(l, s, v);
  if (op->begins) {
    begin_reading(l, s, v, list);
    return NO_NODE;
  }
  node_id count = slice(l, read_word(l, list->memory, l->zero), 0, 32);
  node_id unreadable = apply_number(l, OP_EQ, count, UINT32_MAX);
  fail_if(l, unreadable, s, "the file of this $readmem cannot be read");
  node_id goes = both(l, invert(l, unreadable), apply(l, OP_LTU, op->round, count));
  node_id item = read_word(l, list->memory, apply_number(l, OP_ADD, op->round, 1));
  node_id index = slice(l, item, 0, 64);
  branch b = branch_begin(l, goes);
  if (keyed) {
    node_id key = resize(l, index, min_u32((uint32_t)x.c->key->width, 64));
    fail_if(l,
            both(l, differs(l, resize(l, key, 64), index),
                 differs(l, resize_signed(l, key, 64), index)),
            s, "the file of this $readmem has an address that is wider than the array's keys");
    keyed_put(l, &x, key, slice(l, item, 64, v->width), s);
  } else {
    memory m = l->draft->memories[v->memory];
    index = apply_number(l, OP_SUB, index, (uint64_t)m.base);
    fail_if(l, invert(l, netlist_add_below(l->draft, index, m.depth)), s,
            "the file of this $readmem has a word outside the array");
    put_word(l, v->memory, index, slice(l, item, 64, v->width));
  }
  branch_else(l, &b);
  report_loaded(l, s, slice(l, read_word(l, list->memory, l->zero), 32, 32));
  branch_end(l, &b);
  return invert(l, goes);
}

static node_id address_or(lowering *l, ast *index, const memory *m, uint64_t fallback) {
  return index ? apply_number(l, OP_SUB, source_index(l, index), (uint64_t)m->base)
               : number(l, 64, fallback);
}

node_id loop_writemem(lowering *l, builtin_loop *op, ast *s) {
  uint32_t target = memory_file_target(l, s);
  if (target == NO_INDEX) {
    lowering_refuse(l, s, "$writemem of anything but a whole array of vectors");
    return l->one;
  }
  memory m = l->draft->memories[target];
  node_id starts[3] = {0};
  if (op->begins) {
    starts[0] = address_or(l, ast_child(s, LIST_lsbp), &m, 0);
    starts[1] = address_or(l, ast_child(s, LIST_msbp), &m, m.depth - 1);
    node_id inside = both(l, netlist_add_below(l->draft, starts[0], m.depth),
                          netlist_add_below(l->draft, starts[1], m.depth));
    fail_if(l, invert(l, inside), s, "the range of $writemem lies outside the array");
    starts[2] = open_file(l, s, evaluate_child(l, s, LIST_filenamep), 'w', false);
  }
  node_id first = read_variable(l, builtin_variable(l, op, 64, starts[0]));
  node_id last = read_variable(l, builtin_variable(l, op, 64, starts[1]));
  node_id descriptor = read_variable(l, builtin_variable(l, op, 32, starts[2]));
  if (op->begins)
    return NO_NODE;
  node_id done = resize(l, op->round, 64);
  node_id address =
      apply(l, OP_ADD, first, choose(l, apply(l, OP_LTU, last, first), negate(l, done), done));
  write_memory_word(l, s, descriptor, read_word(l, target, address));
  node_id ends = invert(l, both(l, differs(l, address, last),
                                both(l, netlist_add_below(l->draft, address, m.depth),
                                     netlist_add_below(l->draft, last, m.depth))));
  branch b = branch_begin(l, ends);
  close_file(l, s, descriptor);
  branch_end(l, &b);
  return ends;
}
