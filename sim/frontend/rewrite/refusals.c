/* Refuses the constructs that Verilator accepts but gets wrong, and that no edit can mend. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/rewrite/rules.h"

static bool writes_outside(const rewriter *r, const ast *a) {
  const ast *v = rewriter_variable(r, a);
  return v ? ast_has(a, FLAG_WRITTEN) && !ast_has(v, FLAG_isFuncLocal)
           : ast_any_child(child, a, writes_outside(r, child));
}

static bool has_side_effect(const rewriter *r, const ast *a) {
  const ast *function = rewriter_is(a, "FUNCREF") ? tree_follow(r->tree, a, FIELD_taskp) : NULL;
  bool has = function ? writes_outside(r, function) : a->kind == AST_RAND && a->child;
  return has || ast_any_child(child, a, has_side_effect(r, child));
}

/* Whether the parts of a concatenation above its lowest `kept` bits have a side effect. */
static bool drops_side_effect(rewriter *r, const ast *a, uint64_t kept) {
  if (a->kind == AST_REPLICATE)
    return drops_side_effect(r, a->child, kept);
  if (a->kind != AST_CONCAT || kept == 0)
    return kept == 0 && has_side_effect(r, a);
  uint64_t low = rewriter_type(r, a->child->next)->width;
  return drops_side_effect(r, a->child->next, kept) ||
         drops_side_effect(r, a->child, kept > low ? kept - low : 0);
}

static void check_dropped_calls(rewriter *r, const site *x) {
  const listing *s = r->text;
  const ast *a = x->node;
  const char *what = "a call with a side effect, in a part of a concatenation that is not used";
  if (a->kind == AST_SEL && listing_is(s, x->token, "{") &&
      drops_side_effect(r, a->child, strtoull(ast_text(a, FIELD_widthConst), NULL, 10)))
    rewriter_refuse(r, x->token, what);
  if (!rewriter_is(a, "FUNC") || !writes_outside(r, a))
    return;
  /* The tree no longer has `{0{f()}}`. */
  const char *name = listing_copy(s, x->token, x->token);
  for (token_id t = rewriter_token(r, x->module);
       t + 3 < array_count(s->tokens) && !listing_is(s, t, "endmodule"); t++)
    if (listing_is(s, t, "{") && listing_is(s, t + 1, "0") && listing_is(s, t + 2, "{") &&
        listing_is(s, t + 3, name))
      rewriter_refuse(r, t, what);
}

static void check_declaration(rewriter *r, const site *x) {
  const listing *s = r->text;
  const ast *a = x->node;
  if (listing_is(s, x->token - 1, "signed") && listing_is(s, x->token - 2, "input output inout") &&
      !rewriter_type(r, a)->is_signed)
    rewriter_refuse(r, x->token, "a signed port whose net or variable is not declared signed too");
  if (x->parent->child == a && rewriter_is(x->parent, "FUNC") &&
      type_is_container(rewriter_type(r, a)) && !ast_contains(x->parent, AST_ASSIGN))
    rewriter_refuse(r, x->token, "a static function that adds to the result of its last call");
  /* Before a local parameter is declared, its name means that of the outer scope. */
  const char *name = listing_copy(s, x->token, x->token);
  for (token_id t = x->procedural && ast_has(a, FLAG_isParam) ? rewriter_token(r, x->parent)
                                                              : NO_TOKEN;
       t && t < x->token; t++)
    if (listing_is(s, t, name) && !listing_is(s, t - 1, ". ::"))
      rewriter_refuse(r, t, "a use of a name before a local parameter of that name");
}

