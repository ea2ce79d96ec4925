/* A plan's domains as text, under the variants that evaluate them. */
#include "sim/partition/plan.h"

enum { MOST_LISTED = 8 }; /* of one variant */

static void print_size(const plan *p, uint32_t variant, FILE *stream) {
  if (p->tiling) {
    tiling_counts counts = tiling_count_variant(p->tiling, &p->tiling->variants[variant]);
    fprintf(stream, "%u LUTs", counts.luts);
    if (p->tiling->limits.parts)
      fprintf(stream, " in %u levels", counts.levels);
    return;
  }
  uint32_t operations = 0;
  array_each (a, plan_of_variant(p, variant)->actions)
    operations += a->kind == ACTION_COMPUTE;
  fprintf(stream, "%u operations", operations);
}

static void print_members(const step *s, uint32_t variant, FILE *stream) {
  uint32_t count = 0;
  for (uint32_t i = array_count(s->domains); i-- > 0;) {
    const step_domain *d = &s->domains[i];
    if (d->variant != variant || count++ >= MOST_LISTED)
      continue;
    fprintf(stream, "  %-9u %s", d->size, d->name);
    if (d->at.file)
      fprintf(stream, ", %s:%u", d->at.file, d->at.line);
    fputc('\n', stream);
  }
  if (count > MOST_LISTED)
    fprintf(stream, "            and %u smaller ones\n", count - MOST_LISTED);
}

void plan_print_domains(const plan *p, FILE *stream) {
  static const char *const heads[] = {[VARIANT_EVENTS] = "a small event",
                                      [VARIANT_DOMAIN] = "a domain's own step",
                                      [VARIANT_WHOLE] = "a step of the whole design",
                                      [VARIANT_CYCLE] = "each cycle"};
  const step *s = p->step;
  for (uint32_t variant = s->variant_count; step_is_by_trigger(s) && variant-- > 0;) {
    fprintf(stream, "domains     %s takes ", heads[s->variants[variant].kind]);
    print_size(p, variant, stream);
    fputc('\n', stream);
    print_members(s, variant, stream);
  }
}
