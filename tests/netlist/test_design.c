/* design.json, and the verifier behind its reader. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/netlist/file/design.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/random_netlist.h"
#include "tests/netlist/support.h"

typedef struct {
  arena arena;
  const char *folder, *path;
  design *sample;
  const char *text; /* of the sample's file */
  taro_error error;
} bench;

static design *make_sample(const char *folder) {
  design *d = design_create();
  netlist *n = d->netlist;
  d->top = "caf\xc3\xa9";
  d->folder = folder;
  arrput(d->verilator_arguments, "-DX=\"\\\t\"");
  arrput(d->defaults, "--cycles=5");
  arrput(d->sources, ((design_source){"top.v", "00ff"}));
  arrput(d->files, ((design_file){"rom.hex", "12 // caf\xe9\r\n"}));
  node_id clock = add_input(n, "clk", 1);
  n->inputs[0] = (input_port){"clk", 1, true, {true, UINT64_MAX, 1, 2}, {"top.v", 3}};
  node_id count = add_state(n, "count", 70);
  n->states[0].initial = netlist_add_ones(n, 70);
  add_memory(n, "mem", 70, UINT64_C(1) << 53);
  n->memories[0].base = INT64_MIN;
  n->memories[0].origin = ORIGIN_CONTAINER;
  n->memories[0].awaited = true;
  node_id rose = add_edge(n, REGION_NBA, clock);
  n->states[1].origin = ORIGIN_EDGE;
  add_update(n, REGION_NBA, count, rose, netlist_add_read(n, 0, netlist_add_slice(n, count, 1, 9)));
  arrput(n->writes, ((memory_write){.region = REGION_NBA, 0, rose, count, count, count}));
  add_effect(n, REGION_NBA, EFFECT_PRINT, rose, "\xed\xa0\x80%d\n", count, NO_NODE);
  add_statement(&n->setup, STATEMENT_JUMP, 1, clock);
  add_statement(&n->final, STATEMENT_READMEMH, 0, add_text(n, "rom.hex"));
  add_output(n, "q", count);
  arrput(n->scopes, ((scope){"top", NO_INDEX}));
  arrput(n->scopes, ((scope){"inner", 0}));
  arrput(n->signals,
         ((named_signal){
             "c", 1, SIGNAL_PARAMETER, count, true, -3, 66, {"b.v", 9}, count, "[1:0][34:0]"}));
  return d;
}

static int create(void **fixture) {
  bench *b = *fixture = calloc(1, sizeof *b);
  char *folder = realpath(file_make_scratch(&b->arena, ".", &b->error), NULL);
  b->folder = arena_strdup(&b->arena, folder);
  free(folder);
  b->path = arena_printf(&b->arena, "%s/design.json", b->folder);
  b->sample = make_sample(b->folder);
  assert_true(design_write(b->sample, b->path, &b->error));
  b->text = file_read(&b->arena, b->path, NULL, &b->error);
  return 0;
}

static int destroy(void **fixture) {
  bench *b = *fixture;
  file_remove_tree(b->folder);
  design_destroy(b->sample);
  arena_free(&b->arena);
  free(b);
  return 0;
}

static design *write_and_read(bench *b, const design *d, const char *path) {
  design *copy = design_write(d, path, &b->error) ? design_read(path, &b->error) : NULL;
  if (!copy) {
    fail_msg("%s", b->error.message);
    abort();
  }
  char hashes[2][33];
  design_hash(d, hashes[0]);
  design_hash(copy, hashes[1]);
  assert_string_equal(hashes[0], hashes[1]);
  assert_string_equal(printed_netlist(copy->netlist), printed_netlist(d->netlist));
  return copy;
}

static void everything_comes_back(void **fixture) {
  bench *b = *fixture;
  design *d = write_and_read(b, b->sample, b->path);
  assert_string_equal(d->top, b->sample->top);
  assert_string_equal(d->folder, b->folder);
  assert_string_equal(d->verilator_arguments[0], b->sample->verilator_arguments[0]);
  assert_string_equal(d->files[0].text, b->sample->files[0].text);
  assert_string_equal(d->netlist->signals[0].at.file, "b.v");
  assert_int_equal(d->netlist->signals[0].at.line, 9);
  assert_true(design_write(d, b->path, &b->error));
  assert_string_equal(file_read(&b->arena, b->path, NULL, &b->error), b->text);
  assert_non_null(strstr(b->text, "\"depth\":\"9007199254740992\""));
  assert_non_null(strstr(b->text, "{\"hex\":\"eda08025640a\"}"));
  design_destroy(d);
}

