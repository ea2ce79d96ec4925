/* The interpreter of netlist.setup and netlist.final. */
#ifndef TARO_INTERP_PROCEDURE_H
#define TARO_INTERP_PROCEDURE_H

#include "sim/interp/evaluator.h"
#include "sim/interp/readmem.h"

enum { PROCEDURE_DEFAULT_LIMIT = 1 << 26 };

/* What a procedure needs from the host. */
typedef struct {
  uint64_t seed, tick;
  const uint32_t *const *inputs; /* the limbs of each input; a NULL array or item reads as zero */
  const char *const *plusargs;   /* each with or without its '+' */
  uint32_t plusarg_count;
  uint64_t loop_limit; /* the most jumps backwards; 0 for PROCEDURE_DEFAULT_LIMIT */

  /* Serves a $readmem: finds the text for `source`, and has readmem_load put it in the image. */
  bool (*load_file)(void *context, const statement *s, readmem_source *source, image *im,
                    taro_error *error);
  /* Told that $value$plusargs has read `value`, the end of plusargs[index]. `kept` is the end of
   * that which fits the variable. May be NULL. */
  void (*take_plusarg)(void *context, uint32_t index, const char *value, const char *kept);
  /* Told of each word of a memory that an assignment of set-up is about to read, or to
   * store a plusarg in. May be NULL. */
  void (*take_read)(void *context, uint32_t memory_index, uint64_t address);
  /* Told of a name for which $fopen gives 0. May be NULL. */
  void (*take_unopened)(void *context, const statement *s, const char *name);
  /* Takes netlist.effects[index], with limbs as format_effect reads them. */
  void (*take_effect)(void *context, uint32_t index, const uint32_t *limbs);
  /* The same for one that calls the host. It writes any reply to the image. */
  bool (*take_call)(void *context, uint32_t index, const uint32_t *limbs, image *im,
                    taro_error *error);
  /* Told by script_play of each file that the script has already read, in its turn. It returns
   * false if the lane has written that file, and so cannot use the script. */
  bool (*take_shared_file)(void *context);
  /* Told by script_play when the lane takes over what shared calls have left open. */
  void (*take_shared_calls)(void *context);
  void (*take_cover)(void *context, uint32_t point); /* may be NULL */
  void *context;
} procedure_host;

/* What a run has read and how it ended. Another lane may reuse its image and effects if it agrees
 * in all that was read. */
typedef struct {
  bool *read_inputs; /* the caller's zeroed array, with a flag for each input, or NULL */
  bool read_seed, read_plusargs;
  bool finished; /* it made an EFFECT_FINISH, and ran on to its end */
  bool failed;   /* it made an EFFECT_FAIL, or its script did not suit it, and stopped there */
} procedure_outcome;

/* Runs procedures of one netlist, one after another. Making one costs more than a short procedure.
 */
typedef struct machine machine;
machine *procedure_create_machine(const netlist *n);
void procedure_destroy_machine(machine *m);

/* A procedure under way. */
typedef struct {
  const statement *statements; /* netlist.setup or netlist.final */
  image *image;
  const procedure_host *host;
  procedure_outcome outcome;
  uint32_t next;         /* statement */
  uint64_t steps, loops; /* the statements that it has run, and its jumps backwards */
  image_extent **placed; /* gets the words that $readmem writes, unless it is NULL */
} procedure;

static inline bool procedure_is_over(const procedure *p) {
  return p->outcome.failed || p->next >= array_count(p->statements);
}

/* Goes on for as long as the next statement is at least `first` and below `end`. A loop past the
 * limit, and a plusarg too long for a `string`, are errors. */
bool procedure_run(machine *m, procedure *p, uint32_t first, uint32_t end, taro_error *error);

/* Goes on to the end, on an overlay that holds only some of the lane's words. It stops before a
 * statement that needs others, and lists them in an stb_ds array. */
bool procedure_run_partial(machine *m, procedure *p, image_extent **missing, taro_error *error);

/* ---- One statement at a time, where some leaves are unknown ---- */

/* Gives the machine to the procedure, and returns the evaluator that it then uses. */
evaluator *procedure_enter(machine *m, procedure *p, evaluator_probe *probe, void *context);

/* What a run must ask before it touches something, where not all is known. */
typedef struct {
  /* A flag for each state, or both NULL if those and the seed are known. An assignment clears the
   * first and sets the second. */
  bool *unknown_states, *assigned_states;
  /* If the second agrees, the word is written. An address is below the depth. */
  bool (*can_read)(void *context, uint32_t memory_index, uint64_t address);
  bool (*will_write)(void *context, uint32_t memory_index, uint64_t address, const uint32_t *mask);
  void *context;
} procedure_guard;

/* Runs simple statements for as long as the guard allows. That may be none. */
void procedure_hurry(machine *m, const procedure_guard *guard);

/* Whether the host is told of the statement as a store of a plusarg: see plusarg_stores.h. */
bool procedure_stores_plusarg(const machine *m, const statement *s);

/* Evaluates what the next statement needs, and says whether all of that is known. */
bool procedure_look(machine *m);

/* Runs the statement that was looked at. */
bool procedure_step(machine *m, taro_error *error);

/* The characters of a node, until the machine is next used. */
const char *procedure_characters(machine *m, node_id id);

#endif
