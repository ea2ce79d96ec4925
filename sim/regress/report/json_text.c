#include "sim/regress/report/json_text.h"

int json_utf8_length(const unsigned char *s) {
  int length = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;
  unsigned low = s[0] == 0xe0 ? 0xa0 : s[0] == 0xf0 ? 0x90 : 0x80;
  unsigned high = s[0] == 0xed ? 0x9f : s[0] == 0xf4 ? 0x8f : 0xbf;
  if (s[0] < 0xc2 || s[0] > 0xf4 || s[1] < low || s[1] > high)
    return 0;
  for (int i = 2; i < length; i++)
    if ((s[i] & 0xc0) != 0x80)
      return 0;
  return length;
}

void json_put_string(FILE *stream, const char *text) {
  putc_unlocked('"', stream);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    int length = json_utf8_length(at);
    if (length)
      at += fwrite(at, (size_t)length, 1, stream) * (size_t)(length - 1);
    else if (*at == '"' || *at == '\\')
      fprintf(stream, "\\%c", *at);
    else if (*at < ' ' || *at > '~')
      fprintf(stream, "\\u%04x", *at);
    else
      putc_unlocked(*at, stream);
  }
  putc_unlocked('"', stream);
}
