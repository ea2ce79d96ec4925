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

static bool match_inputs(testbench *bench, arena *a, const netlist *n, taro_error *error) {
  bench->input_count = count_ports(bench->calls.inputs);
  bench->inputs = arena_new(a, uint32_t, bench->input_count);
  if (bench->input_count && !bench->calls.drive)
    return error_set(error, TARO_BAD_INPUT, "it lists inputs, but has no `drive`");
  for (uint32_t i = 0; i < bench->input_count; i++) {
    const taro_port *port = &bench->calls.inputs[i];
    uint32_t index = bench->inputs[i] = names_find_input(n, port->name, error);
    if (index == NO_INDEX || !check_width(port, n->inputs[index].width, error))
      return false;
    for (uint32_t earlier = 0; earlier < i; earlier++)
      if (bench->inputs[earlier] == index)
        return error_set(error, TARO_BAD_INPUT, "it lists the input %s twice", port->name);
  }
  bench->input_rows = arena_new(a, uint32_t, bench->input_count);
  for (uint32_t i = 0; i < bench->input_count; i++)
    for (uint32_t other = 0; other < bench->input_count; other++)
      if (bench->inputs[other] < bench->inputs[i])
        bench->input_rows[i] += limb_count(n->inputs[bench->inputs[other]].width);
  return true;
}

static bool match_outputs(testbench *bench, arena *a, const netlist *n, taro_error *error) {
  bench->output_count = count_ports(bench->calls.outputs);
  bench->outputs = arena_new(a, uint32_t, bench->output_count);
  for (uint32_t i = 0; i < bench->output_count; i++) {
    const taro_port *port = &bench->calls.outputs[i];
    uint32_t index = bench->outputs[i] = names_find_output(n, port->name, error);
    if (index == NO_INDEX || !check_width(port, netlist_width(n, n->outputs[index].value), error))
      return false;
  }
  return true;
}

static bool load(testbench *bench, arena *a, const char *path, taro_error *error) {
  /* Without a slash, the loader would search the system's folders. */
  const char *file = strchr(path, '/') ? path : arena_printf(a, "./%s", path);
  bench->library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!bench->library)
    return error_set(error, TARO_BAD_INPUT, "cannot load it: %s", dlerror());
  const taro_testbench *calls = dlsym(bench->library, "taro_bench");
  if (!calls)
    return error_set(error, TARO_BAD_INPUT, "it does not define `const taro_testbench taro_bench`");
  if (calls->version != TARO_TESTBENCH_VERSION)
    return error_set(error, TARO_BAD_INPUT,
                     "it has version %u, but this taro-sim needs version %d: set .version to "
                     "TARO_TESTBENCH_VERSION, and build it with this release's taro/testbench.h",
                     calls->version, TARO_TESTBENCH_VERSION);
  bench->calls = *calls;
  return true;
}

static bool start(testbench *bench, const char *argument, taro_error *error) {
  const char *refusal =
      bench->calls.open ? bench->calls.open(argument ? argument : "", &bench->context) : NULL;
  bench->opened = !refusal;
  return !refusal || error_set(error, TARO_BAD_INPUT, "%s", refusal);
}

/* The loader lists libraries in the order in which it took them, so a golden model that the
 * testbench is linked with, or has opened, comes after it. */
static void find_libraries(testbench *bench, arena *a) {
  struct link_map *map = NULL;
  dlinfo(bench->library, RTLD_DI_LINKMAP, (void *)&map);
  for (map = map ? map->l_next : NULL; map; map = map->l_next)
    arrput(bench->files, arena_strdup(a, map->l_name));
}

bool testbench_open(testbench *bench, arena *a, const netlist *n, const char *path,
                    const char *argument, taro_error *error) {
  if (argument && access(argument, R_OK) == 0)
    arrput(bench->files, argument);
  if (!load(bench, a, path, error) || !match_inputs(bench, a, n, error) ||
      !match_outputs(bench, a, n, error) || !start(bench, argument, error))
    return error_prefix(error, "testbench %s: ", path);
  find_libraries(bench, a);
  return true;
}

report_file *testbench_list_files(const testbench *bench, arena *a) {
  report_file *files = NULL;
  array_each (path, bench->files) {
    report_file file = {NULL, basename(*path), fingerprint_of(a, *path)};
    if (file.hash)
      arrput(files, file);
  }
  return files;
}

void testbench_close(testbench *bench) {
  if (bench->opened && bench->calls.close)
    bench->calls.close(bench->context);
  if (bench->library)
    dlclose(bench->library);
  arrfree(bench->files);
  *bench = (testbench){0};
}
