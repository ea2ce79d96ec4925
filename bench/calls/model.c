/* The light C code of calls.sv. Its variables are each lane's own. */
#include <stdlib.h>

#include "Vcalls__Dpi.h"

static unsigned hash = 1;

int table_word(int index) {
  return (int)((unsigned)index * 2654435761U);
}

void retire(int pc, int value) {
  if (pc % 2)
    abort();
  hash = hash * 31 + (unsigned)(pc ^ value);
}

int exchange(int address) {
  hash = hash * 1664525 + (unsigned)address + 1013904223;
  return (int)hash;
}
