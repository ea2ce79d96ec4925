/* Plays a process at import, to find the bits to which it gives a fixed waveform. */
#ifndef TARO_FRONTEND_CLOCK_PLAYER_H
#define TARO_FRONTEND_CLOCK_PLAYER_H

#include "sim/frontend/clock/outset.h"

typedef struct {
  ast *process;
  ast *first;   /* the first statement after set-up */
  bool repeats; /* it is an always block, or a continuous assignment */
  ast *branch;  /* the branch of a fork to follow, or NULL to stay with the process */
} script;

typedef struct {
  variable *variable;
  uint32_t bit;
  waveform wave;
  bool by_nba;
  bool moves_at_zero; /* an NBA of time zero gives it its first level */
} played_clock;

/* The arrays are stb_ds's, and the caller frees them. */
typedef struct {
  played_clock *clocks; /* NULL if the script makes none */
  bool only_clocks;     /* the process does nothing else */
  ast *loop;            /* otherwise: an endless loop that does nothing else, or NULL */
  uint64_t loop_time;   /* when that is entered */
  const ast **covered;  /* the coverage points that it reaches in that process or loop */
} playing;

playing player_play(const outset *o, const script *s);

/* Whether a DELAY has a known length, and which. `falls` takes the second of `#(3, 7)`. */
bool player_find_ticks(folder *f, const ast *delay, bool falls, uint64_t *ticks);

#endif
