/* Each mutant acts the same in three forms: marked and selected, made as an edit of the import, and
 * applied to the file by `git apply`. */
#include "rig.h"

typedef struct {
  const char *file, *options;
  uint32_t killed, unhit;
} subject;

static void check_forms(rig *r, const subject *s, const mutant *m, const char *expected) {
  design *edited = rig_import(r, s->file, (design_variation){.mutant = m->id});
  assert_int_equal(array_count(edited->mutants), 1);
  assert_string_equal(edited->mutants->replacement, m->replacement);
  const char *source = rig_read(r, s->file), *patch = mutant_patch(&r->arena, m, source);
  rig_write(r, "mutant.diff", patch);
  rig_shell(r, "git apply mutant.diff");
  design *patched = rig_import(r, s->file, (design_variation){0});
  rig_write(r, s->file, source);
  const char *as_edit = rig_run(r, edited, s->options, NULL);
  const char *as_patch = rig_run(r, patched, s->options, NULL);
  if (strcmp(as_edit, expected) != 0 || strcmp(as_patch, expected) != 0)
    fail_msg("%smarked:\n%sedited:\n%spatched:\n%s", patch, expected, as_edit, as_patch);
}

static void test_every_mutant(void **fixture) {
  rig *r = *fixture;
  const subject *s = r->subject;
  rig_write(r, s->file, rig_read(r, arena_printf(&r->arena, DESIGNS "/%s", s->file)));
  design *unmarked = rig_import(r, s->file, (design_variation){0});
  const char *plain = rig_run(r, unmarked, s->options, NULL);
  design *marked = rig_import(r, s->file, (design_variation){.has_mutants = true});
  assert_int_equal(array_count(marked->netlist->cover_points), array_count(marked->mutants));
  bool *hit = arena_new(&r->arena, bool, array_count(marked->mutants));
  assert_string_equal(rig_run(r, marked, s->options, hit), plain);
  const char *from_random = arena_printf(&r->arena, "%s init=random", s->options);
  assert_string_equal(rig_run(r, marked, from_random, NULL),
                      rig_run(r, unmarked, from_random, NULL));
  uint32_t killed = 0, unhit = 0;
  array_each (m, marked->mutants) {
    rig_select(marked, m->id);
    const char *outcome = rig_run(r, marked, s->options, NULL);
    check_forms(r, s, m, outcome);
    bool is_killed = strcmp(outcome, plain) != 0, is_hit = hit[m - marked->mutants];
    if (is_killed && !is_hit)
      fail_msg("the mutant at line %u acts, but its point is not hit", m->start.line);
    killed += is_killed;
    unhit += !is_hit;
  }
  assert_int_equal(killed, s->killed);
  assert_int_equal(unhit, s->unhit);
}

#define ON(file, ...)                                                                              \
  {                                                                                                \
    file, test_every_mutant, rig_open, rig_close, &(subject) {                                     \
      file, __VA_ARGS__                                                                            \
    }                                                                                              \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      ON("operators.sv", "lanes=2 cycles=200", 28, 0),
      ON("types.sv", "lanes=2 cycles=200 reset=rst_n=0:2", 25, 0),
      ON("processes.v", "lanes=2 cycles=200", 19, 0),
      ON("moments.sv", "lanes=2", 20, 2),
      ON("delays.sv", "lanes=2 cycles=100", 5, 0),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
