/* Verilator's model under the user's own harness. Its eval is made to tell witness.cpp. */
#include "sim/verilator/witness/main_build.h"

#include "sim/base/embed.h"
#include "sim/base/file.h"
#include "sim/dpi/carried.h"
#include "sim/dpi/model.h"

EMBED(witness_source, "sim/verilator/witness/witness.cpp");
EMBED(witness_hooks, "sim/verilator/witness/hooks.h");
EMBED(witness_waves, "sim/verilator/witness/waves.h");

#define WITNESS_PATH "sim/verilator/witness/witness.cpp"

static const builder_file files[] = {{WITNESS_PATH, witness_source},
                                     {"sim/verilator/witness/hooks.h", witness_hooks},
                                     {"verilated_vcd_c.h", witness_waves},
                                     {"verilated_fst_c.h", witness_waves},
                                     {0}};

/* Our verilated.h among them is on no path for headers. */
static bool write_carried(const builder *b) {
  for (const carried_file *file = dpi_carried; file->path; file++) {
    const char *name = basename(file->path);
    const char *copy = strcmp(name, "taro_trace.h") == 0     ? name
                       : strcmp(name, "taro_witness.h") == 0 ? "sim/dpi/include/taro_witness.h"
                                                             : NULL;
    if (!builder_write(b, copy ?: file->path, file->text))
      return false;
  }
  return true;
}

static const char *wrap_eval(const builder *b) {
  const char *clock = b->recipe->counted_name;
  if (b->recipe->kind == MODEL_BENCH)
    return clock ? arena_printf(b->arena, "taro_count_cycle(this->%s); step();", clock) : "step();";
  return arena_printf(b->arena,
                      "taro_begin_eval(); step(); %s taro_end_eval(contextp()->time(), ports);",
                      model_witnessed_ports(b->arena, b->recipe->design));
}

/* The body of eval_step becomes a lambda inside it. */
static bool edit_eval(const builder *b) {
  const char *name = arena_printf(b->arena, "%s.cpp", b->prefix);
  const char *text = file_read(b->arena, builder_path(b, name), NULL, b->error);
  if (!text)
    return false;
  const char *heading = arena_printf(b->arena, "void %s::eval_step() {", b->prefix);
  const char *start = strstr(text, heading), *end = start ? strstr(start, "\n}\n") : NULL;
  if (!end)
    return error_set(b->error, TARO_MACHINE, "Verilator's %s has no eval_step", name);
  start += strlen(heading);
  return builder_write(b, name,
                       arena_printf(b->arena, "%.*s auto step = [&] {%.*s};\n%s%s",
                                    (int)(start - text), text, (int)(end - start), start,
                                    wrap_eval(b), end));
}

/* Such as obj_dir/Vtop.h. */
static bool write_headers_in_folders(const builder *b) {
  for (const char *const *path = b->recipe->code->headers; *path; path++)
    if (strchr(*path, '/') &&
        !builder_write(b, *path, arena_printf(b->arena, "#include <%s>\n", basename(*path))))
      return false;
  return true;
}

static bool prepare(builder *b) {
  if (!write_carried(b) || !write_headers_in_folders(b) || !edit_eval(b))
    return false;
  const char **argv = builder_words(
      b, NULL, "gcc -c -O2 -w -D_GNU_SOURCE -DIN_PROCESS=1 -U_FORTIFY_SOURCE runtime/files.c");
  arrput(b->user_words, builder_path(b, "files.o"));
  return builder_run(b, argv, b->scratch, TARO_MACHINE);
}

static const char *glue(const builder *b, const char *header) {
  (void)b, (void)header;
  return "";
}

const model_main witnessed_main = {
    files,
    WITNESS_PATH,
    .flags = "-include sim/verilator/witness/hooks.h",
    .runtime_flags = "-DTARO_IN_RUNTIME",
    .link_flags = "-Wl,--wrap=main -ldl",
    .more_runtime = "verilated_cov",
    .prepare = prepare,
    .glue = glue,
};
