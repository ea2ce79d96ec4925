/* When an always block runs: at the changes that it waits for, and perhaps at time zero. */
#ifndef TARO_FRONTEND_PROCESS_SENSITIVITY_H
#define TARO_FRONTEND_PROCESS_SENSITIVITY_H

#include "sim/frontend/execute/execution.h"

/* Whether the block is due in this region. Without a list, it waits for the variables that it
 * reads. For a thread, call sensitivity_note_own_changes once it is committed. */
node_id sensitivity_trigger(lowering *l, const ast *process, region r);
void sensitivity_note_own_changes(lowering *l, node_id runs);

/* For REGION_ACTIVE: whether it is time zero, or a variable that the process reads and does not
 * write has changed. */
node_id sensitivity_inputs_changed(lowering *l, const ast *process);

/* Whether the signal would have left X by now, in four states. */
node_id sensitivity_has_value(lowering *l, node_id signal, const ast *at);

/* Whether an initialiser such as `reg a = 0` at this node is a change at time zero. It is in
 * Verilog, and so in a .v file, but not in SystemVerilog. */
bool sensitivity_initialisers_wake(lowering *l, const ast *a);

/* Call it once every process is lowered. */
void sensitivity_track_first_values(lowering *l);

#endif
