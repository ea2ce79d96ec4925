#define STB_DS_IMPLEMENTATION
#include "sim/base/array.h"
