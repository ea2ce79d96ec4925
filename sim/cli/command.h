/* What the commands share: their table's entry, and the parsing of their arguments. */
#ifndef TARO_CLI_COMMAND_H
#define TARO_CLI_COMMAND_H

#include "sim/cli/progress.h"
#include "taro/sim.h"

enum { COMMAND_MAX_OPTIONS = 16 };

/* An option of one command. It hides the library's option of the same name. */
typedef struct {
  const char *name;
  const char *argument; /* NULL if it takes none */
  const char *help;
  char letter; /* its short form, or 0 */
} command_option;

/* A parsed command line, with its design open. */
typedef struct {
  taro_design *design;
  taro_options *options; /* the design's defaults, then the command line */
  /* For each of the command's own options: its last value, "" for a flag, or NULL. */
  const char *values[COMMAND_MAX_OPTIONS];
  const char **design_words; /* the words that named the design; ends with NULL */
  const char **option_words; /* likewise those that set the library's options */
  const char **files;        /* of a command that takes files; ends with NULL */
  progress_meter compiling;
} invocation;

typedef struct {
  const char *name;  /* "" for the command that needs none */
  const char *usage; /* what follows the name */
  const char *summary;
  unsigned groups;                 /* each taro_option_group that it takes */
  const char *const *more_options; /* of the library's other groups, up to a NULL; may be NULL */
  bool takes_files;                /* in place of a design */
  command_option options[COMMAND_MAX_OPTIONS];
  /* On false, main prints the error's message, unless it is empty, and exits with its status. */
  bool (*run)(const invocation *call, taro_error *error);
} command;

extern const command simulate_command, import_command, info_command, compare_command, bench_command,
    faults_command, mutants_command, merge_command, doctor_command;

/* Fills the error, and returns false. */
bool command_fail(taro_error *error, taro_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* On standard error: `before`, and then the word as a shell must be given it. */
void command_print_quoted(const char *before, const char *word);
/* Likewise each word up to a NULL, after a space. */
void command_print_words(const char *const *words);

#endif
