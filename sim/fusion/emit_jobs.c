/* The generated part of a sliced kernel: its jobs, and lists of them and of its tables. */
#include "sim/fusion/emit.h"
#include "sim/fusion/program.h"
#include "sim/netlist/known.h"

static void emit_input(emitter *e, job_field field) {
  uint32_t width = netlist_width(e->logic, field.node);
  const char *name = emit_name(e, field.node);
  if (width == 1)
    emit_line(e, "bit %s = BIT(IN(%u), %u);", name, field.at / 32, field.at % 32);
  else
    emit_line(e, "word %s = IN(%u) >> %u & 0x%xU;", name, field.at / 32, field.at % 32,
              (uint32_t)low_mask(width));
}

static void emit_output(emitter *e, job_field field) {
  emit_line(e, "OUT(%u) %s (%s & 0x%xU) << %u;", field.at / 32, field.at % 32 ? "|=" : "=",
            emit_word(e, field.node), (uint32_t)low_mask(netlist_width(e->logic, field.node)),
            field.at % 32);
}

static void emit_job_writes(emitter *e, const uint32_t *writes) {
  action *actions = arena_new(&e->arena, action, array_count(writes));
  for (uint32_t i = 0; i < array_count(writes); i++)
    actions[i] = (action){ACTION_WRITE, writes[i], 0};
  const memory_write *all = e->logic->writes;
  for (uint32_t first = 0, end = 0; first < array_count(writes); first = end) {
    while (end < array_count(writes) && all[writes[end]].enable == all[writes[first]].enable)
      end++;
    emit_writes(e, actions + first, actions + end);
  }
}

/* A job returns whether one of its lanes has to stop, for want of room for records. */
static void emit_job(emitter *e, uint32_t index) {
  const word_job *j = &e->plan->tiling->sliced->jobs[index];
  bool appends =
      j->writes &&
      e->plan->step->memory_roles[e->logic->writes[j->writes[0]].memory].kind == ROLE_RECORDS;
  emit_line(e, "JOB(%u) {", index);
  e->depth++;
  array_each (field, j->in.fields)
    emit_input(e, *field);
  array_each (id, j->nodes)
    emit_compute(e, *id);
  array_each (field, j->out.fields)
    emit_output(e, *field);
  if (appends)
    emit_line(e, "word recorded = LOAD(p, ROW_RECORDED);");
  emit_job_writes(e, j->writes);
  if (appends)
    emit_line(e, "KEEP(p, ROW_RECORDED, recorded);");
  emit_line(e, appends ? "return ANY(NOT(has_room(p, recorded)));" : "return 0;");
  e->depth--;
  emit_line(e, "}\n");
}

void emit_jobs(const plan *p, FILE *stream) {
  const tiling *t = p->tiling;
  emitter e = {.plan = p, .logic = p->step->logic, .stream = stream};
  e.escapes = arena_new(&e.arena, bool, array_count(e.logic->nodes));
  emit_find_clean(&e);
  uint32_t *jobs = NULL;
  for (uint32_t path = 0; path < p->step->paths; path++)
    array_each (g, t->sliced->paths[path].gates)
      if (g->kind == GATE_JOB) {
        emit_job(&e, g->index);
        arrput(jobs, g->index);
      }
  fputs("/* X(job, input ports, output ports) */\n#define JOBS(X)", stream);
  array_each (index, jobs)
    fprintf(stream, " \\\n  X(%u, %u, %u)", *index, t->sliced->jobs[*index].in.ports,
            t->sliced->jobs[*index].out.ports);
  uint8_t tables[256];
  fputs("\n\n/* X(kind above ENTRY_TABLE, table) */\n#define TABLES(X)", stream);
  for (uint32_t i = 0, count = program_tables(t, tables); i < count; i++)
    fprintf(stream, " X(%u, 0x%02x)", i, tables[i]);
  fprintf(stream, "\n#define PARTS %u\n#define WARPS %u\n#define SLOTS %u\n#define CELLS %u\n",
          t->limits.parts, t->warps, t->slots, t->cells);
  fprintf(stream, "#define CELL_TURN %u\n#define PATHS %u\n#define CYCLE_PATH %u\n", CELL_TURN,
          t->path_count, p->step->paths - 1);
  arrfree(jobs);
  arena_free(&e.arena);
}
