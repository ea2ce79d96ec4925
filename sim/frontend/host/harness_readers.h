#ifndef TARO_FRONTEND_HOST_HARNESS_READERS_H
#define TARO_FRONTEND_HOST_HARNESS_READERS_H

#include "sim/frontend/host/dpi_tree.h"

/* Sets harness_member.readers, once the final blocks have become an export. */
void harness_readers_find(const dpi_preparer *p, ast **processes);

#endif
