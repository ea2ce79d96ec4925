#include "sim/campaign/report/summary.h"

#include <inttypes.h>
#include <math.h>

#include "sim/base/quote.h"

static const char *format_fraction(summary *s, double fraction) {
  bool is_between = fraction > 0 && fraction < 1;
  double percent = 100 * fraction;
  return arena_printf(&s->arena, "%.2f%%", is_between ? fmin(fmax(percent, 0.01), 99.99) : percent);
}

const char *summary_percent(summary *s, share of) {
  return format_fraction(s, (double)of.part / (double)of.whole);
}

const char *summary_estimate(summary *s, share of) {
  if (!findings_have_intervals(s->findings))
    return summary_percent(s, of);
  double bounds[2];
  share_interval(of, bounds);
  return arena_printf(&s->arena, "%s (%s to %s)", summary_percent(s, of),
                      format_fraction(s, bounds[0]), format_fraction(s, bounds[1]));
}

void summary_put_counts(const summary *s, const char *const *names, const uint64_t *counts,
                        int kinds) {
  const taro_findings *f = s->findings;
  fprintf(s->stream, "%zu %s%s", findings_count(f), f->of_mutants ? "mutant" : "fault",
          summary_plural(findings_count(f)));
  for (int i = 0; i < kinds; i++)
    fprintf(s->stream, "%s %" PRIu64 " %s", i ? "," : ":", counts[i], names[i]);
  fputc('\n', s->stream);
  if (findings_are_sampled(f))
    fprintf(s->stream, "sample: %" PRIu64 " of %" PRIu64 " %s%s\n", f->sampled, f->population,
            findings_noun(f), f->cut ? "" : "; ranges are 95% confidence intervals");
  if (f->cut)
    fputs("the campaign is incomplete, so these figures may be far from its own\n", s->stream);
}

static void put_word(const summary *s, const char *word) {
  fputc(' ', s->stream);
  taro_print_word(s->stream, word);
}

void summary_open_command(const summary *s, const char *label, const char *command, size_t words) {
  fprintf(s->stream, "  %-10s", label);
  put_word(s, s->findings->replay_words[0]);
  if (command)
    put_word(s, command);
  for (size_t i = 1; i <= words; i++)
    put_word(s, s->findings->replay_words[i]);
}

static void put_replay(summary *s, const char *label, const char *command, uint32_t reference,
                       const char *option, const char *value) {
  const taro_findings *f = s->findings;
  if (!arrlenu(f->replay_words) || reference >= arrlenu(f->references))
    return;
  const reference_summary *r = &f->references[reference];
  summary_open_command(s, label, command, arrlenu(f->replay_words) - 1);
  if (f->lists_tests)
    put_word(s, arena_printf(&s->arena, "--test=%s", quote_glob(&s->arena, r->test)));
  fprintf(s->stream, " --seed=%" PRIu64 " --lanes=1 --cycles=%" PRIu64 " %s", r->seed, r->limit,
          option);
  put_word(s, value);
  fputc('\n', s->stream);
}

void summary_put_replays(summary *s, uint32_t reference, const char *option, const char *value) {
  put_replay(s, "replay", NULL, reference, option, value);
  if (s->findings->compares)
    put_replay(s, "Verilator", "compare", reference, option, value);
}

void taro_findings_print(const taro_findings *f, bool verbose, FILE *stream) {
  summary s = {f, verbose, .stream = stream};
  (f->of_mutants ? mutants_print : faults_print)(&s);
  if (f->cut) {
    fprintf(stream, "CUT after %zu of %" PRIu64 " %s: ", findings_count(f), f->planned,
            findings_noun(f));
    summary_put_text(&s, f->cut);
    fputc('\n', stream);
  }
  arena_free(&s.arena);
}
