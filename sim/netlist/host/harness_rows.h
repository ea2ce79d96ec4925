/* The rows that pass between a design and its harness: see harness.h. The runtime that is linked
 * with the harness has this file too. */
#ifndef TARO_NETLIST_HOST_HARNESS_ROWS_H
#define TARO_NETLIST_HOST_HARNESS_ROWS_H

#include <stdint.h>

enum {
  HARNESS_PARITY,   /* alternates from one time step to the next */
  HARNESS_HAS_NEXT, /* the reply had a second time step */
  HARNESS_FLAG_BITS
};

/* Which of the design's EFFECT_FINISH has been made since the last eval, from 1. The front end
 * leaves them 0, for sim/bind to fill. */
enum { HARNESS_FINISH_BITS = 16 };

/* The rows of `settings`. Two masks of the inputs follow, each with a bit for $time in the place of
 * HARNESS_PARITY. An eval that changes only the bits of the first changes nothing that the harness
 * can see. The second is the same for an eval that leaves the main clock low. */
enum {
  SETTING_FLAGS, /* the front end sets the first of them, and sim/bind all the rest */
  SETTING_CLOCK, /* the main clock's bit of the inputs, or UINT32_MAX */
  SETTING_MASKS
};

enum {
  HARNESS_SHOWS_NAME = 1,     /* the design prints %m */
  HARNESS_READS_PLUSARGS = 2, /* it calls $test$plusargs or $value$plusargs */
  HARNESS_HAS_LIMIT = 4,      /* some test has one on its cycles */
  HARNESS_INIT_IS_GIVEN = 8,  /* by the user, so that the harness's wish does not count */
  HARNESS_INIT_SHIFT = 4,     /* then comes --init, as randReset numbers it */
};

static inline uint32_t harness_settings_rows(uint32_t input_bits) {
  return SETTING_MASKS + 2 * ((input_bits + 31) / 32);
}

/* A memory is read in pages of so many words. */
static inline uint32_t harness_page_words(uint32_t word_limbs) {
  enum { PAGE_LIMBS = 32 };
  return PAGE_LIMBS / word_limbs ?: 1;
}

/* Those of a memory that the harness names, one after the other. */
typedef enum {
  MEMORY_WRITE,   /* an export: an address and a word */
  MEMORY_READ,    /* an export: an address, and the page from there */
  MEMORY_WRITTEN, /* an import for each of the design's own writes: an address, a word and a mask */
} memory_function;

#endif
