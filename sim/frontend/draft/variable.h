/* The design's variables: finding them, choosing their storage, and naming them for waves. */
#ifndef TARO_FRONTEND_DRAFT_VARIABLE_H
#define TARO_FRONTEND_DRAFT_VARIABLE_H

#include "sim/frontend/draft/lowering.h"

/* Makes a variable for each VARSCOPE of the scope. */
void variable_collect(lowering *l, const ast *scope_node);

/* Notes how a process uses its variables. `kind` says what sort of process it is. */
typedef enum { USER_COMBINATIONAL, USER_SETUP, USER_RUN_TIME } user_kind;
void variable_survey(lowering *l, ast *process, user_kind kind);

/* Once every process is surveyed: makes each variable a memory or a placeholder. */
void variable_allocate_all(lowering *l);

/* What a VARREF names. If there is no such variable, or it is of an unsupported type, this refuses
 * the reference and returns NULL. */
variable *variable_of(lowering *l, const ast *reference);

/* The variable at the root of a chain of selections, or NULL. It refuses nothing. */
variable *variable_under(lowering *l, const ast *a);

/* One of the lowering's own, which starts at zero. The name is made from `role` and the place. */
variable *variable_create(lowering *l, const char *role, uint32_t width, const ast *at);

/* Gives a copy of a fork's branch its own instance of each of these variables, an stb_ds array.
 * References name those while lowering.frame is the result. */
const struct frame *variable_create_frame(lowering *l, const struct frame *outer, variable **own);

/* 0 outside any frame. */
uint32_t variable_frame_number(const lowering *l);

/* As variable_create, once for each node, frame and `part`, which is below 65,536. */
variable *variable_for_site(lowering *l, const ast *at, uint32_t part, const char *role,
                            uint32_t width);

/* Those of which a design has at most one. */
typedef enum {
  GLOBAL_STARTED,      /* 0 until the first REGION_NBA */
  GLOBAL_RESUMED,      /* 0 until the first REGION_ACTIVE */
  GLOBAL_TIME_ZERO,    /* declared as 0, and 1 from time zero on */
  GLOBAL_FAILED,       /* a combinational process has failed the lane */
  GLOBAL_FINISHED,     /* or finished it */
  GLOBAL_FAILING,      /* one would fail it now */
  GLOBAL_FINISHING,    /* or finish it */
  GLOBAL_OTHERS_READY, /* a process can resume, and not from #0 */
  GLOBAL_LOOPING,      /* a process is in the middle of a loop that takes no time */
  GLOBAL_ORDERING,     /* those whose delays end now are taking turns */
  GLOBAL_DELAY_ENDS,   /* one of those delays ends now, or has just */
  GLOBAL_LONGEST,      /* the longest of those delays */
  GLOBAL_SAMPLE_TIME,  /* when values were last sampled, plus one */
  GLOBAL_TIME_UNIT,    /* the four of $timeformat */
  GLOBAL_TIME_DIGITS,
  GLOBAL_TIME_SUFFIX,
  GLOBAL_TIME_WIDTH,
  GLOBAL_FILE_COUNT,
  GLOBAL_STROBE_HEAD, /* see postponed.c */
  GLOBAL_STROBE_TAIL,
  GLOBAL_MONITOR,
  GLOBAL_MONITOR_OFF,
  GLOBAL_MONITOR_CALLED,
  GLOBAL_ASSERT_FLAGS, /* see assertion.c */
  GLOBAL_ASSERT_KILLS,
} global_name;
variable *variable_global(lowering *l, global_name name);
bool variable_has_global(lowering *l, global_name name);

/* No loop runs, and no delays take turns. This is netlist.speculated: what it is redundantly
 * combined with folds away in a shortcut. */
node_id is_undisturbed(lowering *l);

/* Whether REGION_ACTIVE notes edges, and lets threads resume on them. */
node_id notes_edges(lowering *l);

void variable_set_start(lowering *l, variable *v, uint32_t lsb, node_id value, bool declared);

/* A variable that changes whenever the memory `v` does. variable_count_versions drives them all,
 * once the writes are known. */
variable *variable_version(lowering *l, variable *v);
void variable_count_versions(lowering *l);

/* Drives all of `v` with `value` whenever `trigger` is 1. */
void variable_drive(lowering *l, variable *v, driver_kind kind, node_id trigger, node_id value);

uint32_t variable_add_memory(lowering *l, variable *owner, const char *suffix, uint32_t width,
                             uint64_t depth);

/* Adds the top module's inputs to the draft, and its outputs and the named signals once the
 * processes are lowered. */
void signals_add_inputs(lowering *l);
void signals_add_all(lowering *l, const char *top);

/* The value of all of a variable between processes. */
node_id variable_settled(lowering *l, variable *v);

/* What %m prints for a SCOPENAME. */
const char *scope_name(lowering *l, const ast *a);

/* The top module's name, from those of its variables. NULL if it has none. */
const char *signals_find_top(lowering *l);

#endif
