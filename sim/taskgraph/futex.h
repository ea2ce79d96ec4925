/* Sleeping on an atomic word. */
#ifndef TARO_TASKGRAPH_FUTEX_H
#define TARO_TASKGRAPH_FUTEX_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void tg_futex_wait_while(atomic_uint *word, unsigned value) {
  while (atomic_load(word) == value)
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

static inline void tg_futex_wake(atomic_uint *word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

#endif
