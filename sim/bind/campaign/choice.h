/* Chooses the bits at which faults strike. */
#ifndef TARO_BIND_CAMPAIGN_CHOICE_H
#define TARO_BIND_CAMPAIGN_CHOICE_H

#include "sim/bind/campaign/sites.h"
#include "sim/options/options.h"

/* Consecutive bits of a site. Unless that is a memory, they lie in one field, and in one row of 32
 * columns. */
typedef struct {
  uint32_t site;
  uint64_t first, count;
  uint64_t before; /* the bits of the earlier pieces */
  const site_field *field;
  uint32_t row, column; /* rows count from 1, and a memory has one to itself */
} site_piece;

typedef struct {
  const site_table *table;
  bool flips;         /* or else bits are stuck */
  site_piece *pieces; /* stb_ds */
  uint64_t bits;
} site_choice;

/* By the settings of --sites, an stb_ds array. A scope stands for its registers, and so does no
 * setting. The caller frees the pieces. */
bool choice_by_globs(const site_table *table, bool flips, const setting *globs, site_choice *choice,
                     taro_error *error);

/* Reads the SITE:KIND[@CYCLE] of --fault. The caller frees the pieces. */
bool choice_of_fault(const site_table *table, const setting *given, site_choice *choice, fault *f,
                     taro_error *error);

/* Adds the paths of its sites to an stb_ds array, if some bit cannot be held without a tap. */
void choice_list_taps(const site_choice *choice, const char ***paths);

/* The piece that has the bit of that number, among all of the choice's. */
const site_piece *choice_find_piece(const site_choice *choice, uint64_t number);

typedef enum { MATCH_NONE, MATCH_SCOPE, MATCH_NAME } glob_match;

/* Whether the glob names the path or a scope above it, with or without the top module. Brackets
 * stand for themselves. */
glob_match choice_match(const char *glob, const char *path);

#endif