static void random_netlists_come_back(void **fixture) {
  bench *b = *fixture;
  seed_range seeds = dice_seeds(200);
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    design *d = design_create();
    binding unused = random_netlist(d->netlist, seed);
    random_binding_free(&unused);
    design_destroy(write_and_read(b, d, b->path));
    design_destroy(d);
  }
}

static void a_compressed_file_elsewhere_finds_the_sources(void **fixture) {
  bench *b = *fixture;
  assert_true(file_make_folder(arena_printf(&b->arena, "%s/out/deep", b->folder), 0700, &b->error));
  b->sample->folder = arena_printf(&b->arena, "%s/outer", b->folder);
  assert_true(file_make_folder(b->sample->folder, 0700, &b->error));
  const char *path = arena_printf(&b->arena, "%s/out/deep/d.json.gz", b->folder);
  design *d = write_and_read(b, b->sample, path);
  assert_string_equal(d->folder, b->sample->folder);
  assert_non_null(
      strstr(file_read(&b->arena, path, NULL, &b->error), "\"folder\":\"../../outer\""));
  FILE *file = fopen(path, "rb");
  assert_int_equal(fgetc(file), 0x1f);
  fclose(file);
  design_destroy(d);
}

static void the_hash_follows_the_logic_and_not_its_place(void **fixture) {
  bench *b = *fixture;
  char before[33], after[33];
  design_hash(b->sample, before);
  b->sample->folder = b->sample->sources[0].path = b->sample->netlist->inputs[0].at.file = "/moved";
  design_hash(b->sample, after);
  assert_string_equal(before, after);
  b->sample->files[0].text = "13";
  design_hash(b->sample, after);
  assert_string_not_equal(before, after);
}

static void assert_refused(bench *b, const char *text, size_t size, const char *reason) {
  assert_true(file_write(b->path, text, size, &b->error));
  if (design_read(b->path, &b->error))
    fail_msg("no error like \"%s\"", reason);
  assert_bad_input(&b->error, reason);
  assert_bad_input(&b->error, b->path);
}

static void every_truncation_is_called_one(void **fixture) {
  bench *b = *fixture;
  assert_refused(b, "", 0, "the file is empty");
  for (size_t size = 1; size < strlen(b->text) - 1; size++)
    assert_refused(b, b->text, size, "the file is truncated");
}

