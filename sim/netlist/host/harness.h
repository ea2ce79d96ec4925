/* A design that a C++ main() drives. The front end gives it one more process, in which each eval()
 * is the return of an import, and then a time step:
 *
 *     main(settings, inputs, time);          // in set-up, before the initial blocks
 *     forever begin
 *       <wait for the next time step>
 *       if (<the inputs have HARNESS_HAS_NEXT>) {inputs, time} = {next_inputs, next_time};
 *       else eval(observed, inputs, time, next_inputs, next_time);
 *     end
 *
 * So the lane's tick counts time steps, and $time is a state that the harness sets. Whatever else
 * the harness does to the design is an export, which it calls from inside one of those imports.
 *
 * `inputs` has the input ports side by side from bit 0, and then the HARNESS_FLAG_BITS. `observed`
 * has HARNESS_FINISH_BITS, the members that are observed, and in a design with delays the 64 bits
 * of the time at which the next ends. */
#ifndef TARO_NETLIST_HOST_HARNESS_H
#define TARO_NETLIST_HOST_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "sim/netlist/host/dpi.h"
#include "sim/netlist/host/harness_rows.h"

/* The names of its DPI functions, which have `is_harness`. */
#define HARNESS_MAIN "main"
#define HARNESS_EVAL "eval"
#define HARNESS_FINAL "final"
#define HARNESS_SET_TIME "set_time"
#define HARNESS_WRITE "write"
#define HARNESS_LOOK "look" /* gives `observed` */

/* The states. sim/bind puts the first in the place of the input ports. */
#define HARNESS_INPUTS "$inputs"
#define HARNESS_TIME "$time"

typedef enum {
  MEMBER_INPUT,
  MEMBER_OUTPUT,    /* it has a `function` if the harness assigns it, and no logic drives it */
  MEMBER_SIGNAL,    /* logic drives it, so the harness may only read it */
  MEMBER_VARIABLE,  /* `function` writes it */
  MEMBER_MEMORY,    /* it has the functions of memory_function, and is not observed */
  MEMBER_PARAMETER, /* it has a `value` */
  MEMBER_ECHO,      /* an input port again, as in "top->clk". It is not observed */
  MEMBER_KIND_COUNT
} member_kind;

/* What the harness does with a member, besides reading it. */
typedef enum {
  MEMBER_READ,
  MEMBER_UNUSED,   /* a port that it never names */
  MEMBER_ASSIGNED, /* an output */
  MEMBER_LENT,     /* a memory, into which it passes a pointer to the C library */
  MEMBER_KEPT,     /* a memory, into which it may keep one */
  MEMBER_USE_COUNT
} member_use;

/* A port, or a name within the design that the harness uses. */
typedef struct {
  const char *path; /* in C++, from the model's root: "clk", "top__DOT__q" or "top->core->q" */
  member_kind kind;
  bool is_real;
  uint32_t width;    /* of an element */
  const char *sizes; /* of an array, from the outermost: "4 16". Else NULL */
  uint32_t function; /* or NO_INDEX */
  const char *value; /* in hex */
  member_use use;
  bool is_logic;       /* an output that logic drives */
  const char *readers; /* of an input: the exports that may see it without an eval, as "3 5" */
} harness_member;

static inline uint64_t member_elements(const harness_member *m) {
  uint64_t count = 1;
  for (char *rest = (char *)m->sizes; rest && count && *rest;)
    count *= strtoull(rest, &rest, 10);
  return count;
}

/* An inout that the design drives is a MEMBER_SIGNAL. */
static inline bool member_is_port(const harness_member *m) {
  return m->kind <= MEMBER_SIGNAL && !strchr(m->path, '>') && !strstr(m->path, "__DOT__");
}

/* Whether it changes as soon as an export assigns it. */
static inline bool member_is_stored(const harness_member *m) {
  return m->kind == MEMBER_VARIABLE || (m->kind == MEMBER_OUTPUT && !m->is_logic);
}

/* Whether its `function` writes all of it. */
static inline bool member_is_written(const harness_member *m) {
  return member_is_stored(m) && (m->kind == MEMBER_VARIABLE || m->use == MEMBER_ASSIGNED);
}

static inline bool member_is_observed(const harness_member *m) {
  return m->kind == MEMBER_OUTPUT || m->kind == MEMBER_SIGNAL || m->kind == MEMBER_VARIABLE;
}

#endif
