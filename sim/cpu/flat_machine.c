/* It takes one lane at a time, whose states stay in their slots until it stops. */
#include "sim/cpu/flat_machine.h"

typedef uint32_t word;
typedef uint32_t bit;

typedef struct {
  word *rows;
  size_t pitch; /* from one row to the next */
  const kernel_window *window;
  unsigned lane;
  const flat_machine *machine;
} place;

/* The prelude for the kernels' common text, which says when a lane steps. */
#define INLINE static inline
#define OUTLINE static
#define RECORD_ROWS (p.machine->recipe->layout.record_rows)
#define WRITES_PAGES (p.machine->recipe->layout.paged_writes)
#define ROW_LIVE (ROW_REPORT + REPORT_ENDED)
#define ROW_DONE (ROW_REPORT + REPORT_DONE)
#define ROW_RECORDED (ROW_REPORT + REPORT_RECORDS)
#define ROW_ASKS (p.machine->recipe->layout.asks_row)
#define ROW_REPLY (p.machine->recipe->layout.reply_row)
#define ROW_WINDOW (p.machine->recipe->layout.states[p.machine->recipe->flat.window].row)
#define ROW_CAUSES (p.machine->recipe->layout.states[p.machine->recipe->flat.causes].row)
#define TALLY(window, counter, amount) ((window)->tally->counter += (amount))
#define K(value) ((word)(value))
#define B(value) ((bit)(value))
#define NOT(a) ((a) ^ 1U)
#define WORD(a) (a)
#define EQ(a, b) ((bit)((a) == (b)))
#define LTU(a, b) ((bit)((a) < (b)))
#define BIT(a, index) ((a) >> (index)&1U)
#define MUX(select, a, b) ((select) ? (a) : (b))
#define MULHI(a, b) ((word)((uint64_t)(a) * (b) >> 32))
#define LOAD(p, row) (p).rows[(row) * (p).pitch]
#define STORE(p, row, value) (LOAD(p, row) = (value))
#include "sim/fusion/kernel/common.inc"
#undef B

static size_t in_buffer(place p, word row) {
  return (size_t)row * p.window->lanes + p.lane;
}

static word read_stimulus(place p, word row) {
  bool is_inside = row < (uint64_t)p.window->cycles * p.machine->stimulus_rows;
  return is_inside ? p.window->stimulus[in_buffer(p, row)] : 0;
}

static word run_wide(op_code op, word *own, uint32_t counts) {
  int limbs = (int)(counts >> 16), b_limbs = (int)(counts & 0xffff);
  flat_wide at = flat_wide_slots(counts >> 16, counts & 0xffff);
  word *a = own + at.a, *b = own + at.b, *result = own + at.result, *scratch = own + at.scratch;
  if (op == OP_MUL)
    wide_mul(result, a, b, limbs);
  else if (op == OP_POW)
    wide_pow(result, a, b, b_limbs, scratch, limbs);
  else
    wide_divide(op == OP_DIVU ? result : scratch, op == OP_DIVU ? scratch : result, a, b,
                scratch + limbs, limbs);
  return 0;
}

static const uint32_t *write_rows(place p, const word *slots, const uint32_t *at, size_t count) {
  for (; count > 0; count--, at += 4) {
    word *stored = &LOAD(p, (size_t)at[0] + slots[at[1]]);
    *stored ^= (*stored ^ slots[at[2]]) & slots[at[3]];
  }
  return at;
}

static const uint32_t *write_pages(place p, const word *slots, const uint32_t *at, size_t count) {
  for (; count > 0; count--, at += 5)
    kernel_write_paged(p.window, p.lane, at[0] >> 2, at[0] & 3, slots[at[1]], slots[at[2]],
                       slots[at[3]], slots[at[4]]);
  return at;
}

static const uint32_t *write_buffer(place p, word *buffer, const word *slots, const uint32_t *at,
                                    size_t count) {
  size_t lanes = p.window->lanes;
  for (; count > 0; count--, at += 3)
    buffer[(at[0] + slots[at[1]]) * lanes + p.lane] = slots[at[2]];
  return at;
}

/* The arguments, as FLAT_OPERATORS names them. */
#define a slots[at[1]]
#define b slots[at[2]]
#define c slots[at[3]]
#define B at[2]
#define C at[3]

static void run_variant(place p, word *slots, const uint32_t *at) {
  for (;;) {
    flat_op op = at[0];
    size_t count = at[1];
    at += 2;
    switch (op) {
#define X(name, arguments, slot_arguments, value)                                                  \
  case FLAT_##name:                                                                                \
    do {                                                                                           \
      word made = (value);                                                                         \
      slots[at[0]] = made;                                                                         \
      at += 1 + (arguments);                                                                       \
    } while (--count);                                                                             \
    break;
      FLAT_OPERATORS(X)
#undef X
    case FLAT_WRITE:
      at = write_rows(p, slots, at, count);
      break;
    case FLAT_WRITE_PAGED:
      at = write_pages(p, slots, at, count);
      break;
    case FLAT_WRITE_TRACE:
      at = write_buffer(p, p.window->trace, slots, at, count);
      break;
    case FLAT_WRITE_RECORD:
      at = write_buffer(p, p.window->records, slots, at, count);
      break;
    case FLAT_SKIP:
      at += slots[at[0]] ? 1 : 1 + count;
      break;
    case FLAT_END:
      return;
    }
  }
}

static void advance(place p, word *slots) {
  const flat_program *program = &p.machine->recipe->flat;
  const layout_state *states = p.machine->recipe->layout.states;
  size_t count = arrlenu(states);
  for (size_t i = 0; i < count; i++)
    slots[i] = LOAD(p, states[i].row);
  do {
    uint32_t variant = 0;
    while (variant < program->wanted_count && !slots[program->wants[variant]])
      variant++;
    run_variant(p, slots, program->code + program->starts[variant]);
    TALLY(p.window, steps[variant], program->causes != NO_INDEX);
  } while (may_step(p, slots[program->live], slots[program->done], slots[program->recorded]));
  if (program->has_sample)
    run_variant(p, slots, program->code + program->starts[0]);
  for (size_t i = 0; i < count; i++)
    STORE(p, states[i].row, slots[i]);
}

void flat_evaluate(const flat_machine *m, uint32_t *slots, const kernel_window *launch) {
  const lane_layout *layout = &m->recipe->layout;
  for (unsigned lane = 0; lane < launch->lanes; lane++) {
    unsigned within = lane % m->tile_lanes;
    place p = {launch->tiles + (lane - within) * layout->rows + within, m->tile_lanes, launch, lane,
               m};
    open_window(p);
    if (is_ready(p))
      advance(p, slots);
    if (m->recipe->flat.causes != NO_INDEX)
      TALLY_CAUSES(launch, LOAD(p, ROW_CAUSES));
    for (uint32_t row = 0; row < layout->report_rows; row++)
      launch->report[in_buffer(p, row)] = reported(p, row);
  }
}
