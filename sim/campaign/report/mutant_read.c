/* Reads the files of a mutation campaign's results. */
#include "sim/campaign/report/columns.h"
#include "sim/campaign/report/results_file.h"

/* The schema's ids are strings. */
static bool read_id(const cJSON *item, uint32_t *id) {
  uint64_t count = 0;
  bool ok = cJSON_IsString(item) && taro_parse_count(item->valuestring, &count) && count < NO_INDEX;
  *id = (uint32_t)count;
  return ok;
}

static bool read_place(const results_reader *r, const cJSON *object, const char **lines,
                       source_place *place) {
  if (!results_read_32(r, object, "line", 1, &place->line) ||
      !results_read_32(r, object, "column", 1, &place->column))
    return false;
  place->column = columns_convert(lines, *place, TO_BYTES);
  return place->line <= arrlenu(lines) || results_lacks(r, "line");
}

static bool read_edit(const results_reader *r, const cJSON *object, const char **lines, mutant *m) {
  const cJSON *span = json_get(object, "location");
  return (read_id(json_get(object, "id"), &m->id) || results_lacks(r, "id")) &&
         results_read_text(r, object, "mutatorName", &m->mutator) &&
         results_read_text(r, object, "original", &m->original) &&
         results_read_text(r, object, "replacement", &m->replacement) &&
         read_place(r, json_get(span, "start"), lines, &m->start) &&
         read_place(r, json_get(span, "end"), lines, &m->end) &&
         (m->start.line <= m->end.line || results_lacks(r, "end"));
}

static bool read_outcome(const results_reader *r, const cJSON *object, mutant_finding *m) {
  unsigned status = 0, spread = 0;
  if (!results_read_choice(r, object, "status", mutant_status_names, MUTANT_STATUSES, &status) ||
      (status == MUTANT_SURVIVED &&
       !results_read_choice(r, object, "spread", spread_names, SPREAD_OUTPUT + 1, &spread)) ||
      (json_get(object, "message") && !results_read_text(r, object, "message", &m->message)) ||
      (json_get(object, "reference") && !results_read_32(r, object, "reference", 0, &m->reference)))
    return false;
  m->status = status;
  m->spread = spread;
  const cJSON *covered = json_get(object, "coveredBy");
  for (const cJSON *id = covered ? covered->child : NULL; id; id = id->next)
    if (!read_id(id, arraddnptr(m->reached_by, 1)))
      return results_lacks(r, "coveredBy");
  return results_read_optional(r, object, "cycle", &m->cycle);
}

bool mutants_take_file(void *reader, const cJSON *object) {
  results_reader *r = reader;
  taro_findings *f = r->findings;
  source_text source = {.path = arena_strdup(&f->arena, object->string)};
  const cJSON *mutants = json_get(object, "mutants");
  if (!results_read_text(r, object, "source", &source.text))
    return false;
  if (!cJSON_IsArray(mutants))
    return results_lacks(r, "mutants");
  arrput(f->sources, source);
  const char **lines = columns_find_lines(source.text);
  bool ok = true;
  size_t index = 0;
  for (const cJSON *item = mutants->child; ok && item; item = item->next, index++) {
    arrput(f->mutants, ((mutant_finding){.mutant.file = source.path, .reference = NO_INDEX}));
    mutant_finding *m = &arrlast(f->mutants);
    ok = (read_edit(r, item, lines, &m->mutant) && read_outcome(r, item, m)) ||
         error_prefix(r->error, "mutants[%zu]: ", index);
  }
  arrfree(lines);
  return ok;
}

bool mutants_resolve(results_reader *r) {
  taro_findings *f = r->findings;
  array_each (m, f->mutants) {
    bool known = m->reference == NO_INDEX || m->reference < arrlenu(f->references);
    array_each (index, m->reached_by)
      known &= *index < arrlenu(f->references);
    if (!known)
      return error_set(r->error, TARO_BAD_INPUT,
                       "mutant %u names a test that is none of the \"references\"", m->mutant.id);
  }
  return findings_sort(f, r->error);
}
