/* taro-sim import: stores a design, with the run options given as its defaults. */
#include "sim/cli/command.h"

enum { OUTPUT };

static bool import(const invocation *call, taro_error *error) {
  const char *path = call->values[OUTPUT] ? call->values[OUTPUT] : "design.json";
  if (!taro_design_write(call->design, call->options, path, error))
    return false;
  const taro_design_facts *facts = taro_design_describe(call->design);
  fprintf(stderr, "wrote %s: %s, imported in %.2f s\n", path, facts->top, facts->seconds);
  if (facts->host_code)
    fprintf(stderr, "wrote %s: run it with --host-code %s\n", facts->host_code, facts->host_code);
  return true;
}

const command import_command = {
    .name = "import",
    .usage = "SOURCE... --top MODULE -o design.json [options]",
    .summary = "store a design, with the options as the defaults of its runs",
    .groups = TARO_OPTIONS_STIMULUS | TARO_OPTIONS_ENGINE,
    .options = {[OUTPUT] = {"output", "FILE", "where to store it (default: design.json)", 'o'}},
    .run = import,
};
