#include "sim/dpi/handling.h"

#include <ctype.h>

#include "sim/base/text.h"

static bool is_name(const char *token) {
  return (isalnum((unsigned char)*token) || *token == '_') && !is_among(token, "return");
}

/* The bracket that matches, or the list's end. `step` is 1 from an opening one, else -1. */
static const char **find_partner(const char **t, int step) {
  for (int depth = 0; **t && (depth += is_among(*t, "( [") - is_among(*t, ") ]")); t += step)
    continue;
  return t;
}

bool handling_assigns(const char **t) {
  for (t++; is_among(*t, "[");)
    t = find_partner(t, 1), t += **t != '\0';
  if (!**t)
    return false;
  return (is_among(t[0], "=") && !is_among(t[1], "=")) ||
         (is_among(t[0], "+ - * / % & | ^") && is_among(t[1], "=")) ||
         (is_among(t[0], "+ - < >") && *t[1] == *t[0] &&
          (is_among(t[0], "+ -") || is_among(t[2], "=")));
}

/* The token before `tb.models[1]->root()->ram`. */
static const char **find_before(const char **t) {
  while (**t && is_among(t[-1], "-> . ::"))
    for (t -= 2; is_among(*t, ") ]"); t -= **t && (is_name(t[-1]) || is_among(t[-1], "]")))
      t = find_partner(t, -1);
  return t - (**t != '\0');
}

/* As in `&top->ram[0]`, `(char *)&(top->ram[0])` or `auto &word = top->ram[0]`. */
static bool takes_address(const char **before) {
  while (is_among(*before, "(") && !is_name(before[-1]))
    before--;
  if (is_among(*before, "="))
    return is_among(before[-2], "&");
  return is_among(*before, "&") && !is_name(before[-1]) && !is_among(before[-1], "] &");
}

/* Whether the nearest call around it keeps no pointer. A bracket after no name only groups. */
static bool is_lent(const char **t) {
  for (int depth = 0; **t && !is_among(*t, "; { }"); t--) {
    depth += is_among(*t, ")") - is_among(*t, "(");
    if (depth < 0 && is_name(t[-1]))
      return is_among(
          t[-1],
          "memcpy memmove memset memcmp fread fwrite read write copy copy_n fill fill_n sizeof");
    depth = depth < 0 ? 0 : depth;
  }
  return false;
}

pointer_use handling_of_array(const char **t) {
  const char **before = find_before(t);
  if (is_among(t[1], "[") ? !takes_address(before)
                          : is_among(t[1], ".") && is_among(t[2], "size fill"))
    return POINTER_NONE;
  return is_lent(before) ? POINTER_LENT : POINTER_KEPT;
}
