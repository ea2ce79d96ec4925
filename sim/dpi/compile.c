/* The code is first linked as a library, with the C library's stateful functions replaced. If that
 * still shares something with other lanes, it is linked again as a program. */
#include "sim/dpi/compile.h"

#include <stdlib.h>

#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/base/text.h"
#include "sim/dpi/carried.h"
#include "sim/dpi/glue.h"

#ifdef __aarch64__
#define TLS_FLAG " -mtls-dialect=trad"
#else
#define TLS_FLAG ""
#endif
#define COMMON_FLAGS "-c -O2 -fPIC -ffunction-sections -fdata-sections -U_FORTIFY_SOURCE" TLS_FLAG
#define USER_FLAGS                                                                                 \
  COMMON_FLAGS " -pthread -Iinclude -DVERILATOR=1 -DVM_TRACE=0 -DVM_COVERAGE=0 -MMD"
/* The runtime's variables all precede the user's, out of an overrun's way. */
#define RUNTIME_FLAGS                                                                              \
  "cc " COMMON_FLAGS " -std=gnu17 -D_GNU_SOURCE -fvisibility=hidden -fno-builtin"                  \
  " -fno-zero-initialized-in-bss"
#define LINK_FLAGS "-pthread -Wl,--as-needed -Wl,--dependency-file=link.d -o code"
#define LIBRARY_FLAGS                                                                              \
  "-shared -static-libstdc++ -fuse-ld=bfd -Wl,--gc-sections,-z,defs,-z,now,-z,relro,-u,main "      \
  "-Wl,--version-script=exports.map,-T,runtime/library.ld"

static const char exports[] = "{ global: taro_code; local: *; };\n";

typedef struct {
  arena *arena;
  const design *design;
  code_image wanted;
  const char *scratch;
  const char *warnings;
  const char **words; /* stb_ds: of the next command */
  process *running;   /* stb_ds, from the earliest */
  const char *fault;  /* what the first command that failed has printed */
  taro_error *error;
} compiler;

static void add_flags(compiler *c, const char *flags) {
  for (char *rest = arena_strdup(c->arena, flags); rest;)
    arrput(c->words, strsep(&rest, " "));
}

static void await_first(compiler *c) {
  process_result result = process_wait(c->running, c->arena);
  arrdel(c->running, 0);
  if (result.status != 0)
    c->fault = c->fault ?: result.output;
  else
    c->warnings = arena_printf(c->arena, "%s%s", c->warnings, result.output);
}

/* Starts the command in `words`, once a core is free. */
static bool start(compiler *c) {
  while (arrlenu(c->running) >= process_cores())
    await_first(c);
  process p;
  arrput(c->words, NULL);
  bool ok = process_start(&p, c->words, c->scratch, c->error) ||
            error_prefix(c->error, "DPI needs a compiler for C and C++: ");
  if (ok)
    arrput(c->running, p);
  array_clear(c->words);
  return ok;
}

static bool await_all(compiler *c, bool ok) {
  while (arrlenu(c->running))
    await_first(c);
  return ok;
}

static bool write_file(compiler *c, const char *name, const char *text) {
  return file_add(arena_printf(c->arena, "%s/%s", c->scratch, name), true, text, strlen(text),
                  c->error);
}

static bool write_files(compiler *c) {
  arena *a = c->arena;
  bool ok = file_make_folder(arena_printf(a, "%s/include", c->scratch), 0700, c->error) &&
            file_make_folder(arena_printf(a, "%s/runtime", c->scratch), 0700, c->error);
  for (const carried_file *file = dpi_carried; ok && file->path; file++)
    ok = write_file(c, file->path, file->text);
  return ok && write_file(c, "exports.map", exports) &&
         write_file(c, arena_printf(a, "include/%s", c->wanted.header),
                    glue_header(a, c->design)) &&
         write_file(c, "glue.c", glue_source(a, c->design, code_image_note(a, &c->wanted)));
}

static bool start_runtime(compiler *c, carried_use use) {
  add_flags(c, RUNTIME_FLAGS " glue.c");
  add_flags(c, use == CARRIED_IN_PROCESS ? "-DIN_PROCESS=1" : "-DIN_PROCESS=0");
  for (const carried_file *file = dpi_carried; file->path; file++)
    if (file->use & use)
      arrput(c->words, file->path);
  return start(c);
}

