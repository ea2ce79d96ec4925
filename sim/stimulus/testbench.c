#include "sim/stimulus/testbench.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "sim/bind/names.h"

static uint32_t count_ports(const taro_port *ports) {
  uint32_t count = 0;
  while (ports && ports[count].name)
    count++;
  return count;
}

static bool check_width(const taro_port *port, uint32_t width, taro_error *error) {
  return !port->width || port->width == width ||
         error_set(error, TARO_BAD_INPUT, "it expects %s to have %u bits, but the design's has %u",
                   port->name, port->width, width);
}

static bool match_inputs(testbench *tb, arena *a, const netlist *n, taro_error *error) {
  tb->input_count = count_ports(tb->calls.inputs);
  tb->inputs = arena_new(a, uint32_t, tb->input_count);
  if (tb->input_count && !tb->calls.drive)
    return error_set(error, TARO_BAD_INPUT, "it lists inputs, but has no `drive`");
  for (uint32_t i = 0; i < tb->input_count; i++) {
    const taro_port *port = &tb->calls.inputs[i];
    uint32_t index = tb->inputs[i] = names_find_input(n, port->name, error);
    if (index == NO_INDEX || !check_width(port, n->inputs[index].width, error))
      return false;
    for (uint32_t earlier = 0; earlier < i; earlier++)
      if (tb->inputs[earlier] == index)
        return error_set(error, TARO_BAD_INPUT, "it lists the input %s twice", port->name);
  }
  tb->input_rows = arena_new(a, uint32_t, tb->input_count);
  for (uint32_t i = 0; i < tb->input_count; i++)
    for (uint32_t other = 0; other < tb->input_count; other++)
      if (tb->inputs[other] < tb->inputs[i])
        tb->input_rows[i] += limb_count(n->inputs[tb->inputs[other]].width);
  return true;
}

static bool match_outputs(testbench *tb, arena *a, const netlist *n, taro_error *error) {
  tb->output_count = count_ports(tb->calls.outputs);
  tb->outputs = arena_new(a, uint32_t, tb->output_count);
  for (uint32_t i = 0; i < tb->output_count; i++) {
    const taro_port *port = &tb->calls.outputs[i];
    uint32_t index = tb->outputs[i] = names_find_output(n, port->name, error);
    if (index == NO_INDEX || !check_width(port, netlist_width(n, n->outputs[index].value), error))
      return false;
  }
  return true;
}

static bool load(testbench *tb, arena *a, const char *path, taro_error *error) {
  /* Without a slash, the loader would search the system's folders. */
  const char *file = strchr(path, '/') ? path : arena_printf(a, "./%s", path);
  tb->library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!tb->library)
    return error_set(error, TARO_BAD_INPUT, "cannot load it: %s", dlerror());
  const taro_testbench *calls = dlsym(tb->library, "taro_bench");
  if (!calls)
    return error_set(error, TARO_BAD_INPUT, "it does not define `const taro_testbench taro_bench`");
  if (calls->version != TARO_TESTBENCH_VERSION)
    return error_set(error, TARO_BAD_INPUT,
                     "it has version %u, but this taro-sim needs version %d: set .version to "
                     "TARO_TESTBENCH_VERSION, and build it with this release's taro/testbench.h",
                     calls->version, TARO_TESTBENCH_VERSION);
  tb->calls = *calls;
  return true;
}

static bool start(testbench *tb, const char *argument, taro_error *error) {
  const char *refusal =
      tb->calls.open ? tb->calls.open(argument ? argument : "", &tb->context) : NULL;
  tb->opened = !refusal;
  return !refusal || error_set(error, TARO_BAD_INPUT, "%s", refusal);
}

/* The loader lists libraries in the order in which it took them, so a golden model that the
 * testbench is linked with, or has opened, comes after it. */
static void find_libraries(testbench *tb, arena *a) {
  struct link_map *map = NULL;
  dlinfo(tb->library, RTLD_DI_LINKMAP, (void *)&map);
  for (map = map ? map->l_next : NULL; map; map = map->l_next)
    arrput(tb->files, arena_strdup(a, map->l_name));
}

bool testbench_open(testbench *tb, arena *a, const netlist *n, const char *path,
                    const char *argument, taro_error *error) {
  if (argument && access(argument, R_OK) == 0)
    arrput(tb->files, argument);
  if (!load(tb, a, path, error) || !match_inputs(tb, a, n, error) ||
      !match_outputs(tb, a, n, error) || !start(tb, argument, error))
    return error_prefix(error, "testbench %s: ", path);
  find_libraries(tb, a);
  return true;
}

void testbench_close(testbench *tb) {
  if (tb->opened && tb->calls.close)
    tb->calls.close(tb->context);
  if (tb->library)
    dlclose(tb->library);
  arrfree(tb->files);
  *tb = (testbench){0};
}
