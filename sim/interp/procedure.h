/* The interpreter of netlist.setup and netlist.final. */
#ifndef TARO_INTERP_PROCEDURE_H
#define TARO_INTERP_PROCEDURE_H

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
  /* Told of each word of a memory that an assignment is about to read. May be NULL. */
  void (*take_read)(void *context, uint32_t memory_index, uint64_t address);
  /* Told of a name for which $fopen gives 0. May be NULL. */
  void (*take_unopened)(void *context, const statement *s, const char *name);
  /* Takes netlist.effects[index], with limbs as format_effect reads them. */
  void (*take_effect)(void *context, uint32_t index, const uint32_t *limbs);
  void (*take_cover)(void *context, uint32_t point); /* may be NULL */
  void *context;
} procedure_host;

/* What a run has read and how it ended. Another lane may reuse its image and effects if it agrees
 * in all that was read. */
typedef struct {
  bool *read_inputs; /* the caller's zeroed array, with a flag for each input, or NULL */
  bool read_seed, read_any_input, read_plusargs;
  bool finished; /* it made an EFFECT_FINISH, and ran on to its end */
  bool failed;   /* it made an EFFECT_FAIL, and stopped there */
} procedure_outcome;

/* Runs `statements`, which is n->setup or n->final, on the image. Sets flags of the outcome and
 * clears none. A loop past the limit, and a plusarg too long for a `string`, are errors. */
bool procedure_run(const netlist *n, const statement *statements, image *im,
                   const procedure_host *host, procedure_outcome *outcome, taro_error *error);

#endif
