/* What library.c and imports.c share. */
#ifndef TARO_HOST_CODE_LIBRARY_H
#define TARO_HOST_CODE_LIBRARY_H

#include "sim/host/code/code.h"
#include "sim/host/code/copies.h"
#include "sim/host/code/stack.h"
#include "sim/host/code/watchdog.h"

typedef struct {
  code_host base;
  code_copies copies;
  watchdog *watchdog; /* may be NULL */
} library_host;

typedef struct {
  copy_tenant tenant; /* first, so that the services find the rest */
  code_lane *lane;
  code_stack *stack; /* the innermost that is in use, or NULL */
  const code_call *call;
  const uint32_t *answer;
  /* Of a harness. The first three are what it is sure to use in its next turn. */
  const char *model, *context;
  uint32_t model_bytes;
  code_stack main; /* has a `top` from its start */
} instance;

static inline instance *library_resident(const code_copy *copy) {
  return (instance *)copy->resident;
}

static inline code_copies *library_copies(const code_lane *lane) {
  return &((library_host *)lane->owner)->copies;
}

static inline int library_mend(void *copy, const void *address) {
  return copies_take_fault(copy, address) ? 0 : watchdog_take_fault(copy, address);
}

static inline void library_lack_room(host_call *call) {
  if (call)
    call->has_error =
        !error_set(call->error, TARO_MACHINE, "no room for a stack for the C code: lower --batch");
}

static inline code_stack *library_guard_stack(code_copy *copy, code_stack *stack) {
  stack->mend = library_mend;
  stack->mender = copy;
  return stack;
}

/* For a copy that a tenant has entered. Gives NULL, and sets the error of any call, if there is no
 * room. */
static inline code_stack *library_take_stack(code_copy *copy, host_call *call) {
  code_stack *stack = copy->spare ?: stack_create();
  copy->spare = NULL;
  if (!stack)
    library_lack_room(call);
  return stack ? library_guard_stack(copy, stack) : NULL;
}

static inline void library_return_stack(code_copy *copy, code_stack *done) {
  stack_destroy(copy->spare);
  copy->spare = done;
}

/* Once its work is over. */
static inline void library_take_back_stack(instance *in) {
  code_stack *done = in->stack;
  in->stack = done->outer;
  if (done->signal)
    stack_trim(done); /* thousands of lanes may overflow before the first is released */
  if (done->signal && in->lane->call)
    services_crash(in->lane, done->signal);
  if (done != &in->main)
    library_return_stack(in->tenant.copy, done);
}

/* ---- imports.c ---- */

/* For call_server. */
uint32_t imports_take(import_run *run, uint32_t lane, record_span *spans, uint32_t count);

/* The code needs more of the host than room for its results. Gives its lane the call. */
void imports_interrupt(struct import_visit *v);

bool imports_are_interrupted(const struct import_visit *v);
uint32_t *imports_room(struct import_visit *v, uint32_t rows);

#endif
