/* Memory for harnesses: each has a *place*, with its stack and then the start of its heap.
 *
 * Harnesses are resumed in turn, by the thousand, and a miss of the TLB takes as long as an eval.
 * So the top of a stack and the first blocks of a heap share a page. The places of a few neighbours
 * lie in a row, with gaps, and share the page tables above that. Only the rows are far apart.
 *
 * To unmap memory interrupts all other workers, so a place stays mapped for the next lane. */
#ifndef TARO_HOST_CODE_PLACES_H
#define TARO_HOST_CODE_PLACES_H

#include <stdint.h>

typedef struct {
  char *start;   /* NULL until it is mapped */
  uint32_t used; /* a bit for each place */
} place_row;

/* It starts zeroed, but for the first. */
typedef struct {
  uint32_t row_length;
  place_row *rows; /* stb_ds */
} code_places;

enum { LONGEST_PLACE_ROW = 32 };

/* Fills the place with zeros, and gives where its stack ends and its CODE_HEAP_PLACE_BYTES start.
 * NULL if there is no room. */
char *places_take(code_places *places, uint32_t index);

void places_free(code_places *places);

#endif
