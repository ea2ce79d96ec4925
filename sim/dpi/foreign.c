#include "sim/dpi/foreign.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/text.h"

static const char runtime_names[] =
    "verilated verilated_cov verilated_covergroup verilated_dpi verilated_fst_c verilated_probdist "
    "verilated_profiler verilated_random verilated_saif_c verilated_save verilated_threads "
    "verilated_timing verilated_vcd_c verilated_vpi";

bool foreign_is_runtime(const char *path) {
  const char *name = basename(path), *suffix = strchr(name, '.');
  return suffix && is_among(suffix, ".cpp .o") &&
         is_one_of(name, (size_t)(suffix - name), runtime_names);
}

/* `model` is its class, as a symbol spells that. */
static bool has_symbol(Elf *elf, const char *model) {
  GElf_Shdr header;
  GElf_Sym symbol;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    bool is_table = gelf_getshdr(section, &header) &&
                    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM);
    for (int i = 0; is_table && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name) ?: "";
      if (starts_with(name, "_Z") && (strstr(name, "Verilated") || strstr(name, model)))
        return true;
    }
  }
  return false;
}

/* Of a file that is no archive, libelf gives the file itself as the only member. */
bool foreign_refuse(arena *a, const char *path, const char *prefix, taro_error *error) {
  const char *model = arena_printf(a, "%zu%s", strlen(prefix), prefix);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  elf_version(EV_CURRENT);
  Elf *whole = elf_begin(file, ELF_C_READ_MMAP, NULL), *member;
  bool found = false;
  for (Elf_Cmd next = ELF_C_READ_MMAP; whole && !found && (member = elf_begin(file, next, whole));
       elf_end(member)) {
    found = has_symbol(member, model);
    next = elf_next(member);
  }
  elf_end(whole);
  close(file);
  return !found ||
         error_set(error, TARO_BAD_INPUT,
                   "not supported: %s was compiled against Verilator's headers. Leave it out if it "
                   "is Verilator's runtime or model, and else give its sources",
                   path);
}
