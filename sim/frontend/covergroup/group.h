/* What is known of a covergroup, and the steps that share it. Arrays are stb_ds arrays. */
#ifndef TARO_FRONTEND_COVERGROUP_GROUP_H
#define TARO_FRONTEND_COVERGROUP_GROUP_H

#include "sim/frontend/covergroup/covergroup.h"
#include "sim/frontend/covergroup/values.h"

#define ENCLOSING_MEMBER "__Vcg_enclosingp"

typedef struct {
  const char *name;
  const ast *at;
  bin_kind kind;
  bool is_empty;    /* all its values are excluded, which makes it an ignored bin */
  uint32_t address; /* among the counts of its coverpoint, where the goals come first */
} group_bin;

/* Bins of one coverpoint of which no sample hits two, so that one variable can say which it hit.
 * Most coverpoints have a single layer. */
typedef struct {
  variable *chosen; /* the bin's address, or group_item.size for none */
  value_box *boxes; /* of all its bins */
  bool has_goals;
} bin_layer;

/* A coverpoint or a cross. */
typedef struct group_item {
  const ast *member, *at;
  const char *path; /* "group.item" */
  uint32_t at_least;
  uint32_t size, goals;        /* how many bins it has, and how many of those are goals */
  uint32_t illegal_default;    /* the index of such a bin, plus one; or 0 */
  group_bin *bins;             /* of a coverpoint, as Verilator numbers them */
  bin_layer *layers;           /* likewise */
  struct group_item **crossed; /* of a cross; the last one varies fastest */
  variable *counts;            /* NULL unless the bins are coverage points */
  const ast *hits;             /* an object's own counts; NULL unless the design reads coverage */
  const ast *covered;          /* how many of those have reached `at_least`; likewise */
  variable *all_covered; /* the sum of that over the objects; NULL unless the group is averaged */
} group_item;

/* A `ref` argument of the constructor. */
typedef struct {
  const ast *member, *formal;
} group_reference;

typedef struct {
  class_info *of;
  ast *constructor, *sample;
  ast *body;        /* the function that tests the bins: `sample`, or the rest of it */
  const ast *event; /* a SENTREE, or NULL */
  group_item **items;
  group_reference *references;
  const ast *origin; /* if its module has several instances, the SCOPE that `body` reads */
  bool is_recorded;  /* its bins are coverage points */
  bool is_read;      /* the design asks for its coverage */
  bool is_averaged;  /* it asks for that of all objects */
  bool is_stopped;   /* it calls stop() */
  bool is_idle;      /* sampling it changes nothing */
  bool is_made;
  variable *objects; /* how many are made; NULL unless it is averaged */
} covergroup;

typedef struct covergroups {
  covergroup *groups;
  ast **processes;
  uint32_t members; /* hidden ones so far, which need names of their own */
} covergroups;

static inline uint64_t group_place_of(const ast *a) {
  return (uint64_t)a->line << 32 | (uint64_t)a->file << 16 | a->column;
}

/* ---- declare.c ---- */

/* NULL unless the function is a covergroup's constructor. */
covergroup *group_made_by(const expansion *x, const ast *constructor);
const ast *group_add_member(expansion *x, const char *role, const type *t);

/* ---- calls.c ---- */

/* A call of Verilator's library, as text with an @ for each variable. */
typedef struct {
  const char *text;
  const ast *last; /* the last of those, or NULL */
} library_call;

library_call library_call_of(lowering *l, const ast *s);

/* Whether the text is the pattern. A %s there gives a string, and a %u a uint32_t. */
bool library_call_is(lowering *l, const char *text, const char *pattern, ...);

/* The item that a VARREF names, or NULL. */
group_item *group_item_of(lowering *l, const covergroup *g, const ast *reference);

/* The bin that the statement counts, and its item; NULL if it is another call. */
group_bin *group_bin_hit_by(lowering *l, const covergroup *g, const ast *s, group_item **item);
void group_refuse_call(lowering *l, const ast *s);

/* ---- constructor.c ---- */

/* Finds the items, the bins and the references, and takes their calls out. */
void group_read_constructor(expansion *x, covergroup *g);

/* ---- exclusions.c ---- */

/* Before the goals are counted. */
void group_exclude_values(expansion *x, const covergroup *g);

/* ---- sample.c ---- */

void group_rewrite_sample(expansion *x, covergroup *g);

/* ---- counts.c ---- */

void group_declare_counts(expansion *x, covergroup *g);
void emit_shared_count(maker *m, const group_item *item, ast *address);

/* Each counts the bins that the layers have chosen. */
void emit_coverpoint_counts(expansion *x, const group_item *item);
void emit_cross_counts(expansion *x, const group_item *item);

void group_rewrite_query(expansion *x, const covergroup *g);

/* ---- embedded.c ---- */

/* Those below the node that sample a group. It drops the forks of idle groups. */
void groups_rewrite_forks(expansion *x, ast *a);

/* ---- instances.c ---- */

/* If objects sample different variables, moves the bins into a method that each can override. */
void group_split_sample(expansion *x, covergroup *g);

#endif
