/* The system functions that read files and strings, and $system. */
#include "sim/frontend/host/file_call.h"

#include "sim/frontend/builtin/text.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/host/memory_file.h"
#include "sim/frontend/host/request.h"
#include "sim/frontend/tree/source.h"

typedef struct {
  call_kind kind;
  ast_list arguments[3];
  ast_list targets;
} call_shape;

static const call_shape shapes[AST_KIND_COUNT] = {
    [AST_FOPEN] = {CALL_FOPEN, {LIST_filenamep, LIST_modep}},
    [AST_FGETC] = {CALL_FGETC, {LIST_lhsp}},
    [AST_FUNGETC] = {CALL_UNGETC, {LIST_lhsp, LIST_rhsp}},
    [AST_FGETS] = {CALL_FGETS, {LIST_filep}, LIST_strgp},
    [AST_FSCANF] = {CALL_FSCANF, {LIST_filep}, LIST_exprsp},
    [AST_SSCANF] = {CALL_SSCANF, {LIST_fromp}, LIST_exprsp},
    [AST_FREAD] = {CALL_FREAD, {LIST_filep}, LIST_memp},
    [AST_FEOF] = {CALL_FEOF, {LIST_lhsp}},
    [AST_FTELL] = {CALL_FTELL, {LIST_filep}},
    [AST_FSEEK] = {CALL_FSEEK, {LIST_filep, LIST_offset, LIST_operation}},
    [AST_FREWIND] = {CALL_FSEEK, {LIST_filep, LIST_offset, LIST_operation}},
    [AST_FERROR] = {CALL_FERROR, {LIST_filep}, LIST_strp},
    [AST_SYSTEMF] = {CALL_SYSTEM, {LIST_lhsp}},
    [AST_SYSTEMT] = {CALL_SYSTEM, {LIST_lhsp}},
};

const char *file_call_constant(lowering *l, const ast *a) {
  if (a && a->kind == AST_CVTPACKSTRING)
    a = ast_child(a, LIST_lhsp);
  return a && a->kind == AST_CONST ? text_as_constant(l, constant_value(l, a)) : NULL;
}

bool file_call_needs_host(lowering *l, const ast *a) {
  if (a->kind != AST_FOPEN)
    return a->kind >= AST_FGETC && a->kind <= AST_SYSTEMT;
  const char *mode = file_call_constant(l, ast_child(a, LIST_modep));
  return !mode || (*mode != 'w' && *mode != 'a') || strchr(mode, '+');
}

bool file_call_fills_array(lowering *l, const ast *a) {
  return a->kind == AST_FREAD && lowering_type(l, ast_child(a, LIST_memp))->kind == TYPE_ARRAY;
}

static bool is_scan(const ast *a) {
  return a->kind == AST_FSCANF || a->kind == AST_SSCANF;
}

/* Refuses a conversion that cannot be read, and says whether there is a %t. */
static bool check_format(lowering *l, const ast *a) {
  bool has_time = false;
  for (const char *at = strchr(a->name, '%'); at; at = strchr(at + 1, '%')) {
    at += 1 + strspn(at + 1, "*0123456789");
    if (!*at || !strchr("%bodhxefgtscuz", *at | ' ')) {
      lowering_refuse(l, a, "a conversion in the format \"%.100s\"", a->name);
      break;
    }
    has_time |= (*at | ' ') == 't';
  }
  return has_time;
}

static variable *descriptor_of(lowering *l, const ast *open) {
  return variable_for_site(l, open, 0, "$descriptor", 32);
}

