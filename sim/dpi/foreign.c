#include "sim/dpi/foreign.h"

#include <ctype.h>
#include <string.h>

#include "sim/base/process.h"
#include "sim/base/text.h"

static const char runtime_names[] =
    "verilated verilated_cov verilated_covergroup verilated_dpi verilated_fst_c verilated_probdist "
    "verilated_profiler verilated_random verilated_saif_c verilated_save verilated_threads "
    "verilated_timing verilated_vcd_c verilated_vpi";

bool foreign_is_runtime(const char *path) {
  const char *name = basename(path), *suffix = strchr(name, '.');
  return suffix && is_among(suffix, ".cpp .o") &&
         is_one_of(name, (size_t)(suffix - name), runtime_names);
}

/* A symbol spells a class with the length of its name before it. */
static bool has_class(arena *a, const char *symbols, const char *name) {
  const char *spelled = arena_printf(a, "%zu%s", strlen(name), name);
  for (const char *at = symbols; (at = strstr(at, spelled)); at++)
    if (at > symbols && !isdigit((unsigned char)at[-1]))
      return true;
  return false;
}

/* nm also reads thin archives, and objects for link-time optimisation. It gives no symbols for a
 * linker's script. */
bool foreign_refuse(arena *a, const char *path, const char *prefix, taro_error *error) {
  const char *classes[] = {prefix,
                           arena_printf(a, "%s___024root", prefix),
                           "Verilated",
                           "VerilatedContext",
                           "VerilatedCovContext",
                           "VerilatedFst",
                           "VerilatedFstC",
                           "VerilatedModel",
                           "VerilatedVcd",
                           "VerilatedVcdC"};
  const char *argv[] = {"nm", "-P", path, strstr(basename(path), ".so") ? "-D" : NULL, NULL};
  process_result listed;
  if (!process_run(a, argv, NULL, &listed, error))
    return false;
  bool found = false;
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
    found |= has_class(a, listed.output, classes[i]);
  return !found ||
         error_set(error, TARO_BAD_INPUT,
                   "not supported: %s was compiled against Verilator's headers. Leave it out if it "
                   "is Verilator's runtime or model, and else give its sources",
                   path);
}
