/* A failed assert or an uncaught exception fails the lane with a message, and prints no text. */
#include <assert.h>
#include <stdlib.h>
#include <unwind.h>

#include "runtime.h"

WRAPPED(__assert_fail);

void wrap___assert_fail(const char *condition, const char *file, unsigned line,
                        const char *caller) {
  runtime_fail("%s:%u: %s: assertion `%s' failed", file, line, caller, condition);
}

/* The layouts of the Itanium C++ ABI. A catch clause in C++ would link the C++ runtime into plain C
 * too, and each lane would then allocate its emergency pool. */
typedef struct {
  const void *methods;
  const char *name;
} type_info;

typedef struct {
  void *original; /* the object, if std::rethrow_exception has thrown it */
  void *handlers[4];
  int counts[2];
  void *search[4];
  struct _Unwind_Exception unwinding; /* otherwise the object follows this */
} exception_header;

typedef struct exception {
  const struct {
    void *destructors[2];
    const char *(*what)(const struct exception *e);
  } * methods;
} exception;

/* These are null unless the code can throw. A library must not find them in the simulator. */
#if IN_PROCESS
#define FROM_CXX(symbol) __asm__(symbol) __attribute__((weak))
#else
#define FROM_CXX(symbol) __asm__(symbol) __attribute__((weak, visibility("hidden")))
#endif

void cxx_set_terminate(void (*handler)(void)) FROM_CXX("_ZSt13set_terminatePFvvE");
const type_info *cxx_thrown_type(void) FROM_CXX("__cxa_current_exception_type");
exception_header **cxx_caught(void) FROM_CXX("__cxa_get_globals");
char *cxx_demangle(const char *name, char *to, size_t *size, int *status)
    FROM_CXX("__cxa_demangle");
extern const type_info cxx_exception_type FROM_CXX("_ZTISt9exception");
bool cxx_catches(const type_info *base, const type_info *thrown, exception **object, unsigned outer)
    FROM_CXX("_ZNK10__cxxabiv117__class_type_info10__do_catchEPKSt9type_infoPPvj");

static void terminate(void) {
  const type_info *type = cxx_thrown_type();
  if (!type)
    runtime_fail("C++ code has called std::terminate()");
  exception_header *header = *cxx_caught();
  exception *e = header->unwinding.exception_class & 1 ? header->original : (void *)(header + 1);
  bool is_standard = cxx_catches(&cxx_exception_type, type, &e, 1);
  const char *name = type->name + (*type->name == '*');
  runtime_fail("C++ code has left an exception uncaught: %s%s%s",
               cxx_demangle(name, NULL, NULL, NULL) ?: name, is_standard ? ": " : "",
               is_standard ? e->methods->what(e) : "");
}

/* It precedes the user's constructors. */
__attribute__((constructor(101))) static void catch_exceptions(void) {
  if (cxx_set_terminate)
    cxx_set_terminate(terminate);
}
