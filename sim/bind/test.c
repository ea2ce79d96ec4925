#include "sim/bind/test.h"

#include "sim/base/template.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void test_release(test *t) {
  arrfree(t->seeds);
  arrfree(t->plusargs);
  arrfree(t->arguments);
  arrfree(t->files);
  arrfree(t->sets);
  arrfree(t->loads);
  arrfree(t->conditions);
  arrfree(t->programs);
  arrfree(t->presets);
  arrfree(t->rules.passes);
  arrfree(t->rules.fails);
}

uint32_t test_count_words(const test *t) {
  return array_count(t->arguments) + array_count(t->plusargs);
}

const char *test_word_template(const test *t, uint32_t index) {
  uint32_t arguments = array_count(t->arguments);
  return index < arguments ? t->arguments[index] : t->plusargs[index - arguments];
}

const char *test_word(arena *a, const test *t, uint32_t index, uint64_t seed) {
  const char *word = test_word_template(t, index);
  return arena_printf(a, "%s%s", index >= array_count(t->arguments) && *word != '+' ? "+" : "",
                      template_fill(a, word, seed, NULL));
}

bool test_wants_pass(const test *t) {
  array_each (c, t->conditions)
    if (!c->fails)
      return true;
  return false;
}

static void add_pair(digest *sum, const char *kind, const char *name, const char *value) {
  digest_add(sum, kind);
  digest_add(sum, name);
  digest_add(sum, value);
}

void test_digest(const test *t, bool folders, digest *sum) {
  char number[24];
  digest_add(sum, !t->folder ? "" : folders ? t->folder : basename(t->folder));
  if (t->recording)
    add_pair(sum, "stimulus", folders ? t->recording : basename(t->recording),
             t->recording_scope ?: "");
  array_each (plusarg, t->plusargs)
    add_pair(sum, "plusarg", "", *plusarg);
  array_each (argument, t->arguments)
    add_pair(sum, "argument", "", *argument);
  array_each (file, t->files)
    add_pair(sum, "file", file->name, folders ? file->path : basename(file->path));
  array_each (set, t->sets)
    add_pair(sum, "set", set->name, set->value);
  array_each (load, t->loads) {
    snprintf(number, sizeof number, "%" PRIu64, load->base);
    add_pair(sum, number, load->memory, folders ? load->path : basename(load->path));
  }
  array_each (c, t->conditions)
    add_pair(sum, c->fails ? "fail" : "pass", c->signal ? c->signal : "", c->text);
}

bool test_blame(const test *t, taro_error *error) {
  return t->is_listed && error_prefix(error, "test '%s': ", t->name);
}
