#include "sim/host/reader.h"

#include <stdlib.h>

reader reader_copy(const reader *r) {
  reader copy = *r;
  copy.pushed = copy.buffer = NULL;
  copy.size = r->fill ? 0 : r->size;
  array_append(&copy.pushed, r->pushed, arrlenu(r->pushed));
  return copy;
}

void reader_close(reader *r) {
  arrfree(r->pushed);
  arrfree(r->buffer);
  free(r->path);
}
