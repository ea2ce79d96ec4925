/* Switching between two stacks, with Boost.Context. */
#ifndef TARO_TASKGRAPH_SWITCH_H
#define TARO_TASKGRAPH_SWITCH_H

#include <stddef.h>

#include "sim/taskgraph/fiber_hooks.h"

/* boost/context/detail/fcontext.hpp, which is C++, declares these with C linkage. */
typedef struct {
  void *from;
  void *data;
} fcontext_transfer;
fcontext_transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t bytes, void (*entry)(fcontext_transfer));

/* One side of a switch. */
typedef struct {
  void *context; /* the end of what it has on its stack */
  TG_WITH_ASAN(const void *stack; size_t stack_bytes;)
  TG_WITH_TSAN(void *tsan_fiber;)
} tg_side;

/* `entry` must first call tg_side_arrive, and must never return. */
static inline tg_side tg_side_create(char *stack, size_t bytes, void (*entry)(fcontext_transfer)) {
  tg_side side = {.context = make_fcontext(stack + bytes, bytes, entry)};
  TG_WITH_ASAN(side.stack = stack; side.stack_bytes = bytes);
  TG_WITH_TSAN(side.tsan_fiber = __tsan_create_fiber(0));
  return side;
}

static inline void tg_side_destroy(const tg_side *side) {
  (void)side;
  TG_WITH_TSAN(__tsan_destroy_fiber(side->tsan_fiber));
  TG_WITH_ASAN(__asan_unpoison_memory_region(side->stack, side->stack_bytes));
}

static inline void tg_side_arrive(tg_side *outside, fcontext_transfer transfer) {
  TG_WITH_ASAN(__sanitizer_finish_switch_fiber(NULL, &outside->stack, &outside->stack_bytes));
  outside->context = transfer.from;
}

/* jump_fcontext leaves by a jump. If it were entered by a call, the processor would mispredict the
 * return from each function that is open on either side. The 128 bytes are the ABI's red zone.
 * The analyzer gets the call, since it ignores that the assembly changes memory. */
static inline __attribute__((always_inline)) void *tg_jump(void *to, void *data) {
#if defined(__x86_64__) && !defined(__AVX512F__) && !defined(__clang_analyzer__)
  void *from;
  __asm__ volatile("lea -128(%%rsp), %%rsp\n"
                   "lea 1f(%%rip), %%rax\n"
                   "push %%rax\n"
                   "jmp jump_fcontext@PLT\n"
                   "1: lea 128(%%rsp), %%rsp"
                   : "=a"(from), "+D"(to), "+S"(data)
                   :
                   : "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4",
                     "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
                     "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)",
                     "st(7)", "cc", "memory");
  return from;
#else
  return jump_fcontext(to, data).from;
#endif
}

/* Returns when the other side switches back, and notes where that now is. */
static inline __attribute__((always_inline)) void tg_switch(tg_side *other, void *data) {
  TG_WITH_ASAN(void *fake_stack);
  TG_WITH_ASAN(__sanitizer_start_switch_fiber(&fake_stack, other->stack, other->stack_bytes));
  TG_WITH_TSAN(__tsan_switch_to_fiber(other->tsan_fiber, 0));
  void *from = tg_jump(other->context, data);
  TG_WITH_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &other->stack, &other->stack_bytes));
  other->context = from;
}

/* The same, from a side that may be another at each time. */
static inline __attribute__((always_inline)) void tg_switch_in(tg_side *inside, tg_side *outside,
                                                               void *data) {
  (void)outside;
  TG_WITH_TSAN(outside->tsan_fiber = __tsan_get_current_fiber());
  tg_switch(inside, data);
}

#endif
