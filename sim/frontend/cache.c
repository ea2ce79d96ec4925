/* The cache of imports. An entry is a design.json, named by the arguments, the working folder and
 * this build of the program. It serves while the sources that it lists are unchanged. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xxhash.h>

#include "sim/base/file.h"
#include "sim/frontend/import.h"
#include "sim/frontend/verilator.h"

static void add_text(XXH3_state_t *sum, const char *text) {
  XXH3_128bits_update(sum, text, strlen(text) + 1);
}

static void add_identity(XXH3_state_t *sum, const char *path) {
  struct stat about = {0};
  (void)stat(path, &about);
  const int64_t identity[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
  XXH3_128bits_update(sum, identity, sizeof identity);
}

static const char *entry_path(arena *a, const frontend_request *request, const char **words) {
  taro_error ignored;
  const char *folder = file_cache_folder(a, "designs", &ignored);
  char *working = getcwd(NULL, 0);
  XXH3_state_t *sum = XXH3_createState();
  XXH3_128bits_reset(sum);
  add_identity(sum, "/proc/self/exe");
  add_text(sum, working ? working : "");
  add_text(sum, request->top ? request->top : "");
  add_text(sum, request->any_version ? "any" : FRONTEND_VERILATOR_VERSION);
  array_each (word, words)
    add_text(sum, *word);
  XXH128_hash_t hash = XXH3_128bits_digest(sum);
  XXH3_freeState(sum);
  free(working);
  return folder ? arena_printf(a, "%s/%016llx%016llx.json", folder, (unsigned long long)hash.high64,
                               (unsigned long long)hash.low64)
                : NULL;
}

/* A new file in a folder that Verilator searches could hide one that it read. */
static bool is_hidden(arena *a, const design *d, const char **words, const char *entry) {
  struct stat made;
  if (stat(entry, &made) != 0)
    return true;
  for (uint32_t i = 0; i < array_count(words); i++) {
    const char *folder = !strncmp(words[i], "-I", 2)        ? words[i] + 2
                         : i && !strcmp(words[i - 1], "-y") ? words[i]
                                                            : NULL;
    array_each (source, folder ? d->sources : NULL) {
      struct stat rival;
      if (stat(arena_printf(a, "%s/%s", folder, basename(source->path)), &rival) == 0 &&
          (rival.st_ctim.tv_sec != made.st_mtim.tv_sec
               ? rival.st_ctim.tv_sec > made.st_mtim.tv_sec
               : rival.st_ctim.tv_nsec >= made.st_mtim.tv_nsec))
        return true;
    }
  }
  return false;
}

static design *read_entry(arena *a, const char *path, const char **words) {
  taro_error ignored;
  design *d = design_read(path, &ignored);
  if (!d)
    return NULL;
  bool fresh = !is_hidden(a, d, words, path);
  array_each (source, d->sources) {
    const char *hash = fresh ? import_hash_file(a, source->path, &ignored) : NULL;
    fresh = hash && !strcmp(hash, source->hash);
  }
  if (fresh) {
    import_copy_files(d);
    file_cache_touch(path);
    return d;
  }
  design_destroy(d);
  return NULL;
}

design *frontend_import_cached(const frontend_request *request, bool *hit, taro_error *error) {
  arena a = {0};
  const char **words = NULL;
  bool expanded = verilator_expand_arguments(&a, request, &words, error);
  const char *path = expanded ? entry_path(&a, request, words) : NULL;
  design *d = path ? read_entry(&a, path, words) : NULL;
  if (hit)
    *hit = d != NULL;
  if (expanded && !d) {
    d = import_expanded(request, words, error);
    taro_error fault;
    file_cache_trim();
    if (d && path && !design_write(d, path, &fault) && request->notes)
      fprintf(request->notes, "note: the import is not cached: %s\n", fault.message);
  }
  arrfree(words);
  arena_free(&a);
  return d;
}
