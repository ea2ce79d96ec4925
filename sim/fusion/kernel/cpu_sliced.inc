/* The sliced form on the CPU. A slot is a vector, and a tile has 32 *parts*, each a tile of the
 * word form: bit j of a slot's element e belongs to lane e of part j. */

typedef struct {
  const kernel_window *window;
  const kernel_bytecode *bytecode;
  unsigned lane, parts; /* its first lane, and how many of its parts have any */
  word *slots, *cells, *ports;
} tile;

INLINE place part_of(tile t, unsigned part) {
  return place_of(t.window, t.lane + part * TILE_LANES);
}

INLINE int is_zero(word a) {
  return LANES_OF(NOT(EQ(a, K(0)))) == 0;
}

#if defined __AVX512F__
#define LOOK_UP(lut, a, b, c)                                                                      \
  ((word)__builtin_ia32_pternlogd512_mask((signed_word)(a), (signed_word)(b), (signed_word)(c),    \
                                          lut, 0xffff))
#else
INLINE word look_up_two(unsigned lut, word b, word c) {
  const word by_lut[] = {K(0),  ~(b | c), ~b & c, ~b,     b & ~c, ~c,     b ^ c, ~(b & c),
                         b & c, ~(b ^ c), c,      ~b | c, b,      b | ~c, b | c, K(~0U)};
  return by_lut[lut];
}

INLINE word LOOK_UP(unsigned lut, word a, word b, word c) {
  unsigned low = lut & 15, high = lut >> 4;
  if (high == 15)
    return a | look_up_two(low, b, c);
  if (high == 0)
    return ~a & look_up_two(low, b, c);
  return look_up_two(low, b, c) ^ (a & look_up_two(low ^ high, b, c));
}
#endif

/* Swaps the bits of `low` whose index has `step` set with those of `high` whose index has not. */
INLINE void swap_bits(word *low, word *high, unsigned step) {
  word kept = K(~0U / ((1U << step) + 1));
  word merged = LOOK_UP(0xca, kept, *low, *high << step);
  *high = LOOK_UP(0xca, kept, *low >> step, *high);
  *low = merged;
}

/* Transposes the 32 by 32 bits in each element, in two passes that fit the registers. */
OUTLINE void transpose(word rows[32]) {
  for (int i = 0; i < 8; i++) {
    word a = rows[i], b = rows[i + 8], c = rows[i + 16], d = rows[i + 24];
    swap_bits(&a, &c, 16), swap_bits(&b, &d, 16), swap_bits(&a, &b, 8), swap_bits(&c, &d, 8);
    rows[i] = a, rows[i + 8] = b, rows[i + 16] = c, rows[i + 24] = d;
  }
  for (word *r = rows; r < rows + 32; r += 8) {
    word a = r[0], b = r[1], c = r[2], d = r[3], e = r[4], f = r[5], g = r[6], h = r[7];
    swap_bits(&a, &e, 4), swap_bits(&b, &f, 4), swap_bits(&c, &g, 4), swap_bits(&d, &h, 4);
    swap_bits(&a, &c, 2), swap_bits(&b, &d, 2), swap_bits(&e, &g, 2), swap_bits(&f, &h, 2);
    swap_bits(&a, &b, 1), swap_bits(&c, &d, 1), swap_bits(&e, &f, 1), swap_bits(&g, &h, 1);
    r[0] = a, r[1] = b, r[2] = c, r[3] = d, r[4] = e, r[5] = f, r[6] = g, r[7] = h;
  }
}

/* Bit j is set if part j has one of these lanes. */
INLINE unsigned parts_with(word lanes) {
  unsigned parts = 0;
  each_lane(i) parts |= lanes[i];
  return parts;
}

/* Defined in tile.inc. */
INLINE void run_tile(tile t);

