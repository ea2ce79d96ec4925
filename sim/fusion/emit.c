/* A plan's partitions as functions. */
#include "sim/fusion/emit.h"

#include <inttypes.h>

#include "sim/netlist/build.h"

#define line(...) (fprintf(e->stream, __VA_ARGS__), fputc('\n', e->stream))

static const char *type_of(uint32_t width) {
  return width == 1 ? "bit" : "word";
}

static const char *loaded(emitter *e, uint32_t row, uint32_t width) {
  return emit_from_word(e, arena_printf(&e->arena, "LOAD(p, %u)", row), width);
}

static void emit_limbs(emitter *e, const char *name, node_id id, const node_id *limbs,
                       uint32_t count) {
  fprintf(e->stream, "  const word %s%u[] = {", name, id);
  for (uint32_t i = 0; i < count; i++)
    fprintf(e->stream, "%s%s", i ? ", " : "", emit_word(e, limbs[i]));
  line("};");
}

static void emit_routine(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  uint32_t count = x->width / 32;
  node_id *limbs = NULL;
  plan_operands(e->plan, (action){ACTION_COMPUTE, id}, &limbs);
  uint32_t second = array_count(limbs) - count;
  emit_limbs(e, "a", id, limbs, count);
  emit_limbs(e, "b", id, limbs + count, second);
  arrfree(limbs);
  line("  word v%u[%u];", id, count);
  if (x->op == OP_MUL) {
    line("  wide_mul(v%u, a%u, b%u, %u);", id, id, id, count);
    return;
  }
  line("  word t%u[%u];", id, 2 * count);
  if (x->op == OP_POW)
    line("  wide_pow(v%u, a%u, b%u, %u, t%u, %u);", id, id, id, second, id, count);
  else
    line("  wide_divide(%c%u, %c%u, a%u, b%u, t%u + %u, %u);", x->op == OP_DIVU ? 'v' : 't', id,
         x->op == OP_DIVU ? 't' : 'v', id, id, id, id, count, count);
}

static void emit_compute(emitter *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  if (step_is_routine(x))
    emit_routine(e, id);
  else
    line("  %s v%u = %s;", type_of(x->width), id,
         x->op == OP_STATE ? emit_name(e, id) : emit_expression(e, id));
  if (e->plan->slot_rows[id] != NO_INDEX)
    line("  STORE(p, %u, %s);", e->plan->slot_rows[id], emit_word(e, id));
}

static void emit_write(emitter *e, const memory_write *w) {
  role r = e->plan->step->memory_roles[w->memory];
  uint64_t first = e->plan->memories[w->memory].first;
  const char *enable = emit_name(e, w->enable);
  const char *address = emit_word(e, w->address);
  const char *data = emit_word(e, w->data);
  if (role_is_buffer(r)) {
    line("    WRITE_BUFFER(p, %s, %s, %s, %s);", enable, r.kind == ROLE_TRACE ? "trace" : "records",
         address, data);
    return;
  }
  /* A lane that does not write may have any address, and on the CPU it reads along. */
  if (!netlist_is_ones(e->logic, w->mask))
    data = arena_printf(&e->arena, "(READ(p, %" PRIu64 ", MUX(%s, %s, K(0))) & ~%s) | (%s & %s)",
                        first, enable, address, emit_word(e, w->mask), data, emit_word(e, w->mask));
  line("    WRITE(p, %s, %" PRIu64 ", %s, %s); %s", enable, first, address, data,
       emit_comment(e, e->logic->memories[w->memory].name));
}

/* The writes from `first` that share its enable. Returns the action after them. */
static const action *emit_writes(emitter *e, const action *first, const action *end) {
  node_id enable = e->logic->writes[first->index].enable;
  line("  if (ANY(%s)) {", emit_name(e, enable));
  const action *a = first;
  for (; a < end && a->kind == ACTION_WRITE && e->logic->writes[a->index].enable == enable; a++)
    emit_write(e, &e->logic->writes[a->index]);
  line("  }");
  return a;
}

/* A state that is another's next value was copied aside, since it may have changed by now. */
static const char *next_value(emitter *e, uint32_t state_index) {
  node_id id = e->logic->updates[state_index].value;
  return e->logic->nodes[id].op == OP_STATE ? arena_printf(&e->arena, "v%u", id) : emit_name(e, id);
}

