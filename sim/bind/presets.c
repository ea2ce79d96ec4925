#include "sim/bind/presets.h"

#include <string.h>

#include "sim/bind/data_files.h"
#include "sim/bind/names.h"

/* An input that some test holds has two states: a value, and one of these. */
enum { NOT_HELD, AT_VALUE = 1, AT_SEED = 3 };

typedef struct {
  uint32_t tests; /* that hold it */
  uint32_t mode_state, value_state;
} held_input;

static void allow_override(binder *b, uint32_t index, held_input *held) {
  adapted_netlist *n = &b->sim->adapted;
  const input_port *input = &n->netlist.inputs[index];
  node_id mode = adapt_add_state(n, input->name, 2, &held->mode_state);
  node_id value = adapt_add_state(n, input->name, input->width, &held->value_state);
  node_id seed = adapt_add_node(n, (node){.op = OP_SEED, .width = 64});
  seed = adapt_add_node(n, (node){input->width > 64 ? OP_ZEXT : OP_SLICE, input->width, {seed}, 0});
  node_id at_seed = adapt_add_node(n, (node){OP_SLICE, 1, {mode}, 1});
  b->drives[index].overridden = adapt_add_node(n, (node){OP_SLICE, 1, {mode}, 0});
  b->drives[index].override =
      adapt_add_node(n, (node){OP_MUX, input->width, {at_seed, seed, value}, 0});
}

static bool bind_input(binder *b, test *t, const assignment *set, held_input *held,
                       taro_error *error) {
  static const uint32_t modes[] = {AT_VALUE, AT_SEED};
  taro_sim *sim = b->sim;
  uint32_t index = names_find_input(sim->netlist, set->name, error);
  drive d;
  if (index == NO_INDEX ||
      !drives_parse_set(&sim->arena, set->value, &sim->netlist->inputs[index], &d, error))
    return error_prefix(error, "\"set\" of %s: ", set->name);
  if (b->drives[index].kind == DRIVE_STREAM || b->drives[index].kind == DRIVE_CLOCK)
    return error_set(error, TARO_BAD_INPUT, "\"set\" of %s: it is already driven", set->name);
  if (!t->drives)
    t->drives = arena_new(&sim->arena, drive, array_count(sim->netlist->inputs));
  held[index].tests += t->drives[index].kind == DRIVE_RANDOM;
  t->drives[index] = d;
  if (array_count(sim->tests) == 1) {
    b->drives[index] = d;
    return true;
  }
  if (!b->drives[index].overridden)
    allow_override(b, index, &held[index]);
  arrput(t->presets, ((preset){held[index].mode_state, &modes[d.kind == DRIVE_SEED]}));
  if (d.kind == DRIVE_CONSTANT)
    arrput(t->presets, ((preset){held[index].value_state, d.value}));
  if (held[index].tests == array_count(sim->tests)) { /* no lane takes the drive itself */
    b->drives[index].kind = DRIVE_CONSTANT;
    b->drives[index].value =
        arena_new(&sim->arena, uint32_t, limb_count(sim->netlist->inputs[index].width));
  }
  return true;
}

bool presets_bind_inputs(binder *b, taro_error *error) {
  taro_sim *sim = b->sim;
  held_input *held = arena_new(&sim->arena, held_input, array_count(sim->netlist->inputs));
  array_each (t, sim->tests)
    array_each (set, t->sets)
      if (!bind_input(b, t, set, held, error))
        return test_blame(t, sim->options, error);
  return true;
}

bool presets_check_inputs(const binder *b, taro_error *error) {
  const input_port *inputs = b->sim->netlist->inputs;
  array_each (t, b->sim->tests)
    for (uint32_t i = 0; t->drives && i < array_count(inputs); i++) {
      if (t->drives[i].kind == DRIVE_RANDOM) {
        t->drives[i] = b->drives[i];
      } else if (b->drives[i].kind == DRIVE_CLOCK) {
        error_set(error, TARO_BAD_INPUT, "\"set\" of %s: it is the clock", inputs[i].name);
        return test_blame(t, b->sim->options, error);
      }
    }
  return true;
}

static bool check_redirection(arena *a, const redirection *file, const char **named,
                              taro_error *error) {
  const char *list = NULL;
  array_each (name, named)
    if (strcmp(*name, file->name) == 0)
      return true;
  array_each (name, named)
    list = names_append(a, list, *name);
  return error_set(error, TARO_BAD_INPUT, "the design reads no file named '%s'%s%s", file->name,
                   list ? "; it reads " : "", list ? list : "");
}

static bool bind_program(taro_sim *sim, test *t, const load_order *load, taro_error *error) {
  program p = {.memory = names_find_memory(sim->netlist, load->memory, error),
               .path = load->path,
               .base = load->base,
               .origin = load->origin};
  if (p.memory == NO_INDEX)
    return false;
  const data_file *file = data_files_read_program(sim, p.path);
  if (!file->text) {
    *error = *file->error;
    return false;
  }
  p.bytes = file->text;
  p.size = file->size;
  arrput(t->programs, p);
  digest_add(&t->files_read, file->hash);
  return true;
}

bool presets_bind_files(taro_sim *sim, taro_error *error) {
  bool open = false;
  const char **named = data_files_named(&sim->arena, sim->netlist, sim->netlist->setup, &open);
  bool ok = true;
  for (test *t = sim->tests; ok && t < sim->tests + arrlenu(sim->tests); t++) {
    array_each (file, t->files)
      ok = ok && (open || check_redirection(&sim->arena, file, named, error));
    array_each (load, t->loads)
      ok = ok && bind_program(sim, t, load, error);
    ok = ok || test_blame(t, sim->options, error);
  }
  arrfree(named);
  return ok;
}

/* An ELF file may have a part that is never read, in a memory of its own. */
static bool check_program(const taro_sim *sim, const test *t, const program *p, taro_error *error) {
  array_each (part, t->programs)
    if (sim->memory_uses[part->memory].is_read_later && strcmp(part->path, p->path) == 0)
      return true;
  error_set(error, TARO_BAD_INPUT,
            "%s would never be read: it is loaded into %s after the design's time-zero code, and "
            "nothing reads that memory later",
            p->path, sim->netlist->memories[p->memory].name);
  return test_blame(t, sim->options, error);
}

bool presets_check_programs(const taro_sim *sim, taro_error *error) {
  array_each (t, sim->tests)
    array_each (p, t->programs)
      if (!check_program(sim, t, p, error))
        return false;
  return true;
}

void presets_apply(const taro_sim *sim, const test *t, image *im) {
  array_each (p, t->presets)
    memcpy(image_state(im, p->state), p->limbs,
           limb_count(sim->netlist->states[p->state].width) * sizeof *p->limbs);
}
