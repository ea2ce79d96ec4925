/* The files that a lane writes. */
#include "sim/base/file.h"
#include "sim/text/lane_files.h"
#include "tests/netlist/support.h"

#define INTO(path) (&(file_place){.home = &(file_home){true, .folder = (path)}})

typedef struct {
  netlist *netlist;
  lane_files files;
  char *printed;
} lane;

static void act(lane *l, effect_kind kind, uint32_t descriptor, const char *text) {
  netlist *n = l->netlist;
  uint32_t index = add_effect(n, REGION_NBA, kind, NO_NODE, arena_printf(&n->arena, "%%u%s", text),
                              netlist_add_const(n, 32, descriptor), NO_NODE);
  printer p = printer_make(&n->arena, n, &n->effects[index]);
  lane_files_take(&l->files, &l->printed, &p, &descriptor);
}

static void assert_holds(netlist *n, const char *folder, const char *name, const char *text) {
  taro_error error;
  const char *held =
      file_read(&n->arena, arena_printf(&n->arena, "%s/%s", folder, name), NULL, &error);
  assert_string_equal(held ? held : error.message, text);
}

static void descriptors_reach_their_files(void **fixture) {
  netlist *n = *fixture;
  taro_error error;
  const char *folder = file_make_scratch(&n->arena, ".", &error);
  lane l = {.netlist = n};
  act(&l, EFFECT_OPEN, 0x80000003, "w/../up.txt");
  act(&l, EFFECT_OPEN, 2, "wlog/a.txt");
  act(&l, EFFECT_OPEN, 4, "wempty.txt");
  act(&l, EFFECT_WRITE, 3, "both ");
  act(&l, EFFECT_WRITE, 0x80000003, "one ");
  act(&l, EFFECT_WRITE, 0x80000002, "error ");
  act(&l, EFFECT_WRITE, 0, "nowhere ");
  lane_files copy = lane_files_copy(&l.files);
  assert_true(lane_files_flush(&l.files, INTO(folder), &error));
  act(&l, EFFECT_WRITE, 0x80000003, "more");
  act(&l, EFFECT_CLOSE, 2, "");
  act(&l, EFFECT_WRITE, 2, "lost ");
  act(&l, EFFECT_OPEN, 8, "alog/a.txt");
  act(&l, EFFECT_WRITE, 8, "again");
  assert_true(lane_files_flush(&l.files, INTO(folder), &error));
  assert_holds(n, folder, "__/up.txt", "one more");
  assert_holds(n, folder, "log/a.txt", "both again");
  assert_holds(n, folder, "empty.txt", "");
  arrput(l.printed, '\0');
  assert_string_equal(l.printed, "both error ");
  assert_true(lane_files_flush(&copy, INTO(folder), &error));
  assert_holds(n, folder, "log/a.txt", "both ");
  file_remove_tree(folder);
  lane_files_free(&copy);
  lane_files_free(&l.files);
  arrfree(l.printed);
}

static void a_file_may_be_opened_again_and_again(void **fixture) {
  netlist *n = *fixture;
  taro_error error;
  const char *folder = file_make_scratch(&n->arena, ".", &error);
  lane l = {.netlist = n};
  const char *const openings[] = {"wa", "ab", "aa", "wb", "a./a", "aa", "ab"};
  for (uint32_t i = 0; i < COUNT(openings); i++) {
    act(&l, EFFECT_OPEN, 0x80000003 + i, openings[i]);
    act(&l, EFFECT_WRITE, 0x80000003 + i, arena_printf(&n->arena, "%u", i));
    act(&l, EFFECT_CLOSE, 0x80000003 + i, "");
  }
  assert_true(lane_files_flush(&l.files, INTO(folder), &error));
  assert_holds(n, folder, "a", "0245");
  assert_holds(n, folder, "b", "36");
  file_remove_tree(folder);
  lane_files_free(&l.files);
}

static void a_missing_folder_is_an_error(void **fixture) {
  lane l = {.netlist = *fixture};
  taro_error error;
  act(&l, EFFECT_OPEN, 2, "wno-such-folder/a.txt");
  assert_false(lane_files_flush(&l.files, INTO(NULL), &error));
  assert_bad_input(&error, "cannot write no-such-folder/a.txt");
  lane_files_free(&l.files);
}

int main(void) {
  const struct CMUnitTest tests[] = {NETLIST_TEST(descriptors_reach_their_files),
                                     NETLIST_TEST(a_file_may_be_opened_again_and_again),
                                     NETLIST_TEST(a_missing_folder_is_an_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
