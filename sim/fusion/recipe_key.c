/* Lists, field by field, what sim/step and sim/partition read of a request. */
#include <assert.h>

#include "sim/base/build_id.h"
#include "sim/fusion/recipe.h"
#include "sim/fusion/source.h"
#include "sim/netlist/cover.h"

/* A field that is missing here would let one design run as another. Whoever adds one comes by. */
static_assert(sizeof(netlist) == 208 && sizeof(state) == 40 && sizeof(memory) == 72 &&
                  sizeof(effect) == 72 && sizeof(statement) == 48 && sizeof(binding) == 144 &&
                  sizeof(drive) == 48 && sizeof(cover_plan) == 72 && sizeof(form_request) == 40 &&
                  sizeof(step_limits) == 8,
              "if the plan depends on the new field, add it to the key");

static void add_numbers(char **bytes, const uint64_t *numbers, size_t size) {
  array_append(bytes, numbers, size);
}

#define ADD(...)                                                                                   \
  add_numbers(bytes, (const uint64_t[]){__VA_ARGS__}, sizeof(const uint64_t[]){__VA_ARGS__})

/* For an stb_ds array whose items have neither pointers nor padding. */
#define ADD_PLAIN(array)                                                                           \
  (ADD(arrlenu(array)), array_append(bytes, array, arrlenu(array) * sizeof *(array)))

static void add_name(char **bytes, const char *name, location at) {
  array_append(bytes, name, strlen(name) + 1);
  array_append(bytes, at.file ?: "", strlen(at.file ?: "") + 1);
  ADD(at.line);
}

static void add_statements(char **bytes, const statement *statements) {
  ADD(arrlenu(statements));
  array_each (s, statements)
    ADD(s->kind, s->target, s->args[0], s->args[1], s->args[2], s->effect);
}

static void add_netlist(char **bytes, const netlist *n) {
  ADD_PLAIN(n->nodes);
  ADD_PLAIN(n->limbs);
  ADD_PLAIN(n->updates);
  ADD_PLAIN(n->writes);
  ADD(arrlenu(n->inputs), arrlenu(n->outputs), arrlenu(n->states), arrlenu(n->memories),
      arrlenu(n->effects), n->wake, n->speculated, n->settle_limit);
  array_each (port, n->inputs) {
    add_name(bytes, port->name, port->at);
    ADD(port->width);
  }
  array_each (port, n->outputs) {
    add_name(bytes, port->name, port->at);
    ADD(port->value);
  }
  array_each (s, n->states) {
    add_name(bytes, s->name, s->at);
    ADD(s->width, s->initial, s->loaded, s->origin);
  }
  array_each (m, n->memories) {
    add_name(bytes, m->name, m->at);
    ADD(m->width, m->depth, m->varies);
  }
  array_each (e, n->effects) {
    ADD(e->region, e->kind, e->enable, e->argument_count, e->choice, e->choice_count);
    for (uint32_t i = 0; i < e->argument_count; i++)
      ADD(e->arguments[i].value);
  }
  add_statements(bytes, n->setup);
  add_statements(bytes, n->final);
}

static void add_cover(char **bytes, const cover_plan *cover) {
  ADD_PLAIN(cover->marks);
  ADD(arrlenu(cover->words), cover->counters, cover->kernel_rows, cover->rows);
  ADD_PLAIN(cover->first_counts);
  array_each (word, cover->words) {
    ADD(word->width, word->row, word->has_registers);
    ADD_PLAIN(word->fields);
  }
}

static void add_binding(char **bytes, const netlist *n, const binding *b) {
  ADD(b->clock_count, b->cycle, b->counted, b->trace, b->probe_count, b->stop, b->marks,
      b->cover != NULL, b->recorded, b->checked, b->probed_cycles != 0);
  for (uint32_t i = 0; i < array_count(n->inputs); i++) {
    const drive *d = &b->drives[i];
    ADD(d->kind, d->level, d->cycles, d->clock, d->overridden, d->override, d->settable);
    if (d->kind == DRIVE_CONSTANT)
      array_append(bytes, d->value, limb_count(n->inputs[i].width) * sizeof *d->value);
  }
  for (const waveform *w = b->clocks; w < b->clocks + b->clock_count; w++)
    ADD(w->level, w->first, w->high, w->low);
  array_append(bytes, b->probes, b->probe_count * sizeof *b->probes);
  ADD_PLAIN(b->watched);
  ADD_PLAIN(b->exposed_states);
  ADD_PLAIN(b->exposed_memories);
  ADD(b->upset);
  ADD_PLAIN(b->upsets);
  ADD_PLAIN(b->upset_writes);
  ADD_PLAIN(b->tallies);
  ADD_PLAIN(b->incidental_states);
  if (b->cover)
    add_cover(bytes, b->cover);
}

digest recipe_key(const backend_request *request, kernel_target target) {
  char *all = NULL;
  char **bytes = &all;
  form_request r = source_form_request(request, target);
  ADD(r.machine.target, r.machine.processors, r.machine.lanes, r.slot_bytes, r.form, r.tile_lanes,
      r.partition_size, r.tile_spread, r.most_spread, request->dense_words, request->small_size);
  add_netlist(bytes, request->netlist);
  add_binding(bytes, request->netlist, request->binding);
  digest key = {0};
  build_id_add(&key);
  digest_add_bytes(&key, all, arrlenu(all));
  arrfree(all);
  return key;
}
