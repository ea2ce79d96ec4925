/* The text of $readmemh and $readmemb, and of a program in hex. */
#include "sim/interp/readmem.h"
#include "tests/fuzz/support.h"

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  netlist *n = netlist_create();
  arrput(n->memories, ((memory){.name = "table", .width = 33, .depth = 64, .base = -8}));
  image *im = image_create(n);
  bool taken = fuzz_load_program("input.hex", data, size, error);
  for (int form = 0; form < 8; form++) {
    readmem_source source = {"input.hex", (const char *)data, size,        .binary = form & 1,
                             form & 2,    form & 4,           .first = 40, .last = 2};
    taken |= readmem_load(im, n, 0, &source, error);
  }
  image_destroy(im);
  netlist_destroy(n);
  return taken;
}
