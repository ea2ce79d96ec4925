/* The text of a -f or -F list, as words. */
#ifndef TARO_FRONTEND_FILE_LIST_H
#define TARO_FRONTEND_FILE_LIST_H

#include "sim/base/arena.h"
#include "sim/base/error.h"

/* Appends to an stb_ds array, by Verilator's rules for comments, quotes and backslashes. */
bool file_list_split(arena *a, const char *text, const char ***words, taro_error *error);

/* The path with each $NAME, ${NAME} and $(NAME) replaced. A variable that is empty or not set
 * stays as it is written, and `*unset` then names it. */
const char *file_list_substitute(arena *a, const char *path, const char **unset);

#endif