static void emit_keep(emitter *e, uint32_t state_index, const char *value) {
  const state *s = &e->logic->states[state_index];
  line(s->width == 1 ? "  KEEP(p, %u, WORD(%s)); %s" : "  KEEP(p, %u, %s); %s",
       e->plan->state_rows[state_index], value, emit_comment(e, s->name));
}

static void emit_load_state(emitter *e, uint32_t index) {
  const state *s = &e->logic->states[index];
  line("  %s s%u = %s; %s", type_of(s->width), index,
       loaded(e, e->plan->state_rows[index], s->width), emit_comment(e, s->name));
}

/* Loads the action's operands that its function does not hold yet. `held` has two entries for each
 * node, for s<i> and for v<i>: the partition that declared it last. */
static void emit_operands(emitter *e, action a, const span *part, const span **held) {
  node_id *operands = NULL;
  plan_operands(e->plan, a, &operands);
  if (a.kind == ACTION_COMPUTE && e->logic->nodes[a.index].op == OP_STATE)
    arrput(operands, a.index);
  array_each (id, operands) {
    const node *x = &e->logic->nodes[*id];
    bool is_state = x->op == OP_STATE && a.kind != ACTION_UPDATE;
    const span **holder = &held[2 * (size_t)*id + is_state];
    if (x->op == OP_CONST || *holder == part)
      continue;
    *holder = part;
    if (is_state)
      emit_load_state(e, x->index);
    else
      line("  %s v%u = %s;", type_of(x->width), *id, loaded(e, e->plan->slot_rows[*id], x->width));
  }
  if (a.kind == ACTION_COMPUTE)
    held[2 * (size_t)a.index] = part;
  arrfree(operands);
}

/* `held` is NULL in a fused plan, which holds everything. */
static void emit_actions(emitter *e, const span *part, const span **held) {
  const action *end = e->plan->actions + part->first + part->count;
  const action *ready = e->plan->actions + part->first;
  for (const action *a = ready; a < end;) {
    for (;
         held && ready < end && (ready <= a || (a->kind == ACTION_WRITE && ready->kind == a->kind));
         ready++)
      emit_operands(e, *ready, part, held);
    if (a->kind == ACTION_WRITE) {
      a = emit_writes(e, a, end);
      continue;
    }
    if (a->kind == ACTION_COMPUTE)
      emit_compute(e, a->index);
    else if (held)
      emit_keep(e, a->index, next_value(e, a->index));
    else
      line("  s%u = %s; %s", a->index, next_value(e, a->index),
           emit_comment(e, e->logic->states[a->index].name));
    a++;
  }
}

static uint32_t reported_state(const plan *p, uint32_t row) {
  uint32_t index = 0;
  while (p->state_rows[index] != ROW_REPORT + row)
    index++;
  return index;
}

static void emit_fused(emitter *e) {
  const plan *p = e->plan;
  line("INLINE void advance(place p) {");
  for (uint32_t i = 0; i < array_count(e->logic->states); i++)
    emit_load_state(e, i);
  line("  do {");
  emit_actions(e, p->partitions, NULL);
  line("  } while (ALL_ACTIVE(p, may_step(p, s%u, s%u, s%u)));", reported_state(p, REPORT_ENDED),
       reported_state(p, REPORT_DONE), reported_state(p, REPORT_RECORDS));
  array_each (a, p->actions)
    if (a->kind == ACTION_UPDATE)
      emit_keep(e, a->index, arena_printf(&e->arena, "s%u", a->index));
  line("}\n");
}

static void emit_partitioned(emitter *e) {
  const plan *p = e->plan;
  const span **held = arena_new(&e->arena, const span *, 2 * arrlenu(e->logic->nodes));
  for (uint32_t k = 0; k < array_count(p->partitions); k++) {
    line("OUTLINE void partition_%u(place p) {", k);
    emit_actions(e, &p->partitions[k], held);
    line("}\n");
  }
  line("INLINE void advance(place p) {");
  for (uint32_t k = 0; k < array_count(p->partitions); k++)
    line("  partition_%u(p);", k);
  line("}\n");
}

void emit_advance(const plan *p, FILE *stream) {
  emitter e = {.plan = p, .logic = p->step->logic, .stream = stream};
  emit_find_clean(&e);
  if (plan_is_fused(p))
    emit_fused(&e);
  else
    emit_partitioned(&e);
  arena_free(&e.arena);
}
