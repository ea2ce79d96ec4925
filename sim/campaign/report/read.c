/* Reads a campaign's results. Their sums are left unread, since the rest gives them again. */
#include <ctype.h>
#include <math.h>

#include "sim/campaign/report/results_file.h"
#include "sim/regress/report/json_stream.h"
#include "sim/regress/report/shards.h"

static bool take_reference(void *reader, const cJSON *object) {
  results_reader *r = reader;
  reference_summary found;
  if (!results_read_text(r, object, "test", &found.test) ||
      !results_read_count(r, object, "seed", &found.seed) ||
      !results_read_count(r, object, "cycles", &found.cycles) ||
      !results_read_count(r, object, "limit", &found.limit))
    return false;
  arrput(r->findings->references, found);
  return true;
}

static bool skip(void *reader, const cJSON *item) {
  (void)reader, (void)item;
  return true;
}

static bool read_replay(const results_reader *r, const cJSON *replay) {
  taro_findings *f = r->findings;
  array_append_words(&f->replay_words, json_copy_strings(&f->arena, json_get(replay, "words")));
  f->compares = cJSON_IsTrue(json_get(replay, "compares"));
  f->lists_tests = cJSON_IsTrue(json_get(replay, "lists_tests"));
  return results_read_32(r, replay, "design_words", 0, &f->design_words) &&
         (!f->design_words || f->design_words < arrlenu(f->replay_words) ||
          results_lacks(r, "design_words"));
}

/* For text that callers put into their messages as it is. */
static const char *copy_printable(arena *a, const char *text) {
  char *copy = arena_strdup(a, text);
  for (char *at = copy; *at; at++)
    *at = iscntrl((unsigned char)*at) ? ' ' : *at;
  return copy;
}

static bool read_head(const results_reader *r, const cJSON *root) {
  static const char *const campaigns[] = {"faults", "mutants"};
  taro_findings *f = r->findings;
  unsigned campaign = 0;
  if (cJSON_GetNumberValue(json_get(root, "format")) != 1)
    return results_lacks(r, "format");
  if (!results_read_choice(r, root, "campaign", campaigns, 2, &campaign))
    return false;
  f->of_mutants = campaign;
  if (!shards_read(root, &f->shard, &f->shards))
    return results_lacks(r, "shard");
  if (!cJSON_IsBool(json_get(root, "complete")))
    return results_lacks(r, "complete");
  if (cJSON_IsFalse(json_get(root, "complete")))
    f->cut = copy_printable(&f->arena, json_text(root, "cut") ?: "unknown");
  f->seconds = cJSON_GetNumberValue(json_get(root, "seconds"));
  return (isfinite(f->seconds) || results_lacks(r, "seconds")) &&
         results_read_text(r, root, "top", &f->top) &&
         results_read_text(r, root, "run_hash", &f->run_hash) &&
         results_read_text(r, root, "backend", &f->backend) &&
         results_read_count(r, root, "population", &f->population) &&
         results_read_count(r, root, "sampled", &f->sampled) &&
         results_read_count(r, root, "planned", &f->planned) &&
         results_read_count(r, root, "lane_cycles", &f->lane_cycles) &&
         read_replay(r, json_get(root, "replay"));
}

static bool read_rest(results_reader *r, const cJSON *root) {
  taro_findings *f = r->findings;
  if (!read_head(r, root))
    return false;
  if (f->of_mutants ? !cJSON_IsObject(json_get(root, "files")) || f->faults
                    : !cJSON_IsArray(json_get(root, "faults")) || f->mutants)
    return results_lacks(r, f->of_mutants ? "files" : "faults");
  if (findings_count(f) > f->planned)
    return error_set(r->error, TARO_BAD_INPUT, "it lists more %s than were planned",
                     findings_noun(f));
  if (!f->cut && findings_count(f) < f->planned)
    f->cut = arena_printf(&f->arena, "it lists fewer %s than were planned", findings_noun(f));
  return f->of_mutants ? mutants_resolve(r) : faults_resolve(r);
}

taro_findings *findings_read(const char *path, taro_error *error) {
  static const json_stream streams[] = {
      {"references", .take = take_reference}, {"sites", .take = faults_take_site},
      {"faults", .take = faults_take_row},    {"files", mutants_take_file, .is_object = true},
      {"summary", skip, .is_object = true},   {0}};
  results_reader r = {findings_create(), .error = error};
  cJSON *root = json_stream_read(path, streams, &r, error);
  bool ok = root && (read_rest(&r, root) || error_prefix(error, "%s: ", path));
  cJSON_Delete(root);
  arrfree(r.names);
  arena_free(&r.scratch);
  if (ok)
    return r.findings;
  taro_findings_destroy(r.findings);
  return NULL;
}
