/* Reads results.json. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/json.h"
#include "sim/base/path.h"
#include "sim/regress/report.h"

#define HEX_DIGITS "0123456789abcdef"

typedef struct {
  arena *arena;
  report *report;
  bool whole;
  uint32_t output_limbs;
  const cJSON *tail; /* the next of "tails" */
  taro_error *error;
} reader;

const char *taro_verdict_name(taro_verdict verdict) {
  static const char *const names[] = {"limit", "pass", "fail"};
  return names[verdict];
}

taro_lane report_listed_lane(const void *lanes, uint64_t index) {
  return ((const taro_lane *)lanes)[index];
}

static bool lacks(const reader *r, const char *key) {
  return error_set(r->error, TARO_BAD_INPUT, "\"%s\" is missing, or is not what results.json holds",
                   key);
}

static const char *text_at(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(json_get(object, key));
}

static const char *copy_at(const reader *r, const cJSON *object, const char *key) {
  return text_at(object, key) ? arena_strdup(r->arena, text_at(object, key)) : NULL;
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
  for (const cJSON *item = cJSON_IsObject(outputs) ? outputs->child : NULL; item;
       item = item->next) {
    size_t digits = cJSON_IsString(item) ? strlen(item->valuestring) : 0;
    *port = (taro_port){arena_strdup(r->arena, item->string), 4 * (uint32_t)digits};
    r->output_limbs += (port++->width + 31) / 32;
  }
}

static bool is_hex(const char *text, size_t digits) {
  return text && strlen(text) == digits && strspn(text, HEX_DIGITS) == digits;
}

static bool read_outputs(const reader *r, const cJSON *outputs, uint32_t *limbs) {
  for (const taro_port *port = r->report->outputs; port->name; limbs += (port++->width + 31) / 32) {
    const char *text = text_at(outputs, port->name);
    if (!is_hex(text, port->width / 4))
      return lacks(r, "outputs");
    for (uint32_t digit = port->width / 4; digit-- > 0; text++)
      limbs[digit / 8] |= (uint32_t)(strchr(HEX_DIGITS, *text) - HEX_DIGITS) << digit % 8 * 4;
  }
  return true;
}

static bool read_lane(reader *r, const cJSON *object, taro_lane *lane, const char *last_test) {
  const char *test = text_at(object, "test");
  const char *status = text_at(object, "status");
  lane->test =
      test && last_test && !strcmp(test, last_test) ? last_test : copy_at(r, object, "test");
  if (!lane->test)
    return lacks(r, "test");
  if (!read_count(r, object, "seed", &lane->seed))
    return false;
  if (!r->whole)
    return true;
  while (status && lane->verdict < TARO_FAIL &&
         strcmp(status, taro_verdict_name(lane->verdict)) != 0)
    lane->verdict++;
  if (!status || strcmp(status, taro_verdict_name(lane->verdict)) != 0)
    return lacks(r, "status");
  if (!is_hex(text_at(object, "signature"), 16))
    return lacks(r, "signature");
  uint32_t *limbs = arena_new(r->arena, uint32_t, r->output_limbs);
  lane->outputs = limbs;
  lane->ended = true;
  lane->signature = strtoull(text_at(object, "signature"), NULL, 16);
  lane->message = copy_at(r, object, "message");
  if (lane->message && r->tail) {
    const char *tail = cJSON_GetStringValue(r->tail);
    lane->tail = tail && *tail ? arena_strdup(r->arena, tail) : NULL;
    r->tail = r->tail->next;
  }
  return (lane->message || lane->verdict != TARO_FAIL || lacks(r, "message")) &&
         read_count(r, object, "cycles", &lane->cycles) &&
         read_outputs(r, json_get(object, "outputs"), limbs);
}

static bool read_lanes(reader *r, const cJSON *list) {
  report *out = r->report;
  if (!cJSON_IsArray(list))
    return lacks(r, "lanes");
  taro_lane *lanes = arena_new(r->arena, taro_lane, cJSON_GetArraySize(list));
  out->lane = report_listed_lane;
  out->source = lanes;
  read_ports(r, json_get(list->child, "outputs"));
  for (const cJSON *item = list->child; item; item = item->next, out->count++)
    if (!read_lane(r, item, &lanes[out->count], out->count ? lanes[out->count - 1].test : NULL))
      return error_prefix(r->error, "lanes[%zu]: ", (size_t)out->count);
  return true;
}

static bool read_head(const reader *r, const cJSON *root, const char *path) {
  report *out = r->report;
  const cJSON *shard = json_get(root, "shard");
  const cJSON *tests = json_get(root, "tests");
  if (!json_as_count(cJSON_GetArrayItem(shard, 0), &out->shard) ||
      !json_as_count(cJSON_GetArrayItem(shard, 1), &out->shards) || out->shard >= out->shards)
    return lacks(r, "shard");
  if (!cJSON_IsBool(json_get(root, "complete")))
    return lacks(r, "complete");
  const char **name = out->tests = arena_new(r->arena, const char *, cJSON_GetArraySize(tests) + 1);
  for (const cJSON *item = tests ? tests->child : NULL; item; item = item->next)
    *name++ = arena_strdup(r->arena, cJSON_IsString(item) ? item->valuestring : "");
  out->cut = cJSON_IsTrue(json_get(root, "complete")) ? NULL : copy_at(r, root, "cut") ?: "unknown";
  if (text_at(root, "coverage"))
    out->coverage = path_join(r->arena, path_folder(r->arena, path), copy_at(r, root, "coverage"));
  out->compile_seconds = number_at(json_get(root, "seconds"), "compile");
  out->simulate_seconds = number_at(json_get(root, "seconds"), "simulate");
  out->rate = number_at(root, "lane_cycles_per_second");
  return read_text(r, root, "design_hash", &out->design_hash) &&
         read_text(r, root, "run_hash", &out->run_hash) && read_text(r, root, "top", &out->top) &&
         read_text(r, root, "backend", &out->backend) &&
         read_count(r, root, "planned", &out->planned);
}

bool report_read(arena *a, const char *path, bool whole, report *out, taro_error *error) {
  cJSON *root = json_read(path, error);
  if (!root)
    return false;
  *out = (report){0};
  reader r = {a, out, whole, 0, cJSON_GetArrayItem(json_get(root, "tails"), 0), error};
  bool ok = (number_at(root, "format") == 1 || lacks(&r, "format")) &&
            read_lanes(&r, json_get(root, "lanes")) && (!whole || read_head(&r, root, path));
  cJSON_Delete(root);
  return ok || error_prefix(error, "%s: ", path);
}
