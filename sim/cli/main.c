/* Finds the command, runs it, and turns its outcome into an exit status. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sim/cli/arguments.h"
#include "sim/cli/interrupt.h"

/* The first needs no name. */
static const command *const commands[] = {
    &simulate_command, &import_command, &compare_command, &bench_command,  &faults_command,
    &mutants_command,  &info_command,   &merge_command,   &doctor_command,
};
enum { COMMAND_COUNT = sizeof commands / sizeof(const command *) };

static const command *find_command(const char *word) {
  for (size_t i = 1; word && i < COMMAND_COUNT; i++)
    if (strcmp(commands[i]->name, word) == 0)
      return commands[i];
  return commands[0];
}

/* A first word that is no file, and is nearly a command. */
static bool check_spelling(const char *word, taro_error *error) {
  taro_guess guess = {.word = word};
  for (size_t i = 1; i < COMMAND_COUNT; i++)
    taro_guess_offer(&guess, commands[i]->name);
  if (!guess.best || strcmp(guess.best, word) == 0 || strpbrk(word, "+-./") ||
      access(word, F_OK) == 0)
    return true;
  return command_fail(error, TARO_BAD_INPUT, "unknown command %s; did you mean %s?", word,
                      guess.best);
}

static void print_usage(FILE *stream, const command *chosen) {
  fputs("Usage:\n", stream);
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    const command *c = commands[i];
    if (chosen == commands[0] || chosen == c)
      fprintf(stream, "  taro-sim %s%s%s\n      %s\n", c->name, *c->name ? " " : "", c->usage,
              c->summary);
  }
  fputs("\nDESIGN is Verilog sources with --top, a design.json, or JSON from Verilator or Yosys.\n",
        stream);
}

static bool has_word(char **words, const char *word) {
  while (*words && strcmp(*words, word) != 0)
    words++;
  return *words != NULL;
}

static bool run(char **words, taro_error *error) {
  const command *chosen = find_command(words[0]);
  if (!words[0]) {
    print_usage(stderr, chosen);
    return command_fail(error, TARO_BAD_INPUT, "no design; see --help");
  }
  if (!check_spelling(words[0], error))
    return false;
  if (has_word(words, "--help") || has_word(words, "-h")) {
    print_usage(stdout, chosen);
    arguments_print_help(chosen);
    return true;
  }
  if (has_word(words, "--version")) {
    printf("taro-sim %s\n", taro_version());
    return true;
  }
  return arguments_run(chosen, words + (chosen != commands[0]), error);
}

/* malloc reserves 64 MiB of address space for each thread's heap, so 16 workers alone would use up
 * a `ulimit -v` of 1 GiB. Under such a limit, threads share one heap for each GiB of it. */
static void limit_heaps(void) {
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, (int)(space.rlim_cur >> 30) + 1);
}

int main(int argc, char **argv) {
  signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
  limit_heaps();
  interrupt_begin();
  taro_error error = {0};
  bool ok = run(argv + (argc > 0), &error);
  interrupt_end();
  if (!ok && error.message[0])
    fprintf(stderr, "taro-sim: %s\n", error.message);
  errno = 0;
  if (fflush(stdout) == 0 && !ferror(stdout))
    return ok ? TARO_OK : (int)error.status;
  fprintf(stderr, "taro-sim: cannot write standard output%s%s\n", errno ? ": " : "",
          errno ? strerror(errno) : "");
  return TARO_MACHINE;
}
