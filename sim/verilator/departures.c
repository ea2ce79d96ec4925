#include "sim/verilator/departures.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OF_A_KIND = 8 };

static bool find_met(const runner_source *source, uint64_t seed, uint64_t limit, bool *met,
                     taro_error *error) {
  runner r;
  answer theirs;
  bool ok =
      runner_ask(&r, source, ASK_DEPARTURES, seed, limit, error) && runner_read(&r, &theirs, error);
  for (char *rest = ok ? (char *)theirs.text : NULL; rest && *rest == ' ';) {
    unsigned long number = strtoul(rest + 1, &rest, 16);
    if (number < source->model.departure_count)
      met[number] = true;
  }
  runner_end(&r);
  return ok;
}

static int by_place(const void *left, const void *right) {
  const departure *a = left, *b = right;
  if (a->is_watched != b->is_watched) /* what is known to have happened comes first */
    return b->is_watched - a->is_watched;
  return strcmp(a->at.file, b->at.file) ?: (int)(a->at.line - b->at.line) ?: strcmp(a->what, b->what);
}

static void write_lines(const departure *list, char *out, size_t size) {
  struct {
    const char *key;
    uint32_t value;
  } *counts = NULL;
  FILE *stream = memory_checked(fmemopen(out, size, "w"));
  array_each (d, list) {
    if (d > list && by_place(d - 1, d) == 0)
      continue;
    uint32_t count = shget(counts, d->what) + 1;
    shput(counts, d->what, count);
    if (count <= MOST_OF_A_KIND)
      fprintf(stream, "  %s:%u: %s\n", d->at.file, d->at.line, d->what);
  }
  for (ptrdiff_t i = 0; i < shlen(counts); i++)
    if (counts[i].value > MOST_OF_A_KIND)
      fprintf(stream, "  and %u more: %s\n", counts[i].value - MOST_OF_A_KIND, counts[i].key);
  fclose(stream);
  shfree(counts);
}

void departures_list(const departure *all, uint32_t count, const bool *met, char *out,
                     size_t size) {
  departure *list = NULL;
  for (uint32_t i = 0; i < count; i++)
    if (!all[i].is_watched || (met && met[i]))
      arrput(list, all[i]);
  if (list) {
    qsort(list, arrlenu(list), sizeof *list, by_place);
    write_lines(list, out, size);
  }
  arrfree(list);
}

bool departures_name(const runner_source *source, uint64_t limit, taro_difference *d,
                     taro_error *error) {
  const model *m = &source->model;
  arena a = {0};
  bool *met = arena_new(&a, bool, m->departure_count + 1), watches = false;
  for (uint32_t i = 0; i < m->departure_count; i++)
    watches |= m->departures[i].is_watched;
  /* A wrong verdict is given the last cycle that both sides ended, and arises in the next. */
  uint64_t cycles = d->cycle + !strcmp(d->signal, "verdict");
  bool ok = !watches || find_met(source, d->seed, cycles < limit ? cycles : limit, met, error);
  departures_list(m->departures, m->departure_count, met, d->known, sizeof d->known);
  arena_free(&a);
  return ok;
}
