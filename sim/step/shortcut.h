/* The shortcut of a step that is less than a cycle: see step.h. */
#ifndef TARO_STEP_SHORTCUT_H
#define TARO_STEP_SHORTCUT_H

#include "sim/step/timeline.h"

/* Whether most cycles have no edge of any clock between the main clock's two. */
bool shortcut_suits(const binding *b);

/* Builds that path, once the general one has ended. */
void shortcut_add(harness *h, const timeline *t);

#endif
