/* Between a harness's model, which is C++, and the runtime. A harness does not call these itself.
 */
#ifndef TARO_DPI_INCLUDE_TARO_HARNESS_H
#define TARO_DPI_INCLUDE_TARO_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "taro_witness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What the model's source defines ---- */

typedef struct {
  const char *file;
  int line;
} taro_place;

typedef struct {
  const char *name; /* NULL ends the list */
  uint32_t lsb, width;
} taro_input;

typedef struct {
  const char *name; /* with which the design's %m starts */
  uint32_t model_bytes, port_bits, input_rows, observed_rows;
  uint32_t wake_lsb;                     /* in what is observed; 0 if the design has no delays */
  uint32_t set_time, final_blocks, look; /* exports, of which the last two may be UINT32_MAX */
  const taro_place *finishes;
  const taro_input *inputs;
} taro_model_facts;

extern const taro_model_facts taro_facts;

enum { TARO_ROW_SETS = 3 };
extern uint32_t taro_rows[]; /* so many times `input_rows`, for the runtime */

/* Sends the design what the harness has assigned, before it calls that export. */
void taro_model_give(void *model, uint32_t export_index);
void taro_model_look(void *model, const uint32_t *seen);
uint64_t taro_model_time(void *model);

/* ---- harness.c ---- */

void taro_model_begin(void *model, const void *context, const char *name, int rand_reset);
void taro_model_check_plusargs(const char *const *words, size_t count);
void taro_model_end(void);

/* Gives what is observed, until the next call of the design; or NULL if that is as before. */
const uint32_t *taro_eval(const uint32_t *inputs, uint64_t time);
const uint32_t *taro_export(uint32_t index, const uint32_t *limbs, uint32_t rows,
                            uint32_t result_rows);
void taro_final(void);
bool taro_has_evaluated(void);
uint64_t taro_next_time_slot(void); /* UINT64_MAX for none */

/* Whether the design's variables may differ from the model's, though the harness has not changed
 * those. */
bool taro_gives_all(void);
__attribute__((noreturn)) void taro_refuse_write(const char *path);
__attribute__((noreturn)) void taro_refuse_input(const char *path, uint32_t export_index);
__attribute__((noreturn)) void taro_refuse_import(const char *path);

/* ---- mirror.c: the model's copy of a memory ---- */

/* See sim/dpi/handling.h. */
typedef enum { TARO_INDEXED, TARO_LENT, TARO_KEPT } taro_memory_use;

typedef struct taro_memory {
  const char *path;
  char *words;
  size_t count, word_bytes;
  uint32_t width, function;
  taro_memory_use use;

  /* The runtime's own. */
  char *known; /* what the design has */
  struct taro_memory *next;
  size_t touched, touched_end; /* the words that the harness has had since the last eval */
  size_t patrolled;
  bool is_stale, is_given;
} taro_memory;

void taro_memory_begin(taro_memory *m);
void taro_memory_touch(taro_memory *m, size_t first, size_t end);
void taro_memory_give(taro_memory *m);
void taro_memory_check(taro_memory *m); /* after an eval, for what an import has written */

/* ---- witness.c ---- */

extern taro_witness *taro_own_witness; /* NULL unless the lane is compared */

/* ---- trace.c ---- */

void taro_trace_open(const char *name, bool is_fst, const char *resolution); /* as "1ns", or "" */
void taro_trace_dump(uint64_t time);
void taro_trace_close(void);

#ifdef __cplusplus
}
#endif

#endif
