/* Set-up and final code. */
#include <string.h>

#include "sim/interp/procedure.h"
#include "sim/netlist/format.h"
#include "sim/netlist/verify.h"
#include "tests/netlist/support.h"

typedef struct {
  netlist *netlist;
  bool ok;
  const char *text; /* of all effects */
  procedure_outcome outcome;
  taro_error error;
} result;

static bool load_file(void *context, const statement *s, readmem_source *source, image *im,
                      taro_error *error) {
  const result *r = context;
  if (strcmp(source->name, "rom.hex") != 0)
    return error_set(error, TARO_BAD_INPUT, "cannot read %s", source->name);
  source->text = "11 22";
  source->size = strlen(source->text);
  return readmem_load(im, r->netlist, s->target, source, error);
}

static void take_effect(void *context, uint32_t index, const uint32_t *limbs) {
  result *r = context;
  char *text = NULL;
  format_effect(&text, r->netlist, &r->netlist->effects[index], limbs);
  arrput(text, '\0');
  r->text = arena_printf(&r->netlist->arena, "%s%s", r->text, text);
  arrfree(text);
}

static result run(netlist *n, procedure_host host) {
  result r = {.netlist = n, .text = ""};
  assert_true(netlist_verify(n, &r.error));
  r.outcome.read_inputs = arena_new(&n->arena, bool, array_count(n->inputs));
  host.load_file = load_file;
  host.take_effect = take_effect;
  host.context = &r;
  image *im = image_create(n);
  machine *m = procedure_create_machine(n);
  procedure p = {n->setup, im, &host, .outcome = r.outcome};
  r.ok = procedure_run(m, &p, 0, UINT32_MAX, &r.error);
  r.outcome = p.outcome;
  procedure_destroy_machine(m);
  image_destroy(im);
  return r;
}

static void add_print(netlist *n, effect_kind kind, const char *format, node_id value) {
  uint32_t index =
      add_effect(n, REGION_PROCEDURE, kind, netlist_add_ones(n, 1), format, value, NO_NODE);
  add_statement(&n->setup, STATEMENT_EFFECT, index, NO_NODE);
}

static void a_loop_fills_a_memory(void **fixture) {
  netlist *n = *fixture;
  node_id i = add_state(n, "i", 8);
  add_memory(n, "squares", 8, 4);
  statement write = {
      .kind = STATEMENT_WRITE,
      .args = {i, netlist_add_binary(n, OP_MUL, i, i), netlist_add_const(n, 8, 0xfe)}};
  arrput(n->setup, write);
  add_print(n, EFFECT_PRINT, "%0d ", netlist_add_read(n, 0, i));
  add_statement(&n->setup, STATEMENT_ASSIGN, 0,
                netlist_add_binary(n, OP_ADD, i, netlist_add_const(n, 8, 1)));
  add_statement(&n->setup, STATEMENT_JUMP, 0, netlist_add_below(n, i, 5));
  result r = run(n, (procedure_host){0});
  assert_true(r.ok);
  assert_string_equal(r.text, "0 0 4 8 0 ");
  assert_false(r.outcome.read_seed || r.outcome.read_plusargs);
}

static void a_runaway_loop_is_stopped(void **fixture) {
  netlist *n = *fixture;
  add_statement(&n->setup, STATEMENT_JUMP, 0, netlist_add_ones(n, 1));
  n->setup[0].at = (location){"tb.v", 7};
  result r = run(n, (procedure_host){.loop_limit = 1000});
  assert_false(r.ok);
  assert_bad_input(&r.error, "tb.v:7: this loop is still running after 1000 turns");
}

static void only_what_was_read_is_reported(void **fixture) {
  netlist *n = *fixture;
  node_id seeded = add_input(n, "seeded", 1);
  node_id other = add_input(n, "other", 64);
  add_print(n, EFFECT_PRINT, "%0d",
            netlist_add_mux(n, seeded, netlist_add_leaf(n, OP_SEED, 0), other));
  result r =
      run(n, (procedure_host){.seed = 42, .inputs = (const uint32_t *[]){(uint32_t[]){1}, NULL}});
  assert_string_equal(r.text, "42");
  assert_true(r.outcome.read_seed && r.outcome.read_inputs[0] && !r.outcome.read_inputs[1]);
  r = run(n, (procedure_host){.seed = 42});
  assert_string_equal(r.text, "0");
  assert_true(!r.outcome.read_seed && r.outcome.read_inputs[1]);
}