static const char *object_of(const compiler *c, const char *const *file) {
  return code_image_is_source(*file) ? arena_printf(c->arena, "user%td.o", file - c->wanted.files)
                                     : *file;
}

static bool start_sources(compiler *c) {
  for (const char *const *file = c->wanted.files; *file && !c->fault; file++) {
    bool is_c = code_image_is_c(&c->wanted, *file);
    if (!code_image_is_source(*file))
      continue;
    add_flags(c, is_c ? "cc " USER_FLAGS : "c++ " USER_FLAGS " -x c++");
    array_append_words(&c->words, c->wanted.compiler_words);
    array_append_words(&c->words, (const char *[]){*file, "-o", object_of(c, file), NULL});
    if (!start(c))
      return false;
  }
  return true;
}

static void add_wraps(compiler *c, const char *text) {
  static const char mark[] = "\nWRAPPED(";
  while ((text = strstr(text, mark))) {
    text += strlen(mark);
    arrput(c->words, arena_printf(c->arena, "-Wl,--wrap=%.*s", (int)strcspn(text, ")"), text));
  }
}

static bool link_code(compiler *c, carried_use use) {
  add_flags(c, "env LC_ALL=C c++ " LINK_FLAGS " glue.o");
  add_flags(c, use == CARRIED_IN_PROCESS ? "-rdynamic" : LIBRARY_FLAGS);
  for (const carried_file *file = dpi_carried; file->path; file++) {
    const char *name = basename(file->path);
    if (file->use & use)
      arrput(c->words, arena_printf(c->arena, "%.*s.o", (int)strcspn(name, "."), name));
    if (file->use & use & CARRIED_IN_LIBRARY)
      add_wraps(c, file->text);
  }
  for (const char *const *file = c->wanted.files; *file; file++)
    arrput(c->words, object_of(c, file));
  code_image_add_linker_words(&c->wanted, &c->words);
  if (c->wanted.takes_c)
    add_flags(c, "-Wl,--defsym=" IMAGE_C_SYMBOL "=1");
  if (c->wanted.runs_commands)
    add_flags(c, "-Wl,--defsym=" IMAGE_COMMAND_SYMBOL "=1");
  add_flags(c, "-lm -ldl");
  return await_all(c, start(c));
}

static bool make_library(compiler *c) {
  return await_all(c, start_sources(c)) && (c->fault || link_code(c, CARRIED_IN_LIBRARY));
}

/* The import that the compiler or the linker names first, as in "second(int)" or "`second'". */
static const dpi_function *find_named_import(const compiler *c) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (const char *at = c->fault; *at;) {
    size_t length = strspn(at, letters);
    array_each (f, length && strspn(at + length, "('") ? c->design->dpi_functions : NULL)
      if (f->is_called && is_one_of(at, length, f->name))
        return f;
    at += length ?: 1;
  }
  return NULL;
}

/* Names the feature, if the compiler's or linker's line misses something that only Verilator has.
 */
static const char *name_unsupported(const compiler *c, const char *line) {
  static const char *const lacks[] = {"No such file", "not found",   "declared",
                                      "a member of",  "name a type", "undefined reference"};
  const char *message = strstr(line, "error: ") ?: strstr(line, "undefined reference");
  bool is_missing = false;
  for (size_t i = 0; message && i < sizeof lacks / sizeof *lacks; i++)
    is_missing |= strstr(message, lacks[i]) != NULL;
  if (!is_missing)
    return NULL;
  message = arena_copy(c->arena, message, strcspn(message, ";")); /* without "did you mean" */
  int prefix = (int)(strlen(c->wanted.header) - strlen("__Dpi.h"));
  if (strstr(message, arena_printf(c->arena, "%.*s.h", prefix, c->wanted.header)) ||
      strstr(message, "___024root.h") || strstr(message, "__Syms.h"))
    return "C++ that uses Verilator's model of the design, as a main() does";
  return strcasestr(message, "verilated") ? "this part of Verilator's C++ library"
         : strstr(message, "vpi")         ? "this part of VPI"
                                          : NULL;
}