static void faults_are_named(void **fixture) {
  static const struct {
    const char *right, *wrong, *reason;
  } faults[] = {
      {"{", "module top;", "not a JSON object"},
      {"\"top\":", "top:", "design.json:4:2: not valid JSON"},
      {"]\n}", "],}", "not valid JSON"},
      {"\"clk\"", "\"\"", "inputs[0]: it has no name"},
      {"taro-sim design", "results", "not a design.json"},
      {"\"format\":3", "\"format\":4", "its format is 4"},
      {"\"format\":3", "\"format\":3,\"colour\":1", "\"colour\" is unknown"},
      {"\"settle_limit\":1000", "\"settle_limit\":0", "settle_limit is zero"},
      {"\"settle_limit\":1000", "\"settle_limit\":1.5", "settle_limit: expected a whole number"},
      {"\"settle_limit\":1000", "\"settle_limit\":9,\"wake\":1", "wake is not a node of 64 bits"},
      {"\"time_unit\":-12", "\"time_unit\":-16", "time_unit is out of range"},
      {"\"high\":1", "\"high\":0", "inputs[0]: the times of a generated clock"},
      {"\"at\":[0,3]", "\"at\":[5,3]", "inputs[0]: at: there is no path 5"},
      {"\"name\":\"q\",", "", "outputs[0]: \"name\" is missing"},
      {"\"q\",\"value\":2", "\"q\",\"value\":99", "outputs[0]: its value is no node"},
      {"\"outputs\":[", "\"outputs\":[{\"name\":\"q\",\"value\":1},", "two are named q"},
      {"\"initial\":3", "\"initial\":2", "states[0]: its initial value is not a constant"},
      {"\"edge\"", "\"container\"", "states[1]: a state cannot have that origin"},
      {"\"edge\"", "\"run\"", "states[1]: origin: \"run\" is unknown"},
      {"\"container\"", "\"draw\"", "memories[0]: a memory cannot have that origin"},
      {"\"9007199254740992\"", "9007199254740993", "depth: expected a whole number"},
      {"\"9007199254740992\"", "0", "memories[0]: its depth is zero"},
      {"\"nba\",\"state\":0", "\"nba\",\"state\":1", "updates[1]: its value is not a node as wide"},
      {"\"nba\",\"state\":0", "\"procedure\",\"state\":0", "updates[1]: an update cannot lie"},
      {"\"updates\":[", "\"updates\":[{\"region\":\"nba\",\"state\":1,\"enable\":1,\"value\":1},",
       "before1 already has an update"},
      {"\"memory\":0", "\"memory\":1", "writes[0]: there is no such memory"},
      {"25640a", "25642564", "effects[0]: its format takes another number of arguments"},
      {"25640a", "256e", "effects[0]: its format has an unknown conversion"},
      {"{\"value\":2}", "{\"value\":2,\"real\":true}", "a real argument is not 64 bits"},
      {"\"jump\",\"target\":1", "\"jump\",\"target\":2", "setup[0]: it jumps out"},
      {"\"jump\"", "\"leap\"", "setup[0]: kind: \"leap\" is unknown"},
      {"\"parent\":0", "\"parent\":1", "scopes[1]: it does not follow its parent"},
      {"\"scope\":1", "\"scope\":2", "signals[0]: there is no such scope"},
      {"[2,\"state\",70,0]", "[2,\"state\",70,9]", "node 2: its width does not fit"},
      {"[2,\"state\"", "[3,\"state\"", "node 2: nodes must be numbered in order"},
      {"70,\"3f", "70,\"7f", "node 3: it has bits above its width"},
      {"\"not\",1,4", "\"not\",1,7", "an argument is not an earlier node"},
      {"\"not\",1,4", "\"nor\",1,4", "its operator is unknown"},
      {"\"slice\",9,2,1", "\"slice\",9,2,62", "its width does not fit"},
  };
  bench *b = *fixture;
  for (uint32_t i = 0; i < COUNT(faults); i++) {
    const char *at = strstr(b->text, faults[i].right);
    if (!at)
      fail_msg("the sample lacks %s", faults[i].right);
    const char *text = arena_printf(&b->arena, "%.*s%s%s", (int)(at - b->text), b->text,
                                    faults[i].wrong, at + strlen(faults[i].right));
    assert_refused(b, text, strlen(text), faults[i].reason);
  }
}

/* Under the sanitizers, this shows that what passes the verifier is safe to walk. */
static void any_changed_digit_is_refused_or_harmless(void **fixture) {
  bench *b = *fixture;
  uint32_t refused = 0;
  for (size_t at = 0; b->text[at]; at++) {
    for (char digit = '0'; b->text[at] >= '0' && b->text[at] <= '9' && digit <= '9'; digit += 3) {
      char *text = arena_strdup(&b->arena, b->text);
      text[at] = digit;
      assert_true(file_write(b->path, text, strlen(text), &b->error));
      design *d = design_read(b->path, &b->error);
      refused += !d;
      if (d)
        design_destroy(write_and_read(b, d, b->path));
      else
        assert_bad_input(&b->error, b->path);
      design_destroy(d);
    }
  }
  assert_true(refused > 100);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(everything_comes_back),
      TEST(random_netlists_come_back),
      TEST(a_compressed_file_elsewhere_finds_the_sources),
      TEST(the_hash_follows_the_logic_and_not_its_place),
      TEST(every_truncation_is_called_one),
      TEST(faults_are_named),
      TEST(any_changed_digit_is_refused_or_harmless),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
