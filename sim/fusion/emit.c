/* A plan's actions as statements. */
#include "sim/fusion/emit.h"

#include <stdarg.h>

#include "sim/netlist/build.h"
#include "sim/netlist/table.h"

#define line(...) emit_line(e, __VA_ARGS__)

enum { FENCED_ACTIONS = 500 }; /* between two fences */

void emit_line(emitter *e, const char *format, ...) {
  e->depth -= *format == '}';
  fprintf(e->stream, "%*s", 2 * e->depth, "");
  va_list arguments;
  va_start(arguments, format);
  vfprintf(e->stream, format, arguments);
  va_end(arguments);
  fputc('\n', e->stream);
  e->depth += format[strlen(format) - 1] == '{';
}

static const char *type_of(uint32_t width) {
  return width == 1 ? "bit" : "word";
}

const char *emit_loaded(emitter *e, uint32_t row, uint32_t width) {
  return emit_from_word(e, arena_printf(&e->arena, "LOAD(p, %u)", row), width);
}

static void emit_limbs(emitter *e, const char *name, node_id id, const node_id *limbs,
                       uint32_t count) {
  fprintf(e->stream, "%*sconst word %s%u[] = {", 2 * e->depth, "", name, id);
  for (uint32_t i = 0; i < count; i++)
    fprintf(e->stream, "%s%s", i ? ", " : "", emit_word(e, limbs[i]));
  fputs("};\n", e->stream);
}

static void emit_wide_op(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  uint32_t count = x->width / 32;
  node_id *limbs = NULL;
  plan_operands(e->plan, (action){ACTION_COMPUTE, id, 0}, &limbs);
  uint32_t second = array_count(limbs) - count;
  emit_limbs(e, "a", id, limbs, count);
  emit_limbs(e, "b", id, limbs + count, second);
  arrfree(limbs);
  line("word v%u[%u];", id, count);
  if (x->op == OP_MUL) {
    line("wide_mul(v%u, a%u, b%u, %u);", id, id, id, count);
    return;
  }
  line("word t%u[%u];", id, 2 * count);
  if (x->op == OP_POW)
    line("wide_pow(v%u, a%u, b%u, %u, t%u, %u);", id, id, id, second, id, count);
  else
    line("wide_divide(%c%u, %c%u, a%u, b%u, t%u + %u, %u);", x->op == OP_DIVU ? 'v' : 't', id,
         x->op == OP_DIVU ? 't' : 'v', id, id, id, id, count, count);
}

void emit_compute(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  if (step_is_wide_op(x))
    emit_wide_op(e, id);
  else if (e->escapes[id])
    line("v%u = %s;", id, emit_expression(e, id));
  else
    line("%s v%u = %s;", type_of(x->width), id,
         x->op == OP_STATE ? emit_name(e, id) : emit_expression(e, id));
}

static bool lies_within(const plan *p, uint32_t inner, uint32_t outer) {
  while (inner > outer)
    inner = p->branches[inner].parent;
  return inner == outer;
}

static uint32_t child_towards(const plan *p, uint32_t outer, uint32_t inner) {
  while (inner && p->branches[inner].parent != outer)
    inner = p->branches[inner].parent;
  return inner;
}

void emit_find_escapes(emitter *e) {
  const plan *p = e->plan;
  uint32_t nodes = array_count(e->logic->nodes);
  uint32_t *made_in = arena_new(&e->arena, uint32_t, nodes);
  node_id *operands = NULL;
  e->escapes = arena_new(&e->arena, bool, nodes);
  e->addresses = arena_new(&e->arena, bool, nodes);
  for (node_id id = nodes; id-- > 1;) {
    const node *x = &e->logic->nodes[id];
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      e->addresses[x->args[i]] |= e->addresses[id] || x->op == OP_READ;
  }
  array_each (a, p->actions) {
    plan_operands(p, *a, &operands);
    array_each (id, operands)
      e->escapes[*id] |= !lies_within(p, a->branch, made_in[*id]);
    if (a->kind == ACTION_COMPUTE) {
      made_in[a->index] = a->branch;
      e->escapes[a->index] = a->branch && p->slot_rows[a->index] != NO_INDEX;
    }
  }
  arrfree(operands);
}