static bool explain(compiler *c) {
  array_each (f, c->design->dpi_functions)
    if (f->is_called &&
        strstr(c->fault, arena_printf(c->arena, "undefined reference to `%s'", f->name)))
      return error_set(c->error, TARO_BAD_INPUT, "%s:%u: no C code defines the import %s: %s",
                       f->at.file ?: "design", f->at.line, f->name,
                       *c->wanted.files ? "check its spelling; in C++ it must be extern \"C\""
                                        : "name its .c or .cpp file with the sources");
  for (char *rest = arena_strdup(c->arena, c->fault); rest;) {
    const char *line = strsep(&rest, "\n"), *what = name_unsupported(c, line);
    if (what)
      return error_set(c->error, TARO_BAD_INPUT, "not supported: %s:\n%s", what, line);
  }
  const dpi_function *f = find_named_import(c) ?: design_first_import(c->design);
  return f ? error_set(c->error, TARO_BAD_INPUT,
                       "%s:%u: the C code cannot be built, and the import %s needs it:\n%s",
                       f->at.file ?: "design", f->at.line, f->name, c->fault)
           : error_set(c->error, TARO_BAD_INPUT, "the C code cannot be built:\n%s", c->fault);
}

/* Other simulators take a .c file as C, and code for those lacks extern "C". */
static bool make_library_in_either_language(compiler *c) {
  if (!make_library(c))
    return false;
  const char *first = c->fault;
  for (const char *const *file = c->wanted.files; first && *file; file++)
    c->wanted.takes_c |= ends_with(*file, strlen(*file), ".c");
  if (!c->wanted.takes_c)
    return true;
  c->fault = NULL;
  c->warnings = "";
  bool ok = make_library(c);
  c->fault = c->fault && !strstr(c->fault, "undefined reference") ? first : c->fault;
  return ok;
}

/* Adds the absolute paths in a rule for make. */
static void add_inputs(const compiler *c, const char *name, const char ***inputs) {
  char *at = file_read(c->arena, arena_printf(c->arena, "%s/%s", c->scratch, name), NULL,
                       &(taro_error){0});
  while (at && *(at += strspn(at, " \n\\"))) {
    char *start = at, *end = at;
    for (; *at && *at != ' ' && *at != '\n'; at++)
      *end++ = *(at += *at == '\\' && at[1] == ' ');
    if (*start == '/' && end[-1] != ':')
      arrput(*inputs, arena_copy(c->arena, start, (size_t)(end - start)));
  }
}

static bool make(compiler *c, compiled_code *made) {
  const char *path = arena_printf(c->arena, "%s/code", c->scratch);
  if (!write_files(c) || !start_runtime(c, CARRIED_IN_LIBRARY) ||
      !make_library_in_either_language(c))
    return false;
  if (c->fault)
    return explain(c);
  if (!(made->image = code_image_read(c->arena, path, c->error)))
    return false;
  if (made->image->has_main)
    return error_set(c->error, TARO_BAD_INPUT,
                     "the C++ has a main(), which taro-sim cannot run: leave that file out, and "
                     "drive the design from Verilog, with options or with --testbench");
  if (!made->image->hindrance)
    return true;
  c->wanted.runs_commands = made->image->runs_commands;
  if (!await_all(c, start_runtime(c, CARRIED_IN_PROCESS)) || !link_code(c, CARRIED_IN_PROCESS))
    return false;
  return c->fault ? explain(c) : (made->image = code_image_read(c->arena, path, c->error)) != NULL;
}

bool compile_code(arena *a, const design *d, const code_image *wanted, const char *scratch,
                  compiled_code *made, taro_error *error) {
  compiler c = {a, d, *wanted, scratch, .warnings = "", .error = error};
  *made = (compiled_code){0};
  bool ok = await_all(&c, make(&c, made));
  for (const char *const *file = wanted->files; ok && *file; file++)
    add_inputs(&c, arena_printf(a, "user%td.d", file - wanted->files), &made->inputs);
  add_inputs(&c, "link.d", &made->inputs);
  made->warnings = c.warnings;
  arrfree(c.words);
  arrfree(c.running);
  return ok;
}
