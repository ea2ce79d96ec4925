/* The parts of the harness's process that are not ordinary statements. */
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/process/machine.h"

static node_id flag_of(lowering *l, node_id inputs, uint32_t flag) {
  return slice(l, inputs, bits(l, inputs) - HARNESS_FLAG_BITS + flag, 1);
}

node_id harness_parity(lowering *l) {
  return flag_of(l, l->harness->inputs->placeholder, HARNESS_PARITY);
}

static node_id observe(lowering *l, ast *a) {
  node_id *parts = NULL;
  arrput(parts, number(l, HARNESS_FINISH_BITS, 0));
  ast_each_child (member, a) {
    node_id value =
        resize(l, evaluate_as(l, member, lowering_type(l, member)), width_of(l, member));
    arrput(parts, value);
  }
  if (l->harness->wake)
    arrput(parts, l->harness->wake->placeholder);
  node_id all = join_all(l, parts, arrlenu(parts));
  arrfree(parts);
  return all;
}

static node_id read_page(lowering *l, ast *a) {
  const variable *v = variable_named(l, a->child);
  node_id first = evaluate(l, a->child->next), page = NO_NODE;
  if (v->memory == NO_INDEX)
    return number(l, width_of(l, a), 0); /* harness_lower_end refuses it */
  for (uint32_t i = 0; !page || bits(l, page) < width_of(l, a); i++) {
    node_id word = read_word(l, v->memory, apply_number(l, OP_ADD, first, i));
    page = join(l, resize(l, word, 32 * limb_count(v->width)), page);
  }
  return page;
}

node_id evaluate_harness(lowering *l, ast *a) {
  switch (a->variable_id) {
  case HARNESS_OBSERVED:
    return observe(l, a);
  case HARNESS_NEXT_BIT:
    return flag_of(l, evaluate(l, a->child), HARNESS_HAS_NEXT);
  case HARNESS_PAGE:
    return read_page(l, a);
  default:
    return number(l, width_of(l, a), 0);
  }
}

void harness_lower_start(lowering *l) {
  ast *process = l->harness->process;
  l->procedure = process;
  l->harness->main_index = array_count(l->draft->effects);
  procedure_add(l, process->child);
  procedure_end(l);
  thread_add(l, process, process->child->next, NO_NODE);
}

/* The harness has a copy of the memory, which must follow it. */
static void report_writes(lowering *l, const harness_member *m, const variable *v) {
  if (v->memory == NO_INDEX || v->delay_line)
    lowering_refuse(l, v->declaration, "a harness's use of %s, an array of this kind", v->name);
  array_each (w, l->draft->writes) {
    if (w->memory != v->memory)
      continue;
    node_id is_inside =
        netlist_add_below(l->draft, w->address, l->draft->memories[w->memory].depth);
    effect_argument arguments[] = {
        {.value = resize(l, w->address, 32)}, {.value = w->data}, {.value = w->mask}};
    effect e = {w->region,
                EFFECT_CALL,
                both(l, w->enable, is_inside),
                arena_printf(&l->result->arena, "import:%u", m->function + MEMORY_WRITTEN),
                arena_copy(&l->result->arena, arguments, sizeof arguments),
                sizeof arguments / sizeof *arguments,
                .time_unit = l->draft->time_unit};
    arrput(l->draft->effects, e);
  }
}

void harness_lower_end(lowering *l) {
  const lowered_harness *h = l->harness;
  array_each (m, l->design->members)
    if (m->kind == MEMBER_MEMORY)
      report_writes(l, m, h->members[m - l->design->members]);
  if (h->wake)
    variable_drive(l, h->wake, DRIVER_LOGIC, l->one, l->draft->wake ?: ones(l, 64));
  array_each (t, l->threads)
    if (thread_is_harness(l, *t))
      l->draft->wake = (*t)->wake->placeholder;
  effect_argument *settings = l->draft->effects[h->main_index].arguments;
  settings->value = number(l, bits(l, settings->value), h->shows_name ? HARNESS_SHOWS_NAME : 0);
}
