/* The calls that a lane can make to the host. An EFFECT_CALL or an EFFECT_REQUEST names one in its
 * format, with the targets that it assigns and any constant text:
 *
 *     n = $fscanf(fd, "%h %s", word, name);       "$fscanf b32 b12 s2048:%h %s"
 *
 * A target is a letter for bits, a string or a real, and a width. The first is the call's value.
 *
 * The answer to a request lies in the netlist's memory of ORIGIN_REPLY: a reply_status, and then
 * the limbs of each target. A statement has it at once. Any other request must first write
 * REPLY_NONE there, and then keep a region due until that changes. So it does not matter how many
 * delta cycles a back end runs before it stops the lane. */
#ifndef TARO_NETLIST_HOST_CALLS_H
#define TARO_NETLIST_HOST_CALLS_H

#include "sim/netlist/netlist.h"

/* X(NAME, its name in a format, its arguments, its targets). The last two are the fewest.
 * A descriptor is the first argument, and the others are listed. */
#define CALLS(X)                                                                                   \
  X(FOPEN, "$fopen", 3, 1) /* the name, the mode. It gives whether the file is open */             \
  X(FGETC, "$fgetc", 1, 1)                                                                         \
  X(UNGETC, "$ungetc", 2, 1) /* the character */                                                   \
  X(FGETS, "$fgets", 1, 2)                                                                         \
  X(FSCANF, "$fscanf", 1, 1) /* the unit of $timeformat, if the format has a %t */                 \
  X(SSCANF, "$sscanf", 1, 1) /* likewise, with the text in place of a descriptor */                \
  X(FREAD, "$fread", 1, 2)                                                                         \
  X(FEOF, "$feof", 1, 1)                                                                           \
  X(FTELL, "$ftell", 1, 1)                                                                         \
  X(FSEEK, "$fseek", 3, 1) /* the offset, its origin */                                            \
  X(FERROR, "$ferror", 1, 2)                                                                       \
  X(SYSTEM, "$system", 1, 1) /* it has only the command */                                         \
  /* These give words: see below. In place of a descriptor they have the count of those so far. */ \
  X(FREAD_WORDS, "$fread[]", 4, 3) /* a descriptor, the first index, how many */                   \
  X(READMEMH, "$readmemh", 4, 3)   /* the name, whether it is the list's, the first index and */   \
  X(READMEMB, "$readmemb", 4, 3)   /* perhaps the last. It gives whether the list serves */        \
  /* These have the text and the arguments of sim/solve/message.h. */                              \
  X(CONSTRAIN, "constrain", 0, 0) /* an EFFECT_CALL */                                             \
  X(SOLVE, "solve", 0, 1)         /* it gives a status, and then the listed unknowns */            \
  /* These call the user's C code, with the limbs of dpi.h. They too may be an EFFECT_CALL. */     \
  X(START, "start", 0, 0)   /* runs its constructors */                                            \
  X(IMPORT, "import", 0, 0) /* the text is the function's index, and perhaps a scope's */          \
  X(RETURN, "return", 0, 0) /* from an export, so the import that called it goes on */

#define X(name, word, arguments, targets) CALL_##name,
typedef enum { CALLS(X) CALL_KIND_COUNT } call_kind;
#undef X

typedef enum {
  REPLY_NONE,
  REPLY_DONE,
  REPLY_ENDED,  /* the lane has its verdict, so the process must stop */
  REPLY_EXPORT, /* plus a function's index: the import calls that export, with these arguments */
} reply_status;

enum { REPLY_MOST_ROWS = 1 << 16 };

/* Is set in the descriptor of a CALL_FOPEN, which tells it from one that is only written. */
enum { CALL_OPENED = 1 << 30 };

typedef enum { TARGET_BITS = 'b', TARGET_STRING = 's', TARGET_REAL = 'r' } target_kind;

typedef struct {
  target_kind kind;
  uint32_t width;
  uint32_t row; /* of the reply */
} call_target;

typedef struct {
  call_kind kind;
  call_target *targets;
  uint32_t target_count;
  uint32_t reply_rows;
  const char *text; /* "" if there is none */
} call_signature;

const char *call_name(call_kind kind);

uint32_t call_fewest_arguments(call_kind kind);

/* Of an effect that calls the host. */
call_kind call_kind_of(const effect *e);

/* Whether the effect is a request that only reads a file or a text, and gives no words. */
bool call_only_reads(const effect *e);

/* Whether the effect may add to the lane's text. */
bool call_may_print(const effect *e);

/* False if the format names no call, or one that the effect's kind or arguments do not fit. */
bool call_parse(arena *a, const effect *e, call_signature *signature);

static inline bool call_is_read(call_kind kind) {
  return kind >= CALL_FGETC && kind <= CALL_FSEEK;
}

static inline bool call_runs_code(call_kind kind) {
  return kind == CALL_START || kind == CALL_IMPORT || kind == CALL_RETURN;
}

static inline bool call_is_solvers(call_kind kind) {
  return kind == CALL_CONSTRAIN || kind == CALL_SOLVE;
}

/* Its second argument is then the file's name. */
static inline bool call_opens_file(call_kind kind) {
  return kind == CALL_FOPEN || kind == CALL_READMEMH || kind == CALL_READMEMB;
}

/* A call that gives words has three targets: its value, a count, and a word. So many entries take
 * the place of the last, each an index of 64 bits and a word. If the count is the most that a reply
 * holds, the lane asks again, and adds up the values. */
static inline bool call_gives_words(call_kind kind) {
  return kind == CALL_FREAD_WORDS || kind == CALL_READMEMH || kind == CALL_READMEMB;
}

static inline uint32_t call_entry_rows(const call_signature *signature) {
  return 2 + limb_count(signature->targets[2].width);
}

static inline uint32_t call_most_entries(const call_signature *signature) {
  enum { ROWS = 192 };
  return ROWS / call_entry_rows(signature) ?: 1;
}

/* The memory of ORIGIN_REPLY, or NO_INDEX. */
uint32_t call_reply_memory(const netlist *n);

/* Whether a lane may wait for a reply while a back end runs it. */
bool call_any_waits(const netlist *n);

#endif
