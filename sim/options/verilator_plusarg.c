#include "sim/options/verilator_plusarg.h"

#include <string.h>

#include "sim/base/text.h"

/* A word that ends in '+' stands for all that start with it. The first that fits applies. */
static const struct {
  const char *word;
  const char *init;    /* the value of --init that it means */
  const char *refusal; /* NULL if it is taken */
} words[] = {
    {"rand+reset+0", .init = "zero"},
    {"rand+reset+1", .init = "ones"},
    {"rand+reset+2", .init = "random"},
    {"rand+reset+", .refusal = "expected 0, 1 or 2"},
    {.word = "seed+%s"},
    {"seed+", .refusal = "expected a seed from 1, below 2^53; taro-sim never picks one at random"},
    {.word = "quiet"},
    {.word = "error+limit+1"},
    {"error+limit+", .refusal = "a lane always ends at its first error"},
    {"noassert", .refusal = "assertions cannot be turned off in a run"},
    {"assert+lock", .refusal = "assertions cannot be locked in a run"},
    {"coverage+file+", .refusal = "use --coverage FILE"},
    {"log+file+", .refusal = "use --out DIR, which gets a log for each lane"},
    {"vpi+", .refusal = "VPI is not supported"},
    {"help", .refusal = "use --help"},
    {"version", .refusal = "use --version"},
    /* These only make Verilator's model say more or less about itself. */
    {.word = "V"},
    {.word = "debug"},
    {.word = "debugi+"},
    {.word = "prof+"},
    {.word = "solver+file+"},
    {.word = "wno+unsatconstr+"},
};

static const char *word_of(const char *plusarg) {
  return text_after(plusarg + (*plusarg == '+'), "verilator+");
}

bool verilator_plusarg_read(const char *plusarg, bool has_zero_x, setting *implied,
                            taro_error *error) {
  const char *word = word_of(plusarg);
  const char *seed = text_after(word, "seed+");
  uint64_t count = 0;
  *implied = (setting){.id = OPTION_COUNT};
  if (!word)
    return true;
  if (seed && taro_parse_count(seed, &count) && count > 0 && count < SEED_LIMIT) {
    *implied = (setting){OPTION_SEED, seed, .count = count};
    return true;
  }
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    const char *rest = text_after(word, words[i].word);
    if (!rest || (*rest && rest[-1] != '+'))
      continue;
    if (words[i].init && !has_zero_x)
      *implied = (setting){OPTION_INIT, .value = words[i].init};
    return !words[i].refusal || error_set(error, TARO_BAD_INPUT, "%s", words[i].refusal);
  }
  return error_set(error, TARO_BAD_INPUT, "Verilator has no such argument for a run");
}

bool verilator_plusarg_has_zero_x(const char **arguments) {
  for (uint32_t i = array_count(arguments); i-- > 1;)
    if (strcmp(arguments[i - 1], "--x-initial") == 0)
      return strcmp(arguments[i], "unique") != 0;
  return false;
}

bool verilator_plusarg_is_quiet(const char *plusarg) {
  return strcmp(word_of(plusarg) ?: "", "quiet") == 0;
}
