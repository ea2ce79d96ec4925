/* Groups a design's triggers into domains, and shares those out among the variants of a step.
 *
 * A *domain* is one edge of a clock, with the edges of its gated copies, or one process that waits,
 * or any other trigger. Its size is that of the logic which feeds what it updates.
 *
 * Small domains go into every variant. Larger ones go into variants of their region by size, each
 * of which also has the smaller ones. So whatever triggers come together, one variant has them all,
 * and it is at most a few times as large as the largest of their domains.
 *
 * Where processes are much of the design, every domain counts as small. Each lane then makes
 * progress in every step, and none waits for another at the main clock.
 *
 * A process that calls the host takes a delta cycle for each reply. So one more variant has those
 * processes, and stops before the NBAs. A lane comes to it only after it has made progress. */
#ifndef TARO_STEP_EVENTS_DOMAINS_H
#define TARO_STEP_EVENTS_DOMAINS_H

#include "sim/step/events/triggers.h"
#include "sim/step/step.h"

typedef struct {
  region region;
  node_id *triggers; /* an stb_ds array */
  node_id root;      /* of a clock: the signal before any gate; else NO_NODE */
  bool falls;        /* the edge of the root */
  bool is_reset;     /* it only sets states to constants */
  bool asks;         /* it makes requests */
  uint32_t size;     /* in operations on 32 bits */
  uint32_t variants; /* a bit for each that has it */
  uint32_t cause;    /* see step_domain */
  const char *name;
  location at;
} domain;

typedef struct {
  trigger_map triggers;
  bool *is_clock;       /* of each input */
  bool *is_shared;      /* of each state: several regions update it */
  bool *follows_reply;  /* of each node: a reply from the host may change it */
  uint32_t size;        /* of the logic that all updates, writes and effects need */
  uint32_t active_size; /* likewise, those of REGION_ACTIVE */
  domain *domains;      /* an stb_ds array, from the smallest */
  step_variant variants[MOST_VARIANTS];
  uint32_t variant_count, busiest;
  uint32_t asking; /* the variant of the domains that ask; 0 if none does */
} domain_plan;

/* `small_size` is that of the largest small domain, or 0 to choose it. */
domain_plan domains_plan(const netlist *design, const binding *b, uint32_t small_size);
void domains_free(domain_plan *plan);

/* Whether the node is one of the binding's clocks. */
static inline bool domains_is_clock(const domain_plan *plan, const node *x) {
  return x->op == OP_INPUT && plan->is_clock[x->index];
}

/* A pass of domains_plan: finds `size`, and the domains but for their variants. */
void domains_group(domain_plan *plan);

#endif
