/* The loop of a kernel in word form, and the functions that it calls. For a design with a second
 * clock, the loop is:
 *
 *   do {
 *     do {
 *       while (going && ANY(wants small events)) { ... }
 *       if (going && ANY(wants the second clock's domain)) { ... }
 *     } while (going && ANY(wants either));
 *     if (going) { the main clock's domain }
 *   } while (going);
 *
 * On the GPU, the threads that leave an inner loop wait for the rest of their warp. */
#include <string.h>

#include "sim/fusion/emit.h"

#define line(...) emit_line(e, __VA_ARGS__)

enum { STATE_READ = 1, STATE_UPDATED = 2 };

typedef struct {
  const step *step;
  emitter variants[MOST_VARIANTS];
  uint8_t *uses[MOST_VARIANTS]; /* of each state */
  uint8_t *fused_uses;          /* the loop holds each state that has any */
  bool is_linked;
  bool serves_reads;
} loop;

static const char *partition_name(emitter *e, uint32_t k) {
  return arena_printf(&e->arena, "variant%u_%u", e->plan->variant, k);
}

/* Each piece but a variant's last has at least `piece_size` actions. */
static void emit_partitions(emitter *e, uint32_t piece_size, size_t **starts) {
  const plan *p = e->plan;
  e->held = arena_new(&e->arena, const span *, 2 * arrlenu(e->logic->nodes));
  for (uint32_t k = 0, size = piece_size; k < array_count(p->partitions); k++) {
    if (piece_size && size >= piece_size) {
      arrput(*starts, (size_t)ftell(e->stream));
      size = 0;
    }
    size += p->partitions[k].count;
    line("%s void %s(place p) {", piece_size ? "LINKED" : "OUTLINE", partition_name(e, k));
    emit_actions(e, &p->partitions[k]);
    line("}\n");
  }
}

static uint8_t *find_uses(emitter *e) {
  uint8_t *uses = arena_new(&e->arena, uint8_t, array_count(e->logic->states));
  node_id *operands = NULL;
  array_each (a, e->plan->actions) {
    plan_operands(e->plan, *a, &operands);
    array_each (id, operands)
      if (e->logic->nodes[*id].op == OP_STATE)
        uses[e->logic->nodes[*id].index] |= STATE_READ;
    if (a->kind == ACTION_UPDATE)
      uses[a->index] |= STATE_UPDATED;
  }
  arrfree(operands);
  return uses;
}

static const char *state_value(loop *l, role_kind kind, uint32_t index) {
  emitter *e = l->variants;
  uint32_t i = step_find_state(l->step, kind, index);
  return l->fused_uses[i] ? arena_printf(&e->arena, "s%u", i)
                          : emit_loaded(e, e->plan->state_rows[i], e->logic->states[i].width);
}

static void emit_keep_held(emitter *e, uint32_t index) {
  emit_keep(e, index, arena_printf(&e->arena, "s%u", index));
}

/* A variant that is not fused works on the rows. */
static void emit_call(loop *l, emitter *e) {
  const uint8_t *uses = l->uses[e->plan->variant];
  uint32_t states = array_count(e->logic->states);
  for (uint32_t i = 0; i < states; i++)
    if (uses[i] && l->fused_uses[i] & STATE_UPDATED)
      emit_keep_held(e, i);
  for (uint32_t k = 0; k < array_count(e->plan->partitions); k++)
    line("%s(p);", partition_name(e, k));
  for (uint32_t i = 0; i < states; i++)
    if (uses[i] && l->fused_uses[i])
      line("s%u = %s;", i, emit_loaded(e, e->plan->state_rows[i], e->logic->states[i].width));
}

static void emit_going(loop *l, emitter *e) {
  line("going = ALL_ACTIVE(p, may_step(p, %s, %s, %s));", state_value(l, ROLE_REPORT, REPORT_ENDED),
       state_value(l, ROLE_REPORT, REPORT_DONE), state_value(l, ROLE_REPORT, REPORT_RECORDS));
}

/* `opening` is the statement that the variant is the body of. */
static void emit_variant(loop *l, uint32_t variant, const char *opening) {
  emitter *e = &l->variants[variant];
  e->depth = l->variants[0].depth;
  line("%s {", opening);
  if (step_is_by_trigger(l->step))
    line("steps%u += IS_TILE_LEADER;", variant);
  if (e->plan->is_fused)
    emit_actions(e, e->plan->partitions);
  else
    emit_call(l, e);
  emit_going(l, e);
  line("}");
}

/* Follows a cycle. */
static void emit_sample(loop *l) {
  emitter *e = l->variants;
  line("if (RARELY(!going || ANY(%s))) {", state_value(l, ROLE_WANTS, 0));
  emit_call(l, e);
  line("}");
}

static void emit_load_held(loop *l) {
  emitter *e = l->variants;
  for (uint32_t i = 0, k = 0; i < array_count(e->logic->states); i++)
    if (l->step->state_roles[i].parked)
      line("PARK(s%u, %u, LOAD(p, %u));", i, k++, e->plan->state_rows[i]);
    else if (l->fused_uses[i])
      emit_load_state(e, i);
}

