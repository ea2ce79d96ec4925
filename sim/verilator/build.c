/* Building a model. Verilator's makefiles name the compiler of whoever packaged it, so the sources
 * are compiled here, side by side. Verilator's runtime and the harness are the same for every
 * design, and their objects are cached. */
#include "sim/verilator/build.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/embed.h"
#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/frontend/frontend.h"
#include "sim/verilator/builder.h"
#include "sim/verilator/witness/main_build.h"

EMBED(harness_source, "sim/verilator/harness/harness.cpp");
EMBED(harness_alone, "sim/verilator/harness/alone.h");
EMBED(harness_opening, "sim/verilator/harness/files.h");
EMBED(harness_dut, "sim/verilator/harness/dut.h");
EMBED(harness_lane, "sim/verilator/harness/lane.h");
EMBED(harness_peak, "sim/verilator/harness/peak.h");
EMBED(harness_postponed, "sim/verilator/harness/postponed.h");
EMBED(harness_solver, "sim/verilator/harness/solver.h");
EMBED(harness_solutions, "sim/verilator/harness/solutions.h");
EMBED(harness_turns, "sim/verilator/harness/turns.h");
EMBED(harness_mix, "sim/netlist/mix.h");
EMBED(harness_signature, "sim/engine/signature.h");
EMBED(harness_trace, "sim/verilator/harness/trace.h");
EMBED(harness_test, "sim/verilator/harness/test.h");

#define HARNESS_PATH "sim/verilator/harness/harness.cpp"

static const builder_file shared_files[] = {
    {"sim/verilator/harness/dut.h", harness_dut},
    {"sim/verilator/harness/peak.h", harness_peak},
    {"sim/verilator/harness/postponed.h", harness_postponed},
    {"sim/netlist/mix.h", harness_mix},
    {0}};

static const builder_file harness_files[] = {
    {HARNESS_PATH, harness_source},
    {"sim/verilator/harness/alone.h", harness_alone},
    {"sim/verilator/harness/files.h", harness_opening},
    {"sim/verilator/harness/lane.h", harness_lane},
    {"sim/verilator/harness/solver.h", harness_solver},
    {"sim/verilator/harness/solutions.h", harness_solutions},
    {"sim/verilator/harness/turns.h", harness_turns},
    {"sim/verilator/harness/test.h", harness_test},
    {"sim/verilator/harness/trace.h", harness_trace},
    {"sim/engine/signature.h", harness_signature},
    {0}};

static const char *own_glue(const builder *b, const char *header) {
  return build_glue(b->arena, b->recipe, header, b->timed);
}

static const model_main own_main = {
    harness_files,
    HARNESS_PATH,
    "-DVL_TIME_CONTEXT",
    "",
    "-Wl,--wrap=fopen,--wrap=fopen64,--wrap=write,--wrap=_exit,--wrap=_Exit "
    "-Wl,--wrap=_ZN12VlRandomizer4nextER12VlRNGReseeds,--wrap=_ZN12VlRandomizer15next_check_"
    "onlyER12VlRNGReseeds",
    .glue = own_glue};

static const model_main *main_of(const model_recipe *recipe) {
  return design_has_harness(recipe->design) ? &witnessed_main : &own_main;
}

#define COMMON_FLAGS                                                                               \
  "-std=gnu++20 -fcoroutines -w -fno-pie -DVERILATOR=1 -DVL_USER_FINISH -DVL_USER_STOP "           \
  "-DVL_USER_FATAL -DVL_USER_WARN"

/* The shared objects serve both kinds of model: with link-time optimisation, and without. */
#define SHARED_FLAGS "-O3 -flto -ffat-lto-objects"

/* Each unit of compilation pays for parsing Verilator's headers, so files go in groups. */
enum { UNIT_BYTES = 1 << 20 };

typedef struct unit {
  const char *source, *optimise;
  const char *object;
  const char *cached; /* where the object then goes, or NULL */
} unit;

/* x86-64-v3 if this machine has it: any GPU node does, so a saved model runs there too. */
static const char *machine_flags(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("fma"))
    return "-march=x86-64-v3 -fcf-protection=none";
#endif
  return "";
}

static const char *optimise_flags(model_kind kind) {
  return kind == MODEL_BENCH ? "-O3 -flto=auto" : "-O1 -fno-lto";
}

const char *build_flags(arena *a, model_kind kind) {
  return arena_printf(a, "verilator %s; g++ %s %s", verilate_flags(kind), optimise_flags(kind),
                      machine_flags());
}

