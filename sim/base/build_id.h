/* What tells this build of taro-sim from others, for the keys of the cache. */
#ifndef TARO_BASE_BUILD_ID_H
#define TARO_BASE_BUILD_ID_H

#include "sim/base/digest.h"

void build_id_add(digest *key);

#endif
