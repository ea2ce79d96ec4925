/* Lanes that have outgrown a room of the design: see room.h. They have no verdict, and are to run
 * again from time zero in a design with more. */
#ifndef TARO_REGRESS_OUTGROWTH_H
#define TARO_REGRESS_OUTGROWTH_H

#include "sim/engine/lane_run.h"

/* A zeroed one is empty. Arrays are stb_ds arrays. */
typedef struct {
  pthread_mutex_t lock; /* batches hold it for the rest */
  uint32_t *rooms;      /* as effect.room has them */
  uint64_t *lanes;      /* their indexes, as the source gave them */
  bool has_halted;      /* the run took no more lanes, since so many were outgrowing it */
  uint64_t started;     /* if so, the lanes before this position of the source were taken */
} outgrowth;

/* Has the run abandon such lanes to the account, unless that is NULL. If one in OUTGROWTH_COMMON of
 * its lanes turns out to be one, a run that `may_halt` starts no others. */
void outgrowth_attach(outgrowth *account, bool may_halt, lane_run *run);

enum { OUTGROWTH_COMMON = 8 };

void outgrowth_add_room(outgrowth *account, uint32_t outgrown);

/* Fails if the account, which may be NULL, has a room. Whoever gave it can then try again. */
bool outgrowth_check(const outgrowth *account, taro_error *error);

/* Leaves it empty. */
void outgrowth_free(outgrowth *account);

#endif
