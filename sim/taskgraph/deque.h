/* Chase and Lev's work-stealing deque, at a fixed size. Its owner pushes and pops at the bottom,
 * and thieves take from the top. It uses sequentially consistent accesses in place of fences,
 * which ThreadSanitizer cannot follow. */
#ifndef TARO_TASKGRAPH_DEQUE_H
#define TARO_TASKGRAPH_DEQUE_H

#include "sim/taskgraph/graph.h"

enum { TG_DEQUE_SLOTS = 4096 };

typedef struct {
  _Alignas(TG_CACHE_LINE) _Atomic int64_t top;    /* advanced by whoever takes the oldest */
  _Alignas(TG_CACHE_LINE) _Atomic int64_t bottom; /* written by the owner */
  /* Written by the owner, relaxed, and published by `bottom`. */
  _Alignas(TG_CACHE_LINE) _Atomic(taro_task *) slots[TG_DEQUE_SLOTS];
} tg_deque;

static inline _Atomic(taro_task *) *tg_deque_slot(tg_deque *deque, int64_t position) {
  return &deque->slots[position & (TG_DEQUE_SLOTS - 1)];
}

static inline bool tg_deque_is_empty(const tg_deque *deque) {
  return atomic_load(&deque->top) >= atomic_load(&deque->bottom);
}

/* Pushes all, so that the first is popped first, or none if they do not fit. */
static inline bool tg_deque_push(tg_deque *deque, taro_task *const *tasks, size_t count) {
  int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
  if (bottom + (int64_t)count - atomic_load(&deque->top) > TG_DEQUE_SLOTS)
    return false;
  while (count)
    atomic_store_explicit(tg_deque_slot(deque, bottom++), tasks[--count], memory_order_relaxed);
  atomic_store(&deque->bottom, bottom);
  return true;
}

static inline taro_task *tg_deque_pop(tg_deque *deque) {
  if (tg_deque_is_empty(deque))
    return NULL;
  int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
  atomic_store(&deque->bottom, bottom);
  int64_t top = atomic_load(&deque->top);
  taro_task *task = atomic_load_explicit(tg_deque_slot(deque, bottom), memory_order_relaxed);
  if (top < bottom)
    return task;
  bool won = top == bottom && atomic_compare_exchange_strong(&deque->top, &top, top + 1);
  atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
  return won ? task : NULL;
}

/* Also returns NULL on losing a race. */
static inline taro_task *tg_deque_steal(tg_deque *deque) {
  int64_t top = atomic_load(&deque->top);
  if (top >= atomic_load(&deque->bottom))
    return NULL;
  taro_task *task = atomic_load_explicit(tg_deque_slot(deque, top), memory_order_relaxed);
  return atomic_compare_exchange_strong(&deque->top, &top, top + 1) ? task : NULL;
}

#endif
