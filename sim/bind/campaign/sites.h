/* Lists the registers, memories and wires of a design, and finds where their bits lie. */
#ifndef TARO_BIND_CAMPAIGN_SITES_H
#define TARO_BIND_CAMPAIGN_SITES_H

#include "sim/netlist/file/design.h"
#include "sim/netlist/variation/fault.h"

/* Consecutive bits of a site. */
typedef struct {
  uint32_t first, width;
  uint32_t state, lsb; /* where they lie; the state is NO_INDEX for bits that logic drives */
  bool is_constant;    /* of those */
  bool is_alias;       /* the state counts under another site */
} site_field;

typedef struct {
  fault_site site;
  const char *path;
  site_field *fields; /* stb_ds: they cover a register or a wire, from bit 0 up */
  uint32_t memory;    /* NO_INDEX unless it is one */
  uint32_t tap;       /* its state of ORIGIN_TAP, or NO_INDEX */
  /* Each vector of a packed array is a site. Any other site is all of its variable. */
  const char *variable;
  uint32_t lsb;
  node_id net; /* its value, if other sites may be names of the same nets; else NO_NODE */
} located_site;

typedef struct {
  arena arena;
  const netlist *netlist;
  located_site *sites; /* stb_ds */
  uint32_t *shadows;   /* of each state that is a flop with `<= #1`; else NO_INDEX */
  bool has_stored; /* the signals say which states hold them; else registers may have other names */
} site_table;

site_table sites_find(const design *d);
void sites_free(site_table *table);

typedef struct {
  node_id node;
  uint32_t bit;
} net_bit;

/* Looks through slices and concatenations. Gives NO_NODE for a zero that extends a value. */
net_bit sites_find_net(const netlist *n, net_bit at);

typedef struct {
  const named_signal *signal;
  const char *path;
} listed_signal;

/* An stb_ds array of the shown and the unshown. */
listed_signal *sites_list_signals(arena *a, const netlist *n);

/* kept_names.c. Makes --init random and --load act on a varied design as on the plain one. */
bool sites_keep_names(const design *plain, design *varied, taro_error *error);

#endif
