/* The code is first linked as a library, with the C library's stateful functions replaced. If that
 * still shares something with other lanes, it is linked again as a program. */
#include "sim/dpi/compile.h"

#include <ctype.h>
#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/dpi/carried.h"
#include "sim/dpi/foreign.h"
#include "sim/dpi/glue.h"
#include "sim/dpi/model.h"
#include "sim/dpi/workshop.h"

#ifdef __aarch64__
#define TLS_FLAG " -mtls-dialect=trad"
#else
#define TLS_FLAG ""
#endif
#define COMMON_FLAGS "-c -O2 -fPIC -ffunction-sections -fdata-sections -U_FORTIFY_SOURCE" TLS_FLAG
/* A large frame must not reach past the 64 KiB that guard a stack. More probes would cost pages. */
#define PROBE_FLAGS                                                                                \
  " -fstack-clash-protection --param=stack-clash-protection-guard-size=16"                         \
  " --param=stack-clash-protection-probe-interval=16"
#define USER_FLAGS COMMON_FLAGS PROBE_FLAGS " -Iinclude -MMD " WORKSHOP_MACROS
/* The runtime's variables all precede the user's, out of an overrun's way. */
#define RUNTIME_FLAGS                                                                              \
  "cc " COMMON_FLAGS " -I. -std=gnu17 -D_GNU_SOURCE -fvisibility=hidden -fno-builtin"              \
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
  const char *prefix; /* of the model's names */
  bool has_harness;
  workshop shop;
  taro_error *error;
} compiler;

/* Any header of the model's has all of it. */
static bool write_model(compiler *c) {
  arena *a = c->arena;
  const char *header = arena_printf(a, "%s.h", c->prefix);
  array_each (other, c->design->code.headers) {
    bool is_dpi = strcmp(basename(*other), c->wanted.header) == 0;
    if (!workshop_write(&c->shop, arena_printf(a, "include/%s", *other),
                        arena_printf(a, "%s#include <%s>\n#include <%s>\n", model_guard(a, *other),
                                     c->wanted.header, is_dpi ? c->wanted.header : header)))
      return false;
  }
  return workshop_write(&c->shop, arena_printf(a, "include/%s", header),
                        model_header(a, c->design, c->prefix)) &&
         workshop_write(&c->shop, "include/verilated_vcd_c.h", "#include \"taro_trace.h\"\n") &&
         workshop_write(&c->shop, "include/verilated_fst_c.h", "#include \"taro_trace.h\"\n") &&
         workshop_write(&c->shop, "model.cpp", model_source(a, c->design, c->prefix));
}

static bool write_files(compiler *c) {
  arena *a = c->arena;
  return (!c->has_harness || write_model(c)) && workshop_write(&c->shop, "exports.map", exports) &&
         workshop_write(&c->shop, arena_printf(a, "include/%s", c->wanted.header),
                        arena_printf(a, "%s%s",
                                     c->has_harness ? model_guard(a, c->wanted.header) : "",
                                     glue_header(a, c->design))) &&
         workshop_write(&c->shop, "glue.c",
                        glue_source(a, c->design, code_image_note(a, &c->wanted)));
}

static bool is_used(const compiler *c, const carried_file *file, carried_use use) {
  return file->use == CARRIED_FOR_HARNESS ? c->has_harness : file->use & use;
}

static bool start_runtime(compiler *c, carried_use use) {
  workshop_add(&c->shop, RUNTIME_FLAGS " glue.c");
  workshop_add(&c->shop, use == CARRIED_IN_PROCESS ? "-DIN_PROCESS=1" : "-DIN_PROCESS=0");
  for (const carried_file *file = dpi_carried; file->path; file++)
    if (is_used(c, file, use))
      arrput(c->shop.words, file->path);
  return workshop_start(&c->shop);
}

static const char *object_of(const compiler *c, const char *const *file) {
  return code_image_is_source(*file) ? arena_printf(c->arena, "user%td.o", file - c->wanted.files)
                                     : *file;
}

static bool start_sources(compiler *c) {
  for (const char *const *file = c->wanted.files; *file && !c->shop.fault; file++) {
    bool is_c = code_image_is_c(&c->wanted, *file);
    if (!code_image_is_source(*file))
      continue;
    workshop_add(&c->shop, is_c ? "cc " USER_FLAGS : "c++ " USER_FLAGS " -x c++");
    if (c->has_harness)
      workshop_add(&c->shop, "-DTARO_HARNESS");
    array_append_words(&c->shop.words, c->wanted.compiler_words);
    array_append_words(&c->shop.words, (const char *[]){*file, "-o", object_of(c, file), NULL});
    if (!workshop_start(&c->shop))
      return false;
  }
  return true;
}