/* Verilator resolves strengths only within one module, and keeps none for %v. */
static void check_strengths(rewriter *r) {
  /* By token: whether the net has a driver whose strength is not the default. */
  bool *has_strength = arena_new(r->arena, bool, array_count(r->text->tokens));
  bool any_strength = false;
  struct {
    const ast *key;
    uint32_t value;
  } *drivers = NULL;
  array_each (x, r->sites) {
    const ast *net = x->procedural ? NULL : rewriter_variable(r, x->node);
    if (net && ast_has(x->node, FLAG_WRITTEN) && x->node->list != LIST_fromp) {
      uint32_t count = hmget(drivers, net) + 1;
      hmput(drivers, net, count);
    }
    if (rewriter_is(x->node, "STRENGTHSPEC")) {
      token_id first = x->token + listing_is(r->text, x->token, "(");
      bool is_default = listing_is(r->text, first, "strong0 strong1") &&
                        listing_is(r->text, first + 2, "strong0 strong1");
      net = rewriter_variable(r, ast_child(x->parent, LIST_lhsp));
      has_strength[rewriter_token(r, net)] |= !is_default && net;
      any_strength |= !is_default;
    }
  }
  array_each (x, any_strength ? r->sites : NULL) {
    const ast *a = x->node;
    const ast *net = rewriter_is(a, "PIN") ? rewriter_variable(r, a->child) : NULL;
    if (net && hmget(drivers, net) > 1 &&
        has_strength[rewriter_token(r, tree_follow(r->tree, a, FIELD_modVarp))])
      rewriter_refuse(r, x->token, "a driver whose strength must pass through a port");
    if (a->kind == AST_SFORMATF && strstr(a->name, "%v"))
      rewriter_refuse(r, x->token, "%v in a design with strengths");
  }
  hmfree(drivers);
}

/* For `packets[bus.cb.id].size`, Verilator reads the signal itself, and not its sample. */
static void check_samples(rewriter *r) {
  bool *is_sample = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (x, r->sites)
    if (x->token && x->node->kind == AST_VAR && rewriter_is(x->parent, "CLOCKINGITEM"))
      is_sample[x->token] = true;
  array_each (x, r->sites) {
    const ast *v = rewriter_is(x->node, "VARXREF") ? rewriter_variable(r, x->node) : NULL;
    for (const site *up = x; v && is_sample[rewriter_token(r, v)] && up->parent;
         up = &r->sites[up->above])
      if (up->parent->kind == AST_MEMBERSEL)
        rewriter_refuse(r, x->token,
                        "a signal of another instance's clocking block that selects an object: "
                        "assign it to a variable first");
  }
}

static bool has_static_member(const ast *a, bool in_class) {
  return (in_class && a->kind == AST_VAR && !ast_has(a, FLAG_isParam) &&
          !ast_has(a, FLAG_isConst) && strstr(ast_text(a, FIELD_lifetime), "STATIC")) ||
         ast_any_child(child, a, has_static_member(child, in_class || a->kind == AST_CLASS));
}

/* A process uses the static members of its own instance's classes. The flattened tree does not show
 * that `tb.b.send()`, in `tb.a`, means those of another. */
static void check_siblings(rewriter *r) {
  array_each (cell, r->sites) {
    const ast *module =
        rewriter_is(cell->node, "CELL") ? tree_follow(r->tree, cell->node, FIELD_modp) : NULL;
    if (!module || !cell->token ||
        !ast_any_child(c, module, c->kind == AST_CLASS && has_static_member(c, false)))
      continue;
    array_each (x, r->sites) {
      bool may_reach = rewriter_is(x->node, "TASKREF FUNCREF") ||
                       (rewriter_is(x->node, "VARXREF") && rewriter_type(r, x->node)->has_handles);
      if (x->module != module || !x->token || !may_reach)
        continue;
      for (token_id t = rewriter_name_start(r, x->token); t < x->token; t++)
        if (listing_same_word(r->text, t, cell->token))
          rewriter_refuse(r, t,
                          "a call or a handle in an instance of this same module, which declares a "
                          "class with static members: declare that in a package");
    }
  }
}

void refuse_lost_meanings(rewriter *r) {
  array_each (x, r->sites) {
    if (x->token < 3 || !x->parent)
      continue;
    if (listing_is(r->text, x->token, "$shortrealtobits $bitstoshortreal"))
      rewriter_refuse(r, x->token, "$shortrealtobits and $bitstoshortreal");
    if (x->node->kind == AST_VAR)
      check_declaration(r, x);
    check_dropped_calls(r, x);
  }
  check_samples(r);
  check_siblings(r);
  check_strengths(r);
}
