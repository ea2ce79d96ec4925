/* Which memories the design reads. A program in any other does not run. */
#ifndef TARO_BIND_MEMORY_USES_H
#define TARO_BIND_MEMORY_USES_H

#include "sim/netlist/binding.h"

typedef struct {
  bool is_read_later; /* after time zero */
  bool is_read;       /* at any time; a list is, if the memory that it fills is */
  /* A process may write it in the first time step. A RAM that only its clock writes has false. */
  bool is_written_early;
  uint32_t fills; /* the memory that a list is copied to, if there is just one; or NO_INDEX */
} memory_use;

/* One for each memory. */
memory_use *memory_uses_find(arena *a, const netlist *n, const binding *b);

#endif