/* It has the user's macros, but not the user's warnings or level of optimisation. */
static bool start_model(compiler *c) {
  workshop_add(&c->shop, "c++ -DTARO_HARNESS -DTARO_DEFINES_MODEL " USER_FLAGS);
  array_append_words(&c->shop.words, c->wanted.compiler_words);
  workshop_add(&c->shop, "-O2 -fno-semantic-interposition -w model.cpp");
  return workshop_start(&c->shop);
}

static void add_wraps(compiler *c, const char *text) {
  static const char mark[] = "\nWRAPPED(";
  while ((text = strstr(text, mark))) {
    text += strlen(mark);
    arrput(c->shop.words, arena_printf(c->arena, "-Wl,--wrap=%.*s", (int)strcspn(text, ")"), text));
  }
}

static bool link_code(compiler *c, carried_use use) {
  workshop_add(&c->shop, "env LC_ALL=C c++ " LINK_FLAGS " glue.o");
  workshop_add(&c->shop, use == CARRIED_IN_PROCESS ? "-rdynamic -Wl,--wrap=main,--gc-sections"
                                                   : LIBRARY_FLAGS);
  if (c->has_harness)
    workshop_add(&c->shop, "model.o");
  for (const carried_file *file = dpi_carried; file->path; file++) {
    const char *name = basename(file->path);
    if (is_used(c, file, use))
      arrput(c->shop.words, arena_printf(c->arena, "%.*s.o", (int)strcspn(name, "."), name));
    if (file->use & use & CARRIED_IN_LIBRARY)
      add_wraps(c, file->text);
  }
  for (const char *const *file = c->wanted.files; *file; file++)
    arrput(c->shop.words, object_of(c, file));
  code_image_add_linker_words(&c->wanted, &c->shop.words);
  if (c->wanted.takes_c)
    workshop_add(&c->shop, "-Wl,--defsym=" IMAGE_C_SYMBOL "=1");
  if (c->wanted.runs_commands)
    workshop_add(&c->shop, "-Wl,--defsym=" IMAGE_COMMAND_SYMBOL "=1");
  workshop_add(&c->shop, "-lm -ldl");
  return workshop_await(&c->shop, workshop_start(&c->shop));
}

static bool make_library(compiler *c) {
  return workshop_await(&c->shop, start_sources(c)) &&
         (c->shop.fault || link_code(c, CARRIED_IN_LIBRARY));
}

/* The import that the compiler or the linker names first, as in "second(int)" or "`second'". */
static const dpi_function *find_named_import(const compiler *c) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (const char *at = c->shop.fault; *at;) {
    size_t length = strspn(at, letters);
    array_each (f, length && strspn(at + length, "('") ? c->design->dpi_functions : NULL)
      if (f->is_called && !f->is_harness && is_one_of(at, length, f->name))
        return f;
    at += length ?: 1;
  }
  return NULL;
}

