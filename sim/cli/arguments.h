/* From a command line to an invocation. */
#ifndef TARO_CLI_ARGUMENTS_H
#define TARO_CLI_ARGUMENTS_H

#include "sim/cli/command.h"

/* `words` follow the command's name, and end with NULL. Call arguments_close even if it fails. */
bool arguments_open(invocation *call, const command *chosen, char **words, taro_error *error);
void arguments_close(invocation *call);

void arguments_print_help(const command *chosen);

#endif
