#include "sim/fusion/cache.h"

#include <string.h>
#include <xxhash.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"

/* The name takes part, so a whole entry under another's name is damaged too. */
static uint64_t checksum(const cache_entry *entry, const char *code, size_t size) {
  const char *name = entry->path + strlen(entry->folder);
  return XXH3_64bits_withSeed(code, size, XXH3_64bits(name, strlen(name)));
}

bool cache_find(arena *a, const char *compiler, const char *source, cache_entry *entry,
                taro_error *error) {
  *entry = (cache_entry){.folder = file_cache_folder(a, "kernels", error)};
  if (!entry->folder)
    return false;
  XXH128_hash_t key =
      XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(compiler, strlen(compiler)));
  entry->path = arena_printf(a, "%s/%s", entry->folder, digest_text(a, &key));
  taro_error missing;
  size_t size = 0;
  uint64_t stored = 0;
  const char *bytes = file_read(a, entry->path, &size, &missing);
  if (!bytes || size <= sizeof stored)
    return true;
  size -= sizeof stored;
  memcpy(&stored, bytes + size, sizeof stored);
  if (stored == checksum(entry, bytes, size)) {
    entry->code = bytes;
    entry->size = size;
    file_cache_touch(entry->path);
  }
  return true;
}

bool cache_store(cache_entry *entry, const char *code, size_t size, taro_error *error) {
  file_draft draft;
  uint64_t sum = checksum(entry, code, size);
  entry->code = code;
  entry->size = size;
  file_cache_trim();
  if (!file_begin(&draft, entry->path, error))
    return false;
  fwrite(code, 1, size, draft.stream);
  fwrite(&sum, sizeof sum, 1, draft.stream);
  return file_commit(&draft, error);
}
