/* Finds out whether a harness is plain: it makes a clock, releases resets and holds the other
 * inputs, as the options of a run can. The host is told those options each time that they change.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* A reset may be asserted so late, to give it an edge. The period is measured after that. */
enum { FIRST_CYCLES = 2, MOST_FIRST_CHANGES = 2 };

bool plain_is_over;

static struct {
  uint64_t cycles;
  uint32_t first_changes; /* evals that have changed an input before the first cycle */
  uint64_t rise_time, period;
  uint64_t *changed; /* for each input: the cycles before its last change */
} plain;

void plain_end(void) {
  if (!plain_is_over)
    runtime.services->tell(runtime.host, TOPIC_OPTIONS, "");
  plain_is_over = true;
}

static void put_period(FILE *out) {
  static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
  int power = runtime_design.time_precision + 15;
  if (plain.period && plain.period % 2 == 0)
    fprintf(out, ":%" PRIu64 "%.*s%s", plain.period, power % 3, "00", units[power / 3]);
}

static void put_constant(FILE *out, const taro_input *port, const uint32_t *inputs) {
  fprintf(out, " --set %s=0x", port->name);
  for (uint32_t digit = (port->width + 3) / 4; digit-- > 0;) {
    unsigned value = 0;
    for (uint32_t bit = 4 * digit; bit < 4 * digit + 4 && bit < port->width; bit++)
      value |= (unsigned)harness_has_bit(inputs, port->lsb + bit) << bit % 4;
    fprintf(out, "%x", value);
  }
}

static void tell_options(const uint32_t *inputs, uint32_t clock) {
  size_t size = 64;
  for (const taro_input *port = taro_facts.inputs; port->name; port++)
    size += strlen(port->name) + port->width / 4 + 64;
  char *text = heap_allocate(size);
  FILE *out = text ? fmemopen(text, size, "w") : NULL;
  if (!out)
    runtime_fail("there is no memory for the harness");
  for (const taro_input *port = taro_facts.inputs; port->name; port++) {
    uint64_t changed = plain.changed[port - taro_facts.inputs];
    if (port->lsb == clock) {
      fprintf(out, " --clock %s", port->name);
      put_period(out);
    } else if (changed) {
      fprintf(out, " --reset %s=%d:%" PRIu64, port->name, !harness_has_bit(inputs, port->lsb),
              changed);
    } else {
      put_constant(out, port, inputs);
    }
  }
  fclose(out);
  runtime.services->tell(runtime.host, TOPIC_OPTIONS, text);
  free(text);
}

static bool differs(const taro_input *port, const uint32_t *before, const uint32_t *now) {
  for (uint32_t bit = port->lsb; bit < port->lsb + port->width; bit++)
    if (harness_has_bit(before, bit) != harness_has_bit(now, bit))
      return true;
  return false;
}

/* Returns whether it is still plain. */
static bool note_changes(const uint32_t *before, const uint32_t *now, uint32_t clock) {
  if (!plain.cycles && ++plain.first_changes > MOST_FIRST_CHANGES)
    return false;
  for (const taro_input *port = taro_facts.inputs; port->name; port++) {
    uint64_t *changed = &plain.changed[port - taro_facts.inputs];
    if (port->lsb == clock || !differs(port, before, now))
      continue;
    if (*changed > FIRST_CYCLES || (port->width > 1 && plain.cycles))
      return false;
    *changed = plain.cycles;
  }
  return true;
}

void plain_take_eval(const uint32_t *before, const uint32_t *now, uint64_t time, uint32_t clock) {
  size_t count = 0;
  while (!plain.changed && taro_facts.inputs[count++].name)
    ;
  plain.changed = plain.changed ?: calloc(count, sizeof *plain.changed);
  uint32_t changes = 0;
  for (uint32_t i = 0; i < taro_facts.input_rows; i++)
    changes |= (before[i] ^ now[i]) & ~(i == clock / 32 ? 1U << clock % 32 : 0);
  if (clock == UINT32_MAX || !plain.changed || (changes && !note_changes(before, now, clock))) {
    plain_end();
    return;
  }
  bool rises = harness_has_bit(now, clock) && !harness_has_bit(before, clock);
  plain.cycles += rises;
  bool has_period = rises && plain.cycles == FIRST_CYCLES + 1;
  plain.period = has_period ? time - plain.rise_time : plain.period;
  plain.rise_time = rises ? time : plain.rise_time;
  if (has_period || (changes && plain.cycles > FIRST_CYCLES))
    tell_options(now, clock);
}
