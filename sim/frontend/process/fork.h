/* fork and join. Each branch is a thread. One that may be started while it still runs has several
 * copies, and each copy has its own automatic variables. */
#ifndef TARO_FRONTEND_PROCESS_FORK_H
#define TARO_FRONTEND_PROCESS_FORK_H

#include "sim/frontend/process/machine.h"

/* Makes the threads of every fork in the parent's statement `s`. `repeated` says that the parent
 * may run more than once. */
void fork_create_branches(lowering *l, thread *parent, ast *s, bool repeated);

/* Where the thread of a branch begins. */
ast *fork_branch_start(lowering *l, const ast *branch_node);

/* fork, `wait fork` and `disable fork`. */
void fork_execute(lowering *l, ast *s);

/* random.c. As a branch starts: seeds it with its parent's next draw (IEEE 1800, 18.14.2). */
void seeded_inherit(lowering *l, const thread *child);

/* Whether the statement stops branches: `disable fork`, or `disable` of a block that runs. */
bool fork_is_kill(const ast *s);

#endif
