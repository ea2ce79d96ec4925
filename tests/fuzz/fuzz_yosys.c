/* The output of Yosys's write_json. */
#include "sim/frontend/yosys/yosys.h"
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  cJSON *root = json_read(fuzz_file(data, size), error);
  design *d = NULL;
  if (root && yosys_is_netlist(root))
    d = yosys_import(root, NULL, size % 2, error);
  else if (root)
    error_set(error, TARO_BAD_INPUT, "not a netlist");
  cJSON_Delete(root);
  return fuzz_check_design(d);
}
