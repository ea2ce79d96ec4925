#include "sim/netlist/variation/fault.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *const fault_kind_names[FAULT_KINDS] = {"flip", "stuck0", "stuck1"};

static int64_t direction(const fault_site *site) {
  return site->left < site->right ? -1 : 1;
}

const char *fault_name_bit(arena *a, const fault_site *site, uint64_t bit) {
  char word[24] = "", place[24] = "";
  if (site->kind == SITE_MEMORY)
    snprintf(word, sizeof word, "[%" PRId64 "]", site->base + (int64_t)(bit / site->width));
  if (site->has_range)
    snprintf(place, sizeof place, "[%" PRId64 "]",
             site->right + direction(site) * (int64_t)(bit % site->width));
  return arena_printf(a, "%s.%s%s%s", site->instance, site->name, word, place);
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