/* Declares s<i> for a state that is read, and else v<id>, unless it is in scope. */
static void emit_operand(emitter *e, node_id id, bool is_read) {
  const node *x = &e->logic->nodes[id];
  bool is_state = x->op == OP_STATE && is_read;
  size_t name = 2 * (size_t)id + is_state;
  if (!e->held || x->op == OP_CONST || e->held[name] == e->part)
    return;
  e->held[name] = e->part;
  arrput(e->loaded, name);
  if (is_state)
    emit_load_state(e, x->index);
  else
    line("%s v%u = %s;", type_of(x->width), id, emit_loaded(e, e->plan->slot_rows[id], x->width));
}

static void emit_operands(emitter *e, action a) {
  if (!e->held)
    return;
  node_id *operands = NULL;
  plan_operands(e->plan, a, &operands);
  if (a.kind == ACTION_COMPUTE && e->logic->nodes[a.index].op == OP_STATE)
    arrput(operands, a.index);
  array_each (id, operands)
    emit_operand(e, *id, a.kind != ACTION_UPDATE);
  if (a.kind == ACTION_COMPUTE)
    e->held[2 * (size_t)a.index] = e->part;
  arrfree(operands);
}

/* Ends a block, before which `outside` names had been loaded. */
static void emit_close(emitter *e, uint32_t outside) {
  while (array_count(e->loaded) > outside)
    e->held[arrpop(e->loaded)] = NULL;
  line("}");
}

/* A skipped branch leaves anything in its slots, which no lane depends on. But a lane may still
 * read a memory for nothing, so what its address comes from is always stored. */
static void emit_stores(emitter *e, const action *first, const action *end, uint32_t inside) {
  for (const action *a = first; a < end; a++)
    if (e->plan->slot_rows[a->index] != NO_INDEX &&
        (e->addresses[a->index] ? 0 : a->branch) == inside)
      line("STORE(p, %u, %s);", e->plan->slot_rows[a->index], emit_word(e, a->index));
}

/* The computations from `first` on that lie within a branch. Returns the action after them. */
static const action *emit_branch(emitter *e, const action *first, const action *end,
                                 uint32_t inside) {
  const branch *branches = e->plan->branches;
  const action *a = first;
  while (a < end && lies_within(e->plan, a->branch, inside)) {
    if (a->branch == inside) {
      emit_operands(e, *a);
      emit_compute(e, a++->index);
      continue;
    }
    uint32_t child = child_towards(e->plan, inside, a->branch);
    emit_operand(e, branches[child].condition, true);
    uint32_t outside = array_count(e->loaded);
    line(branches[child].level ? "if (ANY(%s)) {" : "if (ANY(NOT(%s))) {",
         emit_name(e, branches[child].condition));
    a = emit_branch(e, a, end, child);
    emit_close(e, outside);
  }
  emit_stores(e, first, a, inside);
  return a;
}

/* A value whose branch is skipped keeps its known bits. A stopped lane of a vector may still use it
 * as an address, which must stay in bounds. */
static void emit_computations(emitter *e, const action *first, const action *end) {
  for (const action *a = first; a < end; a++) {
    uint32_t width = netlist_width(e->logic, a->index);
    if (e->escapes[a->index])
      line("%s v%u = %c(%#x);", type_of(width), a->index, width == 1 ? 'B' : 'K',
           (uint32_t)e->logic->table->known[a->index].must);
  }
  emit_branch(e, first, end, 0);
}

