/* Writes results.json, a lane to a line. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "sim/base/array.h"
#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/base/path.h"
#include "sim/regress/report/report.h"

static void put_outputs(FILE *stream, const taro_port *ports, const uint32_t *limbs) {
  for (const taro_port *port = ports; port->name; limbs += (port++->width + 31) / 32) {
    fputs(port == ports ? "" : ", ", stream);
    json_put_string(stream, port->name);
    fputs(": \"", stream);
    for (uint32_t digit = (port->width + 3) / 4; digit-- > 0;)
      putc_unlocked("0123456789abcdef"[limbs[digit / 8] >> digit % 8 * 4 & 15], stream);
    putc_unlocked('"', stream);
  }
}

static void open_lane(FILE *stream, const taro_lane *lane) {
  fputs("  {\"test\": ", stream);
  json_put_string(stream, lane->test);
  fprintf(stream, ", \"seed\": %" PRIu64 ", \"status\": \"%s\"", lane->seed,
          taro_verdict_name(lane->verdict));
  json_put_member(stream, "message", lane->message);
  fprintf(stream, ", \"cycles\": %" PRIu64, lane->cycles);
}

/* A shard also writes the message and the tail of each unfinished lane, since the merge may yet
 * fail it. */
static void put_lane(FILE *stream, const report *r, const report_lane *written) {
  const taro_lane *lane = &written->lane;
  open_lane(stream, lane);
  if (written->unfinished && r->shards > 1) {
    json_put_member(stream, "unfinished", written->unfinished);
    json_put_member(stream, "tail", lane->tail);
  }
  fputs(", \"outputs\": {", stream);
  put_outputs(stream, r->outputs, lane->outputs);
  fprintf(stream, "}, \"signature\": \"%016" PRIx64 "\"}", lane->signature);
}

/* Relative to the report, so that a folder of shards can be moved. */
static void put_coverage(FILE *stream, const char *coverage, const char *path) {
  arena a = {0};
  const char *from = realpath(path_folder(&a, path), arena_alloc(&a, PATH_MAX));
  const char *to = coverage ? realpath(coverage, arena_alloc(&a, PATH_MAX)) : NULL;
  json_put_member(stream, "coverage", from && to ? path_relative(&a, from, to) : NULL);
  arena_free(&a);
}

void report_put_replay(FILE *stream, const report_replay *replay) {
  size_t count = 0;
  while (replay->words[count])
    count++;
  fputs("{\"words\": ", stream);
  json_put_strings(stream, replay->words, count);
  fprintf(stream, ", \"lists_tests\": %s, \"compares\": %s}",
          replay->lists_tests ? "true" : "false", replay->compares ? "true" : "false");
}

static void put_head(FILE *stream, const report *r, const char *path) {
  fputs("{\"format\": 1", stream);
  json_put_member(stream, "top", r->top);
  json_put_member(stream, "design_hash", r->design_hash);
  json_put_member(stream, "run_hash", r->run_hash);
  fprintf(stream,
          ",\n \"shard\": [%" PRIu64 ", %" PRIu64 "], \"planned\": %" PRIu64 ", \"complete\": %s",
          r->shard, r->shards, r->planned, r->cut ? "false" : "true");
  json_put_member(stream, "cut", r->cut);
  json_put_member(stream, "backend", r->backend);
  json_put_member(stream, "form", r->form);
  put_coverage(stream, r->coverage, path);
  json_put_member(stream, "coverage_hash", r->coverage_hash);
  json_put_member(stream, "cover_set_hash", r->cover_set_hash);
  json_put_member(stream, "limit_fails", report_rule_name(r->limit_rule));
  fprintf(stream, ",\n \"seconds\": {\"compile\": %.6f, \"simulate\": %.6f%s},\n",
          r->compile_seconds, r->simulate_seconds, r->more_seconds ? r->more_seconds : "");
  fprintf(stream, " \"lane_cycles_per_second\": %.6g%s,\n", r->rate,
          r->more_members ? r->more_members : "");
  if (r->replay.words) {
    fputs(" \"replay\": ", stream);
    report_put_replay(stream, &r->replay);
    fputs(",\n", stream);
  }
  if (r->tests) {
    fputs(" \"tests\": ", stream);
    json_put_strings(stream, r->tests, arrlenu(r->tests));
    fputs(",\n", stream);
  }
  fputs(" \"causes\": [", stream);
  array_each (cause, r->causes) {
    fputs(cause == r->causes ? "\n" : ",\n", stream);
    open_lane(stream, &cause->earliest);
    fprintf(stream, ", \"count\": %" PRIu64 "}", cause->count);
  }
  fputs("],\n", stream);
}

static void put_files(FILE *stream, const report *r) {
  array_each (file, r->files) {
    fputs(file == r->files ? " \"files\": [\n  {\"name\": " : ",\n  {\"name\": ", stream);
    json_put_string(stream, file->name);
    json_put_member(stream, "test", file->test);
    json_put_member(stream, "hash", file->hash);
    fputc('}', stream);
  }
  fputs(arrlenu(r->files) ? "],\n" : "", stream);
}

/* One for each lane that has a message, so that a later command can put them in its JUnit XML. */
static void put_tails(FILE *stream, const report *r) {
  const char *between = "\n  ";
  fputs(" \"tails\": [", stream);
  for (uint64_t i = 0; i < r->count; i++) {
    taro_lane lane = r->lane(r->source, i).lane;
    if (!lane.message)
      continue;
    fputs(between, stream);
    json_put_string(stream, lane.tail ? lane.tail : "");
    between = ",\n  ";
  }
  fputs("],\n", stream);
}

bool report_write_json(const report *r, const char *path, taro_error *error) {
  file_draft draft;
  if (!path || !file_begin(&draft, path, error))
    return !path;
  put_head(draft.stream, r, path);
  put_files(draft.stream, r);
  if (r->has_tails)
    put_tails(draft.stream, r);
  fputs(" \"lanes\": [", draft.stream);
  const char *between = "\n";
  for (uint64_t i = 0; i < r->count && !ferror(draft.stream); i++) {
    report_lane lane = r->lane(r->source, i);
    if (!lane.lane.ended)
      continue;
    fputs(between, draft.stream);
    put_lane(draft.stream, r, &lane);
    between = ",\n";
  }
  fputs("\n ]}\n", draft.stream);
  return file_commit(&draft, error);
}
