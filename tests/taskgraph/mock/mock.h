/* A stand-in for libcuda.so.1, in which a thread plays each stream. It is strict where the
 * awaiters could go wrong: a call needs a current context, none may come from a callback, and a
 * fault is sticky. Like the driver, it keeps global state. */
#ifndef TARO_TESTS_TASKGRAPH_MOCK_H
#define TARO_TESTS_TASKGRAPH_MOCK_H

#include "sim/gpu/driver.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define DECLARE(name, suffix, parameters) cu_result name##suffix parameters;
CU_DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE

struct CUfunc_st {
  const char *name;
  cu_result (*run)(unsigned *word);
};

/* What any call made now on this thread must fail with, or 0. */
cu_result mock_refusal(void);
cu_result mock_fault(void);
void mock_set_fault(cu_result fault);
/* Marks this thread as the driver's own. */
void mock_forbid_calls(void);

#endif
