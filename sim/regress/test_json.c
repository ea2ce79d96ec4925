/* Reads tests.json. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/json.h"
#include "sim/bind/names.h"
#include "sim/regress/test_list.h"

typedef struct {
  const list_maker *maker;
  arena *arena;
  const char *folder; /* of the list, with its last slash */
  taro_error *error;
  bool is_left_out; /* the test at hand does not run, so its files may be missing */
} reader;

static bool expected(const reader *r, const char *what) {
  return error_set(r->error, TARO_BAD_INPUT, "expected %s", what);
}

static bool read_count(const reader *r, const cJSON *item, uint64_t least, uint64_t *count) {
  return (json_as_count(item, count) && *count >= least) ||
         expected(r, least > 0 ? "a whole number from 1" : "a whole number below 2^53");
}

static bool read_text(const reader *r, const cJSON *item, const char *what, const char **text) {
  if (!cJSON_IsString(item))
    return expected(r, what);
  *text = arena_strdup(r->arena, item->valuestring);
  return true;
}

static bool read_value(const reader *r, const cJSON *item, const char **text) {
  uint64_t number = 0;
  if (!json_as_count(item, &number))
    return read_text(r, item, "a value such as 3 or \"8'hff\"", text);
  *text = arena_printf(r->arena, "%" PRIu64, number);
  return true;
}

static bool read_path(const reader *r, const cJSON *item, const char **path) {
  if (!cJSON_IsString(item) || !item->valuestring[0])
    return expected(r, "a path");
  const char *text = item->valuestring;
  *path = arena_printf(r->arena, "%s%s", text[0] == '/' ? "" : r->folder, text);
  return r->is_left_out || access(*path, R_OK) == 0 ||
         error_from_errno(r->error, errno, "read", *path);
}

static bool has_repeated_seed(const test *t, uint64_t *seed) {
  struct {
    uint64_t key;
    bool value;
  } *seen = NULL;
  for (size_t i = 0; i < arrlenu(t->seeds) && hmlenu(seen) == i; i++) {
    *seed = t->seeds[i];
    hmput(seen, t->seeds[i], true);
  }
  bool repeats = hmlenu(seen) < arrlenu(t->seeds);
  hmfree(seen);
  return repeats;
}

static bool read_seeds(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsArray(item))
    return read_count(r, item, 1, &t->lanes);
  for (const cJSON *seed = item->child; seed; seed = seed->next)
    if (!read_count(r, seed, 0, arraddnptr(t->seeds, 1)))
      return false;
  t->lanes = arrlenu(t->seeds);
  uint64_t seed = 0;
  if (t->lanes > 1 && has_repeated_seed(t, &seed))
    return error_set(r->error, TARO_BAD_INPUT, "%" PRIu64 " is listed twice", seed);
  return t->lanes > 0 || expected(r, "at least one seed");
}

static bool read_name(const reader *r, const cJSON *item, test *t) {
  (void)r, (void)item, (void)t;
  return true;
}

static bool read_cycles(const reader *r, const cJSON *item, test *t) {
  return read_count(r, item, 1, &t->cycles);
}

static bool read_folder(const reader *r, const cJSON *item, test *t) {
  return read_path(r, item, &t->folder);
}

static bool read_stimulus(const reader *r, const cJSON *item, test *t) {
  return read_path(r, item, &t->recording);
}

static bool read_stimulus_scope(const reader *r, const cJSON *item, test *t) {
  return read_text(r, item, "the path of a scope", &t->recording_scope) &&
         (*t->recording_scope || expected(r, "the path of a scope"));
}

static bool read_allow_limit(const reader *r, const cJSON *item, test *t) {
  t->allow_limit = cJSON_IsTrue(item);
  return cJSON_IsBool(item) || expected(r, "true or false");
}

/* A plusarg among a harness's arguments is the design's too. */
static bool read_words(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsArray(item))
    return expected(r, "a list of strings");
  for (const cJSON *word = item->child; word; word = word->next) {
    const char *text = NULL;
    if (!read_text(r, word, "a list of strings", &text))
      return false;
    bool is_plusarg = *text == '+' || strcmp(item->string, "plusargs") == 0;
    arrput(*(is_plusarg ? &t->plusargs : &t->arguments), text);
  }
  return true;
}

static bool read_files(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsObject(item))
    return expected(r, "an object of names and paths");
  for (const cJSON *entry = item->child; entry; entry = entry->next) {
    redirection file = {.name = arena_strdup(r->arena, entry->string)};
    if (!read_path(r, entry, &file.path))
      return false;
    arrput(t->files, file);
  }
  return true;
}

static bool read_sets(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsObject(item))
    return expected(r, "an object of inputs and values");
  for (const cJSON *entry = item->child; entry; entry = entry->next) {
    assignment set = {.name = arena_strdup(r->arena, entry->string)};
    if (!read_value(r, entry, &set.value))
      return false;
    arrput(t->sets, set);
  }
  return true;
}

static bool read_load(const reader *r, const cJSON *item, test *t) {
  static const char shape[] = "{\"memory\": ..., \"file\": ...}, with or without a \"base\"";
  load_order load = {0};
  const char *base = "0";
  bool has_base = json_get(item, "base") != NULL;
  if (!cJSON_IsObject(item) || cJSON_GetArraySize(item) != 2 + has_base || !json_get(item, "file"))
    return expected(r, shape);
  if (!read_text(r, json_get(item, "memory"), shape, &load.memory) ||
      !read_path(r, json_get(item, "file"), &load.path) ||
      (has_base && !read_value(r, json_get(item, "base"), &base)))
    return false;
  if (!taro_parse_count(base, &load.base))
    return expected(r, "a \"base\" such as \"0x80000000\"");
  arrput(t->loads, load);
  return true;
}