static void emit_write(emitter *e, const memory_write *w) {
  role r = e->plan->step->memory_roles[w->memory];
  const char *enable = emit_name(e, w->enable);
  const char *address = emit_word(e, w->address);
  const char *data = emit_word(e, w->data);
  if (r.paged) {
    line("WRITE_PAGED(p, %s, %s, %s, %s);", enable, emit_page_word(e, w->memory, w->address), data,
         emit_word(e, w->mask));
    return;
  }
  if (r.kind == ROLE_RECORDS && e->plan->tiling) {
    line("WRITE_BUFFER(p, %s, records, recorded, %s);", enable, data);
    line("recorded += WORD(%s);", enable);
    return;
  }
  if (role_is_buffer(r)) {
    line("WRITE_BUFFER(p, %s, %s, %s, %s);", enable, r.kind == ROLE_TRACE ? "trace" : "records",
         address, data);
    return;
  }
  const char *first = emit_memory(e, w->memory);
  /* A lane that does not write may have any address, and on the CPU its vector reads for it too. */
  if (!netlist_is_ones(e->logic, w->mask))
    data = arena_printf(&e->arena, "(READ(p, %s, MUX(%s, %s, K(0))) & ~%s) | (%s & %s)", first,
                        enable, address, emit_word(e, w->mask), data, emit_word(e, w->mask));
  line("WRITE(p, %s, %s, %s, %s); %s", enable, first, address, data,
       emit_comment(e, e->logic->memories[w->memory].name));
}

void emit_writes(emitter *e, const action *first, const action *end) {
  node_id enable = e->logic->writes[first->index].enable;
  emit_operand(e, enable, true);
  uint32_t outside = array_count(e->loaded);
  line("if (RARELY(ANY(%s))) {", emit_name(e, enable));
  for (const action *a = first; a < end; a++)
    emit_operands(e, *a);
  for (const action *a = first; a < end; a++)
    emit_write(e, &e->logic->writes[a->index]);
  emit_close(e, outside);
}

/* A state that is another's next value was copied aside, since it may have changed by now. */
static const char *next_value(emitter *e, uint32_t state_index) {
  node_id id = step_next(e->plan->step, e->plan->variant, state_index);
  return e->logic->nodes[id].op == OP_STATE ? arena_printf(&e->arena, "v%u", id) : emit_name(e, id);
}

void emit_keep(emitter *e, uint32_t state_index, const char *value) {
  const state *s = &e->logic->states[state_index];
  line(s->width == 1 ? "KEEP(p, %u, WORD(%s)); %s" : "KEEP(p, %u, %s); %s",
       e->plan->state_rows[state_index], value, emit_comment(e, s->name));
}

void emit_load_state(emitter *e, uint32_t index) {
  const state *s = &e->logic->states[index];
  line("%s s%u = %s; %s", type_of(s->width), index,
       emit_loaded(e, e->plan->state_rows[index], s->width), emit_comment(e, s->name));
}

/* Whether two actions in a row lie in one statement of the function. */
static bool go_together(const emitter *e, action a, action b) {
  if (a.kind == ACTION_WRITE && b.kind == ACTION_WRITE)
    return e->logic->writes[a.index].enable == e->logic->writes[b.index].enable;
  return a.branch && child_towards(e->plan, 0, a.branch) == child_towards(e->plan, 0, b.branch);
}

void emit_actions(emitter *e, const span *part) {
  e->part = part;
  const action *last = e->plan->actions + part->first + part->count;
  for (const action *a = e->plan->actions + part->first, *end = a; a < last; a = end) {
    while (++end < last && go_together(e, *a, *end))
      ;
    if (a->kind == ACTION_UPDATE)
      emit_operands(e, *a);
    if (a->kind == ACTION_COMPUTE)
      emit_computations(e, a, end);
    else if (a->kind == ACTION_WRITE)
      emit_writes(e, a, end);
    else if (e->held)
      emit_keep(e, a->index, next_value(e, a->index));
    else
      line("s%u = %s; %s", a->index, next_value(e, a->index),
           emit_comment(e, e->logic->states[a->index].name));
    uint32_t stretch = (uint32_t)(end - e->plan->actions) / FENCED_ACTIONS;
    if (e->plan->updates_early && stretch > (a - e->plan->actions) / FENCED_ACTIONS)
      line("FENCE(p, %u);", stretch);
  }
  arrfree(e->loaded);
}
