#include "sim/dpi/code_image.h"

#include <gelf.h>
#include <sys/param.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/base/text.h"
#include "sim/dpi/carried.h"
#include "sim/dpi/glue.h"

#define PROGRAM_STARTERS "popen posix_spawn posix_spawnp execl execle execlp execv execve execvp"

/* Each acts on the whole process, or keeps what the runtime does not make private. */
static const char unshared_functions[] =
    "pthread_create thrd_create fork vfork clone daemon " PROGRAM_STARTERS
    " dlopen dlmopen socket socketpair pipe pipe2 mkfifo openpty "
    "posix_openpt shm_open shmget sem_open raise kill killpg pause sigwait ualarm alarm setitimer "
    "timer_create chdir fchdir setenv putenv unsetenv clearenv setrlimit umask dup dup2 dup3 "
    "freopen freopen64 tmpfile tmpfile64 mkstemp mkstemp64 openat openat64 __open_2 __open64_2 "
    "scanf vscanf __isoc99_scanf __isoc23_scanf "
    "wprintf putchar_unlocked initstate setstate seed48 lcong48 hcreate sbrk brk on_exit "
    "quick_exit pthread_exit error err errx warn warnx tcsetattr "
    "fesetround fesetenv fesetmode feupdateenv feholdexcept feenableexcept fetestexcept";

/* They keep nothing of a lane's between calls. */
static const char shared_libraries[] =
    "libc libm libmvec libdl librt libpthread libutil libgcc_s libatomic libz libelf libgmp "
    "libmpfr libstdc++ ld-linux-x86-64 ld-linux-aarch64";

bool code_image_is_standard_library(const char *name) {
  return is_one_of(name, strcspn(name, "."), shared_libraries);
}

static const char *runtime_version(arena *a) {
  digest sum = {0};
  for (const carried_file *file = dpi_carried; file->path; file++)
    digest_add(&sum, file->text);
  return digest_text(a, &sum);
}

static void take_symbol(arena *a, code_image *code, const char *name, bool is_defined) {
  if (!is_defined && !code->hindrance && is_one_of(name, strcspn(name, "@"), unshared_functions))
    code->hindrance = arena_printf(a, "calls %.*s", (int)strcspn(name, "@"), name);
  code->starts_programs |= !is_defined && is_one_of(name, strcspn(name, "@"), PROGRAM_STARTERS);
  code->has_main |= is_defined && strcmp(name, "main") == 0;
  code->has_harness |= is_defined && strcmp(name, "harness_main") == 0;
  code->uses_files |= strcmp(name, "runtime_path") == 0;
  code->uses_heap |= starts_with(name, "__wrap_malloc");
  code->uses_time |= strcmp(name, "runtime_tick") == 0;
  code->uses_traces |= strcmp(name, "taro_trace_open") == 0;
  code->uses_vpi |= starts_with(name, "vpi_");
  code->takes_c |= strcmp(name, IMAGE_C_SYMBOL) == 0;
  code->runs_commands |= strcmp(name, IMAGE_COMMAND_SYMBOL) == 0;
}

static const char **take_words(arena *a, const cJSON *list) {
  const char **words = arena_new(a, const char *, (size_t)cJSON_GetArraySize(list) + 1),
             **next = words;
  const cJSON *item;
  cJSON_ArrayForEach(item, list) {
    *next++ = arena_strdup(a, cJSON_GetStringValue(item) ?: "");
  }
  return words;
}

