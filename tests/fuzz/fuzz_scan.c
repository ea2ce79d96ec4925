/* $fscanf and $sscanf. The first line is the format, and the rest is the text. */
#include <stdlib.h>
#include <string.h>

#include "sim/host/scan.h"
#include "tests/fuzz/support.h"

/* Each target has a reply of its own size, so that a write past it is seen. */
static bool scan_into(call_target target, const char *format, const char *text, size_t size) {
  enum { TARGETS = 3 };
  call_target targets[TARGETS];
  uint32_t rows = limb_count(target.width);
  for (uint32_t i = 0; i < TARGETS; i++)
    targets[i] = (call_target){target.kind, target.width, i * rows};
  uint32_t *reply = memory_checked(calloc((size_t)TARGETS * rows, sizeof *reply));
  scan s = {format, targets, TARGETS, reply, (int)(size % 31) - 15, .skips_zeros = size & 1};
  reader from = reader_of_bytes(text, size);
  int count = scan_read(&s, &from);
  if (count < EOF || count > TARGETS || from.position > size)
    abort();
  for (uint32_t i = 1; i <= TARGETS; i++)
    if (target.width % 32 && reply[i * rows - 1] >> target.width % 32)
      abort();
  reader_close(&from);
  free(reply);
  return count > 0;
}

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  static const call_target shapes[] = {{TARGET_BITS, 1, 0},
                                       {TARGET_BITS, 32, 0},
                                       {TARGET_BITS, 77, 0},
                                       {TARGET_REAL, 64, 0},
                                       {TARGET_STRING, 2048, 0}};
  const char *start = (const char *)data, *end = size ? memchr(start, '\n', size) : NULL;
  if (!end)
    return error_set(error, TARO_BAD_INPUT, "it has no format");
  char *format = memory_checked(strndup(start, (size_t)(end - start)));
  bool taken = false;
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
    taken |= scan_into(shapes[i], format, end + 1, size - (size_t)(end + 1 - start));
  free(format);
  return taken || error_set(error, TARO_BAD_INPUT, "nothing matches");
}
