#include "sim/stimulus/recording.h"

#include <string.h>
#include <sys/resource.h>

#include "sim/base/clock.h"
#include "sim/bind/names.h"
#include "sim/options/literal.h"
#include "sim/stimulus/recording_player.h"

enum { MOST_OPEN_FILES = 4096, SHOWN_DIGITS = 64 };

/* Neighbouring lanes of one test, which share a player. */
struct playing {
  player *player;
  uint32_t first, end;
};

bool recording_wanted(const taro_sim *sim, bool *wanted, taro_error *error) {
  static const option_id needs[] = {OPTION_STIMULUS_SCOPE, OPTION_STIMULUS_CHECK,
                                    OPTION_STIMULUS_DATA};
  *wanted = sim->tests && sim->tests->recording;
  array_each (t, sim->tests) {
    if (!t->recording == *wanted)
      return error_set(error, TARO_BAD_INPUT,
                       "test '%s' has a \"stimulus\" and test '%s' has none: run them apart, with "
                       "--test",
                       (*wanted ? sim->tests : t)->name, (*wanted ? t : sim->tests)->name);
  }
  for (size_t i = 0; !*wanted && i < sizeof needs / sizeof *needs; i++)
    if (options_find(sim->options, needs[i]))
      return error_set(error, TARO_BAD_INPUT, "--%s needs --stimulus",
                       taro_option_at(needs[i])->name);
  return !*wanted || !sim->testbench.library ||
         error_set(error, TARO_BAD_INPUT, "a recording and a --testbench cannot drive one run");
}

static void note_ports(taro_sim *sim, const test *t, const player *p) {
  const netlist *n = sim->netlist;
  const port_match *match = player_ports(p);
  const char *scope_path = player_header(p)->scopes[match->scope].path;
  simulation_note(sim, "inputs from %s%s%s%s", t->recording, *scope_path ? ", scope " : "",
                  scope_path, array_count(sim->tests) > 1 ? ", and the other tests' files" : "");
  const char *absent = NULL;
  for (uint32_t i = 0; sim->main.binding.checked && i < array_count(n->outputs); i++) {
    bool found = false;
    array_each (piece, match->pieces) {
      found |= piece->is_output && piece->port == i;
    }
    absent = found ? absent : names_append(&sim->arena, absent, n->outputs[i].name);
  }
  if (absent)
    simulation_note(sim, "warning: %s lacks these outputs, so they are not checked: %s",
                    t->recording, absent);
}

/* Set-up may read the first inputs. */
static bool read_start(taro_sim *sim, test *t, taro_error *error) {
  player *p = player_open(sim, t, t->cycles ?: UINT64_MAX, error);
  const recorded_point *first = NULL;
  bool ok = p && player_next(p, &first, error);
  if (ok)
    t->first_inputs =
        arena_copy(&sim->arena, first->rows,
                   window_input_rows(sim->netlist, &sim->main.binding) * sizeof(uint32_t));
  if (ok && t == sim->tests)
    note_ports(sim, t, p);
  player_close(p);
  return ok;
}

bool recording_bind(binder *b, taro_error *error) {
  taro_sim *sim = b->sim;
  for (uint32_t i = 0; i < array_count(sim->netlist->inputs); i++)
    if (b->drives[i].kind == DRIVE_RANDOM)
      b->drives[i].kind = DRIVE_STREAM;
  sim->main.binding.checked = options_find(sim->options, OPTION_STIMULUS_CHECK) != NULL;
  sim->recordings = arena_new(&sim->arena, recording_log, 1);
  *sim->recordings = (recording_log){PTHREAD_MUTEX_INITIALIZER, .clocks = b->recorded_clocks};
  array_each (t, sim->tests) {
    if (!read_start(sim, t, error))
      return test_blame(t, sim->options, error);
  }
  return true;
}

uint64_t recording_most_lanes(const job *j) {
  struct rlimit files = {0};
  getrlimit(RLIMIT_NOFILE, &files);
  uint64_t most = files.rlim_cur / 4 < MOST_OPEN_FILES ? files.rlim_cur / 4 + 1 : MOST_OPEN_FILES;
  if (!j->target->binding.recorded || array_count(j->results->spans) <= most)
    return LANE_LIMIT;
  uint64_t fewest = LANE_LIMIT;
  array_each (span, j->results->spans) {
    fewest = span->count < fewest ? span->count : fewest;
  }
  return most * fewest;
}

