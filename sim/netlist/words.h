/* What design.json and the printer call the values of netlist.h's enumerations. */
#ifndef TARO_NETLIST_WORDS_H
#define TARO_NETLIST_WORDS_H

/* Each list ends with NULL. */
extern const char *const region_words[];
extern const char *const origin_words[];
extern const char *const effect_words[];
extern const char *const statement_words[];
extern const char *const signal_words[];
extern const char *const cover_words[];
extern const char *const bin_words[];

#endif
