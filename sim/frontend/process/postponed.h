/* $strobe and $monitor, which print at the end of a time step. */
#ifndef TARO_FRONTEND_PROCESS_POSTPONED_H
#define TARO_FRONTEND_PROCESS_POSTPONED_H

#include "sim/frontend/execute/execution.h"

/* Takes an ALWAYSPOSTPONED, before any process is lowered. */
void postponed_declare(lowering *l, ast *process);

/* A call of $strobe or $monitor: a POSTPONE of restore.h. */
void postponed_call(lowering *l, const ast *s);

/* Lowers the printing, which waits until lowering.busy is 0. */
void postponed_lower_all(lowering *l);

#endif
