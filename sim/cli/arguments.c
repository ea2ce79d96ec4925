/* Verilator's options have one dash and many letters, and may stand anywhere among ours, which is
 * why this does not use getopt_long. */
#include "sim/cli/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TOP, TOP_MODULE, COVER, ROOM, VERILATOR_ARG, ANY_VERILATOR, SOURCE_OPTION_COUNT };

static const command_option source_options[SOURCE_OPTION_COUNT] = {
    [TOP] = {"top", "MODULE", "the top module of Verilog sources", 0},
    [TOP_MODULE] = {"top-module", "MODULE", "the same", 0},
    [COVER] = {"cover", "KINDS", "put in coverage points: any of line,toggle,user", 0},
    [ROOM] = {"room", "KIND[:NAME]=N",
              "start with room for N: string, queue, fork, objects or calls", 0},
    [VERILATOR_ARG] = {"verilator-arg", "WORD", "one more word for Verilator", 0},
    [ANY_VERILATOR] = {"any-verilator", NULL, "try a Verilator of another release", 0},
};

typedef struct {
  const char *name, *value;
} setting;

/* Each array has room for every word, and `option_words` for two of each. */
typedef struct {
  const command *command;
  invocation *call;
  taro_sources sources;
  setting *settings;
  size_t setting_count;
  const char **rooms;
} parser;

/* An option, and which list it is in: the command's own, source_options, or else the library's. */
typedef struct {
  command_option option;
  int own, source; /* an index, or -1 */
} match;

/* Gives the option at that index among all that the command takes. False past the last. */
static bool option_at(const command *chosen, size_t index, match *m) {
  *m = (match){.own = -1, .source = -1};
  size_t own = 0;
  while (own < COMMAND_MAX_OPTIONS && chosen->options[own].name)
    own++;
  if (index < own) {
    m->own = (int)index;
    m->option = chosen->options[index];
    return true;
  }
  index -= own;
  for (size_t i = 0; taro_option_at(i); i++) {
    const taro_option *o = taro_option_at(i);
    bool hidden = !(o->group & chosen->groups);
    for (const char *const *name = chosen->more_options; name && *name; name++)
      hidden &= strcmp(*name, o->name) != 0;
    for (size_t k = 0; k < own; k++)
      hidden |= strcmp(chosen->options[k].name, o->name) == 0;
    m->option = (command_option){o->name, o->argument, o->help, 0};
    if (!hidden && index-- == 0)
      return true;
  }
  if (index >= SOURCE_OPTION_COUNT || chosen->takes_files)
    return false;
  m->source = (int)index;
  m->option = source_options[index];
  return true;
}

static bool is_named(const char *word, const char *name) {
  size_t length = strcspn(word, "=") - 2;
  return word[1] == '-' && strlen(name) == length && strncmp(word + 2, name, length) == 0;
}

static bool find_option(const command *chosen, const char *word, match *m) {
  for (size_t i = 0; option_at(chosen, i, m); i++)
    if (is_named(word, m->option.name) || (word[1] && word[1] == m->option.letter && !word[2]))
      return true;
  return false;
}

static bool refuse_option(const command *chosen, const char *word, taro_error *error) {
  int length = (int)strcspn(word, "=");
  for (size_t i = 0; taro_option_at(i); i++)
    if (is_named(word, taro_option_at(i)->name))
      return command_fail(error, TARO_BAD_INPUT, "%s does not take %.*s",
                          *chosen->name ? chosen->name : "a run", length, word);
  char name[64];
  const char *start = word + strspn(word, "-");
  snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
  taro_guess guess = {.word = name};
  match m;
  for (size_t i = 0; option_at(chosen, i, &m); i++)
    taro_guess_offer(&guess, m.option.name);
  if (guess.best)
    return command_fail(error, TARO_BAD_INPUT, "unknown option %.*s; did you mean --%s?", length,
                        word, guess.best);
  return command_fail(error, TARO_BAD_INPUT, "unknown option %.*s; see --help", length, word);
}

static void add_words(const char **list, char **words, int count) {
  while (*list)
    list++;
  memcpy(list, words, (size_t)count * sizeof *words);
}

static void take_option(parser *p, const match *m, const char *value) {
  if (m->own >= 0)
    p->call->values[m->own] = value;
  else if (m->source < 0)
    p->settings[p->setting_count++] = (setting){m->option.name, value};
  else if (m->source == VERILATOR_ARG)
    p->call->files[p->sources.count++] = value;
  else if (m->source == COVER)
    p->sources.cover = value;
  else if (m->source == ROOM)
    add_words(p->rooms, (char **)&value, 1);
  else if (m->source == ANY_VERILATOR)
    p->sources.any_version = true;
  else
    p->sources.top = value;
}

/* Each of these returns how many words it took, or 0 and an error. */
static int parse_option(parser *p, const match *m, char **words, taro_error *error) {
  const char *value = strchr(words[0], '=');
  int count = m->option.argument && !value ? 2 : 1;
  if (value && !m->option.argument)
    return command_fail(error, TARO_BAD_INPUT, "--%s takes no value", m->option.name);
  if (!words[count - 1])
    return command_fail(error, TARO_BAD_INPUT, "%s needs a value: %s", words[0],
                        m->option.argument);
  take_option(p, m, count == 2 ? words[1] : value ? value + 1 : "");
  if (m->own < 0)
    add_words(m->source < 0 ? p->call->option_words : p->call->design_words, words, count);
  return count;
}