/* Makes the lanes that are ready the active ones, and returns whether there are any. */
OUTLINE int choose_lanes(tile t) {
  word active = K(0);
  for (unsigned part = 0; part < t.parts; part++)
    active |= MUX(is_ready(part_of(t, part)), K(1U << part), K(0));
  t.slots[SLOT_ZERO] = K(0);
  t.slots[SLOT_ACTIVE] = active;
  return !is_zero(active);
}

/* Whether the row's bit is set in an active lane. */
OUTLINE int any_active_has(tile t, unsigned row) {
  word lanes = K(0);
  for (unsigned part = 0; part < t.parts; part++)
    lanes |= (LOAD(part_of(t, part), row) & 1) << part;
  return !is_zero(lanes & t.slots[SLOT_ACTIVE]);
}

/* Only a GPU's launch has a deadline. */
INLINE int is_late(tile t) {
  return 0;
}

INLINE void count_step(tile t, unsigned variant, unsigned *count) {
  TALLY(t.window, steps[variant], 1);
}

INLINE void tally_steps(tile t, unsigned count) {}

OUTLINE void import_flops(tile t, const kernel_home *home) {
  const kernel_transfer *x = BYTECODE_ARRAY(t.bytecode, kernel_transfer, transfers);
  word bits[32] = {0};
  for (unsigned k = home->first_transfer; k < home->first_transfer + home->transfers; k++) {
    const unsigned *port = BYTECODE_ARRAY(t.bytecode, unsigned, ports) + 32 * x[k].port;
    for (unsigned part = 0; part < t.parts; part++)
      bits[part] = LOAD(part_of(t, part), x[k].row);
    transpose(bits);
    each_set(i, x[k].mask) {
      word *cell = t.cells + (port[i] - PLACE_CELL);
      if (port[i] >= PLACE_CELL)
        cell[0] = cell[home->turn_cells ? CELL_TURN : 0] = bits[i];
      else
        t.slots[port[i]] = bits[i];
    }
  }
}

OUTLINE void export_flops(tile t, const kernel_home *home, unsigned turn) {
  const kernel_transfer *x = BYTECODE_ARRAY(t.bytecode, kernel_transfer, transfers);
  unsigned parts = parts_with(t.slots[SLOT_ACTIVE]);
  word bits[32];
  for (unsigned k = home->first_transfer; k < home->first_transfer + home->transfers; k++) {
    const unsigned *port = BYTECODE_ARRAY(t.bytecode, unsigned, ports) + 32 * x[k].port;
    for (unsigned i = 0; i < 32; i++)
      bits[i] = port[i] >= PLACE_CELL ? t.cells[port[i] - PLACE_CELL + turn] : t.slots[port[i]];
    transpose(bits);
    each_set(part, parts) {
      place p = part_of(t, part);
      p.active = BIT(t.slots[SLOT_ACTIVE], part);
      KEEP(p, x[k].row, (LOAD(p, x[k].row) & ~x[k].mask) | (bits[part] & x[k].mask));
    }
  }
}

/* Only a GPU holds flops between runs. */
INLINE const kernel_home *begin_run(tile t) {
  return 0;
}

INLINE void end_run(tile t, const kernel_home *home, unsigned turn) {
  export_flops(t, home, turn);
}

/* The active lanes in which an entry's tested slot is set. */
INLINE word tested(tile t, const unsigned short *x) {
  return (t.slots[x[0]] ^ -(x[1] & 1U)) & t.slots[SLOT_ACTIVE];
}

INLINE unsigned long_operand(const unsigned short *x) {
  return x[2] | (unsigned)x[3] << 16;
}

