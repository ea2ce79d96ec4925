/* An instant of the recording at which an input changes becomes a point. Where a clock and data
 * change together it becomes two, so that the edge comes first, as it did before a testbench's
 * non-blocking assignment. A point's outputs are those that the recording had just before it. */
#include "sim/stimulus/recording_player.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/netlist/window.h"
#include "waves/vcd_reader.h"

/* One point that has been given out, one that waits for its successor's tick, and an instant's two.
 */
enum { QUEUE = 4 };
#define SECOND UINT64_C(1000000000000000) /* in femtoseconds */

typedef struct {
  const vcd_value *value;
  uint32_t width;
  size_t bit;    /* its first, in the rows of a point */
  uint32_t port; /* an input, or NO_INDEX */
  uint32_t next; /* one more than the next field of the same code, or 0 */
} port_field;

struct player {
  arena arena;
  recording_set *set;
  const test *test;
  vcd_reader *reader;
  port_match match;
  port_field *fields;
  uint32_t *first_fields; /* for each code, as port_field.next */
  uint32_t rows, input_rows, output_rows;
  uint32_t *clock_mask; /* over the inputs' rows */
  bool has_clocks, has_own_time;
  uint32_t main_row;          /* of the main clock, or NO_INDEX if it is not recorded */
  uint64_t unit, tick_length; /* in femtoseconds */
  uint64_t limit, rises;

  uint32_t *now, *before; /* rows, after this instant and after the one before */
  recorded_point queue[QUEUE];
  uint64_t made, given;
  bool ended, noted_unknown, noted_gap;
};

static uint64_t femtoseconds(int power) {
  uint64_t length = 1;
  for (int i = NETLIST_MIN_TIME_UNIT; i < power; i++)
    length *= 10;
  return length;
}

/* Sources without a timescale count in seconds for Icarus, and in picoseconds for Verilator. */
static void choose_unit(player *p) {
  const netlist *n = p->set->bound->netlist;
  p->unit = vcd_reader_header(p->reader)->femtoseconds;
  if (p->unit == 0 || (p->unit == SECOND && n->time_unit == -12 && n->time_precision == -12))
    p->unit = femtoseconds(n->time_unit);
  p->tick_length = femtoseconds(n->time_precision);
}

/* Gives each port's first row, with the outputs after the inputs. */
static uint32_t *lay_out_rows(player *p) {
  const netlist *n = p->set->bound->netlist;
  const binding *b = &p->set->bound->binding;
  uint32_t inputs = array_count(n->inputs), row = 0;
  uint32_t *first = arena_new(&p->arena, uint32_t, inputs + array_count(n->outputs));
  p->clock_mask = arena_new(&p->arena, uint32_t, p->input_rows);
  p->main_row = NO_INDEX;
  const node *counted = &n->nodes[b->cycle == CYCLE_SIGNAL ? b->counted : NO_NODE];
  for (uint32_t i = 0; i < inputs; i++) {
    if (b->drives[i].kind != DRIVE_STREAM)
      continue;
    first[i] = row;
    p->has_clocks |= p->clock_mask[row] = p->set->bound->recorded_clocks[i];
    if (b->cycle == CYCLE_SIGNAL && counted->op == OP_INPUT && counted->index == i)
      p->main_row = row;
    row += limb_count(n->inputs[i].width);
  }
  row += 2;
  for (uint32_t i = 0; i < array_count(n->outputs); i++) {
    first[inputs + i] = row;
    row += limb_count(netlist_width(n, n->outputs[i].value));
  }
  return first;
}

