/* Finds Verilator and runs it. */
#include "sim/frontend/verilator.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/process.h"
#include "sim/base/text.h"

/* `verilator` is a Perl script that takes longer to start than the executable beside it. */
static const char *without_wrapper(arena *a, const char *path) {
  const char *executable = arena_printf(a, "%s_bin", path);
  return access(executable, X_OK) == 0 && !getenv("VERILATOR_ROOT") ? executable : path;
}

/* Such as "Verilator 5.052 2026-09-05" or " rev v5.052". NULL if it does not run. */
static const char *ask_version(arena *a, const char *path, taro_error *error) {
  process_result result;
  if (!process_run(a, (const char *[]){without_wrapper(a, path), "--version", NULL}, NULL, &result,
                   error))
    return NULL;
  result.output[strcspn(result.output, "\n")] = 0;
  return result.status == 0 || *result.output
             ? result.output
             : arena_printf(a, "a program that ends with status %d", result.status);
}

static bool is_right_release(const char *version) {
  const char *number = version + strcspn(version, "0123456789");
  return starts_with(number, FRONTEND_VERILATOR_VERSION);
}

/* The folder of the executable, or of the shared library if this code is in that. */
static const char *own_folder(arena *a) {
  Dl_info found;
  struct link_map *map = NULL;
  bool is_library = dladdr1(own_folder, &found, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name;
  char *file = realpath(is_library ? map->l_name : "/proc/self/exe", NULL);
  const char *folder = file ? path_folder(a, file) : ".";
  free(file);
  return folder;
}

static const char **list_candidates(arena *a) {
  const char **paths = NULL;
  const char *search = getenv("PATH");
  for (const char *at = search ? search : ""; *at; at += *at == ':') {
    int length = (int)strcspn(at, ":");
    arrput(paths, arena_printf(a, "%.*s/verilator", length, at));
    at += length;
  }
  const char *folder = own_folder(a);
  arrput(paths, arena_printf(a, "%s/lib/taro-sim/verilator/bin/verilator", path_folder(a, folder)));
  /* In a checkout, the executable lies in the build folder, and its tests two folders below. */
  for (int up = 0; up < 3; up++) {
    folder = path_folder(a, folder);
    arrput(paths, arena_printf(a, "%s/.deps/verilator/bin/verilator", folder));
  }
  return paths;
}

const char *frontend_find_verilator(arena *a, bool any_version, taro_error *error) {
  const char *named = getenv("TARO_VERILATOR");
  const char **paths = NULL;
  if (named && *named)
    arrput(paths, named);
  else
    paths = list_candidates(a);
  const char *found = NULL;
  const char *other = NULL;
  const char *other_version = NULL;
  array_each (path, paths) {
    const char *version = !found && (*path == named || access(*path, X_OK) == 0)
                              ? ask_version(a, *path, error)
                              : NULL;
    if (version && is_right_release(version)) {
      found = *path;
    } else if (version && !other) {
      other = *path;
      other_version = version;
    }
  }
  arrfree(paths);
  if (found || (other && any_version))
    return found ? found : other;
  if (other)
    error_set(error, TARO_MACHINE,
              "%s is \"%.80s\", but reading Verilog needs Verilator " FRONTEND_VERILATOR_VERSION
              ": name one in TARO_VERILATOR, or try this one with --any-verilator",
              other, other_version);
  else if (named && *named)
    error_prefix(error, "TARO_VERILATOR: ");
  else
    error_set(error, TARO_MACHINE,
              "reading Verilog needs Verilator " FRONTEND_VERILATOR_VERSION
              ": put it on PATH or name it in TARO_VERILATOR; `taro-sim doctor` says more");
  return NULL;
}

static const char *find_output(arena *a, const char *scratch, const char *pattern) {
  glob_t found;
  char *folder = arena_alloc(a, 2 * strlen(scratch) + 1);
  for (char *to = folder; *scratch; *to++ = *scratch++)
    if (strchr("*?[\\", *scratch))
      *to++ = '\\';
  const char *path = NULL;
  if (glob(arena_printf(a, "%s/%s", folder, pattern), 0, NULL, &found) == 0)
    path = arena_strdup(a, found.gl_pathv[0]);
  globfree(&found);
  return path;
}

/* Takes out the notes that name the copy of the sources, or its folder among those searched. A line
 * that is quoted from the copy ends where its first edit starts. */
static void drop_scratch_notes(char *text, const char *scratch) {
  char *to = text;
  for (const char *line = text; *line;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    const char *edit = memmem(line, length, VERILATOR_EDIT_START, strlen(VERILATOR_EDIT_START));
    if (edit)
      to = stpcpy((char *)memmove(to, line, (size_t)(edit - line)) + (edit - line), "...\n");
    else if (*line != ' ' || !memmem(line, length, scratch, strlen(scratch)))
      to = (char *)memmove(to, line, length) + length;
    line += length;
  }
  *to = '\0';
}

/* Its errors, without the warnings before them and the advice around them. */
static bool report_failure(const process_result *result, bool counts_covers, taro_error *error) {
  char text[sizeof error->message - 64] = "";
  size_t used = 0;
  bool inside = false;
  for (const char *line = result->output; *line && used < sizeof text - 1; line += *line == '\n') {
    int length = (int)strcspn(line, "\n");
    const char *first = line + strspn(line, " ");
    if (*line == '%')
      inside = !strncmp(line, "%Error", 6) && strncmp(line, "%Error: Exiting", 15) != 0;
    if (inside && strncmp(first, "... ", 4) != 0)
      used += (size_t)snprintf(text + used, sizeof text - used, "\n%.*s", length, line);
    line += length;
  }
  /* Verilator's own script says this of a crash. The one that is installed with us says nothing. */
  if (!used && result->status == 128 + SIGSEGV)
    used = (size_t)snprintf(text, sizeof text, "\nit has crashed with an internal fault");
  if (!used)
    return error_set(error, TARO_MACHINE, "Verilator ended with status %d: %s", result->status,
                     result->output);
  /* --trace-coverage names a variable after each label, so two without one collide. */
  if (counts_covers && strstr(text, "internal fault"))
    return error_set(error, TARO_BAD_INPUT,
                     "Verilator cannot read the sources. If a scope has several `cover` "
                     "statements without a label, give each one:%s",
                     text);
  return error_set(error, TARO_BAD_INPUT, "Verilator cannot read the sources:%s", text);
}

static void add_flags(arena *a, const char ***argv, const char *flags) {
  char *rest = arena_strdup(a, flags);
  for (char *flag; (flag = strsep(&rest, " "));)
    arrput(*argv, flag);
}

/* Returns whether the words ask for `cover` statements to be counted. */
static bool add_command(arena *a, const verilator_call *call, const char *folder,
                        const char ***argv) {
  static const char *const stage_flags[] = {
      [STAGE_PREPROCESSED] = "-E --preproc-resolve",
      [STAGE_SIZED] = "--json-only --debug-exit-elab",
      [STAGE_SIZED_DUMPED] = "--json-only --debug-exit-elab --dump-tree-addrids --dumpi-V3Global 1 "
                             "--dumpi-V3WidthCommit 6",
      [STAGE_FLAT] = "--json-only --flatten",
      [STAGE_FLAT_DUMPED] = "--json-only --flatten --dump-tree-addrids --dumpi-V3Global 1 "
                            "--dumpi-V3LinkLevel 3 --dumpi-Verilator 3",
  };
  arrput(*argv, call->verilator);
  add_flags(a, argv, stage_flags[call->stage]);
  /* A vector that Verilator splits would lose its name and its range, and a name of 128 characters
   * would become a hash. */
  add_flags(a, argv,
            "-fno-var-split --comp-limit-syms 0 --timing --assert --quiet -Wno-fatal -Wno-lint "
            "-Wno-style -Wno-TIMESCALEMOD -Wno-ZERODLY -Wno-IMPURE --prefix Vtop --Mdir");
  arrput(*argv, folder);
  bool counts_covers = false;
  array_each (word, call->words) {
    counts_covers |= !strcmp(*word, "--coverage-user") || !strcmp(*word, "--coverage");
    if (starts_with(*word, "--coverage")) /* see cover.c */
      add_flags(a, argv, "--trace-coverage --trace-vcd");
    arrput(*argv, *word);
  }
  if (call->stage == STAGE_SIZED || call->stage == STAGE_SIZED_DUMPED) /* see rewrite/indices.c */
    add_flags(a, argv, "-Wwarn-SELRANGE -Wno-fatal");
  return counts_covers;
}

/* Verilator frees and makes nodes by the million. It takes a sixth less time if malloc keeps them
 * at hand. The user's own tunables come later, and so win. */
#define RUN_TUNED                                                                                  \
  "export GLIBC_TUNABLES=\"glibc.malloc.tcache_count=65535${GLIBC_TUNABLES:+:$GLIBC_TUNABLES}\"; " \
  "exec \"$@\""

bool verilator_run(arena *a, const verilator_call *call, verilator_output *output,
                   taro_error *error) {
  const char *folder = arena_printf(a, "%s/stage%d", call->scratch, call->stage);
  const char *text = arena_printf(a, "%s/preprocessed.sv", call->scratch);
  if (!file_make_folder(folder, 0700, error))
    return false;
  const char **argv = NULL;
  /* The text comes on standard output, and must not be mixed with the warnings. */
  add_flags(a, &argv, "/bin/sh -c");
  arrput(argv, call->stage == STAGE_PREPROCESSED ? RUN_TUNED " >\"$0\"" : RUN_TUNED);
  arrput(argv, text);
  bool counts_covers = add_command(a, call, folder, &argv);
  arrput(argv, NULL);
  process_result result;
  bool ran = process_run(a, argv, call->folder, &result, error);
  arrfree(argv);
  if (ran)
    drop_scratch_notes(result.output, call->scratch);
  if (!ran || result.status != 0)
    return ran && report_failure(&result, counts_covers, error);
  *output = (verilator_output){.tree = text, .warnings = result.output};
  if (call->stage == STAGE_PREPROCESSED)
    return true;
  output->tree = arena_printf(a, "%s/Vtop.tree.json", folder);
  if (call->stage != STAGE_SIZED && call->stage != STAGE_SIZED_DUMPED)
    output->meta = arena_printf(a, "%s/Vtop.tree.meta.json", folder);
  if (access(output->tree, F_OK) != 0)
    return error_set(error, TARO_BAD_INPUT,
                     "Verilator has written no tree; an option may have told it not to");
  output->early_dump = find_output(a, folder, "*_cellsort.tree");
  output->final_dump = find_output(
      a, folder, call->stage == STAGE_SIZED_DUMPED ? "*_widthcommit.tree" : "*_final.tree");
  return true;
}
