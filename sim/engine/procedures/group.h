/* A group: tests that are so alike that one script serves them all. What differs between them, such
 * as the value of a plusarg, is then as unknown to the script as the seed. */
#ifndef TARO_ENGINE_PROCEDURES_GROUP_H
#define TARO_ENGINE_PROCEDURES_GROUP_H

#include "sim/engine/procedures/setup.h"

/* Tests with the same key may be in one group. */
digest group_key(const test *t);

/* The test's first lane. */
lane_context group_first_lane(const test *t);

setup_script *group_record(workbench *w, const test *const *tests, uint32_t count);
void group_free_script(setup_script *s);

#endif
