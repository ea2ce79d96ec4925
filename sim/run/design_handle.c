/* Opens a design from whichever form the user has, and stores it with its defaults. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/bind/bind.h"
#include "sim/dpi/build.h"
#include "sim/frontend/frontend.h"
#include "sim/frontend/yosys/yosys.h"
#include "sim/run/inputs.h"

int taro_source_option_words(const char *word) {
  return frontend_option_words(word);
}

bool taro_is_source_name(const char *word) {
  return frontend_is_source(word) || frontend_is_cpp(word);
}

static bool is_option(const char *word) {
  return word[0] == '-' || word[0] == '+';
}

/* One file is a stored design, unless its name or --top says that it is Verilog. */
static bool is_stored(const taro_sources *sources) {
  const char *path = sources->arguments[0];
  if (sources->count > 1 || is_option(path) || taro_is_source_name(path))
    return false;
  return !sources->top || strstr(path, ".json");
}

static bool refuse_beside_design(const char *path, const char *word, taro_error *error) {
  const char *suffix = strrchr(word, '.') ?: "";
  const char *hint = strcmp(word, "--coverage") == 0 ? "; a run takes --coverage=FILE"
                     : strcmp(suffix, ".so") == 0 || strncmp(suffix, ".c", 2) == 0
                         ? "; a run takes the .so that import wrote, with --host-code"
                         : "";
  return error_set(error, TARO_BAD_INPUT, "%s is a whole design, so '%s' cannot go with it%s", path,
                   word, hint);
}

static bool check_sources(const taro_sources *sources, taro_error *error) {
  for (size_t i = 0; i < sources->count; i++) {
    const char *word = sources->arguments[i];
    const char *suffix = strstr(word, ".json");
    if (is_option(word))
      i += frontend_option_words(word) == 2;
    else if (suffix && (strcmp(suffix, ".json") == 0 || strcmp(suffix, ".json.gz") == 0))
      return refuse_beside_design(word, sources->arguments[i == 0], error);
    else if (frontend_is_source(word) && !strchr(word, '$') && sources->count == 1 &&
             access(word, R_OK) != 0)
      return error_from_errno(error, errno, "read", word);
  }
  return true;
}

/* Our own design.json, or the output of Yosys. `packed` may be NULL. */
static design *parse_json(const char *path, const char *text, size_t size, const char *top,
                          const char *packed, taro_error *error) {
  cJSON *root = json_parse(path, text, size, error);
  if (!root)
    return NULL;
  bool yosys = yosys_is_netlist(root);
  design *d = yosys ? yosys_import(root, top, false, error) : design_from_json(root, path, error);
  if (!d && yosys)
    error_prefix(error, "cannot import %s:\n", path);
  cJSON_Delete(root);
  if (d && !yosys && packed)
    design_pack(d, packed);
  return d;
}

static design *load_json(const char *path, const char *top, taro_error *error) {
  arena scratch = {0};
  size_t size = 0;
  const char *text = file_read(&scratch, path, &size, error);
  const char *packed = text ? design_pack_path(&scratch, text, size) : NULL;
  design *d = packed ? design_unpack(packed, path) : NULL;
  if (text && !d)
    d = parse_json(path, text, size, top, packed, error);
  arena_free(&scratch);
  return d;
}

static bool add_cover_flags(const char ***words, const char *kinds, taro_error *error) {
  static const char *const flags[] = {"--coverage-line", "--coverage-toggle", "--coverage-user"};
  for (size_t length = 0; kinds; kinds = kinds[length] ? kinds + length + 1 : NULL) {
    length = strcspn(kinds, ",");
    size_t before = arrlenu(*words);
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
      const char *kind = strrchr(flags[i], '-') + 1;
      if (strlen(kind) == length && strncmp(kind, kinds, length) == 0)
        arrput(*words, flags[i]);
    }
    if (arrlenu(*words) == before)
      return error_set(error, TARO_BAD_INPUT, "--cover: expected line, toggle or user, not '%.*s'",
                       (int)length, kinds);
  }
  return true;
}

static bool read_rooms(arena *a, const char *const *texts, struct room **wishes,
                       taro_error *error) {
  for (; texts && *texts; texts++)
    if (!room_parse(a, *texts, arraddnptr(*wishes, 1), error))
      return error_prefix(error, "--room %s: ", *texts);
  return true;
}

static void warn_of_strangers(const design *d, FILE *notes) {
  array_each (wish, notes ? d->wished_rooms : NULL) {
    bool is_known = !*wish->name;
    array_each (r, d->rooms)
      is_known |= r->kind == wish->kind && strcmp(r->name, wish->name) == 0;
    if (!is_known)
      fprintf(notes, "warning: --room: the design has no %s named %s that can be outgrown\n",
              room_words[wish->kind], wish->name);
  }
}

static design *load(const taro_sources *sources, taro_error *error) {
  if (is_stored(sources) && sources->rooms && *sources->rooms) {
    error_set(error, TARO_BAD_INPUT, "--room needs the sources: sizes are fixed at import");
    return NULL;
  }
  if (is_stored(sources) && sources->cover) {
    error_set(error, TARO_BAD_INPUT,
              "--cover needs the sources: coverage points are put in at import");
    return NULL;
  }
  if (is_stored(sources)) {
    const char *path = sources->arguments[0];
    return frontend_is_tree(path) ? frontend_import_tree(path, error)
                                  : load_json(path, sources->top, error);
  }
  const char **words = NULL;
  for (size_t i = 0; i < sources->count; i++)
    arrput(words, sources->arguments[i]);
  bool ok = check_sources(sources, error) && add_cover_flags(&words, sources->cover, error);
  frontend_request request = {.arguments = words,
                              .argument_count = array_count(words),
                              .top = sources->top,
                              .any_version = sources->any_version,
                              .notes = sources->notes};
  arena scratch = {0};
  ok = ok && read_rooms(&scratch, sources->rooms, &request.variation.rooms, error);
  design *d = ok ? frontend_import(&request, error) : NULL;
  arrfree(words);
  arrfree(request.variation.rooms);
  arena_free(&scratch);
  if (d)
    warn_of_strangers(d, sources->notes);
  if (d && !dpi_build(d, sources->notes, error)) {
    design_destroy(d);
    return NULL;
  }
  return d;
}

