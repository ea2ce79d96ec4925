/* The CPU back end's two tiers: the flat program, which starts at once, and the compiled kernel. A
 * launch can take either, since they leave a lane the same. */
#ifndef TARO_CPU_TIERS_H
#define TARO_CPU_TIERS_H

#include <pthread.h>
#include <stdatomic.h>

#include "sim/cpu/compile.h"
#include "sim/cpu/flat_machine.h"

typedef void cpu_entry(const kernel_window *launch);

typedef struct {
  recipe recipe;
  flat_machine machine;
  backend *owner;
  tier_choice choice;
  cpu_compiler compiler;
  cache_entry wanted; /* is there if an earlier run ended while it compiled this kernel */
  unsigned threads;
  double patience; /* the seconds of interpreting, on all workers, after which it compiles */

  /* Workers share these, and so does the thread that compiles. All are sequentially consistent. */
  _Atomic(cpu_entry *) entry; /* NULL until there is a kernel */
  atomic_ullong launches, interpreted_nanoseconds;
  atomic_bool has_begun, stops;

  /* These are for whoever sets has_begun and for the thread that it starts, until the close. */
  pthread_t thread;
  bool has_thread;
  void *library;
  taro_error failure;
} tiers;

/* `t` starts as zeros, and must be closed even if this fails. It sets the owner's `description` and
 * `cached`, and later perhaps its `warning`. */
bool tiers_open(tiers *t, backend *owner, const backend_request *request, taro_error *error);

/* Ends the compiler, if one is still running. */
void tiers_close(tiers *t);

/* `slots` is the batch's own stb_ds array for the flat program, and is NULL at first. */
void tiers_evaluate(tiers *t, uint32_t **slots, const kernel_window *launch);

#endif
