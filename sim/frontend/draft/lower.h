/* The lowering as a whole. */
#ifndef TARO_FRONTEND_DRAFT_LOWER_H
#define TARO_FRONTEND_DRAFT_LOWER_H

#include <stdio.h>

#include "sim/dpi/survey.h"
#include "sim/frontend/tree/tree.h"

/* Fills the empty netlist of `d`, and its top if that is NULL. Paths are made relative to its
 * folder. It marks the tree's nodes, so a tree is lowered once. `survey` is NULL unless a harness
 * drives the design, and `notes` may be NULL. */
bool lower_tree(tree *t, design *d, const harness_survey *survey, FILE *notes, taro_error *error);

#endif
