/* Between the host and the runtime that is linked with the user's code. */
#ifndef TARO_DPI_RUNTIME_ABI_H
#define TARO_DPI_RUNTIME_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Why the code wants a path for a name. */
typedef enum {
  PATH_READ,
  PATH_CREATE,  /* to write a file that need not exist */
  PATH_UPDATE,  /* to write one that must */
  PATH_LOOK,    /* to see whether it exists */
  PATH_OWN,     /* to remove it, or to make a folder */
  PATH_WITNESS, /* it has no name: the lane's taro_witness, if it is to keep one */
} path_use;

/* A failure beside those of errno: the name is that of the harness's own trace file. */
enum { PATH_IS_TRACE = 4096 };

/* What the code tells the host, in text. All but the last are a harness's. */
typedef enum {
  TOPIC_TRACE,   /* a command for waves: see wave_dump.h. The host says whether more are of use */
  TOPIC_OPTIONS, /* those that would drive the inputs as it has so far, or "": see plain.c */
  TOPIC_TRACE_NAME,  /* of a trace file that it opens. The host says whether it may */
  TOPIC_LONG_STRING, /* a string is too long for the design, so the lane is about to end */
} harness_topic;

/* What the host does for the lane that is running. Text that it gives lasts until its next call. */
typedef struct {
  void (*print)(void *host, const char *text, size_t size);
  int (*read_input)(void *host); /* a byte, or EOF */
  const char *(*find_path)(void *host, const char *name, path_use use, int *failure);
  int (*run_command)(void *host, const char *command); /* gives its exit status */
  const char *(*plusarg)(void *host,
                         uint32_t index); /* with a harness's arguments; NULL past the last */
  /* Room for the limbs that go to the design next. */
  uint32_t *(*message)(void *host, uint32_t rows);
  /* Has the design run an export on those. Returns so many limbs of its outputs. */
  const uint32_t *(*call_export)(void *host, uint32_t function, uint32_t rows);
  /* A harness's import returns those instead. Gives the limbs of the next. */
  const uint32_t *(*eval)(void *host);
  /* Says what memory the harness will use after each of those. */
  void (*expect)(void *host, const void *model, size_t bytes, const void *context);
  /* Ends the lane, and does not return. It fails with the message, or if the status is not 0. */
  void (*end)(void *host, int status, const char *message);
  bool (*tell)(void *host, harness_topic topic, const char *text);
  /* The characters that a string of the design holds. One library serves imports of any room. */
  uint32_t (*string_bytes)(void *host);
} code_services;

#define CODE_NO_SCOPE UINT32_MAX

typedef struct {
  uint32_t function, scope; /* indexes into the design's lists */
  uint64_t tick;            /* 0 unless the code can ask for it */
  uint32_t line;
  const char *file;
  const uint32_t *limbs;
  uint32_t rows;
} code_call;

/* An import that has no arrays or strings. It writes the limbs of its outputs to `out`, or else to
 * a message. */
typedef void code_direct(const uint32_t *in, uint32_t *out);

/* A library's one symbol. Each acts on the lane whose globals are in place. */
typedef struct {
  /* Runs the constructors. `streams` start as NULL, and then serve each later lane of this copy.
   * `heap` is NULL, or CODE_HEAP_PLACE_BYTES of zeros for its first blocks. */
  void (*start)(const code_services *services, void *host, void *streams[2], char *heap);
  void (*call)(const code_call *call);
  void (*finish)(void);  /* runs the destructors */
  void (*release)(void); /* closes its files and frees its memory */
  /* May give NULL. A call through this has no scope, time or place, and cannot call an export. */
  code_direct *(*find_direct)(uint32_t function);
} code_entry;

enum { CODE_HEAP_PLACE_BYTES = 1 << 20 };

/* One for each key, spread evenly over a range in which Linux puts nothing unless it is asked to.
 */
static inline char *code_far_address(uint64_t key) {
  uint64_t spread = key * UINT64_C(0x9e3779b97f4a7c15) >> 19 & ~UINT64_C(0xffff);
  return (char *)((UINT64_C(1) << 45) + spread); /* NOLINT(performance-no-int-to-ptr) */
}

#define CODE_ENTRY "taro_code"

/* ---- A process for each lane has the same in messages, on this descriptor ---- */

enum { CODE_CHANNEL = 3 };

typedef enum {
  /* To the process. */
  MESSAGE_CALL, /* a code_call, the limbs, and the file's name */
  MESSAGE_ANSWER,
  MESSAGE_FINISH,
  MESSAGE_RELEASE,
  /* To the host. */
  MESSAGE_DONE,
  MESSAGE_EXPORT, /* the function's index; the inputs, and then the count of the outputs' limbs */
  MESSAGE_EVAL,
  MESSAGE_PATH,
  MESSAGE_PLUSARG,
  MESSAGE_COMMAND,
  MESSAGE_TELL,
  MESSAGE_STRING_BYTES,
  MESSAGE_FAIL,
} message_kind;

typedef struct {
  message_kind kind;
  uint32_t number;
  uint32_t size; /* of the bytes that follow */
} message_head;

#endif
