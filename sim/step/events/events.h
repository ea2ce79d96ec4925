/* Builds the variants of a step that is scheduled by trigger: see step.h and domains.h. */
#ifndef TARO_STEP_EVENTS_EVENTS_H
#define TARO_STEP_EVENTS_EVENTS_H

#include "sim/step/step.h"

step *events_schedule(const netlist *design, const binding *b, uint32_t small_size);

#endif
