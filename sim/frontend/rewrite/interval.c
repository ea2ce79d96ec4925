#include "sim/frontend/rewrite/interval.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Products of two bounds still fit. */
enum { WIDEST = 62, DEEPEST = 64 };

static interval between(__int128 least, __int128 most) {
  return (interval){least, most, false};
}

static interval of_type(const type *t) {
  __int128 count = (__int128)1 << (t->width < WIDEST ? t->width : WIDEST);
  return t->is_signed ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

/* "32'sh1f". One with x or z digits is in binary. */
static interval of_literal(const ast *a, const type *t) {
  const char *digits = strchr(a->name, 'h');
  if (!digits || t->kind != TYPE_BITS || strlen(digits + 1) > WIDEST / 4)
    return of_type(t);
  __int128 value = strtoull(digits + 1, NULL, 16);
  if (t->is_signed && t->width <= WIDEST && value >> (t->width - 1))
    value -= (__int128)1 << t->width;
  return between(value, value);
}

static interval product(interval x, interval y) {
  __int128 a = x.least * y.least, b = x.least * y.most, c = x.most * y.least, d = x.most * y.most;
  return between(MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d)));
}

/* False for an operator that is not followed. */
static bool combine(ast_kind kind, interval x, interval y, interval *result) {
  bool by_constant = x.least >= 0 && y.least == y.most && y.least >= 0;
  bool by_shift = by_constant && y.least < WIDEST;
  if (kind == AST_EXTEND || kind == AST_EXTENDS)
    *result = x;
  else if (kind == AST_NEGATE)
    *result = between(-x.most, -x.least);
  else if (kind == AST_ADD)
    *result = between(x.least + y.least, x.most + y.most);
  else if (kind == AST_SUB)
    *result = between(x.least - y.most, x.most - y.least);
  else if (kind == AST_MUL || kind == AST_MULS)
    *result = product(x, y);
  else if (kind == AST_SHIFTL && by_shift)
    *result = between(x.least << y.least, x.most << y.least);
  else if ((kind == AST_SHIFTR || kind == AST_SHIFTRS) && by_shift)
    *result = between(x.least >> y.least, x.most >> y.least);
  else if ((kind == AST_DIV || kind == AST_DIVS) && by_constant && y.least)
    *result = between(x.least / y.least, x.most / y.least);
  else if ((kind == AST_MODDIV || kind == AST_MODDIVS) && by_constant && y.least)
    *result = x.most < y.least ? x : between(0, y.least - 1);
  else if (kind == AST_AND && (x.least >= 0 || y.least >= 0))
    *result = between(0, x.least < 0 ? y.most : y.least < 0 ? x.most : MIN(x.most, y.most));
  else
    return false;
  return true;
}

static interval bound(rewriter *r, const ast *a, uint32_t depth) {
  const type *t = rewriter_type(r, a);
  interval whole = of_type(t);
  const ast *v = rewriter_variable(r, a);
  if (v && ast_has(v, FLAG_isParam)) {
    const ast *value = ast_child(v, LIST_valuep);
    whole = value && value->kind == AST_CONST ? of_literal(value, t) : whole;
  } else if (a->kind == AST_CONST) {
    whole = of_literal(a, t);
  }
  whole.is_constant =
      v ? ast_has(v, FLAG_isParam) : a->kind == AST_CONST || rewriter_is(a, "ENUMITEMREF");
  if (!a->child || depth == DEEPEST)
    return whole;
  interval operands[2] = {0};
  bool is_constant = !rewriter_is(a, "FUNCREF") && !ast_draws(a);
  ast_each_child (child, a) {
    operands[child != a->child] = bound(r, child, depth + 1);
    is_constant &= operands[child != a->child].is_constant;
  }
  interval result;
  if (!combine(a->kind, operands[0], operands[1], &result) || result.most > whole.most ||
      result.least < -((__int128)1 << WIDEST))
    result = between(t->width < 32 ? whole.least : MIN(whole.least, -1), whole.most);
  result.is_constant = is_constant;
  return result;
}

interval interval_of(rewriter *r, const ast *a) {
  return bound(r, a, 0);
}
