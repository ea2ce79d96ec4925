/* results.json, merged into new reports. */
#include "taro/merge.h"
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  const char *path = fuzz_file(data, size);
  taro_merged *merged = taro_merge(
      &(taro_merge_request){&path, 1, "/dev/null", .junit = "/dev/null", .html = "/dev/null"},
      error);
  bool taken = merged != NULL;
  taro_merged_destroy(merged);
  return taken;
}