static void place_parts(player *p) {
  const vcd_header *header = vcd_reader_header(p->reader);
  const uint32_t *first = lay_out_rows(p);
  uint32_t inputs = array_count(p->set->bound->netlist->inputs);
  p->fields = arena_new(&p->arena, port_field, array_count(p->match.parts));
  p->first_fields = arena_new(&p->arena, uint32_t, array_count(header->codes));
  for (uint32_t i = 0; i < array_count(p->match.parts); i++) {
    port_bits part = p->match.parts[i];
    p->fields[i] =
        (port_field){vcd_reader_watch(p->reader, part.code), header->codes[part.code].width,
                     (size_t)32 * first[part.port + part.is_output * inputs] + part.lsb,
                     part.is_output ? NO_INDEX : part.port, p->first_fields[part.code]};
    p->first_fields[part.code] = i + 1;
  }
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static vcd_reader *open_reader(const char *path, taro_error *error) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    error_set(error, TARO_BAD_INPUT, "%s is not a plain file, and a recording is read repeatedly",
              path);
    return NULL;
  }
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    error_from_errno(error, errno, "read", path);
  return descriptor < 0 ? NULL : vcd_reader_open(descriptor, path, error);
}

player *player_open(recording_set *set, const test *t, uint64_t limit, taro_error *error) {
  const netlist *n = set->bound->netlist;
  const binding *b = &set->bound->binding;
  arena a = {0};
  player *p = arena_new(&a, player, 1);
  *p = (player){a,
                set,
                t,
                open_reader(t->recording, error),
                .rows = window_stimulus_rows(n, b),
                .input_rows = window_input_rows(n, b),
                .output_rows = b->checked ? window_output_rows(n) : 0,
                .has_own_time = b->clock_count > 0,
                .limit = limit};
  if (!p->reader || !recording_find_ports(set->bound, t, player_header(p), &p->match, error)) {
    player_close(p);
    return NULL;
  }
  choose_unit(p);
  place_parts(p);
  p->now = arena_new(&p->arena, uint32_t, p->rows);
  p->before = arena_new(&p->arena, uint32_t, p->rows);
  for (int i = 0; i < QUEUE; i++)
    p->queue[i].rows = arena_new(&p->arena, uint32_t, p->rows);
  return p;
}

void player_close(player *p) {
  if (!p)
    return;
  vcd_reader_close(p->reader);
  arrfree(p->match.parts);
  arena a = p->arena;
  arena_free(&a);
}

const vcd_header *player_header(const player *p) {
  return vcd_reader_header(p->reader);
}

const port_match *player_ports(const player *p) {
  return &p->match;
}

static void put_bits(uint32_t *rows, size_t bit, const uint32_t *limbs, uint32_t width) {
  rows += bit / 32;
  for (uint32_t done = 0; done < width; done += 32, rows++, limbs++) {
    uint64_t ones = width - done < 32 ? (1U << (width - done)) - 1 : UINT32_MAX;
    uint64_t mask = ones << bit % 32, value = (uint64_t)*limbs << bit % 32;
    rows[0] = (rows[0] & ~(uint32_t)mask) | (uint32_t)value;
    if (mask >> 32)
      rows[1] = (rows[1] & ~(uint32_t)(mask >> 32)) | (uint32_t)(value >> 32);
  }
}

/* Returns true, for the player's own flag that it need not try again. */
static bool note_first(const player *p, recording_note *note, uint64_t line, const char *text) {
  pthread_mutex_lock(&p->set->lock);
  if (!note->is_made)
    snprintf(note->text, sizeof note->text, "%s:%" PRIu64 ": %s", p->test->recording, line, text);
  note->is_made = true;
  pthread_mutex_unlock(&p->set->lock);
  return true;
}

static bool is_known(const port_field *at) {
  for (uint32_t done = 0; done < at->width; done += 32)
    if (~at->value->known[done / 32] << (at->width - done < 32 ? 32 - (at->width - done) : 0))
      return false;
  return true;
}

