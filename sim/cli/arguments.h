/* From a command line to an invocation. */
#ifndef TARO_CLI_ARGUMENTS_H
#define TARO_CLI_ARGUMENTS_H

#include "sim/cli/command.h"

/* Opens the design and runs the command. `words` follow its name, and end with NULL. */
bool arguments_run(const command *chosen, char **words, taro_error *error);

void arguments_print_help(const command *chosen);

#endif
