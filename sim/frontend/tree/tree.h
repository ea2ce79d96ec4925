/* Verilator's tree, as compact nodes. */
#ifndef TARO_FRONTEND_TREE_TREE_H
#define TARO_FRONTEND_TREE_TREE_H

#include "sim/base/error.h"
#include "sim/frontend/tree/tree_names.h"
#include "sim/netlist/variation/mutant.h"

/* Walks recurse, on a stack that is sized for this depth. */
enum { TREE_MAX_DEPTH = 100000, TREE_ID_PAGE = 4096 };

#define X(name) AST_##name,
typedef enum { AST_UNKNOWN, TREE_KINDS(X) TREE_RESTORED_KINDS(X) AST_KIND_COUNT } ast_kind;
#undef X
#define X(name) LIST_##name,
typedef enum { LIST_UNKNOWN, TREE_LISTS(X) } ast_list;
#undef X
#define X(name) FIELD_##name,
typedef enum {
  FIELD_NONE,
  FIELD_TYPE, /* the name of an unknown kind */
  TREE_FIELDS(X)
} ast_field;
#undef X
#define X(name) FLAG_##name,
typedef enum {
  FLAG_NONE,
  FLAG_WRITTEN, /* a reference that writes */
  FLAG_READ,    /* a reference that reads */
  FLAG_WAITS,   /* set by the lowering: a process can be suspended inside it */
  FLAG_AHEAD,   /* set by the lowering: it has run ahead of its statement, and left its value */
  FLAG_YIELDS,  /* set by the lowering: a delay that only lets a fork's parent go first */
  FLAG_REPEATS, /* set by the lowering: an action that one edge may set off several times, or a
                   `wait` that tests its condition again as it resumes */
  FLAG_WAKES,   /* set by the lowering: a block that runs at time zero only if an input changes */
  FLAG_HOISTED, /* set by the lowering: an inlined call whose body has run ahead of its statement */
  FLAG_REPORTED, /* set by the lowering: a STOP whose DISPLAY has already failed the lane */
  FLAG_SENSED,   /* set by the lowering: combinational logic on whose result something waits */
  FLAG_PLAYED,   /* set by the lowering: an endless loop that generated clocks have replaced */
  FLAG_POSTS,    /* set by the lowering: a block whose `<= #d` cannot be delayed flops */
  FLAG_EXPANDED, /* set by the objects' pass: the node needs no more of its rewriting */
  FLAG_THIS,     /* likewise: a reference to a handle that is not null, and does not change */
  FLAG_LONG,     /* likewise: a loop that is not worth unrolling */
  FLAG_SOFT,     /* likewise: a soft dist */
  FLAG_SHARED,   /* likewise: an item of a dist with `:/` */
  FLAG_BEGINS,   /* likewise: the first message of a problem */
  FLAG_ITERATES, /* set by the lowering: a loop that goes round at run time, or a built-in loop */
  TREE_FLAGS(X)
} ast_flag;
#undef X

typedef struct ast {
  struct ast *child, *next; /* the children of one list lie together */
  struct ast_attribute *attributes;
  const char *name;
  uint64_t flags;
  uint32_t id, type_id, variable_id; /* addresses: of this node, its type and its VARSCOPE, or its
                                        VAR in a tree that has no scopes */
  uint32_t line, last_line;
  /* What a pass has found out about the node. Each starts at 0. */
  union {
    uint32_t variable;    /* of a VARSCOPE: its index in lowering.variables, plus one */
    uint32_t cover_point; /* of a COVEROTHERDECL: its index in netlist.cover_points, plus one */
    uint32_t point;       /* of a statement at which a thread can stop: see machine.h */
    uint32_t call_depth;  /* of a CFUNC: the calls of it that are being walked */
    uint32_t drivers;     /* of a VAR in the sized tree: see rewrite_shared_nets */
    uint32_t shape;       /* of a node that holds handles or selects by one: see shapes.h */
    uint32_t site;        /* of any node there, in the caller's own rules: see rewriter.sites */
  };
  uint16_t file, column;
  uint16_t kind, list;
} ast;

typedef struct {
  const char *path; /* as Verilator was given it */
  const char *real_path;
} tree_file;

typedef struct {
  uint64_t key; /* a place in the sources */
  int value;
} delay_unit;

/* Whether the sources call $finish and $stop, even under a condition that Verilator has folded to
 * false. */
typedef struct {
  bool finishes, stops;
} design_endings;

/* Of a DPI function. Only tasks and those with a prototype have one. */
typedef struct dpi_heading {
  const struct dpi_heading *next;
  const char *name;      /* in C, as Verilator spells it */
  const char *prototype; /* that the sources give for the generated header, or NULL */
  bool is_task;
} dpi_heading;

/* The declaration of an output port that may be a register. */
typedef struct output_reg {
  const struct output_reg *next;
  const char *name;
  uint32_t line, column;
  bool is_assigned; /* by a procedure of its own module; else that has no `assign` to it either */
} output_reg;

/* The mutants that the rewritten sources have. */
typedef struct {
  mutant *mutants;     /* stb_ds, by rising id */
  uint64_t population; /* before the sample was taken */
  bool are_marked;     /* if not, there is at most one, and it is a plain edit */
} mutant_list;

