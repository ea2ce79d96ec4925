/* Turns the marks of rewrite/ into nodes of their own, and mends the shapes in which Verilator's
 * tree departs from the sources.
 *
 * INDEX      the index `exprp` of a select, with the constants lsbp, msbp, countp and widthp: the
 *            `left`, `right`, `count` and `bits` of marks.sv. FLAG_signed is the index's sign.
 * CUTINDEX   in an unmarked tree, the index `fromp` of a write, cut to the node's width.
 * POSTPONE   a call of $strobe or $monitor. Its variable stands for the process that prints, and
 *            its `scopeNamep`, if it has one, is what %m there names.
 * ACTION     where an assertion sets off its action: the ALWAYSREACTIVE with this variable_id.
 * DISABLING  the condition `exprp` of a `disable iff`.
 * MUTANT     whether the mutant acts whose index in tree.mutants is the constant `bitp`. */
#ifndef TARO_FRONTEND_DRAFT_RESTORE_H
#define TARO_FRONTEND_DRAFT_RESTORE_H

#include "sim/frontend/draft/lowering.h"

/* How the format of a $strobe starts if it stands for another task. */
#define MARK_MONITOR "taro$monitor:"
#define MARK_MONITOR_ON "taro$monitoron:"
#define MARK_MONITOR_OFF "taro$monitoroff:"

#define MARK_REDUCED "taro_reduced" /* a `$c` around a reduction, as wide as its `with` */

/* `x inside {array}` is `x inside {[$c(MARK, array) : $c(MARK)]}`. The name starts as those of
 * constraints do, so that the import reads the types of elements. */
#define MARK_AMONG "taro$among"

#define MARK_DEFAULT "_taro_default" /* ends the name of an illegal bin of `default` */

/* With a number after them, these name a variable that may hold z, and the bits of it that do. */
#define MARK_HELD "__Vheld"
#define MARK_FLOATS "__Vfloats"

void restore_tree(lowering *l, tree *t);

#endif
