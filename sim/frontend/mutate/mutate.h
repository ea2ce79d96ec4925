/* Mutation: a pass over the preprocessed sources, before the rules of rewrite/. It finds and
 * numbers every mutant of the design. Then it either makes one of them as a plain edit, or marks
 * many:
 *
 *     y = a + b;   becomes   y = (taro$mutant[7] ? (a - b) : (a + b));
 *
 * The index counts the chosen mutants. selector.h turns the mark into a test of one state. */
#ifndef TARO_FRONTEND_MUTATE_MUTATE_H
#define TARO_FRONTEND_MUTATE_MUTATE_H

#include "sim/frontend/rewrite/rules.h"
#include "sim/netlist/file/design.h"

#define MARK_MUTANT "taro$mutant"

static inline bool mutate_is_wanted(const design_variation *v) {
  return v && (v->has_mutants || v->mutant);
}

/* The whole text of the listing with the variation's mutants, in which each original token keeps
 * its file, line and column. NULL after an error. `folder` is where Verilator runs, or NULL for the
 * working folder. The strings of `chosen` lie in the rewriter's arena. */
const char *mutate_listing(rewriter *r, const design_variation *v, const char *folder,
                           mutant_list *chosen, taro_error *error);

#endif
