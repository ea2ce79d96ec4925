#include "sim/host/code/stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/base/arena.h"

enum { SIGNAL_STACK_BYTES = 64 << 10, GUARD_BYTES = 64 << 10 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
enum { CRASH_COUNT = sizeof crashes / sizeof *crashes };

/* Signals are the whole process's. The first two are written once, under `once`. */
static struct sigaction earlier[CRASH_COUNT];
static pthread_key_t signal_stack;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Thread_local code_stack *running;
static _Thread_local bool is_ready;

/* A crash elsewhere goes to whoever had the signal before. A fault comes again by itself. */
static void take_crash(int signal, siginfo_t *about, void *context) {
  (void)context;
  if (running && signal == SIGSEGV && !(signal = running->mend(running->mender, about->si_addr)))
    return;
  if (running) {
    uintptr_t depth = (uintptr_t)running->top - (uintptr_t)about->si_addr;
    bool overflows = signal == SIGSEGV && depth - STACK_BYTES / 2 < STACK_BYTES;
    running->signal = overflows ? SIGSTKFLT : signal;
    stack_abandon();
  }
  for (int i = 0; i < CRASH_COUNT; i++)
    if (crashes[i] == signal)
      sigaction(signal, &earlier[i], NULL);
  if (about->si_code <= 0 || signal == SIGTRAP)
    raise(signal);
}

static void free_signal_stack(void *bytes) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(bytes);
}

static void catch_crashes(void) {
  struct sigaction action = {.sa_sigaction = take_crash,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  pthread_key_create(&signal_stack, free_signal_stack);
  for (int i = 0; i < CRASH_COUNT; i++)
    sigaction(crashes[i], &action, &earlier[i]);
}

/* The handler of an overflow needs a stack too, and the thread must not have the signals blocked.
 */
static void prepare_thread(void) {
  pthread_once(&once, catch_crashes);
  stack_t present;
  sigaltstack(NULL, &present);
  if (present.ss_flags & SS_DISABLE) {
    void *bytes = memory_checked(malloc(SIGNAL_STACK_BYTES));
    sigaltstack(&(stack_t){bytes, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    pthread_setspecific(signal_stack, bytes);
  }
  sigset_t wanted;
  sigemptyset(&wanted);
  for (int i = 0; i < CRASH_COUNT; i++)
    sigaddset(&wanted, crashes[i]);
  pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
  is_ready = true;
}

static void run(fcontext_transfer transfer) {
  code_stack *s = transfer.data;
  sigjmp_buf start;
  tg_side_arrive(&s->outside, transfer);
  for (s->start = &start;; stack_pause(s)) {
    if (!sigsetjmp(start, false))
      s->work(s->argument);
    s->work = NULL;
  }
}

void stack_begin(code_stack *s, char *top) {
  *s = (code_stack){tg_side_create(top - STACK_BYTES, STACK_BYTES, run), .top = top};
}

void stack_end(code_stack *s) {
  tg_side_destroy(&s->inside);
}

void stack_trim(const code_stack *s) {
  enum { KEPT_BYTES = 64 << 10 };
  char *bottom = s->top - STACK_BYTES;
  madvise(bottom - (uintptr_t)bottom % (size_t)getpagesize(), STACK_BYTES - KEPT_BYTES,
          MADV_DONTNEED);
}

code_stack *stack_create(void) {
  char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (guard == MAP_FAILED)
    return NULL;
  code_stack *s = memory_checked(malloc(sizeof *s));
  if (mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0) {
    stack_begin(s, guard + GUARD_BYTES + STACK_BYTES);
    return s;
  }
  munmap(guard, GUARD_BYTES + STACK_BYTES);
  free(s);
  return NULL;
}

void stack_destroy(code_stack *s) {
  if (!s)
    return;
  stack_end(s);
  munmap(s->top - STACK_BYTES - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
  free(s);
}

/* It is not inlined, since its caller may have been on another thread before. */
__attribute__((noinline)) stack_thread stack_own_thread(void) {
  if (!is_ready)
    prepare_thread();
  return (stack_thread){&running, &errno};
}

bool stack_resume(code_stack *s) {
  return stack_resume_on(stack_own_thread(), s);
}

bool stack_run(code_stack *s, void (*work)(void *argument), void *argument) {
  s->work = work;
  s->argument = argument;
  s->signal = 0;
  return stack_resume(s);
}

void stack_abandon(void) {
  siglongjmp(*running->start, 1);
}
