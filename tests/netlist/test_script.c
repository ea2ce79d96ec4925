/* Random set-ups: a lane that plays a script must be left as by running all of set-up itself. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/interp/changes.h"
#include "sim/interp/demand.h"
#include "sim/interp/script.h"
#include "sim/netlist/mix.h"
#include "sim/netlist/verify.h"
#include "tests/netlist/random_logic.h"

enum { STATES = 5, MEMORIES = 3, DEPTH = 14, NESTING = 3, LANES = 6 };

typedef struct {
  netlist *n;
  dice d;
  node_id states[STATES], counters[NESTING];
  uint32_t odds; /* against a leaf being the seed */
  image *drawn;
  program *programs;
} maker;

static node_id any_value(maker *m, uint32_t width, int depth) {
  netlist *n = m->n;
  static const op_code ops[] = {OP_ADD, OP_XOR, OP_AND, OP_OR, OP_MUL};
  node_id id;
  uint32_t kind = dice_below(&m->d, depth ? 7 : 3);
  if (dice_one_in(&m->d, m->odds)) {
    id = netlist_add_slice(n, netlist_add_leaf(n, OP_SEED, 0), dice_below(&m->d, 32), 32);
  } else if (kind == 0) {
    id = netlist_add_const(n, 32, dice_word(&m->d));
  } else if (kind < 3) {
    id = kind == 1 ? dice_pick(&m->d, m->states) : dice_pick(&m->d, m->counters);
  } else if (kind == 3) {
    uint32_t index = dice_below(&m->d, MEMORIES);
    id = netlist_add_read(n, index, any_value(m, 4, depth - 1));
  } else {
    node_id a = any_value(m, width, depth - 1), b = any_value(m, width, depth - 1);
    id = kind == 4 ? netlist_add_mux(n, any_value(m, 1, depth - 1), a, b)
                   : netlist_add_binary(n, dice_pick(&m->d, ops), a, b);
  }
  return netlist_add_resize(n, id, width, true);
}

static void add_write(maker *m) {
  statement s = {.kind = STATEMENT_WRITE, .target = dice_below(&m->d, MEMORIES)};
  uint32_t width = m->n->memories[s.target].width;
  s.args[0] = any_value(m, 4, dice_one_in(&m->d, 4));
  s.args[1] = any_value(m, width, 2);
  s.args[2] = dice_one_in(&m->d, 3) ? any_value(m, width, 0) : netlist_add_ones(m->n, width);
  arrput(m->n->setup, s);
}

static void add_block(maker *m, int nesting);

/* Returns its index, for the caller to set its target. */
static uint32_t add_jump(maker *m, node_id condition) {
  add_statement(&m->n->setup, STATEMENT_JUMP, 0, condition);
  return array_count(m->n->setup) - 1;
}

static void add_branch(maker *m, int nesting) {
  uint32_t skip = add_jump(m, any_value(m, 1, 1));
  add_block(m, nesting + 1);
  if (dice_one_in(&m->d, 2)) {
    uint32_t leave = add_jump(m, netlist_add_ones(m->n, 1));
    m->n->setup[skip].target = leave + 1;
    add_block(m, nesting + 1);
    skip = leave;
  }
  m->n->setup[skip].target = array_count(m->n->setup);
}

static void add_loop(maker *m, int nesting) {
  netlist *n = m->n;
  node_id counter = m->counters[nesting];
  add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[counter].index, any_value(m, 4, 0));
  uint32_t top = array_count(n->setup);
  add_block(m, nesting + 1);
  uint32_t leave = dice_one_in(&m->d, 5) ? add_jump(m, any_value(m, 1, 1)) : NO_INDEX;
  add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[counter].index,
                netlist_add_binary(n, OP_ADD, counter, netlist_add_const(n, 4, 1)));
  add_statement(&n->setup, STATEMENT_JUMP, top, netlist_add_below(n, counter, 15));
  if (leave != NO_INDEX)
    n->setup[leave].target = array_count(n->setup);
}

static void add_block(maker *m, int nesting) {
  netlist *n = m->n;
  for (uint32_t count = dice_between(&m->d, 1, nesting ? 3 : 14); count > 0; count--) {
    uint32_t kind = dice_below(&m->d, nesting < NESTING ? 12 : 9);
    node_id leaf = dice_pick(&m->d, m->states);
    if (kind < 3) {
      add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[leaf].index,
                    any_value(m, netlist_width(n, leaf), 2));
    } else if (kind < 7) {
      add_write(m);
    } else if (kind == 7) {
      node_id enable = any_value(m, 1, 1);
      add_statement(
          &n->setup, STATEMENT_EFFECT,
          add_effect(n, REGION_PROCEDURE, EFFECT_PRINT, enable, "%h", any_value(m, 32, 2), NO_NODE),
          NO_NODE);
    } else if (kind == 8) {
      add_statement(&n->setup, STATEMENT_READMEMH, dice_below(&m->d, MEMORIES), any_value(m, 8, 0));
    } else if (kind == 9) {
      add_branch(m, nesting);
    } else {
      add_loop(m, nesting);
    }
  }
}

