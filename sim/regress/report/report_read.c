/* Reads results.json, a lane at a time. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/base/path.h"
#include "sim/regress/report/json_stream.h"
#include "sim/regress/report/report.h"
#include "sim/regress/report/shards.h"

#define HEX_DIGITS "0123456789abcdef"

typedef struct {
  arena *arena;
  report *report;
  const report_taker *taker;
  uint32_t output_limbs;
  uint32_t *limbs;  /* the outputs of the lane at hand */
  char **tails;     /* stb_ds, each from malloc until its lane has come */
  size_t next_tail; /* there is one for each lane that has a message */
  taro_error *error;
} reader;

const char *taro_verdict_name(taro_verdict verdict) {
  static const char *const names[] = {"limit", "pass", "fail"};
  return names[verdict];
}

const char *report_rule_name(limit_rule rule) {
  static const char *const names[] = {NULL, "beside a pass", "beside a pass or under junit"};
  return names[rule];
}

static bool lacks(const reader *r, const char *key) {
  return error_set(r->error, TARO_BAD_INPUT, "\"%s\" is missing, or is not what results.json holds",
                   key);
}

static const char *copy_at(const reader *r, const cJSON *object, const char *key) {
  return json_text(object, key) ? arena_strdup(r->arena, json_text(object, key)) : NULL;
}

static bool read_text(const reader *r, const cJSON *object, const char *key, const char **text) {
  return (*text = copy_at(r, object, key)) || lacks(r, key);
}

static bool read_count(const reader *r, const cJSON *object, const char *key, uint64_t *count) {
  return json_as_count(json_get(object, key), count) || lacks(r, key);
}

static double number_at(const cJSON *object, const char *key) {
  return cJSON_IsNumber(json_get(object, key)) ? json_get(object, key)->valuedouble : 0;
}

static void read_ports(reader *r, const cJSON *outputs) {
  taro_port *port = arena_new(r->arena, taro_port, cJSON_GetArraySize(outputs) + 1);
  r->report->outputs = port;
  for (const cJSON *item = outputs && cJSON_IsObject(outputs) ? outputs->child : NULL; item;
       item = item->next) {
    size_t digits = cJSON_IsString(item) ? strlen(item->valuestring) : 0;
    *port = (taro_port){arena_strdup(r->arena, item->string), 4 * (uint32_t)digits};
    r->output_limbs += (port++->width + 31) / 32;
  }
  r->limbs = arena_new(r->arena, uint32_t, r->output_limbs);
}

static bool is_hex(const char *text, size_t digits) {
  return text && strlen(text) == digits && strspn(text, HEX_DIGITS) == digits;
}

static bool read_outputs(const reader *r, const cJSON *outputs, uint32_t *limbs) {
  memset(limbs, 0, r->output_limbs * sizeof *limbs);
  for (const taro_port *port = r->report->outputs; port->name; limbs += (port++->width + 31) / 32) {
    const char *text = json_text(outputs, port->name);
    if (!is_hex(text, port->width / 4))
      return lacks(r, "outputs");
    for (uint32_t digit = port->width / 4; digit-- > 0; text++)
      limbs[digit / 8] |= (uint32_t)(strchr(HEX_DIGITS, *text) - HEX_DIGITS) << digit % 8 * 4;
  }
  return true;
}

static bool read_verdict(const cJSON *object, taro_verdict *verdict) {
  for (taro_verdict each = TARO_LIMIT; each <= TARO_FAIL; each++)
    if (strcmp(json_text(object, "status") ?: "", taro_verdict_name(each)) == 0) {
      *verdict = each;
      return true;
    }
  return false;
}

static bool read_result(reader *r, const cJSON *object, taro_lane *lane) {
  if (!lane->ended)
    return lacks(r, "status");
  if (!is_hex(json_text(object, "signature"), 16))
    return lacks(r, "signature");
  if (!r->limbs)
    read_ports(r, json_get(object, "outputs"));
  lane->outputs = r->limbs;
  lane->signature = strtoull(json_text(object, "signature"), NULL, 16);
  return (lane->message || lane->verdict != TARO_FAIL || lacks(r, "message")) &&
         read_count(r, object, "cycles", &lane->cycles) &&
         read_outputs(r, json_get(object, "outputs"), r->limbs);
}

