/* IEEE 1800's additions to VPI. None is supported, but DPI code includes this for vpi_user.h. */
#include "vpi_user.h"
