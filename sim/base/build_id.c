#include "sim/base/build_id.h"

#include <link.h>

#include "sim/base/file.h"

/* This code lies in the executable or in libtaro.so. That file may have been replaced since it was
 * loaded, so the linker's build ID, which is among the loaded notes, counts too. */
static int add_own_identity(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  digest *key = context;
  const ElfW(Phdr) *first = object->dlpi_phdr, *end = first + object->dlpi_phnum;
  bool is_own = false;
  for (const ElfW(Phdr) *part = first; part < end; part++)
    is_own |= part->p_type == PT_LOAD &&
              (uintptr_t)add_own_identity - object->dlpi_addr - part->p_vaddr < part->p_memsz;
  if (!is_own)
    return 0;
  for (const ElfW(Phdr) *part = first; part < end; part++)
    if (part->p_type == PT_NOTE)
      digest_add_bytes(key, (const void *)(object->dlpi_addr + part->p_vaddr), part->p_memsz);
  arena scratch = {0};
  digest_add(key,
             file_identity(&scratch, *object->dlpi_name ? object->dlpi_name : "/proc/self/exe"));
  arena_free(&scratch);
  return 1;
}

void build_id_add(digest *key) {
  dl_iterate_phdr(add_own_identity, key);
}
