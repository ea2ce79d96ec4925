#include "sim/regress/report/lane_table.h"

#include "sim/base/array.h"

enum { BLOCK_LANES = 256 };

typedef struct pooled_text {
  char *key;
} pooled_text;

/* Its outputs follow it. */
typedef struct {
  uint64_t seed, cycles, signature;
  uint32_t test; /* among the texts */
  uint8_t verdict;
  bool has_tail, is_unfinished;
  const char *texts; /* the message and then the tail, each with its zero; or NULL */
} row;

static uint32_t intern(lane_table *table, const char *text) {
  if (!table->texts)
    sh_new_arena(table->texts);
  if (shgeti(table->texts, text) < 0)
    shputs(table->texts, (pooled_text){(char *)text});
  return (uint32_t)shgeti(table->texts, text);
}

static size_t row_bytes(const lane_table *table) {
  return sizeof(row) + (table->output_limbs + 1) / 2 * sizeof(uint64_t);
}

static row *row_at(const lane_table *table, uint64_t index) {
  return (row *)(table->blocks[index / BLOCK_LANES] + index % BLOCK_LANES * row_bytes(table));
}

/* A million unfinished lanes have only a few messages among them. */
static const char *keep_texts(lane_table *table, const report_lane *lane) {
  const char *message = lane->lane.message ?: lane->unfinished;
  if (!message)
    return NULL;
  if (lane->lane.tail || lane->lane.verdict != TARO_LIMIT)
    return arena_printf(&table->arena, "%s%c%s", message, '\0', lane->lane.tail ?: "");
  uint32_t number = intern(table, message);
  return table->texts[number].key;
}

void lane_table_add(lane_table *table, const report_lane *added, uint32_t output_limbs) {
  const taro_lane *lane = &added->lane;
  table->output_limbs = output_limbs;
  if (table->count % BLOCK_LANES == 0)
    arrput(table->blocks, arena_alloc(&table->arena, BLOCK_LANES * row_bytes(table)));
  row *r = row_at(table, table->count++);
  *r = (row){.seed = lane->seed,
             .cycles = lane->cycles,
             .signature = lane->signature,
             .test = intern(table, lane->test),
             .verdict = (uint8_t)lane->verdict,
             .has_tail = lane->tail != NULL,
             .is_unfinished = added->unfinished != NULL};
  r->texts = keep_texts(table, added);
  memcpy(r + 1, lane->outputs, output_limbs * sizeof *lane->outputs);
}

report_lane lane_table_get(const lane_table *table, uint64_t index) {
  const row *r = row_at(table, index);
  return (report_lane){{.test = table->texts[r->test].key,
                        .seed = r->seed,
                        .ended = true,
                        .verdict = r->verdict,
                        .message = r->is_unfinished ? NULL : r->texts,
                        .tail = r->texts && r->has_tail ? strchr(r->texts, '\0') + 1 : NULL,
                        .cycles = r->cycles,
                        .signature = r->signature,
                        .outputs = (const uint32_t *)(r + 1)},
                       r->is_unfinished ? r->texts : NULL};
}

void lane_table_free(lane_table *table) {
  arrfree(table->blocks);
  shfree(table->texts);
  arena_free(&table->arena);
}
