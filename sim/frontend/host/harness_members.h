/* Chooses the variables that a harness's model of the design has as members. */
#ifndef TARO_FRONTEND_HOST_HARNESS_MEMBERS_H
#define TARO_FRONTEND_HOST_HARNESS_MEMBERS_H

#include "sim/frontend/draft/variable.h"

/* Fills design.members. Returns the variable of each, in an stb_ds array. */
variable **harness_members_choose(lowering *l, ast **processes);

#endif
