/* Shares out rows among the warps of a block, as entries of their streams: see kernel/bytecode.h.
 */
#ifndef TARO_FUSION_STREAMS_H
#define TARO_FUSION_STREAMS_H

#include "sim/partition/sliced/tiling.h"

typedef struct {
  uint16_t at[MOST_LEAVES + 1];
} operands;

/* A row, with its levels counted from the start of the step. */
typedef struct {
  uint32_t kind; /* of entry */
  uint32_t level, end;
  uint32_t count, width; /* of its gates, and of each one's operands */
  operands gates[2 * ROW_GATES];
} stream_row;

/* Arrays are stb_ds arrays. */
typedef struct {
  uint32_t *headers;
  uint16_t *operands;
  uint32_t level; /* the last at whose barrier the warp has waited */
  uint32_t last;  /* the last whose barrier it has waited at or skipped */
  uint32_t load;  /* in the present level, in rows */
  bool has_fetched;
} stream;

typedef struct {
  const tiling *tiling;
  stream warps[32];
  uint32_t turn; /* the warp that took the last row */
} stream_set;

/* Gives the row to one warp. Rows come by level, and within a level by their end. */
void streams_add(stream_set *set, const stream_row *row, uint32_t load);
void streams_add_to_all(stream_set *set, const stream_row *row);

/* Call it after a level's rows that end with it, and before the others. */
void streams_await_fetches(stream_set *set);
void streams_close_level(stream_set *set);

/* The GPU reads ahead, so the last stream needs entries after its end. */
void stream_pad(stream *s);

#endif
