/* What the fuzz targets share. They run in tests/fuzz/files, and write nothing there. */
#ifndef TARO_TESTS_FUZZ_SUPPORT_H
#define TARO_TESTS_FUZZ_SUPPORT_H

#include "sim/netlist/file/design.h"

/* Each target defines this: whether its reader takes the bytes. */
bool fuzz_read(const uint8_t *data, size_t size, taro_error *error);

/* fuzz_read, which must give a reason if it refuses. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds the bytes, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Aborts unless the design can be written, and is read back as the same. Frees it. Returns whether
 * there was one. */
bool fuzz_check_design(design *d);

/* Loads the bytes, as a file of this name, into memories of several shapes. Returns whether any
 * took them. */
bool fuzz_load_program(const char *name, const uint8_t *data, size_t size, taro_error *error);

/* A mutator for libFuzzer that mostly keeps JSON well formed, and so gets past the parser. */
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t room, unsigned seed);

#define FUZZ_AS_JSON                                                                               \
  size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {         \
    return fuzz_mutate_json(data, size, room, seed);                                               \
  }

#endif
