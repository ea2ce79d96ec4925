/* What drives and checks a simulation's lanes from the host. Any part may be absent. */
#ifndef TARO_STIMULUS_STIMULUS_H
#define TARO_STIMULUS_STIMULUS_H

#include "sim/engine/lane_run.h"
#include "sim/stimulus/recording_player.h"
#include "sim/stimulus/testbench.h"

typedef struct {
  testbench testbench;
  void (*observe)(const taro_window *window);
  void *observer;
  recording_set recordings;
} host_stimulus;

/* Add the window client that calls the testbench and the observer, and the one that plays
 * recordings, where the simulation has them. The run must have its source. */
void testbench_attach(const host_stimulus *s, lane_run *run);
void recording_attach(recording_set *set, lane_run *run);

static inline void stimulus_attach(host_stimulus *s, lane_run *run) {
  testbench_attach(s, run);
  recording_attach(&s->recordings, run);
}

/* Checks the header of each test's recording, and gives the test its first inputs, which set-up may
 * read. */
bool recording_begin(recording_set *set, note_list *notes, taro_error *error);

/* After a run: notes the x, z and $dumpoff that its recordings held. */
void recording_pass_notes(recording_set *set, note_list *notes);

#endif
