/* What the variables hold once set-up has run, and which statements may change them afterwards.
 * Only variables of up to 64 bits are followed. */
#ifndef TARO_FRONTEND_CLOCK_OUTSET_H
#define TARO_FRONTEND_CLOCK_OUTSET_H

#include "sim/frontend/draft/fold.h"
#include "sim/frontend/process/classify.h"

typedef struct {
  uint64_t value; /* 0 where it is not known */
  uint64_t known;
} partial_value;

typedef struct {
  const ast *reference;
  uint64_t mask;
  const ast *opening; /* the assignment, if it gives a literal before its process first waits */
} write_site;

typedef struct {
  partial_value start;
  uint64_t blank;    /* the bits that nothing has given a value */
  uint64_t written;  /* the bits of all its sites */
  write_site *sites; /* stb_ds */
  bool read_in_setup;
} variable_outset;

typedef struct {
  lowering *l;
  variable_outset *variables;
  uint32_t count;
} outset;

/* Call it once the logic is lowered, and the threads are added. */
outset outset_find(lowering *l, ast **by_kind[PROCESS_KINDS]);
void outset_free(outset *o);

/* NULL if the variable is not followed. */
variable_outset *outset_of(const outset *o, const variable *v);

/* For a folder: what these bits are at all times. */
node_id outset_look_up(const outset *o, const variable *v, uint32_t lsb, uint32_t width);
folder outset_folder(const outset *o);

static inline uint64_t bit_mask(uint64_t lsb, uint64_t width) {
  return lsb >= 64 ? 0 : (width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1) << lsb;
}

/* A constant, or NO_NODE unless all of these bits are known. */
node_id partial_read(lowering *l, partial_value p, uint32_t lsb, uint32_t width);

/* `constant` is NO_NODE if the bits become unknown. */
void partial_write(lowering *l, partial_value *p, uint32_t lsb, uint32_t width, node_id constant);

#endif
