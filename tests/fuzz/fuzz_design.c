/* design.json */
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  return fuzz_check_design(design_read(fuzz_file(data, size), error));
}
