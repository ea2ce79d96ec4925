/* Verilator's coverage points, and the places that hit them. */
#ifndef TARO_FRONTEND_BUILTIN_COVER_H
#define TARO_FRONTEND_BUILTIN_COVER_H

#include "sim/frontend/execute/execution.h"

/* Adds the points of lines, branches and cover statements, once the variables are collected. */
void cover_declare(lowering *l);

/* Adds the toggle points, once every process is lowered. */
void cover_add_toggles(lowering *l);

/* A COVERINC on the present flow. */
void cover_execute(lowering *l, const ast *s);

/* A COVERINC that counts as hit at any time step at which `enable` is set. */
void cover_while(lowering *l, const ast *s, node_id enable);

/* Keeps the hits of the current execution, which runs in that region while `runs` is set. */
void cover_commit(lowering *l, region r, node_id runs);

#endif
