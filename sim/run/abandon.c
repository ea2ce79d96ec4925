#include "sim/base/file.h"
#include "sim/base/process.h"
#include "taro/sim.h"

/* The folders are held first, so that no thread takes the end of its compiler for an error. */
void taro_abandon(void) {
  file_hold_scratch();
  process_end_descendants();
  file_remove_held_scratch();
}