static bool has_word_start(const char *text, const char *start) {
  for (const char *at = text; (at = strstr(at, start)); at++)
    if (at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_'))
      return true;
  return false;
}

/* Names the feature, if the compiler's or linker's line misses something that only Verilator has.
 */
static const char *name_unsupported(const compiler *c, const char *line) {
  static const char *const lacks[] = {"No such file",       "not found",       "declared",
                                      "a member of",        "no member named", "name a type",
                                      "undefined reference"};
  const char *message = strstr(line, "error: ") ?: strstr(line, "undefined reference");
  bool is_missing = false;
  for (size_t i = 0; message && i < sizeof lacks / sizeof *lacks; i++)
    is_missing |= strstr(message, lacks[i]) != NULL;
  if (!is_missing)
    return NULL;
  message = arena_copy(c->arena, message, strcspn(message, ";")); /* without "did you mean" */
  if (c->has_harness && strstr(message, c->prefix))
    return "this part of Verilator's model, or a name that the design lacks";
  if (strstr(message, arena_printf(c->arena, "%s.h", c->prefix)) ||
      strstr(message, "___024root.h") || strstr(message, "__Syms.h"))
    return "Verilator's model of the design, in C++ that is no harness";
  return has_word_start(message, "Verilated") || has_word_start(message, "verilated") ||
                 has_word_start(message, "Taro") || has_word_start(message, "VL_") ||
                 has_word_start(message, "vl_")
             ? "this part of Verilator's C++ library"
         : strstr(message, "vpi") ? "this part of VPI"
                                  : NULL;
}

/* Returns whether it has. */
static bool refuse_unsupported(const compiler *c) {
  enum { MOST_LINES = 8 };
  const char *first = NULL, *lines = "";
  int count = 0;
  for (char *rest = arena_strdup(c->arena, c->shop.fault); rest && count < MOST_LINES;) {
    const char *line = strsep(&rest, "\n"), *what = name_unsupported(c, line);
    what = what && !strstr(lines, line) ? what : NULL;
    first = first ?: what;
    lines = what ? arena_printf(c->arena, "%s\n%s", lines, line) : lines;
    count += what != NULL;
  }
  return first && !error_set(c->error, TARO_BAD_INPUT, "not supported: %s:%s", first, lines);
}

static bool explain(compiler *c) {
  if (c->has_harness && strstr(c->shop.fault, "undefined reference to `main'"))
    return error_set(c->error, TARO_BAD_INPUT,
                     "the C++ includes %s.h, but has no main(): name the harness's other files too",
                     c->prefix);
  array_each (f, c->design->dpi_functions)
    if (f->is_called &&
        strstr(c->shop.fault, arena_printf(c->arena, "undefined reference to `%s'", f->name)))
      return error_set(c->error, TARO_BAD_INPUT, "%s:%u: no C code defines the import %s: %s",
                       f->at.file ?: "design", f->at.line, f->name,
                       *c->wanted.files ? "check its spelling; in C++ it must be extern \"C\""
                                        : "name its .c or .cpp file with the sources");
  if (refuse_unsupported(c))
    return false;
  const dpi_function *f = find_named_import(c)
                              ?: c->has_harness ? NULL
                                                : design_first_import(c->design);
  return f ? error_set(c->error, TARO_BAD_INPUT,
                       "%s:%u: the C code cannot be built, and the import %s needs it:\n%s",
                       f->at.file ?: "design", f->at.line, f->name, c->shop.fault)
           : error_set(c->error, TARO_BAD_INPUT, "the C code cannot be built:\n%s", c->shop.fault);
}

/* Other simulators take a .c file as C, and code for those lacks extern "C". */
static bool make_library_in_either_language(compiler *c) {
  if (!make_library(c))
    return false;
  const char *first = c->shop.fault;
  for (const char *const *file = c->wanted.files; first && *file; file++)
    c->wanted.takes_c |= ends_with(*file, strlen(*file), ".c");
  if (!c->wanted.takes_c)
    return true;
  c->shop.fault = NULL;
  c->shop.warnings = "";
  bool ok = make_library(c);
  c->shop.fault =
      c->shop.fault && !strstr(c->shop.fault, "undefined reference") ? first : c->shop.fault;
  return ok;
}

/* Those of the workshop have relative paths. */
static bool refuse_foreign(const compiler *c, const char *const *paths) {
  for (; *paths; paths++)
    if (**paths == '/' && !code_image_is_source(*paths) &&
        !code_image_is_standard_library(basename(*paths)) &&
        !foreign_refuse(c->arena, *paths, c->prefix, c->error))
      return false;
  return true;
}

/* Only the linker knows which file an -l means. */
static bool refuse_foreign_libraries(const compiler *c) {
  const char **linked = NULL;
  workshop_list_inputs(&c->shop, "link.d", &linked);
  arrput(linked, NULL);
  bool ok = refuse_foreign(c, linked);
  arrfree(linked);
  return ok;
}

static bool make(compiler *c, compiled_code *made) {
  const char *path = arena_printf(c->arena, "%s/code", c->shop.folder);
  if (!refuse_foreign(c, c->wanted.files) || !refuse_foreign(c, c->wanted.linker_words) ||
      !write_files(c) || !start_runtime(c, CARRIED_IN_LIBRARY) ||
      (c->has_harness && !start_model(c)) || !make_library_in_either_language(c) ||
      !refuse_foreign_libraries(c))
    return false;
  if (c->shop.fault)
    return explain(c);
  if (!(made->image = code_image_read(c->arena, path, c->error)))
    return false;
  if (made->image->has_main && !c->has_harness)
    return error_set(c->error, TARO_BAD_INPUT,
                     "the C++ has a main(): to run that as a harness, give --exe, and neither "
                     "--binary nor --main");
  if (!made->image->hindrance)
    return true;
  c->wanted.runs_commands = made->image->runs_commands;
  if (!workshop_await(&c->shop, start_runtime(c, CARRIED_IN_PROCESS)) ||
      !link_code(c, CARRIED_IN_PROCESS))
    return false;
  return c->shop.fault ? explain(c)
                       : (made->image = code_image_read(c->arena, path, c->error)) != NULL;
}

bool compile_code(arena *a, const design *d, const code_image *wanted, const char *scratch,
                  compiled_code *made, taro_error *error) {
  compiler c = {a, d, *wanted, code_image_prefix(a, wanted), design_has_harness(d), .error = error};
  *made = (compiled_code){0};
  bool ok = workshop_open(&c.shop, a, scratch, error) && make(&c, made);
  workshop_close(&c.shop);
  for (const char *const *file = wanted->files; ok && *file; file++)
    workshop_list_inputs(&c.shop, arena_printf(a, "user%td.d", file - wanted->files),
                         &made->inputs);
  workshop_list_inputs(&c.shop, "link.d", &made->inputs);
  made->warnings = c.shop.warnings;
  return ok;
}