void recording_release(batch *b) {
  array_each (playing, b->playing) {
    player_close(playing->player);
  }
  arrfree(b->playing);
}

static bool open_players(batch *b, taro_error *error) {
  recording_release(b);
  for (uint32_t lane = 0, end = 0; lane < b->count; lane = end) {
    const lane_span *span = results_span(b->job->results, b->indexes[lane]);
    while (end < b->count && b->indexes[end] - span->first < span->count)
      end++;
    struct playing playing = {player_open(b->job->sim, span->test, span->limit, error), lane, end};
    if (!playing.player)
      return false;
    arrput(b->playing, playing);
  }
  return true;
}

static bool fill_lanes(const batch *b, const struct playing *playing, const window *w,
                       uint32_t *count, taro_error *error) {
  size_t rows = b->job->stimulus_rows, stride = b->job->shape.lanes;
  for (*count = 0; *count < w->cycles; ++*count) {
    const recorded_point *point = NULL;
    if (!player_next(playing->player, &point, error))
      return false;
    if (!point)
      break;
    uint32_t *cells = w->stimulus + *count * rows * stride;
    for (size_t row = 0; row < rows; row++, cells += stride)
      for (uint32_t lane = playing->first, end = playing->end, word = point->rows[row]; lane < end;
           lane++)
        cells[lane] = word;
  }
  return true;
}

bool recording_feed(batch *b, frame *f, taro_task *task) {
  if (!b->job->target->binding.recorded)
    return true;
  taro_error error;
  double start = clock_seconds();
  if (f->first_cycle == 0 && !open_players(b, &error))
    return batch_fail(task, &error);
  uint32_t most = 0;
  array_each (playing, b->playing) {
    uint32_t count = 0;
    if (!fill_lanes(b, playing, &f->window, &count, &error))
      return batch_fail(task, &error);
    most = count > most ? count : most;
  }
  f->window.cycles = most;
  batch_charge(b, task, TARO_PHASE_STIMULUS, start);
  return true;
}

/* `limbs`, with the bits of `flips` inverted if it is not NULL. Of a wide value, the low digits. */
static const char *hex_of(arena *a, const uint32_t *limbs, const uint32_t *flips, uint32_t width) {
  uint32_t count = (width + 3) / 4 < SHOWN_DIGITS ? (width + 3) / 4 : SHOWN_DIGITS;
  char digits[SHOWN_DIGITS + 1] = "";
  for (uint32_t i = 0; i < count; i++)
    digits[count - 1 - i] =
        "0123456789abcdef"[(limbs[i / 8] ^ (flips ? flips[i / 8] : 0)) >> i % 8 * 4 & 15];
  return arena_printf(a, "%u'h%s%s", width, 4 * count < width ? "..." : "", digits);
}

void recording_fail(transcript *t, const netlist *n, const uint32_t *data) {
  const uint32_t *ours = data + 2, *wrong = ours + window_output_rows(n);
  arena a = {0};
  array_each (output, n->outputs) {
    uint32_t width = netlist_width(n, output->value), any = 0;
    for (uint32_t limb = 0; limb < limb_count(width); limb++)
      any |= wrong[limb];
    if (any) {
      const char *message =
          arena_printf(&a, "just before %s, %s is %s, but the recording has %s",
                       literal_time_text(&a, n, (uint64_t)data[1] << 32 | data[0]), output->name,
                       hex_of(&a, ours, NULL, width), hex_of(&a, ours, wrong, width));
      transcript_fail(t, message, strlen(message));
    }
    ours += limb_count(width);
    wrong += limb_count(width);
  }
  arena_free(&a);
}

bool recording_report(const job *j, taro_error *error) {
  recording_log *log = j->sim->recordings;
  if (!log)
    return true;
  char *notes[] = {log->unknown, log->gap};
  for (size_t i = 0; i < sizeof notes / sizeof *notes; *notes[i++] = '\0')
    if (*notes[i])
      simulation_note(j->sim, "%s", notes[i]);
  return !j->target->binding.checked || recording_draw_mismatches(j, error);
}
