/* The rules for high impedance. Verilator resolves nets, but loses a z that a task assigns, ORs
 * what two processes assign to one variable, and drops the other drivers of a net that a plain
 * `assign` drives. */
#include <string.h>

#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/rules.h"

/* What is known of a variable, by the token of its declaration. */
enum {
  MAY_FLOAT = 1,      /* procedural code may assign it a z */
  FLOATS_IN_CALL = 2, /* and does so in a task or a function */
  IS_STATIC = 4,      /* it is declared in a module, and not in a block or a task */
  UNFIT = 8,          /* it cannot be split into a held value and a driver */
  IS_MEMBER = 16,     /* of a class. It holds 0 for z */
  HAS_LOST = 32,      /* it may get such a 0 */
};

typedef struct {
  rewriter *r;
  uint8_t *facts;
  bool changed;
} floating;

static bool has_z(const ast *a) {
  return a && a->kind == AST_CONST && *a->name != '"' && strchr(a->name, 'z');
}

static bool is_z(const rewriter *r, const ast *a) {
  const ast *v = rewriter_variable(r, a);
  return has_z(v && ast_has(v, FLAG_isParam) ? ast_child(v, LIST_valuep) : a);
}

/* Whether the child's bits pass unchanged into the value of its parent. */
static bool passes_bits(const ast *parent, const ast *child) {
  switch (parent->kind) {
  case AST_COND:
    return child->list != LIST_condp;
  case AST_SEL ... AST_STRUCTSEL:
    return child->list == LIST_fromp;
  case AST_CONCAT:
  case AST_REPLICATE:
  case AST_EXTEND:
  case AST_EXTENDS:
  case AST_INITARRAY:
  case AST_INITITEM:
    return true;
  default:
    return false;
  }
}

static const ast *variable_at(const rewriter *r, const ast *a) {
  return a->kind == AST_MEMBERSEL ? tree_follow(r->tree, a, FIELD_varp) : rewriter_variable(r, a);
}

/* A function stands for its result. */
static token_id declaration_of(const rewriter *r, const ast *a) {
  return rewriter_token(r, rewriter_is(a, "FUNCREF") ? tree_follow(r->tree, a, FIELD_taskp)
                                                     : variable_at(r, a));
}

static bool may_float(const floating *f, const ast *a) {
  return is_z(f->r, a) || f->facts[declaration_of(f->r, a)] & MAY_FLOAT ||
         ast_any_child(child, a, passes_bits(a, child) && may_float(f, child));
}

static bool has_fact(const floating *f, const ast *a, uint8_t facts) {
  return f->facts[declaration_of(f->r, a)] & facts ||
         ast_any_child(child, a, passes_bits(a, child) && has_fact(f, child, facts));
}

static void note(floating *f, token_id declaration, uint8_t facts) {
  f->changed |= declaration && (facts & ~f->facts[declaration]);
  f->facts[declaration] |= declaration ? facts : 0;
}

static void note_target(floating *f, const ast *a, uint8_t facts) {
  const ast *v = a->kind == AST_VAR ? a : variable_at(f->r, a);
  if (v && !rewriter_type(f->r, v)->two_state)
    note(f, rewriter_token(f->r, v), facts);
  ast_each_child (child, a)
    if (passes_bits(a, child))
      note_target(f, child, facts);
}

/* Calls `visit` for each flow of a value that a procedural statement or a call makes. */
typedef void flow_visitor(floating *f, const site *at, const ast *source, const ast *target);

static void visit_flows(floating *f, flow_visitor *visit) {
  array_each (x, f->r->sites) {
    const ast *a = x->node;
    if (a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY)
      visit(f, x, ast_child(a, LIST_rhsp), ast_child(a, LIST_lhsp));
    if (!rewriter_is(a, "TASKREF FUNCREF"))
      continue;
    const ast *argument = a->child;
    ast_each (formal, tree_follow(f->r->tree, a, FIELD_taskp), LIST_stmtsp) {
      if (formal->kind != AST_VAR || !ast_text_is(formal, FIELD_varType, "PORT") ||
          !rewriter_is(argument, "ARG") || !argument->child)
        continue;
      if (!ast_text_is(formal, FIELD_direction, "OUTPUT"))
        visit(f, x, argument->child, formal);
      if (!ast_text_is(formal, FIELD_direction, "INPUT") &&
          f->facts[rewriter_token(f->r, formal)] & MAY_FLOAT)
        note_target(f, argument->child, MAY_FLOAT | FLOATS_IN_CALL);
      argument = argument->next;
    }
  }
}