static taro_design *wrap(design *d) {
  netlist *n = d->netlist;
  taro_port *inputs = arena_new(&n->arena, taro_port, array_count(n->inputs) + 1);
  taro_port *outputs = arena_new(&n->arena, taro_port, array_count(n->outputs) + 1);
  taro_design *handle = arena_new(&n->arena, taro_design, 1);
  *handle = (taro_design){d, {.top = d->top, .inputs = inputs, .outputs = outputs}};
  array_each (input, n->inputs) {
    if (!input->generated)
      *inputs++ = (taro_port){input->name, input->width};
  }
  array_each (output, n->outputs) {
    *outputs++ = (taro_port){output->name, netlist_width(n, output->value)};
  }
  return handle;
}

taro_design *taro_design_open(const taro_sources *sources, taro_error *error) {
  if (sources->count == 0) {
    error_set(error, TARO_BAD_INPUT, "no design: name a design.json, or Verilog sources");
    return NULL;
  }
  double start = clock_seconds();
  design *d = process_check_locale(error) ? load(sources, error) : NULL;
  if (!d)
    return NULL;
  if (sources->top && is_stored(sources) && strcmp(sources->top, d->top) != 0) {
    error_set(error, TARO_BAD_INPUT, "the top module of %s is %s, not %s", sources->arguments[0],
              d->top, sources->top);
    design_destroy(d);
    return NULL;
  }
  if (is_stored(sources))
    d->opened = arena_printf(&d->netlist->arena, "%s", sources->arguments[0]);
  if (d->opened && sources->notes)
    frontend_warn_if_stale(d, d->opened, sources->notes);
  taro_design *handle = wrap(d);
  handle->facts.has_harness = design_has_harness(handle->design);
  handle->facts.seconds = clock_seconds() - start;
  return handle;
}

void taro_design_destroy(taro_design *handle) {
  if (handle)
    design_destroy(handle->design);
}

const taro_design_facts *taro_design_describe(const taro_design *handle) {
  return &handle->facts;
}

taro_options *taro_options_create(const taro_design *from, taro_error *error) {
  return options_create(from ? from->design : NULL, error);
}

/* In a command that is pasted from Verilator, `-o sim` names a program in its build folder, and
 * a file of that name here is something else. */
static bool check_replaceable(const char *path, taro_error *error) {
  if (strstr(basename(path), ".json") || !file_is_plain(path))
    return true;
  arena scratch = {0};
  size_t size = 0;
  const char *text = file_read(&scratch, path, &size, error);
  bool ok =
      text && (!size || *text == '{' ||
               error_set(error, TARO_BAD_INPUT,
                         "will not write over %s, which is no design: name a .json file", path));
  arena_free(&scratch);
  return ok;
}

static bool check_not_input(const design *d, const char *path, taro_error *error) {
  guard g;
  guard_begin(&g);
  inputs_declare_design(&g, d);
  bool ok = guard_try(&g, GUARD_OUTPUT, "--output", path, error);
  guard_end(&g);
  return ok;
}

/* design.json gets design.so, which may only replace one that an import has written. */
static bool write_library(taro_design *handle, const char *design_path, taro_error *error) {
  const design *d = handle->design;
  arena *a = &d->netlist->arena;
  const char *suffix = strstr(basename(design_path), ".json");
  int stem = (int)(suffix ? (size_t)(suffix - design_path) : strlen(design_path));
  const char *path = arena_printf(a, "%.*s.so", stem, design_path);
  const code_image *code = code_image_read(a, d->library, error);
  if (code && access(path, F_OK) == 0 && !code_image_read(a, path, &(taro_error){0}))
    return error_set(error, TARO_BAD_INPUT,
                     "will not write over %s, which is no host code: give the design another name",
                     path);
  handle->facts.host_code = path;
  return code && file_write(path, code->bytes, code->size, error) &&
         (chmod(path, 0755) == 0 || error_from_errno(error, errno, "write", path));
}

bool taro_design_write(taro_design *handle, const taro_options *defaults, const char *path,
                       taro_error *error) {
  design *d = handle->design;
  array_each (s, defaults->settings) {
    if (!(taro_option_at(s->id)->group & (TARO_OPTIONS_STIMULUS | TARO_OPTIONS_ENGINE))) {
      error_set(error, TARO_BAD_INPUT, "a design cannot keep this option as a default");
      return setting_blame(s, error);
    }
  }
  run_settings settings = settings_read(defaults);
  bool fits = bind_check_inputs(d, &settings, error);
  settings_free(&settings);
  if (!fits || !check_not_input(d, path, error) || !check_replaceable(path, error))
    return false;
  arrfree(d->defaults);
  array_each (s, defaults->settings) {
    arrput(d->defaults, setting_word(&d->netlist->arena, s));
  }
  return (!d->library || write_library(handle, path, error)) && design_write(d, path, error);
}