const char *build_harness_identity(arena *a, const model_recipe *recipe) {
  const model_main *main = main_of(recipe);
  digest sum = {0};
  digest_add(&sum, FRONTEND_VERILATOR_VERSION COMMON_FLAGS SHARED_FLAGS);
  digest_add(&sum, arena_printf(a, "%s %s %s", main->flags, main->runtime_flags, main->link_flags));
  digest_add(&sum, main == &own_main ? "" : recipe->code->version);
  for (const builder_file *file = shared_files; file->path; file++)
    digest_add(&sum, file->text);
  for (const builder_file *file = main->files; file->path; file++)
    digest_add(&sum, file->text);
  return digest_text(a, &sum);
}

static void add_unit(builder *b, const char *source, const char *optimise, const char *cached) {
  const char *object = arena_printf(b->arena, "%s/unit%u.o", b->scratch, array_count(b->units));
  arrput(b->objects, cached ? cached : object);
  if (!cached || access(cached, R_OK) != 0)
    arrput(b->units, ((unit){source, optimise, object, cached}));
}

/* Where the objects that all designs share are kept, for this compiler and these flags. */
static const char *shared_folder(const builder *b) {
  const char *compiler =
      builder_run(b, builder_words(b, NULL, "g++ --version"), NULL, TARO_MACHINE);
  if (!compiler)
    return NULL;
  digest key = {0};
  digest_add(&key, compiler);
  digest_add(&key, b->include);
  digest_add(&key, machine_flags());
  digest_add(&key, build_harness_identity(b->arena, b->recipe));
  return file_cache_folder(
      b->arena, arena_printf(b->arena, "verilator/%s", digest_text(b->arena, &key)), b->error);
}

static bool write_files(const builder *b, const builder_file *file) {
  while (file->path && builder_write(b, file->path, file->text))
    file++;
  return !file->path;
}

/* Link-time optimisation would bypass the wrappers that time the solver. */
static void add_runtime_unit(builder *b, const char *folder, const char *name) {
  const char *optimise = strcmp(name, "verilated_random") == 0 ? "-O3" : SHARED_FLAGS;
  add_unit(b, arena_printf(b->arena, "%s/%s.cpp", b->include, name),
           arena_printf(b->arena, "%s %s", optimise, b->main->runtime_flags),
           arena_printf(b->arena, "%s/%s.o", folder, name));
}

/* The main(), and the parts of the runtime that Verilator lists for this design. */
static bool add_shared_units(builder *b) {
  const char *folder = shared_folder(b);
  const char *path = builder_path(b, arena_printf(b->arena, "%s_classes.mk", b->prefix));
  const char *list = folder ? file_read(b->arena, path, NULL, b->error) : NULL;
  if (!list)
    return false;
  b->timed = strstr(list, "VM_TIMING = 1");
  while ((list = strstr(list, "  verilated"))) {
    list += 2;
    const char *name = arena_copy(b->arena, list, strcspn(list, " \n"));
    if (!b->follows_trail || strcmp(name, "verilated_timing") != 0)
      add_runtime_unit(b, folder, name);
    else if (!scheduler_write(b))
      return false;
  }
  if (b->main->more_runtime)
    add_runtime_unit(b, folder, b->main->more_runtime);
  add_unit(b, builder_path(b, b->main->source), SHARED_FLAGS,
           arena_printf(b->arena, "%s/harness.o", folder));
  return write_files(b, shared_files) && write_files(b, b->main->files) &&
         (!b->main->prepare || b->main->prepare(b));
}

static int is_model_source(const struct dirent *entry) {
  const char *dot = strrchr(entry->d_name, '.');
  return dot && strcmp(dot, ".cpp") == 0;
}

static bool is_slow(const struct dirent *entry) {
  return strstr(entry->d_name, "__Slow.cpp");
}

/* Code that runs only once in a lane goes last. */
static int by_speed_and_name(const struct dirent **x, const struct dirent **y) {
  int order = is_slow(*x) - is_slow(*y);
  return order ? order : strcmp((*x)->d_name, (*y)->d_name);
}

/* Writes a unit of `text` and of the files from *next on, until it is large enough. */
static bool add_group(builder *b, const char *text, struct dirent **files, int count, int *next) {
  const char *optimise = is_slow(files[*next]) ? "-O1" : optimise_flags(b->recipe->kind);
  const char *name = arena_printf(b->arena, "group%d.cpp", *next);
  for (off_t bytes = 0; *next < count && bytes < UNIT_BYTES; ++*next) {
    struct stat status = {0};
    stat(builder_path(b, files[*next]->d_name), &status);
    bytes += status.st_size;
    text = arena_printf(b->arena, "%s%s", text,
                        build_inclusion(b->arena, files[*next]->d_name, b->main == &own_main));
  }
  add_unit(b, builder_path(b, name), optimise, NULL);
  return builder_write(b, name, text);
}

