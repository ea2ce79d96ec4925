/* Stimulus from recordings: a window client that plays them, and a sink for their mismatches. */
#include <string.h>
#include <sys/resource.h>

#include "sim/base/clock.h"
#include "sim/bind/names.h"
#include "sim/engine/batch.h"
#include "sim/options/literal.h"
#include "sim/stimulus/stimulus.h"

enum { MOST_OPEN_FILES = 4096, SHOWN_DIGITS = 64 };

/* Neighbouring lanes of one test, which share a player. */
typedef struct {
  player *player;
  uint32_t first, end;
} lane_group;

typedef struct {
  window_client client;
  recording_set *set;
  lane_group *groups; /* an stb_ds array */
} recording_client;

static void note_ports(const bound_design *bound, const player *p, note_list *notes) {
  const netlist *n = bound->netlist;
  const char *path = bound->tests->recording;
  const port_match *match = player_ports(p);
  const char *scope_path = player_header(p)->scopes[match->scope].path;
  notes_add(notes, "inputs from %s%s%s%s", path, *scope_path ? ", scope " : "", scope_path,
            array_count(bound->tests) > 1 ? ", and the other tests' files" : "");
  const char *absent = NULL;
  for (uint32_t i = 0; bound->binding.checked && i < array_count(n->outputs); i++) {
    bool found = false;
    array_each (part, match->parts)
      found |= part->is_output && part->port == i;
    absent = found ? absent : names_append(&notes->arena, absent, n->outputs[i].name);
  }
  if (absent)
    notes_add(notes, "warning: %s lacks these outputs, so they are not checked: %s", path, absent);
}

bool recording_begin(recording_set *set, note_list *notes, taro_error *error) {
  const bound_design *bound = set->bound;
  size_t bytes = window_input_rows(bound->netlist, &bound->binding) * sizeof(uint32_t);
  array_each (t, bound->binding.recorded ? bound->tests : NULL) {
    player *p = player_open(set, t, t->cycles ?: UINT64_MAX, error);
    const recorded_point *first = NULL;
    bool ok = p && player_next(p, &first, error);
    if (ok)
      t->first_inputs = arena_copy(&bound->netlist->arena, first->rows, bytes);
    if (ok && t == bound->tests)
      note_ports(bound, p, notes);
    player_close(p);
    if (!ok)
      return test_blame(t, error);
  }
  return true;
}

void recording_pass_notes(recording_set *set, note_list *notes) {
  char *texts[] = {set->unknown.text, set->gap.text};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; *texts[i++] = '\0')
    if (*texts[i])
      notes_add(notes, "%s", texts[i]);
}

static void close_players(window_client *client) {
  recording_client *c = (recording_client *)client;
  array_each (group, c->groups)
    player_close(group->player);
  arrfree(c->groups);
}

/* A window counts recorded points, of which a cycle has several. So only the players know when the
 * lanes reach their limits. */
static bool open_players(window_client *client, frame *f) {
  recording_client *c = (recording_client *)client;
  batch *b = f->batch;
  double start = clock_seconds();
  close_players(client);
  b->limit = UINT64_MAX;
  for (uint32_t lane = 0, end = 0; lane < b->count; lane = end) {
    const lane_order *order = &b->orders[lane];
    while (end < b->count && b->orders[end].test == order->test &&
           b->orders[end].limit == order->limit)
      end++;
    lane_group group = {player_open(c->set, order->test, order->limit, &f->error), lane, end};
    if (!group.player)
      return false;
    arrput(c->groups, group);
  }
  batch_charge(f, TARO_PHASE_STIMULUS, start);
  return true;
}

static bool fill_lanes(frame *f, const lane_group *group, uint32_t *count) {
  size_t rows = f->batch->run->stimulus_rows, stride = f->batch->stride;
  for (*count = 0; *count < f->window.cycles; ++*count) {
    const recorded_point *point = NULL;
    if (!player_next(group->player, &point, &f->error))
      return false;
    if (!point)
      break;
    uint32_t *cells = f->window.stimulus + *count * rows * stride;
    for (size_t row = 0; row < rows; row++, cells += stride)
      for (uint32_t lane = group->first, end = group->end, word = point->rows[row]; lane < end;
           lane++)
        cells[lane] = word;
  }
  return true;
}

/* Shortens the window to as many points as the longest recording has left. */
static bool play_window(window_client *client, frame *f) {
  double start = clock_seconds();
  uint32_t most = 0;
  array_each (group, ((recording_client *)client)->groups) {
    uint32_t count = 0;
    if (!fill_lanes(f, group, &count))
      return false;
    most = count > most ? count : most;
  }
  f->window.cycles = most;
  batch_charge(f, TARO_PHASE_STIMULUS, start);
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

static bool take_mismatch(lane_sink *sink, frame *f, uint32_t lane, const uint32_t *record) {
  (void)sink;
  if (record[0] != RECORD_MISMATCH)
    return true;
  const netlist *n = f->batch->run->prepared->bound->netlist;
  const uint32_t *data = record + 1;
  const uint32_t *ours = data + 2, *wrong = ours + window_output_rows(n);
  arena a = {0};
  array_each (output, n->outputs) {
    uint32_t width = netlist_width(n, output->value), any = 0;
    for (uint32_t limb = 0; limb < limb_count(width); limb++)
      any |= wrong[limb];
    if (any) {
      const char *message =
          arena_printf(&a, "just before %s, %s is %s, but the recording has %s",
                       literal_time_text(&a, n, window_number(data)), output->name,
                       hex_of(&a, ours, NULL, width), hex_of(&a, ours, wrong, width));
      transcript_fail(&f->batch->transcripts[lane], message, strlen(message));
    }
    ours += limb_count(width);
    wrong += limb_count(width);
  }
  arena_free(&a);
  return true;
}

/* Each group of lanes in flight has a file open. */
static uint64_t most_lanes(const lane_source *source) {
  struct rlimit files = {0};
  getrlimit(RLIMIT_NOFILE, &files);
  uint64_t most = files.rlim_cur / 4 < MOST_OPEN_FILES ? files.rlim_cur / 4 + 1 : MOST_OPEN_FILES;
  return source->groups <= most ? 0 : most * source->smallest_group;
}

void recording_attach(recording_set *set, lane_run *run) {
  if (!set->bound->binding.recorded)
    return;
  recording_client c = {{sizeof c, .needs_abreast = true, .most_lanes = most_lanes(run->source),
                         .start = open_players, .before = play_window, .close = close_players},
                        .set = set};
  lane_run_add_client(run, &c.client);
  lane_run_add_sink(run, &(lane_sink){sizeof(lane_sink), .take_record = take_mismatch});
}
