/* The reference interpreter: the plain meaning of netlist.h, binding.h and window.h, one lane at a
 * time. */
#ifndef TARO_INTERP_INTERPRETER_H
#define TARO_INTERP_INTERPRETER_H

#include "sim/interp/image.h"
#include "sim/netlist/window.h"

/* A batch of lanes, all ended at first. One thread uses it at a time. */
typedef struct interpreter interpreter;

/* The fewest rows of records with which a lane can advance. */
uint32_t interpreter_record_rows(const netlist *n, const binding *b);

/* NULL if there is no memory for so many lanes. */
interpreter *interpreter_create(const netlist *n, const binding *b, uint32_t lanes,
                                uint32_t record_rows);
void interpreter_destroy(interpreter *in);

/* Starts a lane afresh from a copy of the image. It ends after `limit` cycles at the latest. */
void interpreter_load(interpreter *in, uint32_t lane_index, uint64_t seed, uint64_t limit,
                      const image *start);

/* Runs each lane until it has ended, has run the window's cycles, or must pause. */
void interpreter_evaluate(interpreter *in, const window *w);

/* Another batch of the same netlist and binding. */
interpreter *interpreter_create_like(const interpreter *in, uint32_t lanes);

/* Makes a lane a copy of a loaded one in such a batch, with another seed unless that is NULL. */
void interpreter_assign(interpreter *in, uint32_t lane_index, const interpreter *source,
                        uint32_t source_index, const uint64_t *seed);

/* The present image and tick of a lane that was loaded. The image may be changed between windows.
 */
image *interpreter_read(const interpreter *in, uint32_t lane_index, uint64_t *tick);

/* As backend_ops.digest. */
uint64_t interpreter_digest(const interpreter *in, uint32_t lane_index);

#endif