static void make(maker *m, uint64_t seed) {
  static const uint32_t widths[] = {8, 32, 40, 72}, odds[] = {5, 20, 80};
  *m = (maker){netlist_create(), .d = {seed, 0}};
  netlist *n = m->n;
  m->odds = dice_pick(&m->d, odds);
  for (int i = 0; i < STATES; i++)
    m->states[i] = add_state(n, arena_printf(&n->arena, "s%d", i), dice_pick(&m->d, widths));
  for (int i = 0; i < NESTING; i++)
    m->counters[i] = add_state(n, arena_printf(&n->arena, "i%d", i), 4);
  for (int i = 0; i < MEMORIES; i++)
    add_memory(n, arena_printf(&n->arena, "m%d", i), dice_pick(&m->d, widths), DEPTH);
  add_block(m, 0);
  if (dice_one_in(&m->d, 3))
    arrput(m->programs, ((program){1, "p.bin", .bytes = "abcdefghijk", .size = 11}));
  m->drawn = dice_one_in(&m->d, 3) ? image_create(n) : NULL;
  for (uint32_t i = 0; m->drawn && i < 2 * DEPTH; i++)
    for (uint32_t bit = 0; bit < n->memories[i / DEPTH].width; bit++)
      image_word(m->drawn, i / DEPTH, i % DEPTH)[bit / 32] |= 1U << bit % 32;
}

typedef struct {
  const maker *maker;
  procedure_host host;
  uint32_t *printed; /* an stb_ds array of effects and arguments, and a 0 for each file */
} lane;

/* Each name is a file of its own. */
static bool load_file(void *context, const statement *s, readmem_source *source, image *im,
                      taro_error *error) {
  lane *l = context;
  char text[32];
  uint8_t name = (uint8_t)*source->name;
  source->size = (size_t)snprintf(text, sizeof text, "@%x %x 77 @d 5", name % 9, name);
  source->text = text;
  arrput(l->printed, 0);
  return readmem_load(im, l->maker->n, s->target, source, error);
}

static bool take_shared_file(void *context) {
  arrput(((lane *)context)->printed, 0);
  return true;
}

static void take_effect(void *context, uint32_t index, const uint32_t *limbs) {
  arrput(((lane *)context)->printed, index + 1);
  arrput(((lane *)context)->printed, limbs[0]);
}

static procedure begin(lane *l, const maker *m, uint64_t seed, image *im) {
  *l = (lane){m, .host = {seed, .load_file = load_file, .take_effect = take_effect,
                          .take_shared_file = take_shared_file, .context = l}};
  return (procedure){m->n->setup, im, .host = &l->host};
}

static image *power_up(const maker *m, uint64_t seed) {
  image *zeros = image_create(m->n);
  image *im = changes_apply(NULL, (image_base){zeros, m->drawn}, seed);
  image_destroy(zeros);
  return im;
}

static bool never_differs(void *context, const statement *s, const char *text) {
  (void)context, (void)s, (void)text;
  return false;
}

static bool load_programs(void *context, image *im) {
  const maker *m = context;
  return programs_load(m->programs, m->n, im, NULL, &(taro_error){0});
}

static script record(maker *m, machine *runner) {
  lane l;
  procedure p = begin(&l, m, 0, power_up(m, 0));
  script s =
      script_record(runner, &p,
                    &(script_variation){NULL, (bool[STATES + NESTING]){false}, m->drawn,
                                        never_differs, NULL, load_programs, m->programs, m, false});
  image_destroy(p.image);
  arrfree(l.printed);
  return s;
}

static bool has_same_words(const image *a, const image *b, uint32_t index) {
  static const uint32_t zeros[3];
  for (uint32_t at = 0; at < DEPTH; at++)
    if (memcmp(image_peek(a, index, at) ?: zeros, image_peek(b, index, at) ?: zeros,
               limb_count(image_netlist(a)->memories[index].width) * sizeof *zeros) != 0)
      return false;
  return true;
}

static bool lane_agrees(maker *m, machine *runner, const script *s, image *overlay, uint64_t seed) {
  taro_error error;
  lane whole, shared;
  procedure alone = begin(&whole, m, seed, power_up(m, seed));
  assert_true(procedure_run(runner, &alone, 0, UINT32_MAX, &error) &&
              load_programs(m, alone.image));
  procedure played = begin(&shared, m, seed, overlay);
  script_start(s, overlay, seed);
  assert_true(script_play(s, runner, &played, &error) && s->loads_programs);
  image_changes own = {0};
  changes_find(&own, overlay);
  image *got = changes_apply(&own, script_base(s), seed);
  size_t limbs = image_state(got, STATES + NESTING) - image_state(got, 0);
  size_t count = arrlenu(whole.printed);
  bool same = memcmp(image_state(got, 0), image_state(alone.image, 0), 4 * limbs) == 0 &&
              arrlenu(shared.printed) == count &&
              (!count || memcmp(shared.printed, whole.printed, 4 * count) == 0);
  for (uint32_t i = 0; i < MEMORIES; i++)
    same &= has_same_words(got, alone.image, i) && has_same_words(overlay, got, i) &&
            (s->varies[i] || has_same_words(script_base(s).values, got, i));
  changes_free(&own);
  image_destroy(got);
  image_destroy(alone.image);
  arrfree(whole.printed);
  arrfree(shared.printed);
  return same;
}

