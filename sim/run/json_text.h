/* Strings for the reports that are too long to build as a tree. */
#ifndef TARO_RUN_JSON_TEXT_H
#define TARO_RUN_JSON_TEXT_H

#include <stdio.h>

/* Writes a JSON string. A byte that is no part of valid UTF-8 is taken as Latin-1. */
void json_put_string(FILE *stream, const char *text);

#endif
