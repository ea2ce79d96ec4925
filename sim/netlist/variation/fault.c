#include "sim/netlist/variation/fault.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *const fault_kind_names[FAULT_KINDS] = {"flip", "stuck0", "stuck1"};

static int64_t direction(const fault_site *site) {
  return site->left < site->right ? -1 : 1;
}

int fault_index_bit(const fault_site *site, uint64_t bit, int64_t indices[2]) {
  int count = 0;
  if (site->kind == SITE_MEMORY)
    indices[count++] = site->base + (int64_t)(bit / site->width);
  if (site->has_range)
    indices[count++] = site->right + direction(site) * (int64_t)(bit % site->width);
  return count;
}

const char *fault_name_bit(arena *a, const fault_site *site, uint64_t bit) {
  char texts[2][24] = {"", ""};
  int64_t indices[2];
  for (int i = fault_index_bit(site, bit, indices); i-- > 0;)
    snprintf(texts[i], sizeof texts[i], "[%" PRId64 "]", indices[i]);
  return arena_printf(a, "%s.%s%s%s", site->instance, site->name, texts[0], texts[1]);
}

/* Takes "[N]" off the text, and gives how far N lies above `first`. */
static bool take_index(const char **text, int64_t first, uint64_t *distance) {
  const char *at = *text;
  if (*at != '[' || !isdigit((unsigned char)at[1 + (at[1] == '-')]))
    return false;
  char *end = NULL;
  *distance = (uint64_t)strtoll(at + 1, &end, 10) - (uint64_t)first;
  *text = end + 1;
  return *end == ']';
}

bool fault_find_bit(const fault_site *site, const char *indices, uint64_t *bit) {
  uint64_t word = 0, place = 0;
  if (site->kind == SITE_MEMORY && !take_index(&indices, site->base, &word))
    return false;
  /* One bit may be named with its index or without. */
  if ((*indices || site->width > 1) && !take_index(&indices, site->right, &place))
    return false;
  place *= (uint64_t)direction(site);
  *bit = word * site->width + place;
  return !*indices && word < site->depth && place < site->width;
}