static void take_note(arena *a, code_image *code, const Elf_Data *data) {
  cJSON *note = cJSON_ParseWithLength(data->d_buf, data->d_size);
  const char **texts[] = {&code->version, &code->interface, &code->folder, &code->header};
  static const char *const keys[] = {"version", "interface", "folder", "header"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    *texts[i] = arena_strdup(a, cJSON_GetStringValue(json_get(note, keys[i])) ?: "");
  code->functions = take_words(a, json_get(note, "functions"));
  code->files = take_words(a, json_get(note, "files"));
  code->compiler_words = take_words(a, json_get(note, "compiler"));
  code->linker_words = take_words(a, json_get(note, "linker"));
  code->headers = take_words(a, json_get(note, "headers"));
  cJSON_Delete(note);
}

static void add_words(cJSON *note, const char *key, const char *const *words) {
  cJSON *list = cJSON_AddArrayToObject(note, key);
  for (; *words; words++)
    cJSON_AddItemToArray(list, cJSON_CreateString(*words));
}

const char *code_image_note(arena *a, const code_image *code) {
  cJSON *note = cJSON_CreateObject();
  cJSON_AddStringToObject(note, "version", runtime_version(a));
  cJSON_AddStringToObject(note, "interface", code->interface);
  cJSON_AddStringToObject(note, "folder", code->folder);
  cJSON_AddStringToObject(note, "header", code->header);
  add_words(note, "functions", code->functions);
  add_words(note, "files", code->files);
  add_words(note, "compiler", code->compiler_words);
  add_words(note, "linker", code->linker_words);
  add_words(note, "headers", code->headers);
  char *printed = memory_checked(cJSON_PrintUnformatted(note));
  const char *text = arena_strdup(a, printed);
  cJSON_free(printed);
  cJSON_Delete(note);
  return text;
}

static void take_section(arena *a, code_image *code, Elf *elf, Elf_Scn *section) {
  GElf_Shdr header;
  GElf_Sym symbol;
  GElf_Dyn entry;
  size_t names = 0;
  Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
  if (!data || !data->d_buf || elf_getshdrstrndx(elf, &names) != 0)
    return;
  if (strcmp(elf_strptr(elf, names, header.sh_name) ?: "", IMAGE_SECTION) == 0)
    take_note(a, code, data);
  if (strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".cold") == 0) {
    code->data_start = header.sh_addr;
    code->cold_bytes = header.sh_size;
  }
  for (int i = 0; header.sh_type == SHT_SYMTAB && gelf_getsym(data, i, &symbol); i++) {
    take_symbol(a, code, elf_strptr(elf, header.sh_link, symbol.st_name) ?: "",
                symbol.st_shndx != SHN_UNDEF);
    code->has_symbols = true;
  }
  for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
    const char *path =
        entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
    if (path && !code->hindrance && !code_image_is_standard_library(path))
      code->hindrance = arena_printf(a, "needs the shared library %s", basename(path));
  }
}

/* The address of the first section of variables that lies at `least` or later. */
static uint64_t find_variables(Elf *elf, uint64_t least) {
  uint64_t first = UINT64_MAX;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & (SHF_WRITE | SHF_TLS)) == SHF_WRITE &&
        header.sh_addr >= least)
      first = MIN(first, header.sh_addr);
  return first;
}

/* The loader makes the start of the writable segment read-only, once it has relocated that. */
static void take_segments(code_image *code, Elf *elf) {
  uint64_t fixed_end = 0, end = 0;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    code->is_program |= segment.p_type == PT_INTERP;
    if (segment.p_type == PT_GNU_RELRO)
      fixed_end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
      code->code_start = segment.p_vaddr - segment.p_vaddr % (uint64_t)getpagesize();
      code->code_bytes = segment.p_vaddr + segment.p_memsz - code->code_start;
    }
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
      continue;
    code->zeroed_start = segment.p_vaddr + segment.p_filesz;
    end = roundup(segment.p_vaddr + segment.p_memsz, (uint64_t)getpagesize());
  }
  uint64_t first = MIN(find_variables(elf, fixed_end), end);
  code->cold_bytes = code->data_start == first ? MIN(code->cold_bytes, end - first) : 0;
  code->data_start = first;
  code->data_bytes = end - first;
  code->hot_start = MIN(find_variables(elf, code->data_start + code->cold_bytes), end);
}

