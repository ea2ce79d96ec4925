/* A program in ELF. */
#include "tests/fuzz/support.h"

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  return fuzz_load_program("input.elf", data, size, error);
}