static void apply_instant(player *p, const vcd_instant *instant) {
  for (uint32_t i = 0; i < instant->count; i++)
    for (uint32_t next = p->first_fields[instant->codes[i]]; next;
         next = p->fields[next - 1].next) {
      const port_field *at = &p->fields[next - 1];
      put_bits(p->now, at->bit, at->value->bits, at->width);
      if (at->port == NO_INDEX)
        put_bits(p->now + p->output_rows, at->bit, at->value->known, at->width);
      else if (!p->noted_unknown && !is_known(at))
        p->noted_unknown = note_first(p, &p->set->unknown, at->value->line,
                                      arena_printf(&p->arena, "x and z, as in %s here, drive 0",
                                                   p->set->bound->netlist->inputs[at->port].name));
    }
  if (!instant->off_line)
    return;
  memset(p->now + p->rows - p->output_rows, 0, p->output_rows * sizeof *p->now);
  if (!p->noted_gap)
    p->noted_gap = note_first(p, &p->set->gap, instant->off_line,
                              "from $dumpoff to $dumpon the inputs and clocks are held, so the "
                              "design may go on from another state than it had");
}

/* With the data as they were before the instant, if `only_clocks`. */
static void add_point(player *p, recorded_point made, bool only_clocks) {
  recorded_point *point = &p->queue[p->made++ % QUEUE];
  uint32_t *rows = made.rows = point->rows;
  *point = made;
  memcpy(rows, p->before, p->rows * sizeof *rows);
  for (uint32_t row = 0; row < p->input_rows; row++)
    if (!only_clocks || p->clock_mask[row])
      rows[row] = p->now[row];
  if (!made.is_checked)
    memset(rows + p->rows - p->output_rows, 0, p->output_rows * sizeof *rows);
}

/* Before the first rise, a simulator with four states may have seen an edge from x to a reset. */
static void add_points(player *p, const vcd_instant *instant, uint64_t tick) {
  bool clocks = false, data = false;
  for (uint32_t row = 0; row < p->input_rows; row++)
    *(p->clock_mask[row] ? &clocks : &data) |= p->now[row] != p->before[row];
  if (!clocks && !data && !instant->is_last)
    return;
  recorded_point point = {tick, instant->time, instant->line,
                          .is_checked = (clocks || !p->has_clocks || instant->is_last) &&
                                        (p->rises > 0 || p->main_row == NO_INDEX)};
  if (data && p->set->data_follows_clock && (clocks || p->has_own_time)) {
    add_point(p, point, true);
    point.is_checked = false;
  }
  add_point(p, point, false);
  p->rises += p->main_row != NO_INDEX && p->now[p->main_row] > p->before[p->main_row];
}

static bool read_instant(player *p, taro_error *error) {
  vcd_instant instant;
  if (!vcd_reader_advance(p->reader, &instant, error))
    return false;
  unsigned __int128 tick = (unsigned __int128)instant.time * p->unit / p->tick_length;
  if (tick >= UINT64_MAX)
    return error_set(error, TARO_BAD_INPUT,
                     "%s:%" PRIu64 ": this time is beyond 2^64 ticks of the design's precision",
                     p->test->recording, instant.line);
  if (p->made == 0 && instant.count == 0 && instant.is_last && p->match.parts)
    return error_set(error, TARO_BAD_INPUT,
                     "%s:%" PRIu64 ": the file ends before any value of a port", p->test->recording,
                     instant.line);
  apply_instant(p, &instant);
  if (p->made > 0)
    add_points(p, &instant, (uint64_t)tick);
  else if (instant.count > 0 || !p->match.parts) /* the first values hold from time zero */
    add_point(p, (recorded_point){0, instant.time, .line = instant.line}, false);
  memcpy(p->before, p->now, p->rows * sizeof *p->now);
  p->ended = instant.is_last || p->rises >= p->limit;
  return true;
}

bool player_next(player *p, const recorded_point **point, taro_error *error) {
  while (!p->ended && p->made < p->given + 2)
    if (!read_instant(p, error))
      return false;
  *point = p->given < p->made ? &p->queue[p->given++ % QUEUE] : NULL;
  uint64_t next = p->given < p->made ? p->queue[p->given % QUEUE].tick : UINT64_MAX;
  if (*point)
    memcpy((*point)->rows + p->input_rows, &next, sizeof next);
  return true;
}