const code_image *code_image_read(arena *a, const char *path, taro_error *error) {
  code_image *code = arena_new(a, code_image, 1);
  code->path = arena_strdup(a, path);
  if (!(code->bytes = file_read_raw(a, path, &code->size, error)))
    return NULL;
  code->hash = digest_of(a, code->bytes, code->size);
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)code->bytes, code->size);
  for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
    take_section(a, code, elf, section);
  take_segments(code, elf);
  code->uses_time &= !code->has_harness; /* which has the time itself */
  elf_end(elf);
  if (!code->version)
    error_set(error, TARO_BAD_INPUT, "%s is no host code: `taro-sim import` makes that", path);
  else if (!code->has_symbols)
    error_set(error, TARO_BAD_INPUT, "%s has been stripped of the symbols that say what it does",
              path);
  return code->version && code->has_symbols ? code : NULL;
}

const char *code_image_prefix(arena *a, const code_image *code) {
  size_t length = strlen(code->header), suffix = strlen("__Dpi.h");
  return arena_copy(a, code->header, length - MIN(length, suffix));
}

static bool has_suffix(const char *path, const char *suffix) {
  return ends_with(path, strlen(path), suffix);
}

bool code_image_is_source(const char *path) {
  return !has_suffix(path, ".o") && !has_suffix(path, ".a") && !has_suffix(path, ".so");
}

bool code_image_is_c(const code_image *code, const char *path) {
  return code->takes_c && has_suffix(path, ".c");
}

void code_image_add_linker_words(const code_image *code, const char ***words) {
  for (const char *const *word = code->linker_words; *word; word++) {
    arrput(*words, *word);
    if (!starts_with(*word, "-L/"))
      continue;
    const char *rpath[] = {"-Xlinker", "-rpath", "-Xlinker", *word + 2};
    memcpy(arraddnptr(*words, sizeof rpath / sizeof *rpath), rpath, sizeof rpath);
  }
}

static const char *describe_function(arena *a, const dpi_function *f) {
  return arena_printf(a, "%s %s", f->name, f->signature);
}

const char **code_image_list_functions(arena *a, const design *d) {
  const char **texts = arena_new(a, const char *, arrlenu(d->dpi_functions) + 1);
  array_each (f, d->dpi_functions)
    texts[f - d->dpi_functions] = describe_function(a, f);
  return texts;
}

/* The first of the design's functions that the code was not built for, or NULL. */
static const dpi_function *find_stranger(arena *a, const code_image *code, const design *d) {
  array_each (f, d->dpi_functions) {
    const char *wanted = describe_function(a, f), *const *known = code->functions;
    while (*known && strcmp(*known, wanted) != 0)
      known++;
    if (!*known)
      return f;
  }
  return NULL;
}

bool code_image_fits(const code_image *code, const design *d, taro_error *error) {
  arena scratch = {0};
  bool is_current = strcmp(code->version, runtime_version(&scratch)) == 0;
  bool matches = strcmp(code->interface, glue_interface(&scratch, d)) == 0;
  const dpi_function *first =
      matches ? NULL : find_stranger(&scratch, code, d) ?: design_first_import(d);
  arena_free(&scratch);
  if (!matches && design_has_harness(d))
    return error_set(error, TARO_BAD_INPUT,
                     "%s was built for another design: it has no harness for this one's ports and "
                     "signals. Import the sources again",
                     code->path);
  if (first)
    return error_set(error, TARO_BAD_INPUT,
                     "%s was built for another design: it does not fit this one's DPI functions, "
                     "such as %s at %s:%u. Import the sources again",
                     code->path, first->name, first->at.file ?: "design", first->at.line);
  if (!matches)
    return error_set(error, TARO_BAD_INPUT,
                     "%s was built for another design: this one calls no DPI import", code->path);
  return is_current ||
         error_set(error, TARO_BAD_INPUT,
                   "%s was built by another release of taro-sim: import the sources again",
                   code->path);
}
