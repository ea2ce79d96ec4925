#include "sim/verilator/excerpt.h"

#include <stdio.h>
#include <string.h>

#include "sim/netlist/netlist.h"

/* Of a very wide value, only some limbs from the first that differs. */
static void show_value(char *out, const uint32_t *limbs, uint32_t width, uint32_t differing) {
  enum { SHOWN_LIMBS = 32 };
  uint32_t low = width > 32 * SHOWN_LIMBS ? differing : 0;
  uint32_t bits = width - 32 * low < 32 * SHOWN_LIMBS ? width - 32 * low : 32 * SHOWN_LIMBS;
  out += sprintf(out, "%u'h", bits);
  for (uint32_t digit = (bits + 3) / 4; digit-- > 0;)
    out += sprintf(out, "%x", limbs[low + digit / 8] >> 4 * (digit % 8) & 15);
  if (bits < width)
    sprintf(out, " (bits %u:%u)", 32 * low + bits - 1, 32 * low);
}

void excerpt_values(taro_difference *d, const uint32_t *ours, const uint32_t *theirs,
                    uint32_t width) {
  uint32_t limb = 0;
  while (limb + 1 < limb_count(width) && ours[limb] == theirs[limb])
    limb++;
  show_value(d->ours, ours, width, limb);
  show_value(d->verilator, theirs, width, limb);
}

void excerpt_line(char *out, const char *text, size_t size, size_t offset) {
  enum { BEFORE = 60, SHOWN = 120 };
  size_t start = offset;
  while (start > 0 && text[start - 1] != '\n' && offset - start < BEFORE)
    start--;
  if (start == size) {
    sprintf(out, "no more text");
    return;
  }
  *out++ = '"';
  for (size_t i = start; i < size && i - start < SHOWN && (i == start || text[i - 1] != '\n');
       i++) {
    uint8_t c = (uint8_t)text[i];
    if (c == '\n')
      out += sprintf(out, "\\n");
    else
      out += sprintf(out, c < ' ' || c > '~' ? "\\x%02x" : strchr("\"\\", c) ? "\\%c" : "%c", c);
  }
  sprintf(out, "\"");
}
