/* Calls of DPI imports, and the ways into and out of exports: see dpi_tree.h. */
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/host/dpi_tree.h"
#include "sim/frontend/host/request.h"

static const dpi_argument *argument_at(const dpi_signature *signature, uint32_t index) {
  return index < signature->count ? &signature->arguments[index] : &signature->result;
}

/* An import whose C code gives nothing back is only a record. */
bool dpi_call_waits(lowering *l, const ast *a) {
  if (a->kind != AST_IMPORT && a->kind != AST_RETURN)
    return false;
  dpi_signature signature =
      a->kind == AST_IMPORT ? dpi_signature_of(l, a->variable_id) : (dpi_signature){0};
  return dpi_tree_reply_rows(a) || dpi_rows(&signature, true);
}

static request begin_request(lowering *l, const ast *a, uint32_t rows) {
  enum { MOST_TARGET_ROWS = NETLIST_MAX_WIDTH / 32 };
  request r = {a, a->kind == AST_RETURN ? CALL_RETURN : CALL_IMPORT,
               a->kind == AST_IMPORT ? ast_text(a, FIELD_text) : NULL,
               .time_unit = l->draft->time_unit};
  for (; rows; rows -= min_u32(rows, MOST_TARGET_ROWS))
    request_add_target(&r, TARGET_BITS, 32 * min_u32(rows, MOST_TARGET_ROWS));
  return r;
}

/* The formal's type, by which an array of the other direction is reversed. */
static const type *formal_type(lowering *l, const ast *call, const ast *actual, uint32_t index) {
  const ast *function = call->kind == AST_IMPORT || call->kind == AST_RESULTS
                            ? tree_follow(l->tree, call, FIELD_funcp)
                            : NULL;
  const ast *formal = function ? dpi_first_argument(function, function) : actual;
  while (function && index-- > 0)
    formal = ast_next(formal);
  return lowering_type(l, formal);
}

/* Adds what goes to C: the inputs of an import, or the outputs of an export. */
static void give(lowering *l, request *r, ast *a) {
  dpi_signature signature = dpi_signature_of(l, a->variable_id);
  uint32_t index = 0;
  ast_each (actual, a, LIST_argsp) {
    const dpi_argument *x = argument_at(&signature, index);
    const type *t = formal_type(l, a, actual, index++);
    if (a->kind == AST_IMPORT ? x->is_input : x->is_output)
      request_add_argument(r, resize(l, evaluate_as(l, actual, t), (uint32_t)dpi_width(x)));
  }
}

/* Assigns what comes from C: the outputs of an import, or the inputs of an export. */
static void assign_reply(lowering *l, ast *a) {
  dpi_signature signature = dpi_signature_of(l, a->variable_id);
  request r = begin_request(l, a, dpi_rows(&signature, a->kind != AST_ENTER));
  uint32_t index = 0, row = 0;
  ast_each (actual, a, LIST_argsp) {
    const dpi_argument *x = argument_at(&signature, index);
    const type *t = formal_type(l, a, actual, index++);
    if (a->kind == AST_ENTER ? !x->is_input : !x->is_output)
      continue;
    node_id value = request_read(l, &r, 0, number(l, 32, row), (uint32_t)dpi_width(x));
    assign_value(l, actual, aggregate_convert(l, value, t, lowering_type(l, actual)));
    row += limb_count((uint32_t)dpi_width(x));
  }
  request_free(&r);
}

static void take(lowering *l, builtin_loop *op, const request *r, ast *a) {
  (void)op, (void)r;
  if (!dpi_tree_reply_rows(a))
    assign_reply(l, a);
}

node_id loop_dpi_call(lowering *l, builtin_loop *op, ast *a) {
  dpi_signature signature = dpi_signature_of(l, a->variable_id);
  request r = begin_request(l, a, dpi_tree_reply_rows(a) ?: dpi_rows(&signature, true));
  return request_loop(l, op, &r, give, take, a);
}

static node_id is_exporting(lowering *l, const ast *a) {
  node_id status = request_status(l, &(request){a, .kind = CALL_RETURN});
  return a->variable_id == NO_INDEX ? invert(l, netlist_add_below(l->draft, status, REPLY_EXPORT))
                                    : apply_number(l, OP_EQ, status, REPLY_EXPORT + a->variable_id);
}

node_id evaluate_dpi(lowering *l, ast *a) {
  if (a->kind == AST_EXPORTING)
    return is_exporting(l, a);
  if (a->kind == AST_IMPORT) {
    request r = begin_request(l, a, 0);
    give(l, &r, a);
    request_notify(l, &r);
    request_free(&r);
  } else if (a->kind == AST_RETURN) {
    request_give_up(l, a,
                    "C code has called an export from within itself, or through too many others");
  } else {
    assign_reply(l, a);
  }
  return l->zero;
}

void dpi_call_start(lowering *l) {
  array_each (function, l->design->dpi_functions) {
    if (!function->is_called)
      continue;
    arrput(l->draft->effects, ((effect){REGION_PROCEDURE, EFFECT_CALL, l->one,
                                        call_name(CALL_START), .time_unit = l->draft->time_unit}));
    procedure_emit(l, NULL,
                   (statement){STATEMENT_EFFECT, .target = array_count(l->draft->effects) - 1});
    return;
  }
}
