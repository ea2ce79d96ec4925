/* For a command line that mixes its own words with Verilator's. */
#ifndef TARO_SOURCES_H
#define TARO_SOURCES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the word ends as a file for Verilator does: .v, .sv, .vlt, .cpp and so on. */
bool taro_is_source_name(const char *word);

#ifdef __cplusplus
}
#endif

#endif
