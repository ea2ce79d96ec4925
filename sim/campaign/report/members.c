/* Reads single members of a results file, and says which is wrong. */
#include "sim/campaign/report/results_file.h"

bool results_lacks(const results_reader *r, const char *key) {
  return error_set(r->error, TARO_BAD_INPUT,
                   "\"%s\" is missing, or is not what the results of a campaign hold", key);
}

bool results_read_text(const results_reader *r, const cJSON *object, const char *key,
                       const char **text) {
  const char *found = json_text(object, key);
  *text = found ? arena_strdup(&r->findings->arena, found) : NULL;
  return found || results_lacks(r, key);
}

bool results_read_count(const results_reader *r, const cJSON *object, const char *key,
                        uint64_t *count) {
  return json_as_count(json_get(object, key), count) || results_lacks(r, key);
}

bool results_read_32(const results_reader *r, const cJSON *object, const char *key, uint32_t least,
                     uint32_t *number) {
  uint64_t count = 0;
  bool ok = json_as_count(json_get(object, key), &count) && count >= least && count <= INT32_MAX;
  *number = (uint32_t)count;
  return ok || results_lacks(r, key);
}

bool results_read_optional(const results_reader *r, const cJSON *object, const char *key,
                           uint64_t *count) {
  const cJSON *item = json_get(object, key);
  *count = NEVER;
  return !item || cJSON_IsNull(item) || json_as_count(item, count) || results_lacks(r, key);
}

bool results_read_choice(const results_reader *r, const cJSON *object, const char *key,
                         const char *const *names, unsigned count, unsigned *choice) {
  const char *text = json_text(object, key);
  for (*choice = 0; text && *choice < count; ++*choice)
    if (strcmp(text, names[*choice]) == 0)
      return true;
  return results_lacks(r, key);
}