static void a_script_leaves_what_set_up_does(void **unused) {
  (void)unused;
  seed_range seeds = dice_seeds(3000);
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    maker m;
    make(&m, seed);
    assert_true(netlist_verify(m.n, &(taro_error){0}));
    machine *runner = procedure_create_machine(m.n);
    script s = record(&m, runner);
    image *overlay = image_create_overlay(m.n);
    for (int i = 0; i < LANES; i++)
      if (!lane_agrees(&m, runner, &s, overlay, (uint64_t)dice_word(&m.d) << 32 | mix_word(i)))
        fail_msg("seed %" PRIu64 ", lane %d:\n%s", seed, i, printed_netlist(m.n));
    image_destroy(overlay);
    script_free(&s);
    procedure_destroy_machine(runner);
    image_destroy(m.drawn);
    arrfree(m.programs);
    netlist_destroy(m.n);
  }
}

/* for (i = 0; i < 4096; i++) memory[i] = data; */
static void add_fill(netlist *n, node_id i, uint32_t memory_index, node_id data) {
  add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[i].index, netlist_add_const(n, 32, 0));
  uint32_t top = array_count(n->setup);
  arrput(n->setup,
         ((statement){STATEMENT_WRITE, memory_index, .args = {i, data, netlist_add_ones(n, 32)}}));
  add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[i].index,
                netlist_add_binary(n, OP_ADD, i, netlist_add_const(n, 32, 1)));
  add_statement(&n->setup, STATEMENT_JUMP, top, netlist_add_below(n, i, 4096));
}

static void a_seed_in_one_word_leaves_fills_and_copies_shared(void **fixture) {
  netlist *n = *fixture;
  node_id i = add_state(n, "i", 32);
  node_id seed = netlist_add_slice(n, netlist_add_leaf(n, OP_SEED, 0), 0, 32);
  for (int k = 0; k < 3; k++)
    add_memory(n, arena_printf(&n->arena, "m%d", k), 32, 4096);
  add_fill(n, i, 0, i);
  arrput(n->setup,
         ((statement){STATEMENT_WRITE, 0,
                      .args = {netlist_add_const(n, 32, 9), seed, netlist_add_ones(n, 32)}}));
  add_fill(n, i, 1, netlist_add_read(n, 0, i));
  add_fill(n, i, 2, i);
  machine *runner = procedure_create_machine(n);
  maker m = {.n = n};
  script s = record(&m, runner);
  assert_ptr_equal(s.first_own, &n->setup[4]);
  assert_true(s.varies[0] && s.varies[1] && !s.varies[2]);
  lane l;
  procedure p = begin(&l, &m, 77, image_create_overlay(n));
  script_start(&s, p.image, 77);
  assert_true(script_play(&s, runner, &p, &(taro_error){0}));
  image_changes own = {0};
  changes_find(&own, p.image);
  assert_int_equal(p.steps, 2);
  assert_int_equal(arrlenu(own.limbs), 2);
  assert_int_equal(*image_peek(p.image, 1, 9), 77);
  assert_int_equal(*image_peek(p.image, 1, 10), 10);
  changes_free(&own);
  image_destroy(p.image);
  script_free(&s);
  procedure_destroy_machine(runner);
}

static void machine_words_compute_as_the_reference_does(void **unused) {
  (void)unused;
  seed_range seeds = dice_seeds(1500);
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    netlist *n = netlist_create();
    dice d = {seed, 0};
    random_logic logic = logic_start(n, &d, seed % 2 ? 64 : 130);
    for (int i = 0; i < 4; i++)
      arrput(logic.pool, add_state(n, "s", logic_width(&logic)));
    logic_grow(&logic, 60);
    demand reference;
    evaluator e;
    demand_start(&reference, n);
    evaluator_start(&e, n);
    e.image = reference.image = image_create(n);
    for (uint32_t i = 0; i < 4; i++)
      dice_value(&d, image_state(e.image, i), n->states[i].width);
    for (node_id id = array_count(n->nodes); id-- > 1;) {
      uint32_t *limbs = NULL;
      evaluator_append(&e, id, &limbs);
      if (memcmp(limbs, demand_limbs(&reference, id), arrlenu(limbs) * sizeof *limbs) != 0)
        fail_msg("seed %" PRIu64 ": %s", seed, printed_expression(n, id));
      arrfree(limbs);
    }
    image_destroy(e.image);
    evaluator_end(&e);
    demand_end(&reference);
    arrfree(logic.pool);
    netlist_destroy(n);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_script_leaves_what_set_up_does),
      NETLIST_TEST(a_seed_in_one_word_leaves_fills_and_copies_shared),
      cmocka_unit_test(machine_words_compute_as_the_reference_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
