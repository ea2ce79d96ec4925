/* Reads the sites and the rows of a fault campaign's results. */
#include "sim/campaign/report/results_file.h"

static bool read_signed(const results_reader *r, const cJSON *object, const char *key, double limit,
                        int64_t *number) {
  double value = cJSON_GetNumberValue(json_get(object, key));
  *number = value >= -limit && value < limit ? (int64_t)value : 0;
  return value == (double)*number || results_lacks(r, key);
}

static bool read_shape(const results_reader *r, const cJSON *object, fault_site *site) {
  int64_t left = 0, right = 0;
  site->has_range = json_get(object, "left") != NULL;
  if (!results_read_32(r, object, "width", 1, &site->width) ||
      (site->has_range && !(read_signed(r, object, "left", 0x1p31, &left) &&
                            read_signed(r, object, "right", 0x1p31, &right))))
    return false;
  site->left = (int32_t)left;
  site->right = (int32_t)right;
  if (!site->has_range && site->width > 1)
    return results_lacks(r, "left");
  return site->kind != SITE_MEMORY ||
         (results_read_count(r, object, "depth", &site->depth) &&
          (site->depth <= (UINT64_C(1) << 53) / site->width || results_lacks(r, "depth")) &&
          read_signed(r, object, "base", 0x1p53, &site->base));
}

bool faults_take_site(void *reader, const cJSON *object) {
  results_reader *r = reader;
  fault_site site = {.depth = 1};
  unsigned kind = 0;
  if (!results_read_text(r, object, "instance", &site.instance) ||
      !results_read_text(r, object, "name", &site.name) ||
      !results_read_choice(r, object, "kind", site_kind_names, SITE_WIRE + 1, &kind))
    return false;
  site.kind = kind;
  if (!read_shape(r, object, &site) ||
      (json_get(object, "file") && !(results_read_text(r, object, "file", &site.at.file) &&
                                     results_read_32(r, object, "line", 0, &site.at.line))))
    return false;
  arrput(r->findings->sites, site);
  return true;
}

bool faults_take_row(void *reader, const cJSON *object) {
  results_reader *r = reader;
  fault_finding x = {0};
  const char *bit = json_text(object, "site");
  const char *test = json_text(object, "test");
  unsigned kind = 0, class = 0;
  uint64_t seed = 0;
  if (!bit || !test)
    return results_lacks(r, bit ? "test" : "site");
  if (!results_read_choice(r, object, "kind", fault_kind_names, FAULT_KINDS, &kind) ||
      (kind == FAULT_FLIP && !results_read_count(r, object, "cycle", &x.fault.cycle)) ||
      !results_read_count(r, object, "seed", &seed) ||
      !results_read_choice(r, object, "status", fault_class_names, FAULT_CLASSES, &class) ||
      !results_read_optional(r, object, "observed_at", &x.observed_at) ||
      !results_read_optional(r, object, "detected_at", &x.detected_at) ||
      !results_read_optional(r, object, "position", &x.position))
    return false;
  x.fault.kind = kind;
  x.class = class;
  arrput(r->findings->faults, x);
  fault_names names = {arena_strdup(&r->scratch, bit),
                       findings_reference_key(&r->scratch, test, seed)};
  arrput(r->names, names);
  return true;
}

/* A site's own name may end with an index, as "regs[3]" does. So the longest name that fits is
 * taken, from the whole text to the text without its last two indices. */
static bool find_bit(const taro_findings *f, name_index *sites, char *name, fault *found) {
  char *end = name + strlen(name);
  for (int indices = 0; indices <= 2 && end; indices++) {
    char cut = *end;
    *end = '\0';
    ptrdiff_t at = shgeti(sites, name);
    *end = cut;
    if (at >= 0 && fault_find_bit(&f->sites[found->site = sites[at].value], end, &found->bit))
      return true;
    end = memrchr(name, '[', (size_t)(end - name));
  }
  return false;
}

static bool resolve_row(const results_reader *r, name_index *sites, name_index *references,
                        size_t row) {
  const taro_findings *f = r->findings;
  fault_finding *x = &f->faults[row];
  if (x->position == NEVER)
    x->position = row ? x[-1].position + f->shards : f->shard;
  if (row && x->position <= x[-1].position)
    return results_lacks(r, "position");
  if (!sites || !find_bit(f, sites, r->names[row].bit, &x->fault))
    return error_set(r->error, TARO_BAD_INPUT, "its site is no bit of any of the \"sites\"");
  ptrdiff_t at = references ? shgeti(references, r->names[row].reference) : -1;
  if (at < 0)
    return error_set(r->error, TARO_BAD_INPUT, "none of the \"references\" has its test and seed");
  x->reference = references[at].value;
  return true;
}

bool faults_resolve(results_reader *r) {
  const taro_findings *f = r->findings;
  name_index *sites = NULL, *references = NULL;
  for (uint32_t i = 0; i < array_count(f->sites); i++) {
    const char *path = findings_site_path(&r->scratch, &f->sites[i]);
    shput(sites, path, i);
  }
  for (uint32_t i = 0; i < array_count(f->references); i++) {
    const char *key =
        findings_reference_key(&r->scratch, f->references[i].test, f->references[i].seed);
    shput(references, key, i);
  }
  bool ok = true;
  for (size_t row = 0; ok && row < arrlenu(f->faults); row++)
    ok = resolve_row(r, sites, references, row) || error_prefix(r->error, "faults[%zu]: ", row);
  shfree(sites);
  shfree(references);
  return ok;
}
