#include <stdlib.h>

#include "sim/base/arena.h"

#define STBDS_REALLOC(context, old, bytes) memory_checked(realloc(old, bytes))
#define STBDS_FREE(context, old) free(old)
#define STB_DS_IMPLEMENTATION
#include "sim/base/array.h"