static int take_source_words(parser *p, char **words, int count) {
  for (int i = 0; i < count; i++)
    p->call->files[p->sources.count++] = words[i];
  add_words(p->call->design_words, words, count);
  return count;
}

static bool holds_other_than_coverage(const char *path) {
  static const char heading[] = "# SystemC::Coverage";
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !about.st_size)
    return false;
  char start[sizeof heading] = "";
  FILE *stream = fopen(path, "re");
  bool is_coverage = stream && fgets(start, sizeof start, stream) && !strcmp(start, heading);
  if (stream)
    fclose(stream);
  return !is_coverage;
}

/* A run's --coverage takes a file to write and Verilator's takes nothing, so in
 * `--coverage top.sv` the next word is a source. --coverage=FILE is always ours. */
static int parse_coverage(parser *p, const match *m, char **words, taro_error *error) {
  const char *next = words[1];
  if (!next || *next == '-' || *next == '+' || taro_is_source_name(next))
    return take_source_words(p, words, 1);
  /* A source may have any name. */
  if (strcmp(strrchr(next, '.') ?: "", ".dat") != 0 && holds_other_than_coverage(next))
    return command_fail(error, TARO_BAD_INPUT,
                        "--coverage %s: that file holds no coverage. To replace it, write "
                        "--coverage=%s; for Verilator's --coverage, write -coverage",
                        next, next);
  return parse_option(p, m, words, error);
}

static int parse_word(parser *p, char **words, taro_error *error) {
  match m;
  if (words[0][0] == '-' && find_option(p->command, words[0], &m))
    return m.own < 0 && !strcmp(words[0], "--coverage") ? parse_coverage(p, &m, words, error)
                                                        : parse_option(p, &m, words, error);
  int count = p->command->takes_files ? 0 : taro_source_option_words(words[0]);
  if (count == 0 && words[0][0] == '-')
    return refuse_option(p->command, words[0], error);
  if (count == 0 && words[0][0] == '+' && !p->command->takes_files) {
    p->settings[p->setting_count++] = (setting){"plusarg", words[0] + 1};
    add_words(p->call->option_words, words, 1);
    return 1;
  }
  if (count == 2 && !words[1])
    return command_fail(error, TARO_BAD_INPUT, "%s needs a value", words[0]);
  return take_source_words(p, words, count ? count : 1);
}

static bool make_options(parser *p, taro_error *error) {
  taro_options_destroy(p->call->options);
  p->call->options = taro_options_create(p->call->design, error);
  if (!p->call->options)
    return false;
  for (size_t i = 0; i < p->setting_count; i++)
    if (!taro_options_set(p->call->options, p->settings[i].name, p->settings[i].value, error))
      return false;
  taro_options_watch_compiling(p->call->options, progress_show_compiling, &p->call->compiling);
  taro_options_watch_warnings(p->call->options, stderr);
  return true;
}

static bool parse(parser *p, char **words, taro_error *error) {
  for (int taken = 0; *words && strcmp(*words, "--") != 0; words += taken)
    if (!(taken = parse_word(p, words, error)))
      return false;
  while (*words && *++words)
    if (!parse_word(p, (char *[]){"--arg", *words, NULL}, error))
      return false;
  if (p->command->takes_files)
    return true;
  /* The options are tried alone first, since an import can take minutes. */
  if (!make_options(p, error))
    return false;
  p->call->design = taro_design_open(&p->sources, error);
  return p->call->design && make_options(p, error);
}

bool arguments_run(const command *chosen, char **words, taro_error *error) {
  size_t count = 1;
  while (words[count - 1])
    count++;
  const char **lists = (const char **)calloc(5 * count, sizeof *lists);
  if (!lists)
    return command_fail(error, TARO_MACHINE, "out of memory");
  setting settings[count];
  invocation call = {.compiling = progress_start(),
                     .files = lists,
                     .design_words = lists + count,
                     .option_words = lists + 2 * count};
  parser p = {chosen,
              &call,
              {.arguments = call.files, .notes = stderr, .rooms = lists + 4 * count},
              .settings = settings,
              .rooms = lists + 4 * count};
  bool ok = parse(&p, words, error) && chosen->run(&call, error);
  taro_options_destroy(call.options);
  taro_design_destroy(call.design);
  free((void *)lists);
  return ok;
}

void arguments_print_help(const command *chosen) {
  match m;
  printf("\nOptions:\n");
  for (size_t i = 0; option_at(chosen, i, &m); i++) {
    int width = m.option.letter ? printf("  -%c,", m.option.letter) : printf(" ");
    width += printf(" --%s %s", m.option.name, m.option.argument ? m.option.argument : "");
    printf("%*s  %s\n", width < 30 ? 30 - width : 0, "", m.option.help);
  }
  if (!chosen->takes_files)
    printf(
        "\nSources take Verilator's options too, such as -f, -y, -I, -D, -G and +incdir+. Those\n"
        "that only concern its C++ model, such as --binary and -O3, are ignored.\n");
}
