/* A printer is an effect whose format has been parsed, once for all lanes. It gives the text of
 * format_effect, and makes the common conversions itself, in machine words. */
#ifndef TARO_TEXT_PRINTER_H
#define TARO_TEXT_PRINTER_H

#include "sim/netlist/netlist.h"

typedef struct {
  effect effect;
  const netlist *netlist;
  const struct text_piece *pieces;
  size_t most_bytes; /* that it writes itself */
} printer;

/* The netlist and the effect's format and arguments must outlive it. */
printer printer_make(arena *a, const netlist *n, const effect *e);

/* As format_effect, but that a descriptor is no part of the text. */
void printer_append(const printer *p, char **text, const uint32_t *limbs);

#endif
