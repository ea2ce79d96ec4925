/* An entry has a line for each room, as --room takes it. */
#include "sim/run/room_memory.h"

#include <string.h>

#include "sim/base/build_id.h"
#include "sim/base/file.h"

static const char *entry_path(arena *a, const taro_sim *first, const taro_results *results) {
  const design *d = simulation_plain(first);
  digest key = results->all_shards;
  build_id_add(&key);
  array_each (source, d->sources)
    digest_add(&key, source->hash);
  array_each (word, d->verilator_arguments)
    digest_add(&key, *word);
  array_each (wish, d->wished_rooms)
    digest_add(&key, room_print(a, wish));
  array_each (t, first->bound.tests)
    test_digest(t, false, &key);
  array_each (s, first->settings.all)
    if (taro_option_at(s->id)->group & (TARO_OPTIONS_STIMULUS | TARO_OPTIONS_VARIATION))
      digest_add(&key, setting_word(a, s));
  const char *folder = file_cache_folder(a, "rooms", &(taro_error){0});
  return folder ? arena_printf(a, "%s/%s", folder, digest_text(a, &key)) : NULL;
}

struct room *room_memory_recall(arena *a, const taro_sim *first, const taro_results *results) {
  const char *path = entry_path(a, first, results);
  char *rest = path ? file_read(a, path, NULL, &(taro_error){0}) : NULL;
  struct room *wishes = NULL;
  if (rest)
    file_cache_touch(path);
  for (struct room wish; rest && room_parse(a, strsep(&rest, "\n"), &wish, &(taro_error){0});)
    arrput(wishes, wish);
  return wishes;
}

void room_memory_keep(const taro_sim *first, const taro_results *results,
                      const struct room *wishes) {
  arena scratch = {0};
  const char *path = entry_path(&scratch, first, results), *text = "";
  array_each (wish, wishes)
    text = arena_printf(&scratch, "%s%s\n", text, room_print(&scratch, wish));
  if (path)
    file_write(path, text, strlen(text), &(taro_error){0});
  arena_free(&scratch);
}
