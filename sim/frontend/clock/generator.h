/* Generated clocks. A process that gives a bit a fixed waveform need not run for that: an input of
 * the netlist has the waveform instead. */
#ifndef TARO_FRONTEND_CLOCK_GENERATOR_H
#define TARO_FRONTEND_CLOCK_GENERATOR_H

#include "sim/frontend/clock/player.h"

typedef struct generated_clock {
  played_clock played;
  node_id input;
  /* DRIVER_LOGIC if the bit is the input. Otherwise the bit is a state that follows the input, in
   * the region in which the process would have assigned it. */
  driver_kind kind;
} generated_clock;

/* Fills lowering.clocks, and removes the processes and loops that only make those. Call it once
 * the logic is lowered, and the threads are added. */
void generator_find_all(lowering *l, ast **by_kind[PROCESS_KINDS]);

/* Once the processes are lowered: each clock's input replaces what they assign to its bit. */
void generator_drive_all(lowering *l);

/* NULL and 0 unless the signal is a generated clock. */
const generated_clock *generator_clock(lowering *l, node_id signal);
uint64_t generator_period(lowering *l, node_id signal);

/* buffer.c. The clocks that the delayed assignments make of those in lowering.clocks, as an stb_ds
 * array. It is NULL unless each makes one: a clock moves before any delay ends, so its edge would
 * no longer come together with another wire's change. It is also NULL if a block wakes when a
 * signal leaves X, since a clock does that at time zero, and not after the delay. */
played_clock *buffer_find_all(const outset *o, ast **by_kind[PROCESS_KINDS]);

/* coincidence.c. Whether something that the clock does not cause may happen in the time step of one
 * of its edges. Only that could tell a clock that is made by `<=` from one that moves first. */
bool coincidence_possible(const outset *o, ast **by_kind[PROCESS_KINDS],
                          const generated_clock *clock);

#endif
