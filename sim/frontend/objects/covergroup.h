#ifndef X1
#define X1
#include "sim/frontend/objects/expansion.h"
static inline void covergroups_declare(expansion *x) {
  (void)x;
}
#endif
