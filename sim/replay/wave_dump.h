/* What a lane's $dumpfile, $dumpvars and their kin have asked for.
 *
 * Commands come as an stb_ds array of texts of EFFECT_DUMP, each ended by a zero byte. */
#ifndef TARO_REPLAY_WAVE_DUMP_H
#define TARO_REPLAY_WAVE_DUMP_H

#include "sim/netlist/netlist.h"

/* A zeroed one has asked for nothing. What it points to is from malloc. */
typedef struct {
  char *name;
  bool *chosen;  /* a flag for each signal; NULL before $dumpvars */
  char *unknown; /* a name that $dumpvars gave, and the design does not have */
  bool off;
  bool all, flush; /* the taker clears these */
  uint64_t limit;  /* in bytes; 0 for none */
} dump_state;

void dump_take(dump_state *dump, const netlist *n, const char *commands);
void dump_free(dump_state *dump);

/* Whether $dumpvars is among them. */
bool dump_begins(const char *commands);

#endif
