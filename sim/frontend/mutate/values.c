/* What the sized tree says of an expression. */
#include "sim/frontend/mutate/survey.h"
#include "sim/frontend/rewrite/interval.h"

static bool is_plain_kind(const survey *s, const ast *a) {
  if (rewriter_is(a, "FUNCREF"))
    return calls_callee(s, a) && !survey_has(s, calls_callee(s, a), FACT_IMPURE);
  return (a->kind >= AST_CONST && a->kind <= AST_STRUCTSEL) ||
         (a->kind >= AST_INITARRAY && a->kind <= AST_CONSPACKMEMBER) ||
         (a->kind >= AST_NOT && a->kind <= AST_STREAMR) || a->kind == AST_INSIDERANGE ||
         rewriter_is(a, "VARXREF ENUMITEMREF ARG INSIDE");
}

static bool has_z(const rewriter *r, const ast *a) {
  const ast *v = rewriter_variable(r, a);
  const ast *value = v && ast_has(v, FLAG_isParam) ? ast_child(v, LIST_valuep) : a;
  return value && value->kind == AST_CONST && strchr(value->name, 'z');
}

bool values_are_plain(const survey *s, const ast *a) {
  type_kind kind = rewriter_is(a, "ARG") || a->kind == AST_INITITEM
                       ? TYPE_BITS
                       : type_leaf(rewriter_type(s->r, a))->kind;
  bool has_wildcards = a->kind == AST_EQWILD || a->kind == AST_NEQWILD;
  return is_plain_kind(s, a) && (kind == TYPE_BITS || kind == TYPE_STRUCT) && !has_z(s->r, a) &&
         !ast_any_child(
             child, a, !(has_wildcards && child->kind == AST_CONST) && !values_are_plain(s, child));
}

static bool find_number(const survey *s, const ast *a, __int128 *number) {
  if (a && (a->kind == AST_EXTEND || a->kind == AST_EXTENDS))
    return find_number(s, a->child, number);
  if (rewriter_is(a, "ENUMITEMREF"))
    return find_number(s, ast_child(tree_follow(s->r->tree, a, FIELD_itemp), LIST_valuep), number);
  interval values = a ? interval_of(s->r, a) : (interval){0};
  *number = values.least;
  return values.is_constant && values.least == values.most;
}

static known_value value_if(bool holds) {
  return holds ? VALUE_NONZERO : VALUE_ZERO;
}

static known_value compare(const survey *s, const ast *a) {
  __int128 x, y;
  if (!find_number(s, ast_child(a, LIST_lhsp), &x) || !find_number(s, ast_child(a, LIST_rhsp), &y))
    return VALUE_UNKNOWN;
  if (a->kind <= AST_NEQWILD)
    return value_if((x == y) ==
                    (a->kind == AST_EQ || a->kind == AST_EQCASE || a->kind == AST_EQWILD));
  const bool holds[] = {x<y, x <= y, x> y, x >= y};
  return value_if(holds[(a->kind - AST_LT) % 4]);
}

static known_value decide(survey *s, const ast *a, const known_value operands[3]) {
  bool is_bit = rewriter_type(s->r, a)->width == 1;
  known_value x = operands[0], y = operands[1];
  if (a->kind == AST_COND)
    return x == VALUE_UNKNOWN ? x : operands[x == VALUE_NONZERO ? 1 : 2];
  known_value decisive = value_if(a->kind == AST_OR || a->kind == AST_LOGOR);
  known_value result = x == decisive || y == decisive ? decisive : x == y ? x : VALUE_UNKNOWN;
  return result == VALUE_ZERO || is_bit ? result : VALUE_UNKNOWN;
}

/* Verilator has put a REDOR around a vector that is used as a truth value. */
static bool is_one_unsigned_bit(const survey *s, const ast *a) {
  if (a->kind == AST_REDOR && !listing_is(s->r->text, rewriter_token(s->r, a), "|"))
    return is_one_unsigned_bit(s, a->child);
  return rewriter_type(s->r, a)->width == 1 && !rewriter_type(s->r, a)->is_signed;
}

static void note_operand(survey *s, const ast *a, token_id t) {
  const ast *v = rewriter_variable(s->r, a);
  if (v && !ast_has(v, FLAG_isParam) && !survey_has(s, rewriter_token(s->r, v), FACT_COUNTER))
    survey_note(s, t, FACT_VARIABLE);
  if (a->kind >= AST_NOT && a->kind <= AST_REDXOR && !is_one_unsigned_bit(s, a->child))
    survey_note(s, t, FACT_WIDE);
  if (a->kind == AST_SHIFTR ||
      (a->kind == AST_SHIFTRS && !rewriter_type(s->r, a->child)->is_signed))
    survey_note(s, t, FACT_LOGICAL);
}

known_value values_survey(survey *s, const ast *a) {
  known_value operands[3] = {VALUE_UNKNOWN, VALUE_UNKNOWN, VALUE_UNKNOWN};
  uint32_t count = 0;
  ast_each_child (child, a)
    operands[count < 2 ? count++ : 2] = values_survey(s, child);
  token_id t = rewriter_token(s->r, a);
  note_operand(s, a, t);
  __int128 number;
  switch (a->kind) {
  case AST_AND:
  case AST_OR:
  case AST_LOGAND:
  case AST_LOGOR:
  case AST_COND: {
    known_value result = decide(s, a, operands);
    survey_note(s, t, result == VALUE_UNKNOWN ? FACT_UNDECIDED : FACT_DECIDED);
    return result;
  }
  case AST_NOT:
  case AST_LOGNOT:
    return operands[0] == VALUE_UNKNOWN || rewriter_type(s->r, a)->width > 1
               ? VALUE_UNKNOWN
               : value_if(operands[0] == VALUE_ZERO);
  case AST_REDOR:
  case AST_EXTEND:
  case AST_EXTENDS:
    return operands[0];
  case AST_SEL:
  case AST_REPLICATE:
    return operands[0] == VALUE_ZERO ? VALUE_ZERO : VALUE_UNKNOWN;
  case AST_EQ ... AST_GTES:
    return compare(s, a);
  default:
    return !a->child && find_number(s, a, &number) ? value_if(number != 0) : VALUE_UNKNOWN;
  }
}
