#include "sim/campaign/report/columns.h"

#include "sim/base/array.h"
#include "sim/base/json.h"

const char **columns_find_lines(const char *text) {
  const char **lines = NULL;
  arrput(lines, text);
  while ((text = strchr(text, '\n')))
    arrput(lines, ++text);
  return lines;
}

uint32_t columns_convert(const char *const *lines, source_place place, column_unit unit) {
  if (place.line == 0 || place.line > arrlenu(lines))
    return place.column;
  const unsigned char *at = (const unsigned char *)lines[place.line - 1];
  uint32_t reached[2] = {1, 1};
  while (reached[!unit] < place.column && *at && *at != '\n') {
    int length = json_utf8_length(at) ?: 1;
    reached[TO_CHARACTERS]++;
    reached[TO_BYTES] += (uint32_t)length;
    at += length;
  }
  return reached[unit] + (reached[!unit] < place.column ? place.column - reached[!unit] : 0);
}
