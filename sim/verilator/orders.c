/* The text is the lane's limit, and then orders: a word and a quoted name or pattern. After a name
 * come a width, a first element, a count, and that many words in hex. */
#include "sim/verilator/orders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/power_up.h"
#include "sim/run/simulation.h"

typedef struct {
  FILE *stream;
  const char *order, *name;
  uint32_t width;
} writer;

bool orders_needed(const taro_sim *sim) {
  return sim->replayed.faults || sim->bound.init != INIT_ZERO || sim->bound.tests->loads ||
         sim->bound.tests->conditions || sim->bound.tests->rules.stop_passes;
}

static void put_order(FILE *stream, const char *order, const char *text) {
  fprintf(stream, "\n%s \"", order);
  for (; *text; text++)
    fprintf(stream, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
  fputc('"', stream);
}

static void put_words(uint64_t first, uint64_t count, const uint32_t *limbs, void *context) {
  const writer *w = context;
  put_order(w->stream, w->order, w->name);
  fprintf(w->stream, " %u %" PRIu64 " %" PRIu64, w->width, first, count);
  for (; count > 0; count--, limbs += limb_count(w->width)) {
    fputc(' ', w->stream);
    for (uint32_t i = limb_count(w->width); i-- > 0;)
      fprintf(w->stream, "%08x", limbs[i]);
  }
}

static void put_memory(FILE *stream, const char *order, const netlist *n, const image *im,
                       uint32_t index) {
  const memory *m = &n->memories[index];
  image_visit(im, index, put_words, &(writer){stream, order, m->name, m->width});
}

/* A port of the top module has no scope in its name, and is two variables in the model. */
static void put_first_values(arena *a, FILE *stream, const taro_sim *sim, uint64_t seed) {
  const netlist *n = sim->bound.netlist;
  image *im = image_create(n);
  power_up_fill(&sim->bound, seed, im);
  for (uint32_t i = 0; i < array_count(n->states); i++) {
    const state *s = &n->states[i];
    bool is_port = !strchr(s->name, '.');
    const char *names[] = {arena_printf(a, "%s%s", is_port ? "TOP." : "", s->name),
                           arena_printf(a, "%s.%s", sim->bound.design->top, s->name)};
    for (int k = 0; power_up_fills_state(&sim->bound, i) && k <= is_port; k++)
      put_words(0, 1, image_state(im, i), &(writer){stream, "start", names[k], s->width});
  }
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    put_memory(stream, "start", n, im, i);
  image_destroy(im);
}

static void put_programs(FILE *stream, const taro_sim *sim, uint64_t seed) {
  const test *t = sim->bound.tests;
  if (!t->programs)
    return;
  transcript ignored = TRANSCRIPT_EMPTY;
  lane_context lane = {.test = t, .seed = seed};
  const shared_setup *setup = sim->compiled.prepared.setups;
  const image *shared = setup->changes.extents ? NULL : setup->image;
  workbench *w = shared ? NULL : procedures_create_workbench(&((taro_sim *)sim)->compiled.prepared);
  image *own = w ? procedures_set_up(w, &lane, &ignored, &(taro_error){0}) : NULL;
  procedures_destroy_workbench(w);
  array_each (p, shared || own ? t->programs : NULL)
    put_memory(stream, "load", sim->bound.netlist, own ?: shared, p->memory);
  image_destroy(own);
  transcript_free(&ignored);
}

static void put_condition(arena *a, FILE *stream, const taro_sim *sim, const condition *c) {
  if (!c->signal) {
    put_order(stream, c->fails ? "fail-text" : "pass-text", c->text);
    return;
  }
  const named_signal *signal = names_find_signal(sim->bound.netlist, c->signal);
  const char *name = signal ? names_path(a, sim->bound.netlist, signal->scope, signal->name)
                            : arena_printf(a, "TOP.%s", c->signal);
  put_words(0, 1, c->value, &(writer){stream, c->fails ? "fail" : "pass", name, c->width});
}

/* The order goes on with the word, the bit in it, the cycle, and whether `<=` has a delay. */
static void put_fault(arena *a, FILE *stream, const varied_design *v, const fault *f) {
  const located_site *s = &v->sites.sites[f->site];
  const site_field *field = v->variation.strikes[f - v->faults].choice.pieces->field;
  bool is_named = field && s->variable == s->path;
  put_order(stream, fault_kind_names[f->kind],
            is_named ? fault_name_bit(a, &s->site, f->bit) : s->variable);
  fprintf(stream, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d", f->bit / s->site.width,
          is_named ? 0 : s->lsb + f->bit % s->site.width, f->cycle,
          field && field->state != NO_INDEX && v->sites.shadows[field->state] != NO_INDEX);
}

const char *orders_list_forced(arena *a, const taro_sim *sim) {
  const char *names = NULL;
  array_each (f, sim->replayed.faults)
    if (f->kind != FAULT_FLIP) {
      const char *name = sim->replayed.sites.sites[f->site].site.name;
      names = arena_printf(a, "%s%.*s\n", names ?: "", (int)strcspn(name, "[\n"), name);
    }
  return names;
}

const char *orders_for_lane(arena *a, const taro_sim *sim, uint64_t seed) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fprintf(stream, "%" PRIu64, sim->bound.tests->cycles);
  put_first_values(a, stream, sim, seed);
  put_programs(stream, sim, seed);
  array_each (c, sim->bound.tests->conditions)
    put_condition(a, stream, sim, c);
  array_each (f, sim->replayed.faults)
    put_fault(a, stream, &sim->replayed, f);
  if (sim->bound.tests->rules.stop_passes)
    put_order(stream, "stop-passes", "");
  return arena_take_stream(a, stream, &text);
}