static void spread(floating *f, const site *at, const ast *source, const ast *target) {
  if (may_float(f, source))
    note_target(f, target,
                MAY_FLOAT | (at->in_call ? FLOATS_IN_CALL : 0) |
                    (has_fact(f, source, IS_MEMBER | HAS_LOST) ? HAS_LOST : 0));
}

static floating find_floating(rewriter *r) {
  floating f = {r, arena_new(r->arena, uint8_t, array_count(r->text->tokens)), true};
  array_each (x, r->sites)
    if (x->node->kind == AST_VAR && x->parent->kind == AST_CLASS)
      note(&f, x->token, IS_MEMBER);
  while (f.changed) {
    f.changed = false;
    visit_flows(&f, spread);
  }
  return f;
}

static bool is_held(const floating *f, token_id declaration) {
  return (f->facts[declaration] & (MAY_FLOAT | IS_STATIC | UNFIT)) == (MAY_FLOAT | IS_STATIC);
}

static void find_unfit(floating *f) {
  rewriter *r = f->r;
  array_each (x, r->sites) {
    const ast *v = rewriter_variable(r, x->node);
    if (x->node->kind == AST_VAR && !x->procedural && x->parent->kind != AST_CLASS) {
      bool fits = rewriter_type(r, x->node)->kind == TYPE_BITS && x->module->kind != AST_PACKAGE &&
                  !ast_text_is(x->node, FIELD_direction, "INPUT") &&
                  (x->parent == x->module || rewriter_is(x->parent, "GENBLOCK"));
      note(f, x->token, IS_STATIC | (fits ? 0 : UNFIT));
    } else if (v && !x->procedural && ast_has(x->node, FLAG_WRITTEN)) {
      note(f, rewriter_token(r, v), UNFIT);
    } else if (x->node->kind == AST_ASSIGNFORCE || x->node->kind == AST_ASSIGNCONT) {
      note_target(f, ast_child(x->node, LIST_lhsp), UNFIT);
    } else if (rewriter_is(x->node, "MODPORTVARREF") && listing_is(r->text, x->token - 1, ".")) {
      note(f, rewriter_token(r, tree_follow(r->tree, x->node, FIELD_varp)), UNFIT);
    }
  }
}

/* `~ ~z` is x, which Verilator leaves alone, and which the lowering takes for z in these flows. */
static void hide(floating *f, const ast *a) {
  token_id t = is_z(f->r, a) ? rewriter_token(f->r, a) : NO_TOKEN;
  if (rewriter_claim(f->r, t))
    listing_insert_before(f->r->text, rewriter_name_start(f->r, t), "~ ~");
  ast_each_child (child, a)
    if (passes_bits(a, child))
      hide(f, child);
}

static void hide_flow(floating *f, const site *at, const ast *source, const ast *target) {
  if (has_fact(f, target, IS_MEMBER))
    return;
  if (has_fact(f, target, IS_STATIC) && may_float(f, source) &&
      has_fact(f, source, IS_MEMBER | HAS_LOST))
    rewriter_refuse(f->r, at->token, "a z that passes through a member of a class to a signal");
  else if (!has_fact(f, target, UNFIT))
    hide(f, source);
  else if (at->in_call && may_float(f, source))
    rewriter_refuse(f->r, at->token,
                    "a z that a task assigns to an array, or to a variable that is forced or lies "
                    "in a package");
}

