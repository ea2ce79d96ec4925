/* VCD, with every variable watched. */
#include <fcntl.h>

#include "tests/fuzz/support.h"
#include "waves/vcd_reader.h"

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  vcd_reader *r = vcd_reader_open(open(fuzz_file(data, size), O_RDONLY), "input.vcd", error);
  bool taken = r != NULL;
  for (uint32_t code = 0; taken && code < array_count(vcd_reader_header(r)->codes); code++)
    vcd_reader_watch(r, code);
  for (vcd_instant instant = {0}; taken && !instant.is_last;)
    taken = vcd_reader_advance(r, &instant, error);
  vcd_reader_close(r);
  return taken;
}
