/* What the rules of the rewriting share. Each looks at the tree that Verilator has after sizing the
 * expressions, in which modules are still apart and nothing is folded, and edits the listing. A
 * token stands for a node in every parameterisation of its module. */
#ifndef TARO_FRONTEND_REWRITE_RULES_H
#define TARO_FRONTEND_REWRITE_RULES_H

#include "sim/frontend/rewrite/listing.h"
#include "sim/frontend/rewrite/rewrite.h"
#include "sim/frontend/tree/type.h"

typedef struct {
  ast *node;
  const ast *parent, *module;
  uint32_t above;  /* the parent's index among the sites */
  token_id token;  /* at the node's place; NO_TOKEN if Verilator's own sources have it */
  bool procedural; /* inside a process, a task or a function */
  bool in_call;    /* inside a task or a function */
} site;

typedef struct rewriter {
  arena *arena;
  listing *text;
  const tree *tree;
  type_table types;
  site *sites;          /* stb_ds: every node of every module, each before its children */
  const char *warnings; /* Verilator's, at the lines of the listing */
  char *refusals;       /* stb_ds: lines of text */
  uint32_t std_file;    /* the ast.file of Verilator's own package, or NO_INDEX */
  bool *edited;         /* by token: see rewriter_claim */
} rewriter;

token_id rewriter_token(const rewriter *r, const ast *a);

/* The first and the last token at which the node, or one below it, has its place. */
typedef struct {
  token_id first, last;
} token_span;
token_span rewriter_span(const rewriter *r, const ast *a);

/* The first token of a name like `pkg::a.b[1].c` that ends with this one. */
token_id rewriter_name_start(const rewriter *r, token_id last);

/* The first and the last token of a fork, with its labels. */
token_id rewriter_fork_start(const rewriter *r, const site *fork);
token_id rewriter_fork_end(const rewriter *r, const site *fork);

/* Of the list that a `(` or a `{` opens: the item that has this token, or else the nearest. */
token_span rewriter_item(const rewriter *r, token_id open, token_id within);

/* True only for the first call with this token, so that it is edited once. */
bool rewriter_claim(rewriter *r, token_id t);

/* `what` names the construct, as in "a class". */
void rewriter_refuse(rewriter *r, token_id t, const char *what);

/* Whether the node is of one of the kinds, as in "TASK FUNC", that the lowering does not name. */
bool rewriter_is(const ast *a, const char *kinds);

/* The method that the node calls, if it has one of the names and is not the user's; else NULL. */
const ast *rewriter_builtin(const rewriter *r, const ast *call, const char *names);

/* The VAR that a reference names, or NULL. */
ast *rewriter_variable(const rewriter *r, const ast *reference);

static inline const type *rewriter_type(rewriter *r, const ast *a) {
  return type_of(&r->types, a);
}

/* Whether one of a DELAY's lengths is a signed integer that is not known to be at least zero. */
bool delay_may_be_negative(rewriter *r, const ast *delay);

/* Whether the site seeks a value `inside` an array, and Verilator may cut it to fit an element. */
bool set_cuts_sought(rewriter *r, const site *x);

/* Whether the site is a $cast that Verilator has made 0, though it may succeed. */
bool cast_is_doubtful(const rewriter *r, const site *x);

/* Whether the token starts `illegal_bins name = default`. */
bool bin_is_illegal_default(const listing *s, token_id t);

/* The rules whose edits are plain Verilog. */
void rewrite_case_signs(rewriter *r);
void rewrite_expressions(rewriter *r);
void rewrite_sets(rewriter *r);
void rewrite_captures(rewriter *r);
void rewrite_enum_bins(rewriter *r);
void rewrite_real_operands(rewriter *r);
void rewrite_assertion_stops(rewriter *r);
void rewrite_named_forks(rewriter *r);
void rewrite_implicit_events(rewriter *r);
void rewrite_delays(rewriter *r);
void rewrite_neighbouring_delays(rewriter *r, const char *opaque_truth);
void rewrite_shared_nets(rewriter *r);
void rewrite_driven_initialisers(rewriter *r);

/* This one comes before there is a tree. It gives the whole text with $fopen for each $fopenr,
 * $fopenw and $fopena, or NULL if there is none. */
const char *rewrite_old_fopens(const listing *s);

/* The rules that make marks. */
void mark_indices(rewriter *r);
void mark_reductions(rewriter *r);
void mark_searched_arrays(rewriter *r);
void mark_casts(rewriter *r);
void mark_mixed_delays(rewriter *r);
void mark_neighbouring_draws(rewriter *r);
void mark_monitors(rewriter *r);
void mark_format_arguments(rewriter *r);
void mark_assertions(rewriter *r);
void mark_illegal_defaults(rewriter *r);
void mark_floating_variables(rewriter *r);

/* Refuses what Verilator gets wrong, and no edit mends. */
void refuse_lost_meanings(rewriter *r);

/* Lines of text, or "". */
const char *warn_of_static_initialisers(rewriter *r);

/* What Verilator gets wrong in the values of this coverpoint or bin, or NULL. */
const char *find_cut_bin(rewriter *r, const site *x);

ignored_bins find_ignored_bins(rewriter *r);
location find_specify_delay(const rewriter *r);
design_endings find_endings(rewriter *r);
const output_reg *find_output_regs(rewriter *r);

/* In Verilator's trees a void function is a task, but in C only a task has a result. */
const dpi_heading *find_dpi_headings(rewriter *r);

#endif
