/* For a $readmem that comes after set-up, or that fills an associative array, set-up lists the
 * file's words in a memory of their own, and a built-in loop copies them. Where the name, the range
 * or the file may have changed since, the loop first asks the host, which may give the words
 * itself.
 */
#include "sim/frontend/host/memory_file.h"

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/host/file_order.h"
#include "sim/frontend/host/request.h"

enum { LONGEST_LIST = 1 << 22 };

uint32_t memory_file_target(lowering *l, const ast *s) {
  const variable *v = variable_named(l, ast_child(s, LIST_memp));
  if (v && v->container)
    return container_plain_memory(v);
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

/* Returns the statement that lists the file, with the operands as they are now, and sets whether
 * they are those of the list. */
static statement begin_reading(lowering *l, ast *s, const variable *v, file_list *list,
                               node_id *is_listed) {
  statement read = memory_file_statement(l, s, list->memory);
  if (!read.args[1])
    read.args[1] = number(l, 64, v->container ? 0 : (uint64_t)l->draft->memories[v->memory].base);
  node_id operands = join(l, join(l, read.args[0], read.args[1]), read.args[2]);
  *is_listed = l->one;
  if (l->run->mode == MODE_PROCEDURE || !list->operands)
    procedure_emit(l, s, read);
  if (l->run->mode == MODE_PROCEDURE)
    return read;
  list->operands = list->operands ?: procedure_keep(l, s, operands);
  uint32_t width = max_u32(bits(l, operands), list->operands->width);
  *is_listed =
      apply(l, OP_EQ, resize(l, operands, width), resize(l, list->operands->placeholder, width));
  return read;
}

static bool is_not_constant(const ast *a) {
  return a->kind != AST_CONST && a->kind != AST_CVTPACKSTRING && a->kind != AST_CONCAT &&
         a->kind != AST_CONCATN;
}

static bool asks_host(lowering *l, const ast *s) {
  return file_order_may_write(l, s) ||
         (l->run->mode != MODE_PROCEDURE &&
          ast_any_child(operand, s,
                        operand->list != LIST_memp && ast_any(operand, is_not_constant)));
}

static node_id keep(lowering *l, builtin_loop *op, uint32_t width, node_id start) {
  return read_variable(l, builtin_variable(l, op, width, start));
}

/* One round, in which the host may give a word. It is over at once if the list serves. */
static request_words ask_host(lowering *l, builtin_loop *op, ast *s, uint32_t width,
                              const statement *read, node_id is_listed) {
  request r = {s, ast_has(s, FLAG_isHex) ? CALL_READMEMH : CALL_READMEMB,
               .time_unit = l->draft->time_unit};
  request_add_target(&r, TARGET_BITS, 32);
  request_add_target(&r, TARGET_BITS, 32);
  request_add_target(&r, TARGET_BITS, width);
  request_add_argument(&r, keep(l, op, width_of(l, ast_child(s, LIST_filenamep)), read->args[0]));
  request_add_argument(&r, keep(l, op, 1, is_listed));
  request_add_argument(&r, keep(l, op, 64, read->args[1]));
  if (ast_child(s, LIST_msbp))
    request_add_argument(&r, keep(l, op, 64, read->args[2]));
  request_words words = request_next_word(l, op, &r);
  request_free(&r);
  return words;
}

/* One round, in which the list may give its word number `at`. */
static request_words read_list(lowering *l, const ast *s, const file_list *list, node_id at) {
  node_id head = read_word(l, list->memory, l->zero), count = slice(l, head, 0, 32);
  node_id unreadable = apply_number(l, OP_EQ, count, UINT32_MAX);
  fail_if(l, unreadable, s, "the file of this $readmem cannot be read");
  node_id goes = both(l, invert(l, unreadable), apply(l, OP_LTU, at, count));
  node_id item = read_word(l, list->memory, apply_number(l, OP_ADD, at, 1));
  branch b = branch_begin(l, invert(l, goes));
  report_loaded(l, s, slice(l, head, 32, 32));
  branch_end(l, &b);
  return (request_words){goes, slice(l, item, 0, 64), slice(l, item, 64, bits(l, item) - 64),
                         .is_over = invert(l, goes)};
}

static request_words ask_or_read(lowering *l, builtin_loop *op, ast *s, const variable *v,
                                 file_list *list) {
  node_id is_listed = NO_NODE;
  statement read = op->begins ? begin_reading(l, s, v, list, &is_listed) : (statement){0};
  if (!asks_host(l, s))
    return op->begins ? (request_words){0} : read_list(l, s, list, op->round);
  variable *listing = builtin_variable(l, op, 1, l->zero),
           *at = builtin_variable(l, op, 32, l->zero);
  if (op->begins)
    return ask_host(l, op, s, v->width, &read, is_listed);
  node_id lists = read_variable(l, listing);
  branch b = branch_begin(l, lists);
  request_words listed = read_list(l, s, list, read_variable(l, at));
  write_variable(l, at, apply_number(l, OP_ADD, read_variable(l, at), 1));
  branch_else(l, &b);
  request_words given = ask_host(l, op, s, v->width, &read, NO_NODE);
  node_id serves = both(l, given.is_over, any(l, given.value));
  write_variable(l, listing, serves);
  branch_end(l, &b);
  return (request_words){
      choose(l, lists, listed.has_word, given.has_word),
      choose(l, lists, listed.index, given.index), choose(l, lists, listed.word, given.word),
      .is_over = choose(l, lists, listed.is_over, both(l, given.is_over, invert(l, serves)))};
}

node_id loop_readmem(lowering *l, builtin_loop *op, ast *s) {
  variable *v = variable_named(l, ast_child(s, LIST_memp));
  bool keyed = v && v->type->kind == TYPE_ASSOCIATIVE;
  collection x = keyed ? collection_find(l, ast_child(s, LIST_memp), op) : (collection){0};
  if (!v || (keyed ? !x.variable : memory_file_target(l, s) == NO_INDEX)) {
    lowering_refuse(l, s, "$readmem into anything but a whole array of vectors");
    return l->one;
  }
  request_words next = ask_or_read(l, op, s, v, list_of(l, s, v));
  if (op->begins)
    return NO_NODE;
  branch b = branch_begin(l, next.has_word);
  if (keyed) {
    node_id key = resize(l, next.index, min_u32((uint32_t)x.c->key->width, 64));
    fail_if(l,
            both(l, differs(l, resize(l, key, 64), next.index),
                 differs(l, resize_signed(l, key, 64), next.index)),
            s, "the file of this $readmem has an address that is wider than the array's keys");
    keyed_put(l, &x, key, next.word, s);
  } else {
    memory m = l->draft->memories[v->memory];
    node_id index = apply_number(l, OP_SUB, next.index, (uint64_t)m.base);
    fail_if(l, invert(l, netlist_add_below(l->draft, index, m.depth)), s,
            "the file of this $readmem has a word outside the array");
    put_word(l, v->memory, index, next.word);
  }
  branch_end(l, &b);
  return next.is_over;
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
