/* Verilator's tree, through the whole lowering. */
#include "sim/frontend/frontend.h"
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  return fuzz_check_design(frontend_import_tree(fuzz_file(data, size), error));
}
