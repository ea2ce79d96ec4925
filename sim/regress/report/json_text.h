/* Strings for the reports that are too long to build as a tree. */
#ifndef TARO_REGRESS_REPORT_JSON_TEXT_H
#define TARO_REGRESS_REPORT_JSON_TEXT_H

#include <stdio.h>

/* The length of the valid sequence of several bytes at `s`, or 0. */
int json_utf8_length(const unsigned char *s);

/* Writes a JSON string. A byte that is no part of valid UTF-8 is taken as Latin-1. */
void json_put_string(FILE *stream, const char *text);

#endif
