/* The shortcut of a step that is less than a cycle: see step.h. */
#ifndef TARO_STEP_SHORTCUT_H
#define TARO_STEP_SHORTCUT_H

#include "sim/step/lane_clocks.h"

/* Whether most cycles have no edge of any clock between the main clock's two. */
bool shortcut_suits(const binding *b);

/* Builds the shortcut, once the general variant has ended. */
void shortcut_add(lane_shell *sh, const lane_clocks *lc);

#endif
