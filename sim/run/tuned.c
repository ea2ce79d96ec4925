#include "sim/run/tuned.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/text.h"
#include "sim/run/simulation.h"

/* An entry's whole text is one of these. */
static const struct {
  const char *text;
  tuned_form choice;
} entries[] = {{"word\n", {FORM_WORD, 0}},
               {"sliced\n", {FORM_SLICED, 0}},
               {"sliced 32\n", {FORM_SLICED, 32}},
               {"sliced 64\n", {FORM_SLICED, 64}},
               {"sliced 128\n", {FORM_SLICED, 128}}};
enum { ENTRIES = sizeof entries / sizeof *entries };

static void add_processor(digest *key) {
  FILE *stream = fopen("/proc/cpuinfo", "re");
  char line[256];
  while (stream && fgets(line, sizeof line, stream))
    if (starts_with(line, "model name")) {
      digest_add(key, line);
      break;
    }
  if (stream)
    fclose(stream);
}

/* Each top module has a folder, so that a design that was never tuned is not hashed. */
static const char *folder_name(arena *a, const taro_sim *sim) {
  return digest_of(a, sim->bound.design->top, strlen(sim->bound.design->top));
}

static const char *entry_path(arena *a, const taro_sim *sim, const char *backend_name,
                              uint64_t lanes, taro_error *error) {
  const char *folder =
      file_cache_folder(a, arena_printf(a, "tuned/%s", folder_name(a, sim)), error);
  if (!folder)
    return NULL;
  char hash[33];
  design_hash(sim->bound.design, hash);
  digest key = {0};
  digest_add(&key, arena_printf(a, "%s %s %s %ld", taro_version(), hash, backend_name,
                                lround(log2((double)lanes))));
  if (strcmp(backend_name, "gpu") == 0) {
    char name[128];
    if (!gpu_backend_name(sim->settings.request.device, name, sizeof name, error))
      return NULL;
    digest_add(&key, name);
  } else {
    add_processor(&key);
    digest_add(&key, arena_printf(a, "%u threads", sim->facts.threads));
  }
  return arena_printf(a, "%s/%s", folder, digest_text(a, &key));
}

tuned_form tuned_recall(const taro_sim *sim, const char *backend_name, uint64_t lanes) {
  arena a = {0};
  taro_error missing;
  const char *all = file_cache_folder(&a, "tuned", &missing);
  bool any = all && access(arena_printf(&a, "%s/%s", all, folder_name(&a, sim)), F_OK) == 0;
  const char *path = any ? entry_path(&a, sim, backend_name, lanes, &missing) : NULL;
  const char *text = path ? file_read(&a, path, NULL, &missing) : NULL;
  tuned_form found = {FORM_AUTO, 0};
  for (int i = 0; text && i < ENTRIES; i++)
    if (strcmp(text, entries[i].text) == 0)
      found = entries[i].choice;
  arena_free(&a);
  return found;
}

bool tuned_remember(const taro_sim *sim, const char *backend_name, uint64_t lanes, tuned_form best,
                    taro_error *error) {
  int i = 0;
  while (entries[i].choice.form != best.form || entries[i].choice.tile_lanes != best.tile_lanes)
    i++;
  arena a = {0};
  const char *path = entry_path(&a, sim, backend_name, lanes, error);
  bool ok = path && file_write(path, entries[i].text, strlen(entries[i].text), error);
  arena_free(&a);
  return ok;
}
