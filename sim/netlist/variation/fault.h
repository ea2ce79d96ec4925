/* Faults, and the sites at which they strike. */
#ifndef TARO_NETLIST_VARIATION_FAULT_H
#define TARO_NETLIST_VARIATION_FAULT_H

#include "sim/netlist/netlist.h"

typedef enum { SITE_REGISTER, SITE_MEMORY, SITE_WIRE } site_kind;

/* A register, a memory or a wire. Its bits count from the least significant of its first word. */
typedef struct {
  const char *instance; /* such as "top.cpu" */
  const char *name;     /* such as "pc" or "regs[3]" */
  site_kind kind;
  location at;
  uint32_t width; /* of a word */
  uint64_t depth; /* 1, unless it is a memory */
  int64_t base;   /* the index of a memory's first word */
  bool has_range; /* if not, it has one bit, which needs no index */
  int32_t left, right;
} fault_site;

typedef enum { FAULT_FLIP, FAULT_STUCK0, FAULT_STUCK1, FAULT_KINDS } fault_kind;

typedef struct {
  uint32_t site;
  fault_kind kind;
  uint64_t bit;
  uint64_t cycle; /* of a flip, from 0; else 0 */
} fault;

extern const char *const fault_kind_names[FAULT_KINDS];

/* The indices that follow the site's name in that of a bit. Returns how many there are. */
int fault_index_bit(const fault_site *site, uint64_t bit, int64_t indices[2]);

/* Such as "top.cpu.pc[3]", "top.cpu.valid" or "top.ram.mem[12][3]". */
const char *fault_name_bit(arena *a, const fault_site *site, uint64_t bit);

/* The other way round, from what follows the site's own name: "[3]", "" or "[12][3]". Returns false
 * if that is no bit of the site. */
bool fault_find_bit(const fault_site *site, const char *indices, uint64_t *bit);

#endif
