/* Usage: fuzz_NAME SEEDS FINDINGS
 * Every file of the first folder must be taken. Those of the second once broke the reader. */
#include <glob.h>
#include <stdio.h>

#include "sim/base/file.h"
#include "tests/fuzz/support.h"

int main(int argc, char **argv) {
  arena a = {0};
  int faults = 0;
  for (int folder = 1; folder < argc; folder++) {
    glob_t found;
    faults += glob(arena_printf(&a, "%s/*", argv[folder]), 0, NULL, &found) != 0 && folder == 1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
      fprintf(stderr, "%s\n", found.gl_pathv[i]);
      taro_error error;
      size_t size = 0;
      const uint8_t *data = (const uint8_t *)file_read(&a, found.gl_pathv[i], &size, &error);
      if (!data || (folder == 1 && !fuzz_read(data, size, &error)))
        faults += fprintf(stderr, "FAIL: %s\n", error.message) > 0;
      else
        LLVMFuzzerTestOneInput(data, size);
    }
    globfree(&found);
  }
  arena_free(&a);
  return faults > 0;
}
