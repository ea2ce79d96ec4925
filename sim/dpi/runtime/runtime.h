/* The runtime, which is compiled and linked with the user's code. In a library its statics lie
 * among that code's, so each lane has its own. With IN_PROCESS, a lane is a process instead. */
#ifndef TARO_DPI_RUNTIME_RUNTIME_H
#define TARO_DPI_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stdio.h>

#include "../include/svdpi.h"
#include "state.h"

#ifndef IN_PROCESS
#define IN_PROCESS 0
#endif

#define PUBLIC __attribute__((visibility("default")))

/* The user's calls of `name` go to wrap_name. The builder finds these lines, and tells the linker.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if IN_PROCESS
#include <dlfcn.h>
#define WRAPPED(name) PUBLIC extern typeof(name) wrap_##name __asm__(#name)
#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))
#else
#define WRAPPED(name)                                                                              \
  extern typeof(name) wrap_##name __asm__("__wrap_" #name), real_##name __asm__("__real_" #name)
#define REAL(name) real_##name
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- What the glue defines ---- */

typedef enum { FORM_NUMBER, FORM_BIT, FORM_STRING, FORM_BITS, FORM_LOGICS } value_form;

typedef struct {
  value_form form;
  uint32_t width; /* of an element; 0 for a string, whose room the host tells */
  bool is_input, is_output, is_open;
  bool is_four_state;
  uint32_t rank;
  const int32_t (*ranges)[2]; /* and after those, the packed one of an open array */
} parameter;

typedef struct {
  const char *name;
  const parameter *parameters; /* the result comes last */
  uint32_t count;
  uint32_t scope; /* of an export */
  /* An import that is called has one of these. */
  void (*call)(void **values); /* each points to a parameter's value */
  code_direct *direct;
} function;

typedef struct {
  const function *functions;
  uint32_t function_count;
  const char *const *scopes;
  uint32_t scope_count;
  int time_unit, time_precision;
} design_facts;

extern const design_facts runtime_design;

/* ---- calls.c ---- */

void runtime_call(const code_call *call);

/* Between the limbs of a value of so many bits and its zeroed C form, which has a limb in every
 * `step` bytes, or is smaller than one. */
static inline void runtime_from_limbs(void *value, size_t step, const uint32_t *limbs,
                                      uint32_t width) {
  for (size_t i = 0; 32 * i < width; i++)
    __builtin_memcpy((char *)value + i * step, &limbs[i], step < 4 ? step : 4);
}

static inline void runtime_to_limbs(const void *value, size_t step, uint32_t *limbs,
                                    uint32_t width) {
  for (size_t i = 0; 32 * i < width; i++) {
    uint32_t limb = 0;
    __builtin_memcpy(&limb, (const char *)value + i * step, step < 4 ? step : 4);
    limbs[i] = width - 32 * i < 32 ? limb & ((1U << width % 32) - 1) : limb;
  }
}

/* Calls the export of that function's name, in the present scope. */
void runtime_export(uint32_t first, void **values);

__attribute__((noreturn, format(printf, 1, 2))) void runtime_fail(const char *format, ...);

/* What an svOpenArrayHandle points to. The elements are laid out as in Verilator: a vector of up to
 * 64 bits is the narrowest integer that holds it, and has two states. */
typedef struct {
  const parameter *shape;
  char *data;
  size_t element_bytes, count;
} open_array;

/* ---- context.c ---- */

uint64_t runtime_tick(void);

/* ---- harness.c and mirror.c, which are linked only with a harness. Else these are NULL ---- */

#define OF_HARNESS __attribute__((weak, visibility("hidden")))

OF_HARNESS code_direct harness_main;
OF_HARNESS void harness_written(uint32_t index, const uint32_t *limbs);
OF_HARNESS uint64_t harness_time(void);

/* The name as it would be if the model had its name from the import. It lasts until the next call.
 */
OF_HARNESS const char *harness_scope_name(const char *name);

/* Around an export that main() calls itself. */
OF_HARNESS void harness_before_export(uint32_t index);
OF_HARNESS void harness_after_export(void);

/* ---- heap.c, streams.c and files.c, for library.c ---- */

/* As malloc, for the runtime's own use. */
#if IN_PROCESS
#define heap_allocate malloc
#else
void *heap_allocate(size_t size);
#endif

void heap_place(char *start);
void heap_release(void);
void streams_attach(void *streams[2]);
const char *runtime_path(const char *name, path_use use);
int files_flush(void);
void files_release(void);

static inline bool streams_are_standard(const FILE *stream) {
  return stream == stdin || stream == stdout;
}

#endif
