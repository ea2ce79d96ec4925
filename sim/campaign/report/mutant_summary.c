/* Prints the summary of a mutation campaign. */
#include <ctype.h>
#include <inttypes.h>

#include "sim/base/json.h"
#include "sim/campaign/report/summary.h"

enum { EDIT_CHARACTERS = 40, CONTEXT_BYTES = 12, RANGES_SHOWN = 12, LONG_LIST = 30 };

/* The text with each run of white space as one space, and none at its ends. */
static const char *join_lines(arena *a, const char *text) {
  char *joined = arena_alloc(a, strlen(text) + 1);
  for (char *out = joined; *text; text++)
    if (!isspace((unsigned char)*text))
      *out++ = *text;
    else if (out > joined && text[1] && !isspace((unsigned char)text[1]))
      *out++ = ' ';
  return joined;
}

static const char *skip_characters(const char *text, size_t count) {
  for (; *text && count; count--)
    text += json_utf8_length((const unsigned char *)text) ?: 1;
  return text;
}

static void print_short(const summary *s, const char *text, size_t skipped) {
  const char *end = skip_characters(text + skipped, EDIT_CHARACTERS);
  fputs(skipped ? "`..." : "`", s->stream);
  taro_print_text(s->stream, text + skipped, (size_t)(end - text) - skipped);
  fputs(*end ? "...`" : "`", s->stream);
}

/* Two long texts that start alike are shown from just before where they differ. */
static void print_edit(summary *s, const mutant *m) {
  const char *from = join_lines(&s->arena, m->original);
  const char *to = join_lines(&s->arena, m->replacement);
  size_t same = 0;
  while (from[same] && from[same] == to[same])
    same++;
  bool is_long = *skip_characters(from, EDIT_CHARACTERS) || *skip_characters(to, EDIT_CHARACTERS);
  size_t skipped = is_long && same > (size_t)2 * CONTEXT_BYTES ? same - CONTEXT_BYTES : 0;
  while (skipped && (from[skipped] & 0xc0) == 0x80)
    skipped--;
  print_short(s, from, skipped);
  fputs(" became ", s->stream);
  print_short(s, to, skipped);
}

static void print_each(summary *s, const mutant_sums *sums, mutant_status status) {
  array_each (file, sums->files)
    array_each (each, file->mutants) {
      const mutant_finding *m = *each;
      if (m->status != status)
        continue;
      fputs("  ", s->stream);
      summary_put_text(s, m->mutant.file);
      fprintf(s->stream, ":%u:%u: ", m->mutant.start.line, m->mutant.start.column);
      print_edit(s, &m->mutant);
      fprintf(s->stream, "  [mutant %u", m->mutant.id);
      if (status == MUTANT_SURVIVED)
        fprintf(s->stream, ": %s", findings_describe_spread(&s->arena, m));
      fputs("]\n", s->stream);
    }
}

/* A range goes on until a mutant that some test reached. */
static void print_unreached(const summary *s, const file_sum *file) {
  struct range {
    uint32_t first, last;
  } *ranges = NULL;
  bool goes_on = false;
  array_each (m, file->mutants) {
    uint32_t line = (*m)->mutant.start.line;
    bool is_unreached = (*m)->status == MUTANT_NO_COVERAGE;
    if (is_unreached && ranges && (goes_on || line <= arrlast(ranges).last + 1))
      arrlast(ranges).last = line;
    else if (is_unreached)
      arrput(ranges, ((struct range){line, line}));
    goes_on = is_unreached;
  }
  if (!ranges)
    return;
  fputs("  ", s->stream);
  summary_put_text(s, file->source->path);
  fprintf(s->stream, ": %" PRIu64 ", at line%s", file->counts.statuses[MUTANT_NO_COVERAGE],
          ranges->first == arrlast(ranges).last ? "" : "s");
  for (size_t i = 0; i < arrlenu(ranges) && i < RANGES_SHOWN; i++) {
    fprintf(s->stream, "%s %u", i ? "," : "", ranges[i].first);
    if (ranges[i].last > ranges[i].first)
      fprintf(s->stream, "-%u", ranges[i].last);
  }
  fputs(arrlenu(ranges) > RANGES_SHOWN ? ", and more that --verbose lists\n" : "\n", s->stream);
  arrfree(ranges);
}

static const mutant_finding *find_first(const mutant_sums *sums, mutant_status status) {
  array_each (file, sums->files)
    array_each (m, file->mutants)
      if ((*m)->status == status)
        return *m;
  return NULL;
}

static void print_commands(summary *s, const mutant_finding *m) {
  if (!m || !arrlenu(s->findings->replay_words))
    return;
  uint32_t reaching = arrlenu(m->reached_by) ? m->reached_by[0] : 0;
  fprintf(s->stream, "to see one, such as mutant %u:\n", m->mutant.id);
  summary_put_replays(s, m->reference != NO_INDEX ? m->reference : reaching, "--mutant",
                      arena_printf(&s->arena, "%u", m->mutant.id));
  summary_open_command(s, "patch", "mutants", s->findings->design_words);
  fprintf(s->stream, " --patch %u\n", m->mutant.id);
}

static void print_scores(summary *s, const mutant_sums *sums) {
  if (sums->all.mutants)
    fprintf(s->stream, "mutation score: %s\n", summary_estimate(s, mutants_score(&sums->all)));
  array_each (file, s->verbose ? sums->files : NULL) {
    share score = mutants_score(&file->counts);
    if (!score.whole)
      continue;
    fprintf(s->stream, "  %7s  ", summary_percent(s, score));
    summary_put_text(s, file->source->path);
    fprintf(s->stream, ": %" PRIu64 " of %" PRIu64 "\n", score.part, score.whole);
  }
}

void mutants_print(summary *s) {
  static const char *const names[] = {"killed", "timed out", "survived", "not covered"};
  mutant_sums sums = mutant_sums_make(s->findings);
  const mutant_finding *survivor = find_first(&sums, MUTANT_SURVIVED);
  const mutant_finding *unreached = find_first(&sums, MUTANT_NO_COVERAGE);
  summary_put_counts(s, names, sums.all.statuses, MUTANT_STATUSES);
  print_scores(s, &sums);
  fputs(survivor ? "SURVIVED:\n" : "", s->stream);
  print_each(s, &sums, MUTANT_SURVIVED);
  fputs(unreached ? "NOT COVERED by any test:\n" : "", s->stream);
  if (s->verbose)
    print_each(s, &sums, MUTANT_NO_COVERAGE);
  array_each (file, s->verbose ? NULL : sums.files)
    print_unreached(s, file);
  print_commands(s, survivor ?: unreached);
  if (sums.all.statuses[MUTANT_SURVIVED] > LONG_LIST)
    fprintf(s->stream, "mutation score: %s\n", summary_estimate(s, mutants_score(&sums.all)));
  if (survivor && !sums.all.statuses[MUTANT_KILLED])
    fputs("no test ever failed: if the testbench only prints its verdict, give --fail-text or "
          "--pass-text\n",
          s->stream);
  mutant_sums_free(&sums);
}
