#include "harness.h"
void taro_trace_open(const char *name, bool is_fst, int levels) {
  (void)name, (void)is_fst, (void)levels;
}
void taro_trace_dump(uint64_t time) {
  (void)time;
}
void taro_trace_close(void) {}