/* Takes `= VALUE` out of the declaration, and returns it. */
static const char *take_initialiser(floating *f, token_id declaration) {
  listing *s = f->r->text;
  array_each (x, f->r->sites) {
    if (x->node->kind != AST_ASSIGN || x->parent->kind != AST_INITIALSTATIC ||
        declaration_of(f->r, ast_child(x->node, LIST_lhsp)) != declaration)
      continue;
    token_id equals = rewriter_span(f->r, x->node).first;
    while (equals > declaration && !listing_is(s, equals, "="))
      equals--;
    token_id last = listing_seek(s, equals, ", ; )") - 1;
    listing_replace(s, equals, last, "");
    return arena_printf(f->r->arena, " = ~ ~(%s)", listing_quote(s, equals + 1, last));
  }
  return "";
}

/* Procedural code gets a variable of its own, beside which the lowering keeps the bits that float.
 * The declared one is driven from those two, and continuous assignments and ports still use it. */
static void split_variable(floating *f, token_id t) {
  listing *s = f->r->text;
  const char *name = listing_quote(s, t, t);
  const char *text = arena_printf(
      f->r->arena,
      "var type(%s) " MARK_HELD "%u%s; bit [$bits(%s) - 1:0] " MARK_FLOATS "%u; "
      "/*verilator lint_off CONTASSREG*/ bufif0 (%s, " MARK_HELD "%u, " MARK_FLOATS "%u);",
      name, t, take_initialiser(f, t), name, t, name, t, t);
  token_id end = t;
  while (end + 1 < array_count(s->tokens) && !listing_is(s, end, ";"))
    end++;
  listing_insert_after(s, end, text);
}

static void list_in_modport(floating *f, const site *x) {
  token_id declared = rewriter_token(f->r, tree_follow(f->r->tree, x->node, FIELD_varp));
  if (is_held(f, declared) && rewriter_claim(f->r, x->token))
    listing_insert_after(f->r->text, x->token,
                         arena_printf(f->r->arena, ", " MARK_HELD "%u", declared));
}

/* `v === 'z` is for Verilator to answer, from the driver. */
static bool is_compared_with_z(const rewriter *r, const site *x) {
  const ast *p = x->parent;
  return (p->kind == AST_EQCASE || p->kind == AST_NEQCASE) &&
         (is_z(r, ast_child(p, LIST_lhsp)) || is_z(r, ast_child(p, LIST_rhsp)));
}

static bool calls_floating_function(const floating *f, const ast *a) {
  return (rewriter_is(a, "FUNCREF") && may_float(f, a)) ||
         ast_any_child(child, a, passes_bits(a, child) && calls_floating_function(f, child));
}

static void use_held_value(floating *f, const ast *a) {
  rewriter *r = f->r;
  token_id t = rewriter_token(r, a), declared = rewriter_token(r, variable_at(r, a));
  t += t && listing_is(r->text, t, ".");
  if (is_held(f, declared) &&
      !strcmp(listing_copy(r->text, t, t), listing_copy(r->text, declared, declared)) &&
      rewriter_claim(r, t))
    listing_replace(r->text, t, t, arena_printf(r->arena, MARK_HELD "%u", declared));
}

static void use_held_values(floating *f, const ast *a) {
  use_held_value(f, a);
  ast_each_child (child, a)
    use_held_values(f, child);
}

/* `assign bus = drive(en, d);`, where the function may return z, gets a held value too. */
static void hold_function_result(floating *f, const site *x) {
  listing *s = f->r->text;
  token_id equals = x->token, start = equals;
  while (start > 1 && !listing_is(s, start, "assign ; #"))
    start--;
  bool declares = !listing_is(s, start, "assign #"); /* wire w = f(d); */
  if (declares) {
    start = equals + !listing_is(s, equals, "=");
    equals = start;
  }
  if (!rewriter_claim(f->r, start))
    return;
  if (!listing_is(s, start, "assign =") || (!declares && listing_is(s, start + 1, "(")) ||
      listing_is(s, start - 1, ") ] else :") ||
      listing_seek(s, start, ", ;") != listing_seek(s, start, ";")) {
    rewriter_refuse(f->r, equals,
                    "a z that a function returns to a net, other than in an assignment of its own "
                    "without a delay or a strength");
    return;
  }
  use_held_values(f, ast_child(x->node, LIST_rhsp));
  const char *net = listing_quote(s, declares ? equals - 1 : start + 1, equals - 1);
  listing_replace(s, start, equals,
                  arena_printf(f->r->arena,
                               "%s logic [$bits(%s) - 1:0] " MARK_HELD
                               "%u; bit [$bits(%s) - 1:0] " MARK_FLOATS "%u; bufif0 (%s, " MARK_HELD
                               "%u, " MARK_FLOATS "%u); always_comb " MARK_HELD "%u =",
                               declares ? ";" : "", net, start, net, start, net, start, start,
                               start));
}

