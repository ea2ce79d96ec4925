/* The design's variables: finding them, choosing their storage, and naming them for waves. */
#ifndef TARO_FRONTEND_DRAFT_VARIABLE_H
#define TARO_FRONTEND_DRAFT_VARIABLE_H

#include "sim/frontend/draft/lowering.h"

/* Makes a variable for each VARSCOPE of the scope. */
void variable_collect(lowering *l, const ast *scope_node);

/* One that the tree lacks. Like those, it gets its storage from variable_allocate_all. */
variable *variable_declare(lowering *l, const char *name, const type *t, const ast *declaration);

/* Notes how a process uses its variables. */
typedef enum { USER_COMBINATIONAL, USER_SETUP, USER_RUN_TIME } user_kind;
void variable_survey(lowering *l, ast *process, user_kind kind);

/* Once every process is surveyed: makes each variable a memory or a placeholder. */
void variable_allocate_all(lowering *l);

/* What a VARREF names. If there is no such variable, or it is of an unsupported type, this refuses
 * the reference and returns NULL. */
variable *variable_of(lowering *l, const ast *reference);

/* As variable_of, but it refuses nothing, and gives NULL for any node but a VARREF. */
variable *variable_named(lowering *l, const ast *a);

/* As variable_named, for the root of a chain of selections. */
variable *variable_under(lowering *l, const ast *a);

/* A variable that the lowering adds, which starts at zero. Its name is like "ROLE@FILE:LINE". */
variable *variable_create(lowering *l, const char *role, uint32_t width, const ast *at);

/* A variable that reads as `v` does, but whose writes are kept apart. It is never defined. */
variable *variable_create_twin(lowering *l, variable *v);

/* Gives a copy of a fork's branch its own instance of each of these variables, an stb_ds array.
 * References name those while lowering.frame is the result. */
const struct frame *variable_create_frame(lowering *l, const struct frame *outer, variable **own);

/* 0 outside any frame. */
uint32_t variable_frame_number(const lowering *l);

/* As variable_create, once for each key. */
variable *variable_once(lowering *l, memo_kind kind, uint64_t key, const char *role, uint32_t width,
                        const ast *at);

/* As variable_create, once for each node, frame and `part`, which is below 65,536. */
variable *variable_for_site(lowering *l, const ast *at, uint32_t part, const char *role,
                            uint32_t width);

/* The variables of which a design has at most one: X(NAME, name in the netlist, width) */
#define GLOBALS(X)                                                                                 \
  X(STARTED, "$started", 1)          /* 0 until REGION_NBA is first applied */                     \
  X(RESUMED, "$resumed", 1)          /* 0 until REGION_ACTIVE is first applied */                  \
  X(TIME_ZERO, "$time_zero", 1)      /* 0 before time zero, and 1 from then on */                  \
  X(FAILED, "$failed", 1)            /* combinational logic has failed the lane */                 \
  X(FINISHED, "$finished", 1)        /* it has called $finish */                                   \
  X(FAILING, "$failing", 1)          /* it would fail the lane now */                              \
  X(FINISHING, "$finishing", 1)      /* it would call $finish now */                               \
  X(OTHERS_READY, "$ready", 1)       /* a thread can resume, other than from #0 */                 \
  X(LOOPING, "$looping", 1)          /* a thread is inside a zero-time loop */                     \
  X(REARRANGING, "$rearranging", 1)  /* one is half way through a built-in loop on a queue */      \
  X(BROKEN, "$broken", 1)            /* a thread has failed one of our own checks */               \
  X(TURN, "$endless_loop", 1)        /* it toggles meanwhile, so an endless loop never settles */  \
  X(ORDERING, "$ordering", 1)        /* delays that end together take turns */                     \
  X(DELAY_ENDS, "$stirring", 1)      /* one of those ends now, or just has */                      \
  X(LONGEST, "$longest", 64)         /* the longest of those */                                    \
  X(SAMPLE_TIME, "$sample_time", 64) /* when values were last sampled, plus one */                 \
  X(TIME_UNIT, "$timeformat.unit", 32) /* the arguments of $timeformat */                          \
  X(TIME_DIGITS, "$timeformat.digits", 32)                                                         \
  X(TIME_SUFFIX, "$timeformat.suffix", 256)                                                        \
  X(TIME_WIDTH, "$timeformat.width", 32)                                                           \
  X(FILE_COUNT, "$files", 32)                                                                      \
  X(CHANNELS, "$channels", 30)                                                                     \
  X(STROBE_HEAD, "$strobe.head", 10) /* see postponed.c */                                         \
  X(STROBE_TAIL, "$strobe.tail", 10)                                                               \
  X(MONITOR, "$monitor", 16)                                                                       \
  X(MONITOR_OFF, "$monitor.off", 1)                                                                \
  X(MONITOR_CALLED, "$monitor.called", 1)                                                          \
  X(ASSERT_FLAGS, "$assert.flags", 5 * 24) /* see assertion.c */                                   \
  X(ASSERT_KILLS, "$assert.kills", 8 * 24)

#define X(name, role, width) GLOBAL_##name,
typedef enum { GLOBALS(X) } global_name;
#undef X

variable *variable_global(lowering *l, global_name name);
bool variable_has_global(lowering *l, global_name name);

/* Whether no zero-time loop is running, and no delay is ending in a design that must order them.
 * That holds in most cycles, so it is netlist.speculated. Conditions that it implies are still
 * combined with it, so that they fold away under speculation. */
node_id is_undisturbed(lowering *l);

/* Whether REGION_ACTIVE tracks edges and resumes threads on them. It pauses during a zero-time
 * loop, and until all delays that end together have had their turn. */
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

/* The value of a whole variable as other processes see it, with any `force` applied. */
node_id variable_settled(lowering *l, variable *v);

/* What %m prints for a SCOPENAME. */
const char *scope_name(lowering *l, const ast *a);

/* Likewise, without the blocks inside its module instance. */
const char *scope_instance(lowering *l, const ast *a);

/* The top module's name, from those of its variables. NULL if it has none. */
const char *signals_find_top(lowering *l);

#endif