typedef struct {
  arena arena;
  ast *root;
  size_t node_count;
  uint32_t last_id;        /* the highest address */
  ast ***by_id;            /* stb_ds: pages of TREE_ID_PAGE, or NULL */
  tree_file *files;        /* stb_ds, by ast.file */
  delay_unit *delay_units; /* an stb_ds map: see dump.h */
  bool units_differ;       /* among the modules, as the sources show */
  bool has_all_types;      /* a text dump has given those inside containers */
  bool is_marked;          /* it comes from rewritten sources: see rewrite/rewrite.h */
  bool skips_bins;         /* the import takes no user coverage, so no covergroup's bins */
  const char *top;         /* the top module's name, if it is marked */
  location specify_delay;  /* the first, if its file is not NULL */
  design_endings endings;
  const dpi_heading *dpi_headings;
  const output_reg *output_regs;
  const char **tapped; /* see design_variation */
  bool leaves_trail;   /* likewise */
  mutant_list mutants;
} tree;

/* `meta_path` names the files. If it is NULL, places have none. Call tree_free either way. */
bool tree_read(tree *t, const char *path, const char *meta_path, taro_error *error);
void tree_free(tree *t);

/* The number that Verilator writes in base 26, least significant letter first, from 1. */
uint32_t tree_parse_id(const char *text, size_t length);
uint16_t tree_parse_file(const char *text, size_t length);

/* Undoes C's escapes, in place. */
void tree_unescape(char *text);

/* Gives a node an address of its own. */
void tree_address(tree *t, ast *a, uint32_t id);
ast *tree_new_node(tree *t, const ast *model);

/* Sets a field that holds an address. */
void tree_link(tree *t, ast *a, ast_field field, const ast *to);

/* A copy of the node and all below it, with new addresses. Its jumps stay within it. */
ast *tree_copy(tree *t, const ast *a);

/* NULL where there is no such node. */
ast *tree_node(const tree *t, uint32_t id);
ast *tree_follow(const tree *t, const ast *a, ast_field field);

ast *ast_child(const ast *a, ast_list list);
uint32_t ast_count(const ast *a, ast_list list);
const char *ast_kind_name(const ast *a);

/* "" where the node has no such field. */
const char *ast_text(const ast *a, ast_field field);

/* Whether the field is one of the words, which spaces separate. */
bool ast_text_is(const ast *a, ast_field field, const char *words);

void ast_add_attribute(tree *t, ast *a, uint8_t field, const char *text, size_t length);

/* A field such as "7:0" or "[7:0]". */
typedef struct {
  int32_t left, right;
  bool is_range; /* if not, both are the field's one number, or 0 */
} index_bounds;
index_bounds ast_bounds(const ast *a, ast_field field);

/* The first of this kind among the node and those below it, or NULL. */
ast *ast_find(const ast *a, ast_kind kind);

static inline bool ast_contains(const ast *a, ast_kind kind) {
  return ast_find(a, kind) != NULL;
}

/* Whether the node, or any below it, passes the test. */
bool ast_any(const ast *a, bool (*test)(const ast *a));

static inline ast *ast_next(const ast *a) {
  return a->next && a->next->list == a->list ? a->next : NULL;
}

/* A variable, or a part of one: `m`, `m[i]`, `m[3:0]` or `m.x`. */
static inline bool ast_is_selection(const ast *a) {
  return a->kind >= AST_VARREF && a->kind <= AST_STRUCTSEL;
}

static inline bool ast_draws(const ast *a) {
  return a->kind == AST_RAND || a->kind == AST_URANDOMRANGE;
}

/* What a chain of selections selects from: the `m` of `m[i][3:0]`. */
static inline const ast *ast_root(const ast *a) {
  while (ast_child(a, LIST_fromp))
    a = ast_child(a, LIST_fromp);
  return a;
}

/* Whether the first operand decides which of the others are evaluated. */
static inline bool ast_is_lazy(const ast *a) {
  return a->kind == AST_COND || a->kind == AST_LOGAND || a->kind == AST_LOGOR ||
         a->kind == AST_LOGIF;
}

static inline bool ast_has(const ast *a, ast_flag flag) {
  return a->flags >> flag & 1;
}

static inline void ast_set(ast *a, ast_flag flag, bool on) {
  a->flags = on ? a->flags | UINT64_C(1) << flag : a->flags & ~(UINT64_C(1) << flag);
}

#define ast_each(item, parent, list)                                                               \
  for (ast * (item) = ast_child(parent, list); (item); (item) = ast_next(item))
#define ast_each_child(item, parent)                                                               \
  for (ast * (item) = (parent)->child; (item); (item) = (item)->next)

/* Whether the condition holds for some `item` among the children. It stops at the first. */
#define ast_any_child(item, parent, condition)                                                     \
  ({                                                                                               \
    const ast *(item) = (parent)->child;                                                           \
    while ((item) && !(condition))                                                                 \
      (item) = (item)->next;                                                                       \
    (item) != NULL;                                                                                \
  })

#endif