static bool read_condition(const reader *r, const cJSON *item, test *t, bool fails) {
  static const char shape[] = "{\"signal\": ..., \"equals\": ...}";
  condition c = {.fails = fails};
  if (!cJSON_IsObject(item) || cJSON_GetArraySize(item) != 2 || !json_get(item, "equals"))
    return expected(r, shape);
  if (!read_text(r, json_get(item, "signal"), shape, &c.signal) ||
      !read_value(r, json_get(item, "equals"), &c.text))
    return false;
  arrput(t->conditions, c);
  return true;
}

static bool read_pass(const reader *r, const cJSON *item, test *t) {
  return read_condition(r, item, t, false);
}

static bool read_fail(const reader *r, const cJSON *item, test *t) {
  return read_condition(r, item, t, true);
}

static bool read_pattern(const reader *r, const cJSON *item, test *t, bool fails) {
  arrput(t->conditions, (condition){.fails = fails});
  return read_text(r, item, "a regular expression", &arrlast(t->conditions).text) &&
         (item->valuestring[0] || expected(r, "a regular expression"));
}

static bool read_pass_text(const reader *r, const cJSON *item, test *t) {
  return read_pattern(r, item, t, false);
}

static bool read_fail_text(const reader *r, const cJSON *item, test *t) {
  return read_pattern(r, item, t, true);
}

static const struct {
  const char *name;
  bool (*read)(const reader *r, const cJSON *item, test *t);
  bool repeats; /* it takes one value, or a list of them */
} keys[] = {
    {"name", read_name, false},          {"seeds", read_seeds, false},
    {"cycles", read_cycles, false},      {"plusargs", read_words, false},
    {"args", read_words, false},         {"set", read_sets, false},
    {"files", read_files, false},        {"dir", read_folder, false},
    {"stimulus", read_stimulus, false},  {"stimulus_scope", read_stimulus_scope, false},
    {"load", read_load, true},           {"pass", read_pass, true},
    {"fail", read_fail, true},           {"pass_text", read_pass_text, true},
    {"fail_text", read_fail_text, true}, {"allow_limit", read_allow_limit, false},
};
enum { KEY_COUNT = sizeof keys / sizeof *keys };

static bool read_key(const reader *r, const cJSON *object, const cJSON *item, test *t) {
  if (json_get(object, item->string) != item)
    return error_set(r->error, TARO_BAD_INPUT, "this key is given twice");
  for (size_t i = 0; i < KEY_COUNT; i++) {
    if (strcmp(item->string, keys[i].name) != 0)
      continue;
    if (!keys[i].repeats || !cJSON_IsArray(item))
      return keys[i].read(r, item, t);
    for (const cJSON *one = item->child; one; one = one->next)
      if (!keys[i].read(r, one, t))
        return false;
    return true;
  }
  name_search search = {.guess.word = item->string};
  for (size_t i = 0; i < KEY_COUNT; i++)
    names_offer(&search, keys[i].name);
  error_set(r->error, TARO_BAD_INPUT, "there is no such key; a test may have %s", search.list);
  return names_suggest(&search, r->error);
}

static bool read_test(const reader *r, const cJSON *object, const char *name) {
  test *t = test_list_add(r->maker, name);
  reader own = *r;
  own.is_left_out = !test_list_chooses(r->maker, name);
  own.error = own.is_left_out ? &(taro_error){0} : r->error;
  for (const cJSON *item = object->child; item; item = item->next)
    if (!read_key(&own, object, item, t) && !own.is_left_out)
      return error_prefix(r->error, "\"%s\": ", item->string);
  return own.is_left_out || test_list_finish(r->maker, t);
}

static bool read_tests(const reader *r, const cJSON *list) {
  struct {
    const char *key;
    bool value;
  } *seen = NULL;
  bool ok = true;
  int number = 1;
  for (const cJSON *object = list->child; ok && object; object = object->next, number++) {
    const char *name = cJSON_GetStringValue(json_get(object, "name"));
    if (!name || !*name) {
      ok = error_set(r->error, TARO_BAD_INPUT, "test number %d has no \"name\"", number);
    } else if (shgeti(seen, name) >= 0) {
      ok = error_set(r->error, TARO_BAD_INPUT, "two tests are named '%s'", name);
    } else {
      shput(seen, name, true);
      ok = read_test(r, object, name) || error_prefix(r->error, "test '%s': ", name);
    }
  }
  shfree(seen);
  return ok;
}

static bool read_document(const reader *r, const cJSON *root) {
  const cJSON *list = json_get(root, "tests");
  if (cJSON_GetNumberValue(json_get(root, "format")) != 1 || !cJSON_IsArray(list) ||
      cJSON_GetArraySize(root) != 2)
    return expected(r, "{\"format\": 1, \"tests\": [...]}");
  return list->child ? read_tests(r, list)
                     : error_set(r->error, TARO_BAD_INPUT, "it lists no tests");
}

bool test_json_read(const list_maker *m, const char *path) {
  cJSON *root = json_read(path, m->error);
  if (!root)
    return false;
  const char *slash = strrchr(path, '/');
  reader r = {m, m->arena, arena_copy(m->arena, path, slash ? (size_t)(slash + 1 - path) : 0),
              .error = m->error};
  bool ok = read_document(&r, root) || error_prefix(m->error, "%s: ", path);
  cJSON_Delete(root);
  return ok;
}
