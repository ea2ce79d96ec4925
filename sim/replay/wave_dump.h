/* What a lane's $dumpfile, $dumpvars and their kin have asked for.
 *
 * Commands come as an stb_ds array of texts of EFFECT_DUMP, each ended by a zero byte. A harness
 * adds its own: "vcd POWER NAME" or "fst POWER NAME" opens a file whose tick is 10^POWER s, "at
 * TIME" dumps, and "close" closes it. */
#ifndef TARO_REPLAY_WAVE_DUMP_H
#define TARO_REPLAY_WAVE_DUMP_H

#include <string.h>

#include "sim/netlist/netlist.h"

#define dump_each_command(command, commands)                                                       \
  for (const char *(command) = (commands);                                                         \
       (command) && (command) < (commands) + arrlenu(commands); (command) += strlen(command) + 1)

/* A zeroed one has asked for nothing. What it points to is from malloc. */
typedef struct {
  char *name;
  bool *chosen;           /* a flag for each signal; NULL before $dumpvars */
  char *unknown;          /* a name that $dumpvars gave, and the design does not have */
  bool is_traced, is_fst; /* a harness has opened the file, and says when to dump */
  int precision;          /* of such a file */
  bool off;
  bool all, flush; /* the taker clears these */
  uint64_t limit;  /* in bytes; 0 for none */
} dump_state;

void dump_take(dump_state *dump, const netlist *n, const char *commands);
void dump_take_one(dump_state *dump, const netlist *n, const char *command);
void dump_free(dump_state *dump);

bool dump_opens_trace(const char *command);

/* Whether $dumpvars is among them, or a harness opens a file. */
bool dump_begins(const char *commands);

#endif
