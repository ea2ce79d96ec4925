/* From the output of Yosys's write_json to a design. */
#ifndef TARO_FRONTEND_YOSYS_YOSYS_H
#define TARO_FRONTEND_YOSYS_YOSYS_H

#include "sim/base/json.h"
#include "sim/netlist/file/design.h"

bool yosys_is_netlist(const cJSON *root);

/* Flattens the module `top`, or with NULL the one that the file marks or that no other contains.
 * The error lists every cell that is not supported. The design names no sources. With
 * `has_taps` every wire is tapped (see design_variation), and every net has a signal. */
design *yosys_import(const cJSON *root, const char *top, bool has_taps, taro_error *error);

#endif
