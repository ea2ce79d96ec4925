#ifndef X2
#define X2
#include "sim/frontend/objects/expansion.h"
static inline bool randomize_is_mark(const ast *a) {
  (void)a;
  return false;
}
static inline void randomize_expand(expansion *x, ast *a) {
  (void)a;
  (void)x;
}
static inline void randomize_free(expansion *x) {
  (void)x;
}
#endif
