/* Remembers the words that a test's programs have put in memories, to find one that the design
 * overwrites at time zero, as `initial $readmemh("default.hex", mem)` in a RAM's model may. */
#ifndef TARO_ENGINE_PROCEDURES_PROGRAM_WORDS_H
#define TARO_ENGINE_PROCEDURES_PROGRAM_WORDS_H

#include "sim/interp/image.h"

/* How a test gave a file. One that the design reads may overwrite another of its own or an earlier
 * kind, as an overlay does. One that is loaded may overwrite only others that are loaded. */
typedef enum {
  GIVEN_NOT,
  GIVEN_IN_FOLDER,
  GIVEN_IN_FILES,
  GIVEN_IN_PLUSARG,
  GIVEN_TO_LOAD
} given_as;

/* Starts with only its netlist. */
typedef struct program_words {
  const netlist *netlist;
  image *kinds;  /* the first limb of each word is a given_as; NULL while there are none */
  image *values; /* of the words that have a kind */
  /* A lane's words start as those of its script. It borrows their images until it changes a word,
   * and then lays overlays on them. */
  const struct program_words *shared;
  bool base_has_lost; /* see program_words_share */
} program_words;

/* Notes whether the base of a script holds all of the words. If so, a lane need only look at those
 * that it has changed. */
void program_words_share(program_words *words, const image *base);
void program_words_continue(program_words *words, const program_words *shared);

/* `placed` is an stb_ds array of what a file has just put in the image. */
void program_words_add(program_words *words, given_as kind, const image_extent *placed,
                       const image *im);

/* Set-up has used the word, and may now replace it, as when it swaps its bytes. */
void program_words_release(program_words *words, uint32_t memory_index, uint64_t address);

given_as program_words_kind(const program_words *words, uint32_t memory_index, uint64_t address);

/* Whether the memory has any. */
bool program_words_lie_in(const program_words *words, uint32_t memory_index);

/* Finds the first that the image no longer holds. */
bool program_words_find_lost(const program_words *words, const image *im, image_extent *lost);

void program_words_free(program_words *words);

#endif
