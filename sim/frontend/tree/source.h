/* What Verilator's JSON leaves out, recovered from the sources. */
#ifndef TARO_FRONTEND_TREE_SOURCE_H
#define TARO_FRONTEND_TREE_SOURCE_H

#include "sim/frontend/draft/lowering.h"

typedef enum { SOURCE_UNKNOWN, SOURCE_NO, SOURCE_YES } source_answer;

source_answer source_case_is_inside(lowering *l, const ast *s);

/* The source from the node's place on, or "". */
const char *source_from(lowering *l, const ast *a);

/* The arguments of the system task, after the first `skipped`: each without blanks, and after a
 * space. "" if the source does not show them. */
const char *source_arguments(lowering *l, const ast *s, uint32_t skipped);

/* The time unit of the module in which a DELAY or an SFORMATF stands, as a power of ten. */
int source_time_unit(lowering *l, const ast *a);

/* Such as -9 for "1ns". */
int parse_time_unit(const char *text);

/* What the sources hold that the JSON does not render truly. */
typedef struct {
  const char *altered_file; /* the first string that the JSON alters, as by "." for "->" */
  uint32_t altered_line;
  bool has_time_unit, has_other_unit; /* a unit other than the top module's */
} source_facts;

/* Adds to the facts. A file that cannot be read adds nothing. */
void source_scan(const char *file_path, int top_unit, source_facts *facts);
source_facts source_scan_all(const tree *t);

void source_free(lowering *l);

#endif
