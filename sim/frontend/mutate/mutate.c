/* Numbers the mutants, and chooses among them. */
#include "sim/frontend/mutate/mutate.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/frontend/mutate/originals.h"

/* A file that is included twice has two changes for each of its mutants. */
typedef struct {
  char *key;
  mutant mutant;
  const change **changes; /* stb_ds */
  uint32_t inclusions;
  bool in_testbench, is_chosen;
} candidate;

typedef struct {
  const design_variation *variation;
  originals files;
  candidate *by_edit;   /* an stb_ds map, in the order of the listing */
  candidate **numbered; /* stb_ds: by id, from 1 */
  taro_error *error;
} chooser;

static void add_change(chooser *c, const survey *s, const change *x) {
  candidate found = {.in_testbench = survey_has(s, x->statement, FACT_IN_TESTBENCH)};
  if (!originals_describe(&c->files, x, &found.mutant, &found.inclusions))
    return;
  const mutant *m = &found.mutant;
  found.key = arena_printf(s->r->arena, "%s:%u:%u:%u:%u:%s", m->file, m->start.line,
                           m->start.column, m->end.line, m->end.column, m->replacement);
  if (shgeti(c->by_edit, found.key) < 0)
    shputs(c->by_edit, found);
  candidate *known = shgetp(c->by_edit, found.key);
  arrput(known->changes, x);
}

/* The testbench comes last, so that the ids which a campaign uses have no gaps. */
static void number_candidates(chooser *c) {
  for (int in_testbench = 0; in_testbench < 2; in_testbench++)
    for (candidate *x = c->by_edit; x < c->by_edit + shlen(c->by_edit); x++)
      if (x->in_testbench == in_testbench && array_count(x->changes) == x->inclusions) {
        arrput(c->numbered, x);
        x->mutant.id = array_count(c->numbered);
      }
}

static bool choose_one(chooser *c, uint64_t *population) {
  uint32_t id = c->variation->mutant, count = array_count(c->numbered);
  if (!count)
    return error_set(c->error, TARO_BAD_INPUT, "there is no mutant %u: the design has none", id);
  if (id > count)
    return error_set(c->error, TARO_BAD_INPUT,
                     "there is no mutant %u: those of this design are numbered from 1 to %u", id,
                     count);
  *population = count;
  return c->numbered[id - 1]->is_chosen = true;
}

static bool is_in_files(const chooser *c, const candidate *x) {
  array_each (path, c->variation->mutated_files)
    if (strcmp(*path, x->mutant.file) == 0)
      return true;
  return !arrlen(c->variation->mutated_files);
}

/* Each mutant draws a rank, and the lowest are taken. So a larger sample holds a smaller one. */
static bool choose_many(chooser *c, uint64_t *population) {
  const design_variation *v = c->variation;
  uint64_t *ranks = NULL;
  bool has_others = false;
  array_each (x, c->numbered) {
    if (!is_in_files(c, *x) || ((*x)->in_testbench && has_others))
      continue;
    has_others = !(*x)->in_testbench;
    uint32_t id = (*x)->mutant.id;
    arrput(ranks, XXH3_64bits_withSeed(&id, sizeof id, v->seed) << 32 | id);
  }
  *population = arrlenu(ranks);
  if (!ranks)
    return error_set(c->error, TARO_BAD_INPUT, "%s nothing that can be mutated",
                     arrlen(v->mutated_files) ? "the chosen files have" : "the design has");
  qsort(ranks, *population, sizeof *ranks, array_compare_64);
  for (uint64_t i = 0; i < *population && (!v->sample || i < v->sample); i++)
    c->numbered[(uint32_t)ranks[i] - 1]->is_chosen = true;
  arrfree(ranks);
  return true;
}

static const char *render_chosen(const chooser *c, const listing *s, mutant_list *chosen) {
  mark *marks = NULL;
  array_each (x, c->numbered) {
    if (!(*x)->is_chosen)
      continue;
    array_each (item, (*x)->changes)
      arrput(marks, ((mark){*item, array_count(chosen->mutants)}));
    arrput(chosen->mutants, (*x)->mutant);
  }
  chosen->are_marked = c->variation->has_mutants;
  const char *text = chosen->are_marked ? render_marks(s, marks, array_count(chosen->mutants))
                                        : render_edits(s, marks);
  arrfree(marks);
  return text;
}

const char *mutate_listing(rewriter *r, const design_variation *v, const char *folder,
                           mutant_list *chosen, taro_error *error) {
  char *working = folder ? NULL : getcwd(NULL, 0);
  if (!folder && !working) {
    error_from_errno(error, errno, "find", "the working folder");
    return NULL;
  }
  survey s = survey_design(r);
  change *changes = mutators_apply(&s);
  chooser c = {v, originals_find(r->text, folder ?: working), .error = error};
  array_each (x, changes)
    add_change(&c, &s, x);
  number_candidates(&c);
  bool ok =
      v->has_mutants ? choose_many(&c, &chosen->population) : choose_one(&c, &chosen->population);
  const char *text = ok ? render_chosen(&c, r->text, chosen) : NULL;
  for (ptrdiff_t i = 0; i < shlen(c.by_edit); i++)
    arrfree(c.by_edit[i].changes);
  shfree(c.by_edit);
  arrfree(c.numbered);
  originals_free(&c.files);
  arrfree(changes);
  free(working);
  return text;
}