static void ask(lowering *l, request *r, ast *a) {
  if (a->kind == AST_FOPEN) {
    write_variable(l, descriptor_of(l, a), apply_number(l, OP_OR, next_descriptor(l), CALL_OPENED));
    request_add_argument(r, read_variable(l, descriptor_of(l, a)));
  }
  for (size_t i = 0; i < 3 && shapes[a->kind].arguments[i]; i++) {
    ast *operand = ast_child(a, shapes[a->kind].arguments[i]);
    node_id value = operand ? evaluate(l, operand) : l->zero;
    bool is_text = a->kind == AST_FOPEN || a->kind == AST_SSCANF || r->kind == CALL_SYSTEM;
    request_add_argument(
        r, is_text ? value
                   : netlist_add_resize(l->draft, value, 32,
                                        operand && lowering_type(l, operand)->is_signed));
  }
  if (is_scan(a) && check_format(l, a))
    request_add_argument(r, l->time_format ? read_variable(l, variable_global(l, GLOBAL_TIME_UNIT))
                                           : time_format_argument(l, NULL, 0));
}

/* Whether the call assigns its target of this index, given its value. */
static node_id assigns(lowering *l, const request *r, uint32_t target, node_id value) {
  if (r->kind == CALL_FERROR || (r->kind == CALL_FGETS && r->targets[1].kind == TARGET_STRING))
    return l->one;
  return apply(l, OP_LTS, number(l, 32, target - 1), value);
}

static void take(lowering *l, builtin_loop *op, const request *r, ast *a) {
  node_id value = request_target(l, r, 0);
  uint32_t index = 1;
  ast_each (target, shapes[a->kind].targets ? a : NULL, shapes[a->kind].targets) {
    branch b = branch_begin(l, assigns(l, r, index, value));
    assign_value(l, target, request_target(l, r, index++));
    branch_end(l, &b);
  }
  if (a->kind == AST_FOPEN)
    value = choose(l, any(l, value), read_variable(l, descriptor_of(l, a)), value);
  write_variable(l, op->result, value);
}

static node_id wide_operand(lowering *l, builtin_loop *op, ast *a, uint64_t otherwise) {
  node_id start =
      !op->begins ? NO_NODE
      : a         ? netlist_add_resize(l->draft, evaluate(l, a), 64, lowering_type(l, a)->is_signed)
                  : number(l, 64, otherwise);
  return read_variable(l, builtin_variable(l, op, 64, start));
}

static node_id loop_fill_array(lowering *l, builtin_loop *op, ast *a) {
  uint32_t target = memory_file_target(l, a);
  if (target == NO_INDEX) {
    lowering_refuse(l, a, "$fread into an array that is not a whole array of vectors");
    return l->one;
  }
  memory m = l->draft->memories[target];
  request r = {a, CALL_FREAD_WORDS, .time_unit = l->draft->time_unit};
  request_add_target(&r, TARGET_BITS, 32);
  request_add_target(&r, TARGET_BITS, 32);
  request_add_target(&r, TARGET_BITS, m.width);
  request_add_argument(&r, builtin_operand(l, op, ast_child(a, LIST_filep), 32));
  node_id first =
      apply_number(l, OP_SUB, wide_operand(l, op, ast_child(a, LIST_startp), (uint64_t)m.base),
                   (uint64_t)m.base);
  node_id count = wide_operand(l, op, ast_child(a, LIST_countp), m.depth);
  node_id room = choose(l, netlist_add_below(l->draft, first, m.depth),
                        apply(l, OP_SUB, number(l, 64, m.depth), first), number(l, 64, 0));
  request_add_argument(&r, first);
  request_add_argument(&r, choose(l, apply(l, OP_LTU, count, room), count, room));
  request_words words = request_next_word(l, op, &r);
  request_free(&r);
  if (op->begins)
    return NO_NODE;
  put_word_if(l, words.has_word, target, words.index, words.word);
  write_variable(l, op->result, words.value);
  return words.is_over;
}

node_id loop_file_call(lowering *l, builtin_loop *op, ast *a) {
  if (file_call_fills_array(l, a))
    return loop_fill_array(l, op, a);
  const call_shape *shape = &shapes[a->kind];
  request r = {a, shape->kind, is_scan(a) ? a->name : NULL,
               .time_unit = is_scan(a) ? source_time_unit(l, a) : l->draft->time_unit};
  request_add_target(&r, TARGET_BITS, 32);
  ast_each (target, shape->targets ? a : NULL, shape->targets)
    request_add_target_for(l, &r, target);
  return request_loop(l, op, &r, ask, take, a);
}
