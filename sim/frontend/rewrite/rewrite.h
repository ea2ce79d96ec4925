/* Verilator's flattened tree has lost some of what the sources say: it cuts the index of `m[i]` to
 * the bits that `m` needs, for one, and drops the delay of a UDP. So Verilator flattens a rewritten
 * copy of the sources. Some edits are plain Verilog that it gets right. Others are *marks*: calls
 * of the functions in marks.sv, which pass through it and which restore.c finds in the tree. */
#ifndef TARO_FRONTEND_REWRITE_REWRITE_H
#define TARO_FRONTEND_REWRITE_REWRITE_H

#include "sim/base/error.h"
#include "sim/frontend/tree/tree.h"
#include "sim/netlist/file/design.h"

struct rewriter;

typedef struct {
  const char *verilator;
  const char **words;  /* stb_ds: sources and options */
  const char *folder;  /* where Verilator runs, or NULL for the working folder */
  const char *scratch; /* gets the copy */
  bool marks;          /* if not, the copy is for Verilator to simulate */
  /* The caller's own rules, or NULL. They run last, and return declarations for the copy to start
   * with. */
  const char *(*more_rules)(struct rewriter *r, void *context);
  void *context;
  const design_variation *variation; /* for its mutants; may be NULL */
} rewrite_request;

/* What Verilator leaves out of covergroups, as lines that start with a place. */
typedef struct {
  const char *unwarned; /* what it drops without a warning of its own */
  bool are_read;        /* the design asks for a group's coverage */
} ignored_bins;

typedef struct {
  const char **words;   /* stb_ds, the caller's to free: they elaborate the copy */
  const char *top;      /* the top module's name */
  const char *warnings; /* of the preprocessor, the parser and the rules */
  ignored_bins ignored;
  location specify_delay; /* the first in a module of the design; its file is NULL if none */
  design_endings endings;
  const struct dpi_heading *dpi_headings; /* see `tree` */
  const output_reg *output_regs;
  mutant_list mutants; /* its array is the caller's to free */
} rewritten_sources;

/* Whether the word turns warnings on, or makes them errors. The copy is not given such words. */
bool rewrite_is_lint_word(const char *word);

bool rewrite_sources(arena *a, const rewrite_request *request, rewritten_sources *result,
                     taro_error *error);

#endif
