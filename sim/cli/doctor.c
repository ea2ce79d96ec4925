/* taro-sim doctor: what was found, and how to mend what was not. */
#include "taro/doctor.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/command.h"

enum { NEED, DEVICE };
enum { TEXT_COLUMN = 20 };

static const struct {
  const char *name, *meaning;
  taro_ability ability;
} abilities[] = {
    {"import", "reading Verilog; a design.json runs without", TARO_CAN_IMPORT},
    {"cpu", "the cpu back end, and fast waves", TARO_CAN_CPU},
    {"gpu", "the gpu back end", TARO_CAN_GPU},
    {"compare", "building Verilator's model, for compare and bench", TARO_CAN_COMPARE},
};
enum { ABILITY_COUNT = sizeof abilities / sizeof *abilities };

static bool parse_needs(const char *list, unsigned *needs, taro_error *error) {
  while (list) {
    size_t length = strcspn(list, ",");
    size_t i = 0;
    while (i < ABILITY_COUNT &&
           (strlen(abilities[i].name) != length || strncmp(abilities[i].name, list, length) != 0))
      i++;
    if (i == ABILITY_COUNT)
      return command_fail(error, TARO_BAD_INPUT,
                          "--need takes import, cpu, gpu and compare, not \"%.*s\"", (int)length,
                          list);
    *needs |= abilities[i].ability;
    list = list[length] ? list + length + 1 : NULL;
  }
  return true;
}

static void print_finding(void *context, const taro_finding *finding) {
  (void)context;
  int indent = 0;
  printf("%-7s  %-9s  ", finding->usable ? "ok" : "MISSING", finding->name);
  for (const char *line = finding->found; *line; line += *line == '\n', indent = TEXT_COLUMN) {
    int length = (int)strcspn(line, "\n");
    printf("%*s%.*s\n", indent, "", length, line);
    line += length;
  }
  if (finding->remedy)
    printf("%*sto mend: %s\n", TEXT_COLUMN, "", finding->remedy);
  fflush(stdout);
}

static bool doctor(const invocation *call, taro_error *error) {
  unsigned needs = 0;
  const char *number = call->values[DEVICE] ?: "0";
  char *end = NULL;
  long device = strtol(number, &end, 10);
  if (call->files[0])
    return command_fail(error, TARO_BAD_INPUT, "doctor takes no %s; see --help", call->files[0]);
  if (*end || end == number || device < 0 || device > INT_MAX)
    return command_fail(error, TARO_BAD_INPUT, "--device takes a GPU's number, not \"%s\"", number);
  if (!parse_needs(call->values[NEED], &needs, error))
    return false;
  printf("taro-sim %s\n\n", taro_version());
  unsigned has = taro_doctor((int)device, print_finding, NULL);
  printf("\n");
  for (size_t i = 0; i < ABILITY_COUNT; i++)
    printf("%-7s  %-9s  %s\n", has & abilities[i].ability ? "yes" : "no", abilities[i].name,
           abilities[i].meaning);
  fflush(stdout);
  for (size_t i = 0; i < ABILITY_COUNT; i++)
    if (needs & ~has & abilities[i].ability)
      return command_fail(error, TARO_MACHINE, "this machine lacks what %s needs",
                          abilities[i].name);
  return has & (TARO_CAN_CPU | TARO_CAN_GPU) ||
         command_fail(error, TARO_MACHINE, "only the slow back end, interp, can run here");
}

const command doctor_command = {
    .name = "doctor",
    .usage = "[--need LIST] [--device N]",
    .summary = "say which tools were found, and how to mend what was not",
    .takes_files = true,
    .options = {[NEED] = {"need", "LIST", "fail without any of import,cpu,gpu,compare"},
                [DEVICE] = {"device", "N", "which GPU (default: 0)"}},
    .run = doctor,
};