static void finish_runs_on_and_fail_stops(void **fixture) {
  netlist *n = *fixture;
  add_print(n, EFFECT_FINISH, "a", NO_NODE);
  add_print(n, EFFECT_FAIL, "b", NO_NODE);
  add_print(n, EFFECT_PRINT, "c", NO_NODE);
  result r = run(n, (procedure_host){0});
  assert_true(r.ok && r.outcome.finished && r.outcome.failed);
  assert_string_equal(r.text, "ab");
}

static void a_plusarg_names_the_data_file(void **fixture) {
  netlist *n = *fixture;
  node_id name = add_state(n, "name", 256);
  add_memory(n, "rom", 8, 4);
  add_statement(&n->setup, STATEMENT_READ_PLUSARG, 0, add_text(n, "rom=%s"));
  add_statement(&n->setup, STATEMENT_FORMAT, 0, NO_NODE);
  add_effect(n, REGION_PROCEDURE, EFFECT_PRINT, netlist_add_ones(n, 1), "%0s.hex", name, NO_NODE);
  add_statement(&n->setup, STATEMENT_READMEMH, 0, name);
  arrlast(n->setup).args[1] = netlist_add_const(n, 32, 2);
  arrlast(n->setup).at = (location){"tb.v", 3};
  add_print(n, EFFECT_PRINT, "%h", netlist_add_read(n, 0, netlist_add_const(n, 2, 3)));
  result r =
      run(n, (procedure_host){.plusargs = (const char *[]){"+x", "+rom=rom"}, .plusarg_count = 2});
  assert_true(r.ok && r.outcome.read_plusargs);
  assert_string_equal(r.text, "22");
  r = run(n, (procedure_host){.plusargs = (const char *[]){"rom=lost"}, .plusarg_count = 1});
  assert_false(r.ok);
  assert_bad_input(&r.error, "tb.v:3: cannot read lost.hex");
}

static void plusargs_convert(void **fixture) {
  netlist *n = *fixture;
  static const char *const plusargs[] = {"+n=-3", "+n=4", "+h=0xF_f", "+b=102", "+r=1.5", "+5%=7"};
  static const char *const patterns[] = {"n=%d", "h=%0H", "b=%b", "b=%o", "r=%f", "5%%=%d", "z=%d"};
  node_id value = add_state(n, "value", 72);
  node_id found = add_state(n, "found", 32);
  for (uint32_t i = 0; i < COUNT(patterns); i++) {
    add_statement(&n->setup, STATEMENT_READ_PLUSARG, 0, add_text(n, patterns[i]));
    add_statement(&n->setup, STATEMENT_FIND_PLUSARG, 1, add_text(n, patterns[i]));
    add_print(n, EFFECT_PRINT, "%0d:", found);
    add_print(n, EFFECT_PRINT, "%0h ", value);
  }
  result r = run(n, (procedure_host){.plusargs = plusargs, .plusarg_count = COUNT(plusargs)});
  assert_string_equal(r.text, "1:fffffffffffffffffd 1:ff 1:2 1:42 1:3ff8000000000000 1:7 0:7 ");
}

static void a_deep_expression_needs_no_deep_stack(void **fixture) {
  netlist *n = *fixture;
  node_id seed = netlist_add_leaf(n, OP_SEED, 0);
  node_id sum = seed;
  for (int i = 1; i < 500000; i++)
    sum = netlist_add_exact(n, (node){OP_ADD, 64, {sum, seed}, 0});
  add_print(n, EFFECT_PRINT, "%0d", sum);
  assert_string_equal(run(n, (procedure_host){.seed = 3}).text, "1500000");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      NETLIST_TEST(a_loop_fills_a_memory),
      NETLIST_TEST(a_runaway_loop_is_stopped),
      NETLIST_TEST(only_what_was_read_is_reported),
      NETLIST_TEST(finish_runs_on_and_fail_stops),
      NETLIST_TEST(a_plusarg_names_the_data_file),
      NETLIST_TEST(plusargs_convert),
      NETLIST_TEST(a_deep_expression_needs_no_deep_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
