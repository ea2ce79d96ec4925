/* What Verilator's JSON leaves out, recovered from its text dumps or from the sources. */
#ifndef TARO_FRONTEND_SOURCE_H
#define TARO_FRONTEND_SOURCE_H

#include "sim/frontend/lowering.h"

typedef enum { SOURCE_UNKNOWN, SOURCE_NO, SOURCE_YES } source_answer;

source_answer source_case_is_inside(lowering *l, const ast *s);

/* The text of a format or of a string constant. The JSON passes it through the prettifier of
 * names, which turns "->" into ".". Where the true text is not known, and the source shows that it
 * may differ, this refuses the node. */
const char *source_string(lowering *l, const ast *a);

/* The time unit of the module in which a DELAY or an SFORMATF stands, as a power of ten. */
int source_time_unit(lowering *l, const ast *a);

/* Such as -9 for "1ns". */
int parse_time_unit(const char *text);

/* Takes the true strings, and the types inside queues and consts, from the text dump of the final
 * tree. */
bool source_read_final_dump(tree *t, const char *path, taro_error *error);

/* Takes the time units from the text dump of an early tree, whose modules are still apart. */
bool source_read_time_units(tree *t, const char *path, taro_error *error);

void source_free(lowering *l);

#endif
