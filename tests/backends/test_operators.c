/* Every operator gives the interpreter's value, at widths from 1 to 300 and on corner values.
 *
 * Compiling them all takes minutes, so one seed tries every operator at the widths next to a
 * limb's edge, and at each other width a share of them. Any SHARES seeds in a row cover all. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/backends/lockstep.h"
#include "tests/netlist/random_logic.h"

enum { WIDEST = 300, SHARES = 13, MOST_ROWS = 400 };

typedef struct {
  netlist *netlist;
  dice dice;
  node_id operands[WIDEST + 1][2]; /* inputs, by width */
} pack;

static node_id operand(pack *p, uint32_t width, int side) {
  node_id *leaf = &p->operands[width][side];
  if (*leaf == NO_NODE)
    *leaf =
        add_input(p->netlist, arena_printf(&p->netlist->arena, "%c%u", "ab"[side], width), width);
  return *leaf;
}

static node make_node(pack *p, op_code op, uint32_t width) {
  dice *d = &p->dice;
  const uint32_t others[] = {width, dice_between(d, 1, 10), dice_between(d, 1, 70)};
  uint32_t other = dice_pick(d, others);
  node_id a = operand(p, width, 0);
  switch (op_table[op].shape) {
  case SHAPE_SHIFT:
    return (node){op, width, {a, operand(p, other, 1)}, 0};
  case SHAPE_COMPARE:
    return (node){op, 1, {a, operand(p, width, 1)}, 0};
  case SHAPE_REDUCE:
    return (node){op, 1, {a}, 0};
  case SHAPE_MUX:
    return (node){op, width, {operand(p, 1, 1), a, operand(p, width, 1)}, 0};
  case SHAPE_CONCAT:
    return (node){op, width + other, {a, operand(p, other, 1)}, 0};
  case SHAPE_SLICE:
    other = dice_below(d, width);
    return (node){op, dice_between(d, 1, width - other), {a}, other};
  case SHAPE_EXTEND:
    return (node){op, width + other, {a}, 0};
  default:
    return (node){op, width, {a, op_table[op].arity == 2 ? operand(p, width, 1) : NO_NODE}, 0};
  }
}

static void add_case(pack *p, node x) {
  netlist *n = p->netlist;
  node_id id = netlist_add_exact(n, x);
  add_output(
      n, arena_printf(&n->arena, "%u:%s", array_count(n->outputs), printed_expression(n, id)), id);
}

/* Now and then with a constant too, since that takes other paths through the optimiser. */
static void add_cases(pack *p, op_code op, uint32_t width) {
  node x = make_node(p, op, width);
  add_case(p, x);
  if (op_table[op].arity < 2 || !dice_one_in(&p->dice, 4))
    return;
  node_id *fixed = &x.args[op_table[op].arity - (dice_one_in(&p->dice, 4) ? 2 : 1)];
  *fixed = logic_constant(&(random_logic){.netlist = p->netlist, .dice = &p->dice},
                          netlist_width(p->netlist, *fixed));
  add_case(p, x);
}

/* Leaves the pack empty. */
static bool pack_agrees(pack *p, const subject *tested) {
  netlist *n = p->netlist;
  drive *drives = arena_new(&n->arena, drive, array_count(n->inputs));
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    drives[i].kind = DRIVE_STREAM;
  binding b = {
      .drives = drives, .clocks = &(waveform){false, 1, 1, 1}, .clock_count = 1, .trace = true};
  trial t = {.netlist = n,
             .binding = &b,
             .seed = dice_word(&p->dice),
             .lanes = 67,
             .windows = 1,
             .cycles = 16};
  taro_error error;
  bool ok = lockstep_run(tested, &t, &error);
  if (!ok)
    printf("TARO_TEST_SEED=%" PRIu64 " TARO_TEST_COUNT=1: %s\n", p->dice.seed, error.message);
  netlist_destroy(n);
  *p = (pack){.dice = p->dice};
  return ok;
}

static bool is_tried(uint64_t seed, op_code op, uint32_t width) {
  bool at_edge = width <= 2 || (width <= 65 && (width + 1) % 32 <= 2);
  return at_edge || (seed + op + width) % SHARES == 0;
}

static uint32_t count_failures(const subject *tested, uint64_t seed) {
  pack p = {.dice = {seed, 0}};
  uint32_t failures = 0;
  for (uint32_t width = 1; width <= WIDEST; width++) {
    if (!p.netlist)
      p.netlist = netlist_create();
    for (op_code op = OP_NOT; op < OP_COUNT; op++)
      if (is_tried(seed, op, width))
        add_cases(&p, op, width);
    if (width == WIDEST || window_output_rows(p.netlist) > MOST_ROWS)
      failures += !pack_agrees(&p, tested);
  }
  return failures;
}

static void operators_agree(void **tested) {
  seed_range seeds = dice_seeds(1);
  uint32_t failures = 0;
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
    failures += count_failures(*tested, seed);
  assert_int_equal(failures, 0);
}

int main(int argc, char **argv) {
  subject tested;
  int status = subject_choose(argc, argv, &tested);
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(operators_agree, &tested)};
  return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