void mark_floating_variables(rewriter *r) {
  floating f = find_floating(r);
  find_unfit(&f);
  visit_flows(&f, hide_flow);
  array_each (x, r->sites) {
    if (x->node->kind == AST_VAR && is_held(&f, x->token) && rewriter_claim(r, x->token))
      split_variable(&f, x->token);
    if (x->node->kind == AST_ASSIGNW && calls_floating_function(&f, ast_child(x->node, LIST_rhsp)))
      hold_function_result(&f, x);
    if (rewriter_is(x->node, "MODPORTVARREF"))
      list_in_modport(&f, x);
    if (x->procedural && !is_compared_with_z(r, x))
      use_held_value(&f, x->node);
  }
}

static bool reads_net(const floating *f, const ast *a) {
  const ast *v = rewriter_variable(f->r, a);
  return (v && !ast_has(v, FLAG_isParam) && !ast_text_is(v, FIELD_varType, "VAR")) ||
         ast_any_child(child, a, passes_bits(a, child) && reads_net(f, child));
}

/* `(weak0, strong1)`, which Verilator cannot resolve against another driver. */
static bool has_unequal_strengths(const rewriter *r, const ast *assignment) {
  ast_each_child (child, assignment)
    if (rewriter_is(child, "STRENGTHSPEC")) {
      token_id first = rewriter_token(r, child);
      first += listing_is(r->text, first, "(");
      const char *a = listing_copy(r->text, first, first);
      return strncmp(a, listing_copy(r->text, first + 2, first + 2), strlen(a) - 2) != 0;
    }
  return false;
}

static bool is_tristate_driver(const site *x) {
  if (!has_z(x->node))
    return rewriter_is(x->node, "BUFIF1 PULL STRENGTHSPEC");
  const ast *parent = x->parent;
  return parent->kind != AST_CASEITEM && parent->kind != AST_EQWILD &&
         parent->kind != AST_NEQWILD && !rewriter_is(parent, "INSIDE");
}

/* Verilator takes `assign bus = other;` for a driver that never floats, and drops the rest of the
 * net's. A choice with a z in it is always resolved. Assignments to a dotted name are mostly to
 * different instances, so they are left alone unless that is a net and something can float. */
void rewrite_shared_nets(rewriter *r) {
  listing *s = r->text;
  floating f = find_floating(r);
  bool has_tristates = false;
  array_each (x, r->sites)
    has_tristates = has_tristates || is_tristate_driver(x);
  for (int pass = 0; pass < 2; pass++)
    array_each (x, r->sites) {
      const ast *target = x->node->kind == AST_ASSIGNW ? ast_child(x->node, LIST_lhsp) : NULL;
      const ast *source = ast_child(x->node, LIST_rhsp);
      ast *net = rewriter_variable(r, target);
      if (net && rewriter_is(target, "VARXREF") && !may_float(&f, source) &&
          (!has_tristates || ast_text_is(net, FIELD_varType, "VAR")))
        continue;
      if (net && pass == 0)
        net->drivers += has_unequal_strengths(r, x->node) ? 1 << 20 : 1;
      if (!net || pass == 0 || net->drivers < 2 || net->drivers >> 20 ||
          !listing_is(s, x->token, "=") ||
          strstr("WOR WAND TRIOR TRIAND", ast_text(net, FIELD_varType)) ||
          !(reads_net(&f, source) || may_float(&f, source)) ||
          calls_floating_function(&f, source) || !rewriter_claim(r, x->token))
        continue;
      listing_insert_after(s, x->token, "taro$true() ? (");
      listing_insert_before(s, listing_seek(s, x->token, ", ;"), ") : 1'sbz");
    }
}
