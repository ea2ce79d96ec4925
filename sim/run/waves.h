/* Waves. The chosen lanes run again on a back end with probes, and must end as they first did. */
#ifndef TARO_RUN_WAVES_H
#define TARO_RUN_WAVES_H

#include "sim/run/results.h"
#include "waves/layout.h"

/* What a simulation's waves show. */
typedef struct wave_plan {
  wave_layout layout;
  node_id *probes;   /* one for each value of the layout that is no constant, then any clock */
  uint32_t rows;     /* of the layout's probes */
  uint64_t *seeds;   /* NULL for the first lane */
  uint64_t from, to; /* cycles */
} wave_plan;

/* Sets sim->waves, if the options ask for any. */
bool waves_plan(taro_sim *sim, taro_error *error);
void waves_drop_plan(wave_plan *plan);
void waves_bind(const wave_plan *plan, binding *b);

/* One run's files. A lane here is an index into the replay's results. */
typedef struct wave_set wave_set;

/* Gives the lanes to replay, as an stb_ds array. */
wave_set *waves_begin(const taro_sim *sim, const taro_results *results, lane_span **spans,
                      taro_error *error);
void waves_end(wave_set *set);

uint32_t waves_record_rows(const wave_set *set);

/* Different lanes may be served on different threads at once. */
bool waves_take(wave_set *set, uint64_t lane, uint64_t tick, const uint32_t *probes,
                taro_error *error);
bool waves_close_lane(wave_set *set, uint64_t lane, taro_error *error);

bool waves_verify(const wave_set *set, const taro_results *results, const taro_results *replayed,
                  taro_error *error);

#endif
