/* A mutant has a trial under each reference that reaches it. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"
#include "sim/campaign/campaign.h"

static const char *real_path(arena *a, const char *folder, const char *path) {
  const char *joined = path_join(a, folder, path);
  return realpath(joined, arena_alloc(a, PATH_MAX)) ?: joined;
}

/* A glob may match a source's name, its path at import, or its path or folder from here. */
static bool add_files(campaign *c, const setting *glob, const char ***files, taro_error *error) {
  arena *a = &c->findings->arena;
  const design *d = c->varied.plain;
  const char *here = real_path(a, ".", "."), *named = real_path(a, here, glob->value);
  size_t before = arrlenu(*files);
  array_each (source, d->sources) {
    const char *real = real_path(a, d->folder, source->path);
    const char *names[] = {basename(source->path), source->path, real,
                           path_relative(a, here, real)};
    bool matches = starts_with(real, named) && strchr("/", real[strlen(named)]);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
      matches |= fnmatch(glob->value + 2 * starts_with(glob->value, "./"), names[i], 0) == 0;
    if (matches)
      arrput(*files, source->path);
  }
  if (arrlenu(*files) > before || !d->sources)
    return true;
  error_set(error, TARO_BAD_INPUT, "none of the sources matches, such as %s", d->sources->path);
  return setting_blame(glob, error);
}

bool mutants_import(campaign *c, varied_design *v, taro_error *error) {
  design_variation how = {
      .has_mutants = true, .sample = c->settings.sample, .seed = c->settings.seed};
  bool ok = true;
  array_each (glob, c->settings.mutated_files)
    ok = ok && add_files(c, glob, &how.mutated_files, error);
  ok = ok && varied_import(v, &how, error);
  arrfree(how.mutated_files);
  return ok;
}

static bool vary(campaign *c, taro_error *error) {
  return mutants_import(c, &c->varied, error) &&
         observed_choose(c, c->varied.varied->netlist, error);
}

static bool keep_sources(campaign *c, taro_error *error) {
  const design *d = c->varied.varied;
  arena *a = &c->findings->arena;
  array_each (source, d->sources) {
    bool has_mutant = false;
    array_each (m, d->mutants)
      has_mutant = has_mutant || strcmp(m->file, source->path) == 0;
    if (!has_mutant)
      continue;
    const char *text = file_read(a, path_join(a, d->folder, source->path), NULL, error);
    if (!text)
      return false;
    arrput(c->findings->sources, ((source_text){arena_strdup(a, source->path), text}));
  }
  return true;
}

static mutant_finding begin_finding(campaign *c, uint32_t index) {
  arena *a = &c->findings->arena;
  mutant_finding found = {mutant_copy(a, &c->varied.varied->mutants[index]), .reference = NO_INDEX,
                          .cycle = NEVER};
  array_each (r, c->references)
    if (r->reaches[index])
      arrput(found.reached_by, (uint32_t)(r - c->references));
  found.status = found.reached_by ? MUTANT_SURVIVED : MUTANT_NO_COVERAGE;
  return found;
}

static bool plan(campaign *c, taro_error *error) {
  taro_findings *f = c->findings;
  f->population = c->varied.varied->mutant_population;
  f->sampled = array_count(c->varied.varied->mutants);
  for (uint64_t i = f->shard; i < f->sampled; i += f->shards) {
    arrput(f->mutants, begin_finding(c, (uint32_t)i));
    arrput(c->killers, NO_INDEX);
  }
  f->planned = array_count(f->mutants);
  array_each (r, c->references) {
    for (uint32_t i = 0; i < f->planned; i++)
      if (r->reaches[f->shard + i * f->shards] || !c->settings.takes_shortcuts)
        arrput(c->trials,
               ((trial){(uint32_t)(r - c->references), i, {[LIMB_ROW] = f->mutants[i].mutant.id}}));
    if (array_count(c->trials) > MOST_TRIALS)
      return error_set(error, TARO_BAD_INPUT,
                       "the mutants would take more than %d lanes: give --sample N, or fewer seeds",
                       MOST_TRIALS);
  }
  return keep_sources(c, error);
}

/* Trials come by rising reference. */
static void take_outcome(campaign *c, const trial *t, const outcome *o) {
  mutant_finding *m = &c->findings->mutants[t->subject];
  mutant_spread spread = o->differs[MONITOR_OUTER] != NEVER   ? SPREAD_OUTPUT
                         : o->differs[MONITOR_INNER] != NEVER ? SPREAD_SIGNAL
                                                              : SPREAD_NONE;
  if (o->kind == OUTCOME_FAILED) {
    m->status = MUTANT_KILLED;
    m->cycle = o->failure;
    m->message = arena_strdup(&c->findings->arena, o->message);
  } else if (m->status == MUTANT_TIMEOUT || (o->kind != OUTCOME_HUNG && spread <= m->spread)) {
    return;
  } else {
    m->status = o->kind == OUTCOME_HUNG ? MUTANT_TIMEOUT : MUTANT_SURVIVED;
    m->cycle = o->kind == OUTCOME_HUNG
                   ? NEVER
                   : o->differs[spread == SPREAD_OUTPUT ? MONITOR_OUTER : MONITOR_INNER];
  }
  m->spread = m->status == MUTANT_SURVIVED ? spread : SPREAD_NONE;
  m->reference = t->reference;
}

static void conclude(campaign *c) {
  mutant_finding *mutants = c->findings->mutants;
  bool *is_open = arena_new(&c->findings->arena, bool, array_count(mutants));
  array_each (t, c->trials) {
    const outcome *o = &c->outcomes[t - c->trials];
    if (t->subject == NO_INDEX || mutants[t->subject].status == MUTANT_KILLED)
      continue;
    is_open[t->subject] |= o->kind == OUTCOME_OPEN;
    if (!is_open[t->subject])
      take_outcome(c, t, o);
  }
  size_t kept = 0;
  array_each (m, mutants) {
    if (is_open[m - mutants])
      arrfree(m->reached_by);
    else
      mutants[kept++] = *m;
  }
  arrsetlen(c->findings->mutants, kept);
}

const campaign_kind mutant_campaign = {vary, plan, conclude};

/* `patch` refuses a path that leads out of its folder. */
static const char *patch_from_here(arena *a, const design *d, const char *text) {
  mutant m = *d->mutants;
  const char *way = path_relative(a, real_path(a, ".", "."), real_path(a, d->folder, m.file));
  for (m.file = way; starts_with(m.file, "../");)
    m.file += strlen("../");
  const char *patch = mutant_patch(a, &m, text);
  return patch && m.file > way ? arena_printf(a, "Apply with: patch -p1 -d %.*s\n%s",
                                              (int)(m.file - way - 1), way, patch)
                               : patch;
}

bool taro_write_patch(const taro_design *from, uint32_t id, FILE *stream, taro_error *error) {
  varied_design v = varied_begin(from->design, PURPOSE_REPLAY);
  arena a = {0};
  const mutant *m =
      varied_import(&v, &(design_variation){.mutant = id}, error) ? v.varied->mutants : NULL;
  const char *text =
      m ? file_read(&a, path_join(&a, v.varied->folder, m->file), NULL, error) : NULL;
  const char *patch = text ? patch_from_here(&a, v.varied, text) : NULL;
  if (patch)
    fputs(patch, stream);
  else if (text)
    error_set(error, TARO_BAD_INPUT, "%s has changed meanwhile", m->file);
  arena_free(&a);
  varied_end(&v);
  return patch;
}
