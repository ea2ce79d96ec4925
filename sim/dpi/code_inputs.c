#include "sim/dpi/code_inputs.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/fingerprint.h"
#include "sim/base/process.h"
#include "sim/base/text.h"

/* Each takes input that the host does not see. */
static const char unchecked_functions[] =
    "popen posix_spawn posix_spawnp execl execle execlp execv execve execvp execvpe dlopen dlmopen "
    "socket mkfifo shm_open shmget mq_open getenv opendir scandir scandir64 glob glob64 gzopen "
    "gzopen64 freopen freopen64 openat openat64 __open_2 __open64_2";

static const char *find_in_symbols(arena *a, Elf *elf, Elf_Scn *section) {
  GElf_Shdr header;
  GElf_Sym symbol;
  bool is_table = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM;
  for (int i = 0; is_table && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name) ?: "";
    if (*name && symbol.st_shndx == SHN_UNDEF && is_among(name, unchecked_functions))
      return arena_printf(a, "what the C code gets from %s", name);
  }
  return NULL;
}

static const char *find_unchecked(arena *a, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  const char *found = NULL;
  for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
    found = find_in_symbols(a, elf, section);
  elf_end(elf);
  close(file);
  return found;
}

/* ldd prints "NAME => PATH (ADDRESS)", or only the last two if the name is a path. */
static bool find_libraries(arena *a, const code_image *code, const char ***paths,
                           taro_error *error) {
  process_result listed;
  if (!process_run(a, (const char *[]){"ldd", file_resolve(a, code->path), NULL}, NULL, &listed,
                   error))
    return false;
  for (char *rest = arena_strdup(a, listed.output), *line; (line = strsep(&rest, "\n"));) {
    const char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
    const char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, " \t");
    if (strchr(path, '/') && end && end > path)
      arrput(*paths, arena_copy(a, path, (size_t)(end - path) - 1));
  }
  return true;
}

bool code_inputs_find(arena *a, const code_image *code, code_inputs *found, taro_error *error) {
  *found = (code_inputs){.unchecked = find_unchecked(a, code->path)};
  if (code->is_program && !find_libraries(a, code, &found->libraries, error))
    return false;
  digest sum = {0};
  digest_add(&sum, code->hash);
  array_each (path, found->libraries) {
    if (code_image_is_standard_library(basename(*path)))
      continue;
    digest_add(&sum, fingerprint_of(a, *path) ?: "");
    found->unchecked = found->unchecked ?: find_unchecked(a, *path);
  }
  found->hash = digest_text(a, &sum);
  return true;
}
