/* tests.json, bound to a design. */
#include <assert.h>

#include "taro/sim.h"
#include "tests/fuzz/support.h"

FUZZ_AS_JSON

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  static taro_design *subject;
  const char *path = "subject.json";
  if (!subject)
    subject = taro_design_open(&(taro_sources){.arguments = &path, .count = 1}, error);
  assert(subject);
  taro_options *options = taro_options_create(subject, error);
  taro_sim *sim = taro_options_set(options, "tests", fuzz_file(data, size), error)
                      ? taro_sim_create(subject, options, error)
                      : NULL;
  bool taken = sim != NULL;
  taro_sim_destroy(sim);
  taro_options_destroy(options);
  return taken;
}