/* The states that serve_read takes. The loop holds them. */
static const role read_states[] = {{.kind = ROLE_READ},
                                   {.kind = ROLE_ASKS},
                                   {ROLE_REPORT, .index = REPORT_ENDED},
                                   {ROLE_REPORT, .index = REPORT_RECORDS}};
enum { READ_STATES = sizeof read_states / sizeof *read_states };

static void emit_serving(loop *l) {
  emitter *e = l->variants;
  const char *names[READ_STATES];
  for (size_t i = 0; i < READ_STATES; i++)
    names[i] = state_value(l, read_states[i].kind, read_states[i].index);
  line("if (%s) {", names[0]);
  line("serve_read(p, %s, %s, %s, %s);", names[0], names[1], names[2], names[3]);
  emit_going(l, e);
  line("}");
}

/* Completes the condition of a loop, so that it goes round for a request that it may serve. */
static const char *or_reads(loop *l) {
  return l->serves_reads ? arena_printf(&l->variants->arena, " || %s", state_value(l, ROLE_READ, 0))
                         : "";
}

static void emit_wanted(loop *l) {
  emitter *e = l->variants;
  const char *any = "B(0)";
  line("do {");
  if (l->serves_reads)
    emit_serving(l);
  for (uint32_t i = 0; i < step_wanted_count(l->step); i++) {
    const char *wants = state_value(l, ROLE_WANTS, i);
    any = arena_printf(&e->arena, "%s | %s", any, wants);
    const char *test = arena_printf(&e->arena, "going && ANY(%s)", wants);
    if (l->step->variants[i].kind == VARIANT_WHOLE)
      test = arena_printf(&e->arena, "RARELY(%s)", test);
    emit_variant(l, i, arena_printf(&e->arena, "%s (%s)", i ? "if" : "while", test));
  }
  line("} while ((going && ANY(%s))%s);", any, or_reads(l));
}

static void emit_advance(loop *l) {
  emitter *e = l->variants;
  uint32_t wanted = step_wanted_count(l->step);
  for (emitter *v = e; l->is_linked && v < e + l->step->variant_count; v++)
    for (uint32_t k = 0; !v->plan->is_fused && k < array_count(v->plan->partitions); k++)
      line("LINKED void %s(place p);", partition_name(v, k));
  line("INLINE void advance(place p) {");
  line("int going = 1;");
  for (uint32_t i = 0; step_is_by_trigger(l->step) && i < l->step->variant_count; i++)
    line("unsigned steps%u = 0;", i);
  emit_load_held(l);
  line("do {");
  if (step_is_by_trigger(l->step))
    emit_wanted(l);
  else if (l->serves_reads)
    emit_serving(l);
  if (wanted < l->step->variant_count)
    emit_variant(l, wanted, "if (going)");
  if (step_has_sample(l->step))
    emit_sample(l);
  line("} while (going%s);", or_reads(l));
  for (uint32_t i = 0; step_is_by_trigger(l->step) && i < l->step->variant_count; i++)
    line("if (steps%u) TALLY(p.window, steps[%u], (unsigned long long)steps%u);", i, i, i);
  for (uint32_t i = 0; i < array_count(e->logic->states); i++)
    if (l->fused_uses[i] & STATE_UPDATED)
      emit_keep_held(e, i);
  line("}\n");
}

size_t *emit_variants(const plan *first, uint32_t piece_size, bool serves_reads, FILE *stream) {
  loop l = {.step = first->step, .serves_reads = serves_reads};
  uint32_t states = array_count(l.step->logic->states);
  size_t partitioned = 0;
  for (const plan *p = first; p; p = p->next) {
    emitter *e = &l.variants[p->variant];
    *e = (emitter){.plan = p, .logic = l.step->logic, .stream = stream};
    emit_find_clean(e);
    emit_find_escapes(e);
    l.uses[p->variant] = find_uses(e);
    l.fused_uses = l.fused_uses ?: arena_new(&e->arena, uint8_t, states);
    for (uint32_t i = 0; p->is_fused && i < states; i++)
      l.fused_uses[i] |= l.uses[p->variant][i];
    partitioned += p->is_fused ? 0 : array_count(p->actions);
  }
  for (const role *r = read_states; serves_reads && r < read_states + READ_STATES; r++)
    l.fused_uses[step_find_state(l.step, r->kind, r->index)] = STATE_READ | STATE_UPDATED;
  l.is_linked = partitioned > 2 * (size_t)piece_size;
  size_t *starts = NULL;
  for (const plan *p = first; p; p = p->next)
    if (!p->is_fused)
      emit_partitions(&l.variants[p->variant], l.is_linked ? piece_size : 0, &starts);
  if (starts)
    arrput(starts, (size_t)ftell(stream));
  emit_advance(&l);
  for (const plan *p = first; p; p = p->next)
    arena_free(&l.variants[p->variant].arena);
  return starts;
}
