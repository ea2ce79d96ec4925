#include "sim/frontend/draft/uses.h"

#include "sim/frontend/execute/execution.h"

typedef struct {
  lowering *l;
  use *uses;
  uint32_t *covered;        /* stb_ds: the variables with USE_COVERED, in order */
  const variable *assigned; /* by the current statement */
} walk;

static void add_reference(walk *w, const ast *a, const variable *v, bool nonblocking) {
  uint32_t flags = hmget(w->uses, v->index);
  if (ast_has(a, FLAG_READ))
    flags |= USE_READ;
  if (ast_has(a, FLAG_READ) && !(flags & USE_COVERED))
    flags |= v == w->assigned ? USE_EXPOSED | USE_COUNTED : USE_EXPOSED;
  if (ast_has(a, FLAG_WRITTEN) && !nonblocking && !(flags & USE_COVERED))
    arrput(w->covered, v->index);
  if (ast_has(a, FLAG_WRITTEN))
    flags |= nonblocking ? USE_WRITTEN : USE_WRITTEN | USE_BLOCKING | USE_COVERED;
  hmput(w->uses, v->index, flags);
}

static void uncover(walk *w, uint32_t kept) {
  while (array_count(w->covered) > kept) {
    uint32_t index = arrpop(w->covered);
    hmgetp(w->uses, index)->value &= ~USE_COVERED;
  }
}

static void add_uses(walk *w, const ast *a, bool nonblocking) {
  const variable *v = variable_named(w->l, a);
  if (v)
    add_reference(w, a, v, nonblocking);
  if (a->kind >= AST_DELAY && a->kind <= AST_WAITFORK) /* other processes run meanwhile */
    uncover(w, 0);
  const variable *outer = w->assigned;
  const ast *source =
      a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY ? ast_child(a, LIST_rhsp) : NULL;
  if (source) /* `q = q` only holds */
    w->assigned = source->kind == AST_VARREF ? NULL : variable_under(w->l, ast_child(a, LIST_lhsp));
  uint32_t covered = array_count(w->covered);
  ast_each_child (child, a) {
    add_uses(w, child, nonblocking || (a->kind == AST_ASSIGNDLY && child->list == LIST_lhsp));
    if (child->kind == AST_CASEITEM ||
        (a->kind == AST_IF && child->list != LIST_condp && !ast_next(child)))
      uncover(w, covered);
  }
  w->assigned = outer;
}

use *find_uses(lowering *l, const ast *a) {
  walk w = {.l = l};
  add_uses(&w, a, false);
  arrfree(w.covered);
  return w.uses;
}

bool uses_any(lowering *l, const ast *a, const bool *set, uint32_t ways) {
  use *uses = find_uses(l, a);
  bool found = false;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    found |= uses[i].value & ways && set[uses[i].key];
  hmfree(uses);
  return found;
}

bool uses_collect(lowering *l, const ast *a, bool *set, uint32_t ways) {
  use *uses = find_uses(l, a);
  bool grown = false;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    if (uses[i].value & ways && !set[uses[i].key])
      set[uses[i].key] = grown = true;
  hmfree(uses);
  return grown;
}

bool uses_find_bits(lowering *l, const ast *a, bit_range *range) {
  const ast *from = ast_child(a, LIST_fromp);
  if (!from) {
    *range = (bit_range){.width = lowering_type(l, a)->width};
    return true;
  }
  if (!uses_find_bits(l, from, range))
    return false;
  const type *t = lowering_type(l, from);
  uint64_t width = lowering_type(l, a)->width, offset = 0;
  bool fixed =
      constant_as_u64(l, ast_child(a, a->kind == AST_SEL ? LIST_lsbp : LIST_bitp), &offset) &&
      (a->kind == AST_SEL || a->kind == AST_ARRAYSEL);
  offset *= a->kind == AST_SEL ? 1 : width;
  const type_member *m = a->kind == AST_STRUCTSEL ? type_find_member(t, a->name) : NULL;
  if (fixed || m)
    *range = (bit_range){.lsb = range->lsb + (m ? m->lsb : offset), .width = width};
  return fixed || m;
}
