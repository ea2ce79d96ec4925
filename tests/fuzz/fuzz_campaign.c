/* The results of a campaign, merged into new reports and a summary. */
#include "taro/campaign.h"
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  const char *path = fuzz_file(data, size);
  taro_findings *findings =
      taro_findings_merge(&(taro_merge_request){&path, 1, "/dev/null", .html = "/dev/null"}, error);
  if (!findings)
    return false;
  FILE *nowhere = memory_checked(fopen("/dev/null", "we"));
  taro_findings_print(findings, false, nowhere);
  fclose(nowhere);
  taro_findings_destroy(findings);
  return true;
}