static bool add_model_units(builder *b) {
  const char *header = file_read(
      b->arena, builder_path(b, arena_printf(b->arena, "%s.h", b->prefix)), NULL, b->error);
  if (!header)
    return false;
  struct dirent **files = NULL;
  int count = scandir(b->scratch, &files, is_model_source, by_speed_and_name);
  if (count < 0)
    return error_from_errno(b->error, errno, "read", b->scratch);
  const char *glue = b->main->glue(b, header);
  bool ok = true;
  for (int next = 0; ok && next < count; glue = "")
    ok = add_group(b, arena_printf(b->arena, "#include \"sim/verilator/harness/dut.h\"\n%s", glue),
                   files, count, &next);
  for (int i = 0; i < count; i++)
    free(files[i]);
  free(files);
  return ok;
}

/* The start of a command that compiles or links. */
static const char **start_command(const builder *b, const char *optimise, const char *flags) {
  return builder_words(b, NULL,
                       arena_printf(b->arena, "g++ %s %s %s", machine_flags(), optimise, flags));
}

static bool start_unit(const builder *b, const unit *u, process *compiler) {
  const char **argv = start_command(b, u->optimise, "-c " COMMON_FLAGS);
  argv = builder_words(b, argv, b->main->flags);
  arrput(argv, arena_printf(b->arena, "-I%s", b->scratch));
  arrput(argv, arena_printf(b->arena, "-I%s", b->include));
  arrput(argv, arena_printf(b->arena, "-I%s/vltstd", b->include));
  arrput(argv, u->source);
  arrput(argv, "-o");
  arrput(argv, u->object);
  arrput(argv, NULL);
  bool ok = process_start(compiler, argv, NULL, b->error);
  arrfree(argv);
  return ok;
}

static bool end_unit(const builder *b, const unit *u, process *compiler) {
  process_result result = process_wait(compiler, b->arena);
  if (result.status != 0)
    return error_set(b->error, TARO_MACHINE, "g++ could not build Verilator's model:\n%s",
                     result.output);
  /* Another build may be linking with its own copy, which link-time optimisation reads twice. */
  if (u->cached && link(u->object, u->cached) != 0 && errno != EEXIST)
    return error_from_errno(b->error, errno, "write", u->cached);
  return true;
}

/* With one compiler for each core. Each that starts is waited for, even after a failure. */
static bool compile_units(const builder *b) {
  uint32_t count = array_count(b->units), cores = process_cores(), started = 0;
  process *compilers = arena_new(b->arena, process, count);
  bool ok = true;
  for (uint32_t ended = 0;; ended++) {
    while (ok && started < count && started - ended < cores) {
      ok = start_unit(b, &b->units[started], &compilers[started]);
      started += ok;
    }
    if (ended == started)
      return ok;
    ok = end_unit(b, &b->units[ended], &compilers[ended]) && ok;
  }
}

static const char *link_model(const builder *b) {
  const char *executable = builder_path(b, "model");
  const char **argv = start_command(b, optimise_flags(b->recipe->kind),
                                    "-s -no-pie -pthread -static-libstdc++ -static-libgcc -o");
  arrput(argv, executable);
  array_each (object, b->objects)
    arrput(argv, *object);
  array_each (word, b->user_words)
    arrput(argv, *word);
  argv = builder_words(b, argv, b->main->link_flags);
  if (builder_run(b, argv, NULL, TARO_MACHINE))
    return executable;
  /* A cached object may be damaged, and must not spoil the next attempt too. */
  array_each (object, b->objects)
    unlink(*object);
  return NULL;
}

const char *build_model(arena *a, const model_recipe *recipe, const char *scratch,
                        departure **departures, bool *follows_trail, taro_error *error) {
  /* Verilator runs in the design's folder. */
  builder b = {a,
               recipe,
               file_resolve(a, scratch),
               departures,
               error,
               main_of(recipe),
               .prefix = design_has_harness(recipe->design) ? code_image_prefix(a, recipe->code)
                                                            : "Vmodel"};
  const char *optimise =
      recipe->kind == MODEL_BENCH
          ? arena_printf(a, "%s %s", optimise_flags(MODEL_BENCH), machine_flags())
          : "-O2";
  bool ok = verilate(&b) && add_shared_units(&b) && add_model_units(&b) && compile_units(&b) &&
            user_code_compile(&b, optimise);
  const char *executable = ok ? link_model(&b) : NULL;
  *follows_trail = b.follows_trail;
  arrfree(b.units);
  arrfree(b.objects);
  arrfree(b.user_words);
  return executable;
}