/* Returns whether a lane must stop. */
OUTLINE int run_task(tile t, const unsigned short *x, unsigned inputs, unsigned outputs,
                     int task(place, const unsigned *, const word *, word *)) {
  const unsigned *port = BYTECODE_ARRAY(t.bytecode, unsigned, ports) + 32 * long_operand(x);
  word enabled = tested(t, x);
  if (is_zero(enabled))
    return 0;
  int stops = 0;
  word *bits = t.ports;
  for (unsigned k = 0; k < inputs; k++, port += 32, bits += 32) {
    for (unsigned i = 0; i < 32; i++)
      bits[i] = t.slots[port[i] >> 1] ^ -(port[i] & 1);
    transpose(bits);
  }
  each_set(part, parts_with(enabled)) {
    place p = part_of(t, part);
    p.active = BIT(enabled, part);
    stops |= task(p, port + 32 * outputs, t.ports + part, bits + part);
  }
  for (unsigned k = 0; k < outputs; k++, port += 32, bits += 32) {
    transpose(bits);
    for (unsigned i = 0; i < 32; i++)
      t.slots[port[i] >> 1] = bits[i];
  }
  return stops;
}

INLINE word *cell_of(tile t, const kernel_variant *variant, unsigned cell, unsigned turn) {
  return &t.cells[cell < t.bytecode->homes[variant->home].turn_cells ? cell ^ turn : cell];
}

#define LUT(result, lut, a, b, c) r[result] = LOOK_UP(lut, r[a], r[b], r[c]);
#define PATTERN_CASE(number, leaves, luts)                                                         \
  case ENTRY_PATTERN + number:                                                                     \
    do {                                                                                           \
      word r[7] = {0};                                                                             \
      _Pragma("GCC unroll 7") for (int i = 0; i < leaves; i++) r[i] = slots[x[1 + i]];             \
      luts slots[x[0]] = r[0];                                                                     \
      x += 1 + leaves;                                                                             \
    } while (--count);                                                                             \
    break;
#define TASK_CASE(shape, inputs, outputs)                                                          \
  case shape:                                                                                      \
    raised |= run_task(t, x, inputs, outputs, word_task_##shape) ? RAISED_STOPS : 0;               \
    break;

/* Returns the flags that it has raised. */
OUTLINE unsigned take_step(tile t, const kernel_variant *variant, unsigned turn, unsigned step) {
  unsigned raised = 0;
  kernel_stream stream = BYTECODE_ARRAY(t.bytecode, kernel_stream, streams)[variant->first_stream];
  const unsigned *header = BYTECODE_ARRAY(t.bytecode, unsigned, headers) + stream.header;
  const unsigned short *x = BYTECODE_ARRAY(t.bytecode, unsigned short, operands) + stream.operand;
  for (word *slots = t.slots;; header++) {
    unsigned count = HEADER_NUMBER(*header);
    switch (HEADER_KIND(*header)) {
      PATTERNS(PATTERN_CASE, LUT)
    case ENTRY_FETCH:
      for (; count; count--, x += 4)
        slots[x[0]] = *cell_of(t, variant, long_operand(x), turn);
      break;
    case ENTRY_SPILL:
      for (; count; count--, x += 4)
        *cell_of(t, variant, long_operand(x), turn) = slots[x[0]];
      break;
    case ENTRY_WORD_TASK:
      switch (x[1] / 2) { WORD_TASKS(TASK_CASE) }
      x += 4;
      break;
    case ENTRY_RAISE:
      raised |= (unsigned)!is_zero(tested(t, x)) << x[2];
      x += 4;
      break;
    case ENTRY_CHECK:
      if (!is_zero(tested(t, x)))
        return RAISED_GIVES_UP;
      x += 4;
      break;
    default:
      return raised;
    }
  }
}

void taro_evaluate(const kernel_window *window) {
  word *scratch = (word *)window->cells;
  for (unsigned lane = 0; lane < window->lanes; lane += 32 * TILE_LANES) {
    unsigned parts = (window->lanes - lane - 1) / TILE_LANES + 1;
    tile t = {window,          window->bytecode,       lane, parts < 32 ? parts : 32, scratch,
              scratch + SLOTS, scratch + SLOTS + CELLS};
    for (unsigned part = 0; part < t.parts; part++)
      open_window(part_of(t, part));
    run_tile(t);
    for (unsigned part = 0; part < t.parts; part++)
      write_report(part_of(t, part));
  }
}
