#include "sim/frontend/clock/outset.h"

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/machine.h"

variable_outset *outset_of(const outset *o, const variable *v) {
  return v && v->index < o->count && v->placeholder && v->width <= 64 && !is_overlaid(v) &&
                 !v->floats
             ? &o->variables[v->index]
             : NULL;
}

node_id partial_read(lowering *l, partial_value p, uint32_t lsb, uint32_t width) {
  return bit_mask(lsb, width) & ~p.known ? NO_NODE : number(l, width, p.value >> lsb);
}

void partial_write(lowering *l, partial_value *p, uint32_t lsb, uint32_t width, node_id constant) {
  uint64_t mask = bit_mask(lsb, width), value = 0;
  bool known = netlist_as_u64(l->draft, constant, &value);
  p->value = (p->value & ~mask) | value << lsb;
  p->known = known ? p->known | mask : p->known & ~mask;
}

node_id outset_look_up(const outset *o, const variable *v, uint32_t lsb, uint32_t width) {
  lowering *l = o->l;
  const variable_outset *facts = outset_of(o, v);
  if (!facts || !v->declaration)
    return NO_NODE;
  const driver *d = v->drivers;
  if (array_count(v->drivers) == 1 && d->kind == DRIVER_LOGIC)
    return v->usage.writers == 1 && d->patch.enable == l->one && d->patch.width == v->width
               ? slice(l, d->patch.value, lsb, width)
               : NO_NODE;
  return v->usage.combinational || facts->written & bit_mask(lsb, width)
             ? NO_NODE
             : partial_read(l, facts->start, lsb, width);
}

static node_id look_up(const folder *f, const variable *v, uint32_t lsb, uint32_t width) {
  return outset_look_up(f->context, v, lsb, width);
}

folder outset_folder(const outset *o) {
  return (folder){o->l, look_up, .context = o};
}

static void take_starts(const outset *o) {
  lowering *l = o->l;
  array_each (item, l->variables) {
    const variable *v = *item;
    variable_outset *facts = outset_of(o, v);
    if (!facts)
      continue;
    facts->start.known = v->type->two_state ? bit_mask(0, v->width) : 0;
    for (uint32_t i = 0; v->start && i < v->start->count; i++) {
      const patch *p = &v->start->items[i];
      partial_write(l, &facts->start, p->lsb, p->width, p->value);
    }
    facts->blank = bit_mask(0, v->width) & ~facts->start.known;
  }
}

/* A statement that may be skipped or repeated leaves only the bits known that it cannot change. */
static void follow_statement(const outset *o, const statement *s, bool is_certain) {
  lowering *l = o->l;
  const variable *v = statement_sets_state(s) ? l->states[s->target].owner : NULL;
  variable_outset *facts = outset_of(o, v);
  if (!facts)
    return;
  bool assigns = s->kind == STATEMENT_ASSIGN;
  uint32_t lsb = assigns ? s->lsb : 0, width = assigns ? bits(l, s->args[0]) : v->width;
  partial_value present = {facts->start.value, facts->start.known | facts->blank};
  if (assigns && !is_certain && s->args[0] == partial_read(l, present, lsb, width))
    return;
  folder f = outset_folder(o);
  partial_write(l, &facts->start, lsb, width,
                assigns && is_certain ? fold_value(&f, s->args[0]) : NO_NODE);
  facts->blank &= ~bit_mask(lsb, width);
  fold_forget(&f);
}

static void follow_setup(const outset *o) {
  const statement *setup = o->l->draft->setup;
  arena scratch = {0};
  /* By statement: the spans of jumps that begin there, less those that end there. */
  int32_t *opened = arena_new(&scratch, int32_t, array_count(setup) + 1);
  for (uint32_t i = 0; i < array_count(setup); i++)
    if (setup[i].kind == STATEMENT_JUMP) {
      opened[min_u32(i, setup[i].target)]++;
      opened[max_u32(i, setup[i].target)]--;
    }
  int32_t spans = 0;
  for (uint32_t i = 0; i < array_count(setup); i++) {
    spans += opened[i];
    follow_statement(o, &setup[i], spans == 0);
  }
  arena_free(&scratch);
}

/* `selection` is the outermost that selects from `a`, or NULL. */
static void add_sites(const outset *o, const ast *a, const ast *selection, const ast *opening) {
  lowering *l = o->l;
  selection = selection ?: a;
  variable_outset *facts = ast_has(a, FLAG_WRITTEN) ? outset_of(o, variable_named(l, a)) : NULL;
  if (facts) {
    bit_range range;
    uses_find_bits(l, selection, &range);
    write_site site = {a, bit_mask(range.lsb, range.width), opening};
    arrput(facts->sites, site);
    facts->written |= site.mask;
  }
  ast *function = a->kind == AST_CCALL ? tree_follow(l->tree, a, FIELD_funcp) : NULL;
  if (function && !function->call_depth) {
    function->call_depth = 1;
    add_sites(o, function, NULL, NULL);
    function->call_depth = 0;
  }
  ast_each_child (child, a)
    add_sites(o, child, ast_is_selection(a) && child->list == LIST_fromp ? selection : NULL,
              opening);
}

static bool assigns_literal(const ast *s) {
  const ast *source = ast_child(s, LIST_rhsp), *target = ast_child(s, LIST_lhsp);
  return (s->kind == AST_ASSIGN || s->kind == AST_ASSIGNDLY) && source && target &&
         source->kind == AST_CONST && target->kind == AST_VARREF &&
         !ast_child(s, LIST_timingControlp);
}

static void note_reads(const outset *o, const ast *a) {
  variable_outset *facts = ast_has(a, FLAG_READ) ? outset_of(o, variable_named(o->l, a)) : NULL;
  if (facts)
    facts->read_in_setup = true;
  ast_each_child (child, a)
    note_reads(o, child);
}

static void add_thread_sites(const outset *o, const thread *t) {
  bool opens = !t->repeats && !t->start;
  ast_each (s, t->process, LIST_stmtsp) {
    if (s == t->first)
      break;
    note_reads(o, s);
  }
  for (const ast *s = t->first; s; s = ast_next(s)) {
    opens = opens && !thread_needed(s) && !ast_contains(s, AST_FINISH);
    add_sites(o, s, NULL, opens && assigns_literal(s) ? s : NULL);
  }
}

outset outset_find(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  uint32_t count = array_count(l->variables);
  outset o = {l, arena_new(&l->arena, variable_outset, count + 1), count};
  take_starts(&o);
  follow_setup(&o);
  array_each (t, l->threads)
    add_thread_sites(&o, *t);
  for (process_kind kind = PROCESS_LOGIC; kind < PROCESS_KINDS; kind++)
    array_each (p, kind == PROCESS_THREAD ? NULL : by_kind[kind])
      add_sites(&o, *p, NULL, NULL);
  return o;
}

void outset_free(outset *o) {
  for (uint32_t i = 0; i < o->count; i++)
    arrfree(o->variables[i].sites);
}