static bool take_lane(void *context, const cJSON *object) {
  reader *r = context;
  report_lane found = {.lane = {.test = json_text(object, "test"),
                                .message = json_text(object, "message"),
                                .tail = json_text(object, "tail")}};
  taro_lane *lane = &found.lane;
  lane->ended = read_verdict(object, &lane->verdict);
  if (!(lane->test || lacks(r, "test")) || !read_count(r, object, "seed", &lane->seed) ||
      (r->taker->whole && !read_result(r, object, lane)))
    return false;
  if (lane->ended && lane->verdict == TARO_LIMIT && !lane->message)
    found.unfinished = json_text(object, "unfinished") ?: HANG_AT_LIMIT;
  char *tail = lane->message && r->next_tail < arrlenu(r->tails) ? r->tails[r->next_tail++] : NULL;
  lane->tail = tail ?: lane->tail;
  r->taker->take_lane(r->taker->context, &found, r->output_limbs);
  free(tail);
  r->report->count++;
  return true;
}

static bool take_tail(void *context, const cJSON *item) {
  reader *r = context;
  const char *tail = cJSON_GetStringValue(item);
  if (r->taker->wants_tails)
    arrput(r->tails, tail && *tail ? memory_checked(strdup(tail)) : NULL);
  return true;
}

static bool take_file(void *context, const cJSON *object) {
  reader *r = context;
  report_file file = {json_text(object, "test"), json_text(object, "name"),
                      json_text(object, "hash")};
  if (!file.name || !file.hash)
    return lacks(r, file.name ? "hash" : "name");
  if (r->taker->take_file)
    r->taker->take_file(r->taker->context, &file);
  return true;
}

static bool read_rule(const reader *r, const char *name) {
  for (limit_rule rule = LIMIT_SETTLED + 1; name && rule <= LIMIT_FAILS_UNDER_JUNIT; rule++)
    if (strcmp(name, report_rule_name(rule)) == 0)
      r->report->limit_rule = rule;
  return !name || r->report->limit_rule != LIMIT_SETTLED || lacks(r, "limit_fails");
}

static bool read_head(const reader *r, const cJSON *root, const char *path) {
  report *out = r->report;
  const cJSON *replay = json_get(root, "replay");
  if (!shards_read(root, &out->shard, &out->shards))
    return lacks(r, "shard");
  if (!cJSON_IsBool(json_get(root, "complete")))
    return lacks(r, "complete");
  out->tests = json_copy_strings(r->arena, json_get(root, "tests"));
  if (cJSON_GetArraySize(json_get(replay, "words")))
    out->replay = (report_replay){json_copy_strings(r->arena, json_get(replay, "words")),
                                  cJSON_IsTrue(json_get(replay, "lists_tests")),
                                  cJSON_IsTrue(json_get(replay, "compares"))};
  out->coverage_hash = copy_at(r, root, "coverage_hash");
  out->cover_set_hash = copy_at(r, root, "cover_set_hash");
  if (json_text(root, "coverage"))
    out->coverage = path_join(r->arena, path_folder(r->arena, path), copy_at(r, root, "coverage"));
  out->compile_seconds = number_at(json_get(root, "seconds"), "compile");
  out->simulate_seconds = number_at(json_get(root, "seconds"), "simulate");
  out->rate = number_at(root, "lane_cycles_per_second");
  return read_text(r, root, "design_hash", &out->design_hash) &&
         read_text(r, root, "run_hash", &out->run_hash) && read_text(r, root, "top", &out->top) &&
         read_text(r, root, "backend", &out->backend) &&
         read_count(r, root, "planned", &out->planned) &&
         read_rule(r, json_text(root, "limit_fails"));
}

static bool read_rest(reader *r, const cJSON *root, const char *path) {
  report *out = r->report;
  if (!r->limbs)
    read_ports(r, NULL);
  if (cJSON_IsFalse(json_get(root, "complete")))
    out->cut = copy_at(r, root, "cut") ?: "unknown";
  if (!(number_at(root, "format") == 1 || lacks(r, "format")) ||
      !(cJSON_IsArray(json_get(root, "lanes")) || lacks(r, "lanes")) ||
      (r->taker->whole && !read_head(r, root, path)))
    return false;
  if (!out->cut && out->count < out->planned)
    out->cut = "it lists fewer lanes than were planned";
  return true;
}

bool report_read(arena *a, const char *path, const report_taker *taker, report *out,
                 taro_error *error) {
  static const json_stream streams[] = {{"lanes", .take = take_lane},
                                        {"tails", .take = take_tail},
                                        {"files", .take = take_file},
                                        {0}};
  *out = (report){0};
  reader r = {a, out, taker, .error = error};
  cJSON *root = json_stream_read(path, streams, &r, error);
  bool ok = root && (read_rest(&r, root, path) || error_prefix(error, "%s: ", path));
  while (r.next_tail < arrlenu(r.tails))
    free(r.tails[r.next_tail++]);
  arrfree(r.tails);
  cJSON_Delete(root);
  return ok;
}
