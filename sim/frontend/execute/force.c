/* force and release, and the procedural assign and deassign. Each such statement has a mask of the
 * bits that it is forcing, and every read of the variable takes those bits from its right side. */
#include "sim/frontend/draft/taps.h"
#include "sim/frontend/execute/place.h"

static void add_sites(lowering *l, ast *s, ast *target, uint32_t offset) {
  if (target && target->kind == AST_CONCAT) {
    ast *low = ast_child(target, LIST_rhsp);
    add_sites(l, s, low, offset);
    add_sites(l, s, ast_child(target, LIST_lhsp), offset + width_of(l, low));
    return;
  }
  variable *v = variable_under(l, target);
  if (v)
    arrput(v->forces, ((force_site){.statement = s, .target = target, .offset = offset}));
  else
    lowering_refuse_node(l, s);
}

void force_collect(lowering *l, ast *a) {
  if (a->kind == AST_ASSIGNFORCE || a->kind == AST_ASSIGNCONT)
    add_sites(l, a, ast_child(a, LIST_lhsp), 0);
  ast_each_child (child, a)
    force_collect(l, child);
}

static bool find_fixed(lowering *l, ast *target, place *p) {
  *p = place_find(l, target);
  if (p->variable && !p->shift && !p->step_count)
    return true;
  lowering_refuse(l, target, "force or release of a large array, or at an index that varies");
  return false;
}

void force_allocate(lowering *l) {
  execution run;
  execution_begin(l, &run, MODE_COMBINATIONAL);
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    force_site *sites = v->forces;
    v->forces = NULL;
    place p;
    array_each (site, sites)
      if (find_fixed(l, site->target, &p) && p.valid != l->zero) {
        site->lsb = p.lsb;
        site->width = p.span;
        site->mask = variable_create(l, "$forced", p.span, site->statement);
      }
    array_each (site, sites)
      if (site->mask)
        arrput(v->forces, *site);
    arrfree(sites);
  }
  execution_end(l);
}

/* The bits that a site shares with a range. */
typedef struct {
  uint32_t lsb, width;
} overlap;

static overlap overlap_of(const force_site *site, uint32_t lsb, uint32_t width) {
  uint32_t low = max_u32(lsb, site->lsb);
  uint32_t high = min_u32(lsb + width, site->lsb + site->width);
  return (overlap){low, high > low ? high - low : 0};
}

static node_id overlay_site(lowering *l, force_site *site, uint32_t lsb, node_id value) {
  overlap o = overlap_of(site, lsb, bits(l, value));
  if (!o.width || site->evaluating)
    return value;
  ast *s = site->statement;
  site->evaluating = true;
  node_id forced =
      evaluate_as(l, ast_child(s, LIST_rhsp), lowering_type(l, ast_child(s, LIST_lhsp)));
  site->evaluating = false;
  forced = slice(l, resize(l, forced, site->offset + site->width), site->offset + o.lsb - site->lsb,
                 o.width);
  node_id mask = slice(l, read_variable(l, site->mask), o.lsb - site->lsb, o.width);
  node_id blend = netlist_add_blend(l->draft, mask, forced, slice(l, value, o.lsb - lsb, o.width));
  return netlist_add_insert(l->draft, value, o.lsb - lsb, blend);
}

node_id force_overlay(lowering *l, variable *v, uint32_t lsb, node_id value) {
  array_each (site, v->forces)
    if (site->statement->kind == AST_ASSIGNCONT)
      value = overlay_site(l, site, lsb, value);
  array_each (site, v->forces)
    if (site->statement->kind == AST_ASSIGNFORCE)
      value = overlay_site(l, site, lsb, value);
  return taps_overlay(l, v, lsb, value);
}

/* After a release, a variable keeps the forced value until its next assignment. A net does not. */
static bool keeps_value(const variable *v) {
  return ast_text_is(v->declaration, FIELD_varType, "VAR PORT") && !v->usage.combinational &&
         !ast_text_is(v->declaration, FIELD_direction, "INPUT");
}

/* Makes `s` the only statement of its kind that forces the target's bits. A release forces none. */
static void set_masks(lowering *l, const ast *s, ast *target, ast_kind kind) {
  place p;
  if (target && target->kind == AST_CONCAT) {
    set_masks(l, s, ast_child(target, LIST_lhsp), kind);
    set_masks(l, s, ast_child(target, LIST_rhsp), kind);
    return;
  }
  if (!find_fixed(l, target, &p) || p.valid == l->zero)
    return;
  if (s->kind != kind && keeps_value(p.variable))
    place_write(l, &p, place_read(l, &p), LAYER_BLOCKING);
  const store **assigned = &l->run->flow.store;
  array_each (site, p.variable->forces) {
    overlap o = overlap_of(site, p.lsb, p.span);
    if (o.width && site->statement->kind == kind)
      *assigned =
          store_write(l, *assigned, site->mask, LAYER_BLOCKING, o.lsb - site->lsb,
                      site->statement == s ? ones(l, o.width) : number(l, o.width, 0), l->one);
  }
}

void execute_force(lowering *l, ast *s) {
  bool procedural = s->kind == AST_ASSIGNCONT || s->kind == AST_DEASSIGN;
  set_masks(l, s, ast_child(s, LIST_lhsp), procedural ? AST_ASSIGNCONT : AST_ASSIGNFORCE);
}
