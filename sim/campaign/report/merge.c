/* Merges the results of a campaign's shards. A shard need not list the sites, references or sources
 * that it has no use for, so those are matched by name. */
#include <stdlib.h>
#include <sys/param.h>

#include "sim/base/file.h"
#include "sim/base/guard.h"
#include "sim/campaign/report/results_file.h"
#include "sim/regress/report/json_stream.h"
#include "sim/regress/report/shards.h"

typedef struct {
  taro_findings *all;
  arena scratch;
  shard_label *labels; /* stb_ds */
  /* stb_ds string maps, each in the order of the array that it indexes. */
  name_index *sites, *references, *sources;
} merger;

static json_key recognise(const char *path) {
  return file_is_plain(path) ? json_stream_find_key(path, "campaign faults schemaVersion",
                                                    "design_hash causes tails lanes")
                             : JSON_KEY_NONE;
}

bool taro_findings_are_in(const char *path) {
  return recognise(path) == JSON_KEY_WANTED;
}

static bool check_request(const taro_merge_request *request, taro_error *error) {
  const char *refused = request->junit         ? "--junit"
                        : request->coverage    ? "--coverage"
                        : request->allow_limit ? "--allow-limit"
                                               : NULL;
  if (!request->count)
    return error_set(error, TARO_BAD_INPUT, "nothing to merge: name the shards' results files");
  for (size_t i = 0; i < request->count; i++)
    if (recognise(request->paths[i]) == JSON_KEY_OTHER)
      return error_set(error, TARO_BAD_INPUT,
                       "%s holds the results of a regression, which cannot be merged with those of "
                       "a campaign",
                       request->paths[i]);
  if (refused)
    return error_set(error, TARO_BAD_INPUT,
                     "%s is for a regression, and these are the results of a campaign", refused);
  guard g;
  guard_begin(&g);
  for (size_t i = 0; i < request->count; i++)
    guard_declare(&g, GUARD_INPUT, "the shard", request->paths[i]);
  guard_declare(&g, GUARD_OUTPUT, "--results", request->results);
  guard_declare(&g, GUARD_OUTPUT, "--html", request->html);
  bool ok = guard_check(&g, error);
  guard_end(&g);
  return ok;
}

/* Gives the key's index, which for a new one is the number of those before it. */
static uint32_t intern(name_index **map, const char *key) {
  uint32_t next = (uint32_t)shlenu(*map);
  if (shgeti(*map, key) < 0)
    shput(*map, key, next);
  return shget(*map, key);
}

/* Gives the new index of each of the part's references. */
static const uint32_t *take_references(merger *m, const taro_findings *part) {
  uint32_t *moved = arena_new(&m->scratch, uint32_t, arrlenu(part->references));
  array_each (r, part->references) {
    uint32_t at = intern(&m->references, findings_reference_key(&m->scratch, r->test, r->seed));
    if (at == arrlenu(m->all->references))
      arrput(m->all->references, *r);
    moved[r - part->references] = at;
  }
  return moved;
}

static void take_faults(merger *m, const taro_findings *part, const uint32_t *references) {
  uint32_t *moved = arena_new(&m->scratch, uint32_t, arrlenu(part->sites));
  array_each (site, part->sites) {
    uint32_t at = intern(&m->sites, findings_site_path(&m->scratch, site));
    if (at == arrlenu(m->all->sites))
      arrput(m->all->sites, *site);
    moved[site - part->sites] = at;
  }
  array_each (x, part->faults) {
    x->fault.site = moved[x->fault.site];
    x->reference = references[x->reference];
    arrput(m->all->faults, *x);
  }
}

static void take_mutants(merger *m, const taro_findings *part, const uint32_t *references) {
  array_each (source, part->sources)
    if (intern(&m->sources, source->path) == arrlenu(m->all->sources))
      arrput(m->all->sources, *source);
  array_each (x, part->mutants) {
    x->reference = x->reference == NO_INDEX ? NO_INDEX : references[x->reference];
    array_each (index, x->reached_by)
      *index = references[*index];
    arrput(m->all->mutants, *x);
    x->reached_by = NULL;
  }
}

/* Shards run side by side, so the time is the longest. */
static void take_head(taro_findings *all, const taro_findings *part) {
  if (!all->top) {
    all->of_mutants = part->of_mutants;
    all->top = part->top;
    all->run_hash = part->run_hash;
    all->design_words = part->design_words;
    all->compares = part->compares;
    all->lists_tests = part->lists_tests;
    array_each (word, part->replay_words)
      arrput(all->replay_words, *word);
  }
  if (!findings_count(all))
    all->backend = part->backend;
  else if (findings_count(part) && strcmp(all->backend, part->backend) != 0)
    all->backend = "mixed";
  all->shards = 1;
  all->population = MAX(all->population, part->population);
  all->planned = all->sampled = MAX(all->sampled, part->sampled);
  all->seconds = MAX(all->seconds, part->seconds);
  all->lane_cycles += part->lane_cycles;
}

static bool take_part(merger *m, const char *path, taro_error *error) {
  taro_findings *part = findings_read(path, error);
  if (!part)
    return false;
  bool fits = !m->labels || part->of_mutants == m->all->of_mutants ||
              error_set(error, TARO_BAD_INPUT, "%s holds %s, and %s holds %s", path,
                        findings_noun(part), m->labels->path, findings_noun(m->all));
  if (fits) {
    arrput(m->labels, ((shard_label){path, part->run_hash, part->cut, part->shard, part->shards}));
    take_head(m->all, part);
    (part->of_mutants ? take_mutants : take_faults)(m, part, take_references(m, part));
  }
  arrput(m->all->parts, part);
  arrfree(part->faults);
  return fits;
}

static int compare_labels(const void *left, const void *right) {
  return array_compare_64(&((const shard_label *)left)->shard,
                          &((const shard_label *)right)->shard);
}

static bool join(merger *m, const taro_merge_request *request, taro_error *error) {
  taro_findings *all = m->all;
  for (size_t i = 0; i < request->count; i++)
    if (!take_part(m, request->paths[i], error))
      return false;
  qsort(m->labels, arrlenu(m->labels), sizeof *m->labels, compare_labels);
  if (!shards_check(m->labels, error) || !findings_sort(all, error))
    return false;
  all->cut = m->labels->shards == 1 ? m->labels->cut : shards_describe_gaps(&all->arena, m->labels);
  if (findings_count(all) > all->planned || (!all->cut && findings_count(all) < all->planned))
    return error_set(error, TARO_BAD_INPUT, "the shards list %zu %s, but the campaign has %zu",
                     findings_count(all), findings_noun(all), (size_t)all->planned);
  return true;
}

taro_findings *taro_findings_merge(const taro_merge_request *request, taro_error *error) {
  merger m = {.all = findings_create()};
  bool ok = check_request(request, error) && join(&m, request, error) &&
            findings_write_html(m.all, request->html, error) &&
            findings_write_json(m.all, request->results, error);
  arrfree(m.labels);
  shfree(m.sites);
  shfree(m.references);
  shfree(m.sources);
  arena_free(&m.scratch);
  if (ok)
    return m.all;
  taro_findings_destroy(m.all);
  return NULL;
}
