/* A printer is an effect whose format has been parsed, once for all lanes. It gives the text of
 * format_effect, and makes the common conversions itself, in machine words. */
#ifndef TARO_TEXT_PRINTER_H
#define TARO_TEXT_PRINTER_H

#include "sim/netlist/netlist.h"

typedef struct {
  effect effect;
  const netlist *netlist;
  struct text_piece *pieces;
  size_t most_bytes; /* that it writes itself */
} printer;

/* The netlist and the effect's format and arguments must outlive it. */
printer printer_make(arena *a, const netlist *n, const effect *e);

/* Has it divide an argument before it prints it. It refuses unless that is a number of up to 64
 * bits under %d or %t. */
bool printer_divide(printer *p, uint32_t argument, uint64_t divisor);

/* As format_effect, but that a descriptor is no part of the text. */
void printer_append(const printer *p, char **text, const uint32_t *limbs);

#endif
