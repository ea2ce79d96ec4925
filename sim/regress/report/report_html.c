/* Writes the data of a regression's page, which sim/page/web/regression.js draws. */
#include <inttypes.h>

#include "sim/base/array.h"
#include "sim/base/json.h"
#include "sim/page/page.h"
#include "sim/regress/report/causes.h"
#include "sim/regress/report/report.h"

/* A million failures would have a gigabyte of text. The earliest lane of each cause has its own. */
enum { MOST_TAILS = 1000 };

typedef struct {
  char *key;
  uint32_t value;
} numbered;

/* Arrays are stb_ds arrays, and maps are stb_ds string maps. */
typedef struct {
  page page;
  const char **tests;
  numbered *test_numbers, *cause_numbers; /* both count from 1 */
  char *key;                              /* scratch */
  char *messages;                         /* of all lanes, end to end */
  uint32_t tails;
} writer;

static uint32_t number_test(writer *w, const char *test) {
  if (w->tests && arrlast(w->tests) == test)
    return array_count(w->tests) - 1;
  if (!shget(w->test_numbers, test)) {
    arrput(w->tests, test);
    shput(w->test_numbers, test, array_count(w->tests));
  }
  return shget(w->test_numbers, test) - 1;
}

static void put_causes(writer *w, const report *r) {
  FILE *json = w->page.json;
  fputs(", \"causes\": [", json);
  array_each (cause, r->causes) {
    const taro_lane *lane = &cause->earliest;
    fprintf(json, "%s{\"count\": %" PRIu64 ", \"seed\": %" PRIu64 ", \"cycles\": %" PRIu64,
            cause == r->causes ? "" : ", ", cause->count, lane->seed, lane->cycles);
    json_put_member(json, "test", lane->test);
    json_put_member(json, "message", lane->message);
    json_put_member(json, "tail", lane->tail);
    fputc('}', json);
    const char *key = cause_key(&w->key, lane->message);
    shput(w->cause_numbers, key, (uint32_t)(cause - r->causes) + 1);
  }
  fputc(']', json);
}

static void put_lane(writer *w, const taro_lane *lane) {
  size_t length = lane->message ? strlen(lane->message) : 0;
  const char *key = lane->message ? cause_key(&w->key, lane->message) : NULL;
  if (lane->message && lane->tail && w->tails < MOST_TAILS) {
    fprintf(w->page.json, "%s\"%" PRIu64 "\": ", w->tails++ ? ", " : "", w->page.rows);
    json_put_string(w->page.json, lane->tail);
  }
  array_append(&w->messages, lane->message, length);
  page_add_row(&w->page,
               (uint64_t[]){number_test(w, lane->test), lane->seed, lane->verdict, key != NULL,
                            lane->cycles, key ? shget(w->cause_numbers, key) : 0, length});
}

static void put_lanes(writer *w, const report *r) {
  static const char *const columns[] = {"test",   "seed",  "verdict", "failed",
                                        "cycles", "cause", "length",  NULL};
  page_begin_table(&w->page, columns, r->count);
  fputs(", \"tails\": {", w->page.json);
  for (uint64_t i = 0; i < r->count; i++) {
    taro_lane lane = r->lane(r->source, i).lane;
    if (lane.ended)
      put_lane(w, &lane);
  }
  fputs("}, \"tests\": ", w->page.json);
  json_put_strings(w->page.json, w->tests, arrlenu(w->tests));
  page_add_section(&w->page, "messages", w->messages, arrlenu(w->messages));
}

static void put_head(FILE *json, const report *r) {
  fprintf(json, "{\"shard\": [%" PRIu64 ", %" PRIu64 "], \"seconds\": %.6f", r->shard, r->shards,
          r->simulate_seconds);
  json_put_member(json, "top", r->top);
  json_put_member(json, "backend", r->backend);
  json_put_member(json, "cut", r->cut);
  if (r->replay.words) {
    fputs(", \"replay\": ", json);
    report_put_replay(json, &r->replay);
  }
}

/* Coverage that went to a pipe or a device cannot be read back, so the page has none. */
bool report_write_html(const report *r, const char *path, taro_error *error) {
  if (!path)
    return true;
  arena a = {0};
  writer w = {0};
  size_t size = 0;
  bool has_coverage = r->coverage && file_is_plain(r->coverage);
  const char *coverage = has_coverage ? file_read(&a, r->coverage, &size, error) : NULL;
  bool ok = (coverage || !has_coverage) && page_begin(&w.page, PAGE_REGRESSION, path, error);
  if (ok) {
    sh_new_arena(w.cause_numbers);
    put_head(w.page.json, r);
    put_causes(&w, r);
    put_lanes(&w, r);
    fputc('}', w.page.json);
    if (coverage)
      page_add_section(&w.page, "coverage", coverage, size);
    ok = page_commit(&w.page, error);
  }
  arrfree(w.tests);
  shfree(w.test_numbers);
  shfree(w.cause_numbers);
  arrfree(w.key);
  arrfree(w.messages);
  arena_free(&a);
  return ok;
}
