/* What a test puts into a lane besides the design's own set-up: held inputs and programs. */
#include <string.h>

#include "sim/bind/names.h"
#include "sim/bind/passes.h"

/* An input that some test holds has two states: a value, and one of these. */
enum { NOT_HELD, AT_VALUE = 1, AT_SEED = 3 };

typedef struct {
  uint32_t tests; /* that hold it */
  uint32_t mode_state, value_state;
} held_input;

static void allow_override(binder *b, uint32_t index, held_input *held) {
  netlist *n = b->netlist;
  const input_port *input = &n->inputs[index];
  node_id mode = bind_add_state(n, input->name, 2);
  node_id value = bind_add_state(n, input->name, input->width);
  node_id seed = netlist_add_resize(n, netlist_add_leaf(n, OP_SEED, 0), input->width, false);
  held->mode_state = n->nodes[mode].index;
  held->value_state = n->nodes[value].index;
  b->drives[index].overridden = netlist_add_slice(n, mode, 0, 1);
  b->drives[index].override = netlist_add_mux(n, netlist_add_slice(n, mode, 1, 1), seed, value);
}

static bool bind_input(binder *b, test *t, const assignment *set, held_input *held,
                       taro_error *error) {
  static const uint32_t modes[] = {AT_VALUE, AT_SEED};
  uint32_t index = names_find_input(b->netlist, set->name, error);
  drive d;
  if (index == NO_INDEX ||
      !drives_parse_set(&b->bound->arena, set->value, &b->netlist->inputs[index], &d, error))
    return error_prefix(error, "\"set\" of %s: ", set->name);
  if (b->drives[index].kind == DRIVE_STREAM || b->drives[index].kind == DRIVE_CLOCK)
    return error_set(error, TARO_BAD_INPUT, "\"set\" of %s: it is already driven", set->name);
  if (!t->drives)
    t->drives = arena_new(&b->bound->arena, drive, array_count(b->netlist->inputs));
  held[index].tests += t->drives[index].kind == DRIVE_RANDOM;
  t->drives[index] = d;
  if (array_count(b->bound->tests) == 1) {
    b->drives[index] = d;
    return true;
  }
  if (!b->drives[index].overridden)
    allow_override(b, index, &held[index]);
  arrput(t->presets, ((preset){held[index].mode_state, &modes[d.kind == DRIVE_SEED]}));
  if (d.kind == DRIVE_CONSTANT)
    arrput(t->presets, ((preset){held[index].value_state, d.value}));
  if (held[index].tests == array_count(b->bound->tests)) { /* no lane takes the drive itself */
    b->drives[index].kind = DRIVE_CONSTANT;
    b->drives[index].value =
        arena_new(&b->bound->arena, uint32_t, limb_count(b->netlist->inputs[index].width));
  }
  return true;
}

bool presets_bind_inputs(binder *b, taro_error *error) {
  held_input *held = arena_new(&b->bound->arena, held_input, array_count(b->netlist->inputs));
  array_each (t, b->bound->tests)
    array_each (set, t->sets)
      if (!bind_input(b, t, set, held, error))
        return test_blame(t, error);
  return true;
}

bool presets_check_inputs(const binder *b, taro_error *error) {
  const input_port *inputs = b->netlist->inputs;
  array_each (t, b->bound->tests)
    for (uint32_t i = 0; t->drives && i < array_count(inputs); i++) {
      if (t->drives[i].kind == DRIVE_RANDOM) {
        t->drives[i] = b->drives[i];
      } else if (b->drives[i].kind == DRIVE_CLOCK) {
        error_set(error, TARO_BAD_INPUT, "\"set\" of %s: it is the clock", inputs[i].name);
        return test_blame(t, error);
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

static bool bind_program(binder *b, test *t, const load_order *load, taro_error *error) {
  program p = {.memory = names_find_memory(b->netlist, load->memory, error),
               .path = load->path,
               .base = load->base,
               .origin = load->origin};
  if (p.memory == NO_INDEX)
    return false;
  const data_file *file = data_files_read_program(b->files, p.path);
  if (!file->text) {
    *error = *file->error;
    return false;
  }
  p.bytes = file->text;
  p.size = file->size;
  arrput(t->programs, p);
  digest_add(&t->programs_read, file->hash);
  return true;
}

bool presets_bind_files(binder *b, taro_error *error) {
  bool open = false;
  const char **named = data_files_named(&b->bound->arena, b->netlist, false, &open);
  bool ok = true;
  for (test *t = b->bound->tests; ok && t < b->bound->tests + arrlenu(b->bound->tests); t++) {
    array_each (file, t->files)
      ok = ok && (open || check_redirection(&b->bound->arena, file, named, error));
    array_each (load, t->loads)
      ok = ok && bind_program(b, t, load, error);
    ok = ok || test_blame(t, error);
  }
  arrfree(named);
  return ok;
}
