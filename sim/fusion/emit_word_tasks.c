/* The generated part of a sliced kernel: its word tasks, and lists of them and of its patterns. */
#include <assert.h>
#include <string.h>

#include "sim/fusion/bytecode.h"
#include "sim/fusion/emit.h"
#include "sim/netlist/known.h"

static void emit_input(emitter *e, task_field field) {
  uint32_t width = netlist_width(e->logic, field.node);
  const char *name = emit_name(e, field.node);
  if (width == 1)
    emit_line(e, "bit %s = BIT(IN(%u), %u);", name, field.at / 32, field.at % 32);
  else
    emit_line(e, "word %s = IN(%u) >> %u & 0x%xU;", name, field.at / 32, field.at % 32,
              (uint32_t)low_mask(width));
}

static void emit_output(emitter *e, task_field field) {
  emit_line(e, "OUT(%u) %s (%s & 0x%xU) << %u;", field.at / 32, field.at % 32 ? "|=" : "=",
            emit_word(e, field.node), (uint32_t)low_mask(netlist_width(e->logic, field.node)),
            field.at % 32);
}

static void emit_task_node(emitter *e, const word_task *task, node_id id) {
  const node *x = &e->logic->nodes[id];
  node_id base = word_task_offset_base(e->logic, task, id);
  if (base)
    emit_line(e, "word %s = (%s + K(arguments[%u])) & 0x%xU;", emit_name(e, id), emit_word(e, base),
              e->arguments++, (uint32_t)low_mask(x->width));
  else
    emit_compute(e, id);
}

static void emit_find_page(emitter *e, const memory_write *first) {
  uint32_t used = e->arguments;
  emit_line(e, "FIND_PAGE(p, %s);", emit_page_word(e, first->memory, first->address));
  e->arguments = used;
}

static void emit_task_writes(emitter *e, const uint32_t *writes) {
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

/* A word task returns whether a lane must stop, for want of room for records or pages. */
static void emit_task(emitter *e, const word_task *task) {
  bool appends =
      task->writes &&
      e->plan->step->memory_roles[e->logic->writes[task->writes[0]].memory].kind == ROLE_RECORDS;
  bool takes_pages = task->writes && word_task_is_paged(e->plan->step, task);
  emit_line(e, "WORD_TASK(%u) {", task->shape);
  e->arguments = 0;
  array_each (field, task->in.fields)
    emit_input(e, *field);
  array_each (id, task->nodes)
    emit_task_node(e, task, *id);
  array_each (field, task->out.fields)
    emit_output(e, *field);
  if (appends)
    emit_line(e, "word recorded = LOAD(p, ROW_RECORDED);");
  if (takes_pages)
    emit_find_page(e, &e->logic->writes[task->writes[0]]);
  emit_task_writes(e, task->writes);
  assert(e->arguments == array_count(task->arguments));
  if (appends)
    emit_line(e, "KEEP(p, ROW_RECORDED, recorded);");
  emit_line(e, "return %s%s;", appends ? "ANY(NOT(has_room(p, recorded)))" : "0",
            takes_pages ? " || ANY(NOT(has_pages(p)))" : "");
  emit_line(e, "}\n");
}

static void emit_patterns(const pattern *patterns, FILE *stream) {
  fputs("/* X(number, leaves, LUTs), each LUT a T(result, lut, a, b, c) of registers */\n"
        "#define PATTERNS(X, T)",
        stream);
  array_each (p, patterns) {
    fprintf(stream, " \\\n  X(%td, %u,", p - patterns, p->leaves);
    for (const pattern_lut *t = p->luts; t < p->luts + p->count; t++)
      fprintf(stream, " T(%u, 0x%02x, %u, %u, %u)", pattern_result(*t), t->lut, t->registers[0],
              t->registers[1], t->registers[2]);
    fputc(')', stream);
  }
}

void emit_word_tasks(const plan *p, FILE *stream) {
  const tiling *t = p->tiling;
  emitter e = {.plan = p, .logic = p->step->logic, .stream = stream};
  uint32_t nodes = array_count(e.logic->nodes);
  e.escapes = arena_new(&e.arena, bool, nodes);
  /* The code serves every word task of its shape, whatever uses their nodes. */
  e.clean = memset(arena_new(&e.arena, bool, nodes), true, nodes);
  const word_task **firsts = NULL;
  array_each (task, p->sliced->tasks)
    if (task->shape == array_count(firsts)) {
      emit_task(&e, task);
      arrput(firsts, task);
    }
  fputs("/* X(shape, input ports, output ports) */\n#define WORD_TASKS(X)", stream);
  for (uint32_t i = 0; i < array_count(firsts); i++)
    fprintf(stream, " \\\n  X(%u, %u, %u)", i, firsts[i]->in.ports, firsts[i]->out.ports);
  fputs("\n\n", stream);
  emit_patterns(p->sliced->patterns, stream);
  fprintf(stream, "\n\n#define PARTS %u\n#define WARPS %u\n#define SLOTS %u\n#define CELLS %u\n",
          t->limits.parts, t->warps, t->slots, t->cells);
  fprintf(stream, "#define CELL_TURN %u\n#define PLACE_CELL %u\n#define WANTED_VARIANTS %u\n",
          CELL_TURN, PLACE_CELL, step_wanted_count(p->step));
  fputs("/* X(variant, the row that says whether a lane wants it) */\n#define WANTS_ROWS(X)",
        stream);
  for (uint32_t i = 0; step_is_by_trigger(p->step) && i < step_wanted_count(p->step); i++)
    fprintf(stream, " X(%u, %u)", i, p->state_rows[step_find_state(p->step, ROLE_WANTS, i)]);
  fprintf(stream, "\n#define BUSIEST_VARIANT %u\n#define FASTEST_VARIANT %u\n", p->step->busiest,
          p->sliced->fastest);
  fprintf(stream, "#define BLOCKS %u\n#define MEETING_CELLS %u\n", t->limits.blocks, MEETING_CELLS);
  fprintf(stream, "#define HELD_FLOPS %uU\n#define TILE_SCRATCH %zu\n", bytecode_held_flops(p),
          bytecode_scratch(p));
  fprintf(stream, "#define FLAG_HAS_READ %u\n", FLAG_HAS_READ);
  fprintf(stream, "#define HAS_SAMPLE %d\n", step_has_sample(p->step));
  fprintf(stream, "#define STREAMS_CELLS %d\n",
          array_count(tiling_fastest(t)->partitions) > t->limits.blocks);
  arrfree(firsts);
  arena_free(&e.arena);
}
