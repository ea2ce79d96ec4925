/* The life of a lane in a library: its constructors, its thread-local variables, and its end. */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*) */
int __cxa_atexit(void (*run)(void *), void *argument, void *library);
int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library);
void *__tls_get_addr(const size_t module_and_offset[2]);
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */

WRAPPED(exit);
WRAPPED(_exit);
WRAPPED(_Exit);
WRAPPED(abort);
WRAPPED(__cxa_atexit);
WRAPPED(__cxa_thread_atexit_impl);

/* The builder's linker script keeps these from the loader. */
typedef void constructor(int count, char **words, char **environment);
extern constructor *const runtime_first_constructor[], *const runtime_constructors_end[];
extern void (*const runtime_first_destructor[])(void), (*const runtime_destructors_end[])(void);

typedef struct farewell {
  struct farewell *next;
  void (*run)(void *);
  void *argument;
} farewell;

static farewell *farewells;
static bool has_finished;

int wrap___cxa_atexit(void (*run)(void *), void *argument, void *library) {
  (void)library;
  farewell *added = malloc(sizeof *added);
  if (!added)
    return -1;
  *added = (farewell){farewells, run, argument};
  farewells = added;
  return 0;
}

int wrap___cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library) {
  return wrap___cxa_atexit(run, argument, library);
}

/* A lane is one thread, whichever worker runs it. */
void *
__tls_get_addr(const size_t module_and_offset[2]) { /* NOLINT(*-reserved-identifier, cert-*) */
  static char *block;
  const char *base = (const char *)&__ehdr_start;
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
  for (const ElfW(Phdr) *s = segments; !block && s < segments + __ehdr_start.e_phnum; s++) {
    if (s->p_type != PT_TLS)
      continue;
    if (posix_memalign((void **)&block, s->p_align < 8 ? 8 : s->p_align, s->p_memsz) != 0)
      runtime_fail("there is no memory for thread-local variables");
    memset(mempcpy(block, base + s->p_vaddr, s->p_filesz), 0, s->p_memsz - s->p_filesz);
  }
  return block + module_and_offset[1];
}

static void start(const code_services *services, void *host, void *streams[2], char *heap) {
  static char *const words[] = {"taro-sim", NULL};
  runtime.services = services;
  runtime.host = host;
  streams_attach(streams);
  heap_place(heap);
  for (constructor *const *next = runtime_first_constructor; next < runtime_constructors_end;
       next++)
    (*next)(1, (char **)words, environ);
}

static void finish(void) {
  while (farewells) {
    const farewell *last = farewells;
    farewells = last->next;
    last->run(last->argument);
  }
  bool is_first = !has_finished;
  has_finished = true;
  for (size_t i = is_first ? runtime_destructors_end - runtime_first_destructor : 0; i-- > 0;)
    runtime_first_destructor[i]();
}

static void release(void) {
  files_release();
  heap_release();
}

void wrap__exit(int status) {
  runtime.services->end(runtime.host, status & 0xff, NULL);
  __builtin_trap();
}

void wrap__Exit(int status) {
  wrap__exit(status);
}

void wrap_exit(int status) {
  finish();
  wrap__exit(status);
}

void wrap_abort(void) {
  runtime_fail("C code has called abort()");
}

static code_direct *find_direct(uint32_t index) {
  return runtime_design.functions[index].direct;
}

PUBLIC const code_entry taro_code = {start, runtime_call, finish, release, find_direct};
