/* "mutants": [[id, line, column, end line, end column, mutator, file, original, replacement]] */
#include "sim/frontend/mutate/stored.h"

void stored_mutants_key(const design_variation *v, digest *key) {
  const uint64_t numbers[] = {v->mutant, v->has_mutants, v->sample, v->sample ? v->seed : 0,
                              arrlenu(v->mutated_files)};
  digest_add_bytes(key, numbers, sizeof numbers);
  array_each (path, v->mutated_files)
    digest_add(key, *path);
}

typedef struct {
  uint32_t *numbers[5];
  const char **texts[4];
} mutant_fields;

static mutant_fields fields_of(mutant *m) {
  return (mutant_fields){{&m->id, &m->start.line, &m->start.column, &m->end.line, &m->end.column},
                         {&m->mutator, &m->file, &m->original, &m->replacement}};
}

void stored_mutants_write(const design *d, cJSON *import) {
  cJSON_AddNumberToObject(import, "population", (double)d->mutant_population);
  cJSON *rows = cJSON_AddArrayToObject(import, "mutants");
  array_each (m, d->mutants) {
    mutant_fields f = fields_of(m);
    cJSON *row = cJSON_CreateArray();
    for (size_t i = 0; i < sizeof f.numbers / sizeof *f.numbers; i++)
      cJSON_AddItemToArray(row, cJSON_CreateNumber(*f.numbers[i]));
    for (size_t i = 0; i < sizeof f.texts / sizeof *f.texts; i++)
      cJSON_AddItemToArray(row, cJSON_CreateString(*f.texts[i]));
    cJSON_AddItemToArray(rows, row);
  }
}

void stored_mutants_read(design *d, const cJSON *import) {
  json_as_count(json_get(import, "population"), &d->mutant_population);
  const cJSON *row;
  cJSON_ArrayForEach(row, json_get(import, "mutants")) {
    mutant m;
    mutant_fields f = fields_of(&m);
    int column = 0;
    for (size_t i = 0; i < sizeof f.numbers / sizeof *f.numbers; i++) {
      uint64_t number;
      json_as_count(cJSON_GetArrayItem(row, column++), &number);
      *f.numbers[i] = (uint32_t)number;
    }
    for (size_t i = 0; i < sizeof f.texts / sizeof *f.texts; i++)
      *f.texts[i] = cJSON_GetStringValue(cJSON_GetArrayItem(row, column++)) ?: "";
    arrput(d->mutants, mutant_copy(&d->netlist->arena, &m));
  }
}
