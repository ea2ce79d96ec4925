/* A lane marks the hash of each name that it writes, in a sparse memory. A design in which no
 * $readmem can follow a write to its file has no such memory. */
#include "sim/frontend/builtin/file_order.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/path.h"
#include "sim/frontend/builtin/text.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"

/* A path is relative, absolute or has ".." in it. Two that are both relative or both absolute name
 * the same file if they are equal, once "./" and "//" are dropped. Any other two may do so if their
 * last parts are equal. */
enum { MARK_RELATIVE, MARK_ABSOLUTE, MARK_CLIMBS, MARK_WHOLE, MARK_COUNT };

/* Phases are lowered in the order in which they run. */
typedef enum { PHASE_SETUP, PHASE_RUN, PHASE_FINAL } phase;

typedef struct file_use {
  struct file_use *next;
  const ast *at;
  const char *name;   /* NULL unless it is a constant */
  const char *target; /* of a constant: where its symbolic links lead, or else the name */
  phase phase;        /* of a read; PHASE_FINAL until it is lowered */
} file_use;

typedef struct file_uses {
  file_use *reads, *writes;
  variable *owner; /* of `marks`; NULL until that is needed */
  uint32_t marks;
} file_uses;

static file_uses *uses_of(lowering *l) {
  return l->file_uses = l->file_uses ?: arena_new(&l->arena, file_uses, 1);
}

static bool opens_file(const ast *a) {
  return a->kind == AST_WRITEMEM || a->kind == AST_FOPEN || a->kind == AST_FOPENMCD;
}

static const char *constant_name(lowering *l, const ast *a) {
  const ast *name = ast_child(a, LIST_filenamep);
  if (name && name->kind == AST_CVTPACKSTRING)
    name = ast_child(name, LIST_lhsp);
  return name && name->kind == AST_CONST ? text_as_constant(l, constant_value(l, name)) : NULL;
}

static const char *follow_links(lowering *l, const char *name) {
  char *real = realpath(name, NULL);
  char *here = real && *name != '/' ? realpath(".", NULL) : NULL;
  const char *target =
      here ? path_relative(&l->arena, here, real) : arena_strdup(&l->arena, real ? real : name);
  free(real);
  free(here);
  return target;
}

static void refuse_reads_within(lowering *l, const ast *a, const char *written) {
  const char *name = a->kind == AST_READMEM ? constant_name(l, a) : NULL;
  if (name && !strcmp(name, written))
    lowering_refuse(l, a, "$readmem of \"%s\", which the design also writes before it", name);
  ast_each_child (child, a)
    refuse_reads_within(l, child, written);
}

/* If `s` is certain to open a file, refuses the reads of it in the statements after `outer`. The
 * tree has `#1 $writememh(...)` as a statement inside a delay. */
static void refuse_reads_after(lowering *l, const ast *s, const ast *outer) {
  if (s->kind == AST_DELAY || s->kind == AST_EVENTCONTROL)
    ast_each (inner, s, LIST_stmtsp)
      refuse_reads_after(l, inner, outer);
  const ast *call = s->kind == AST_ASSIGN     ? ast_child(s, LIST_rhsp)
                    : s->kind == AST_WRITEMEM ? s
                                              : NULL;
  const char *written = call && opens_file(call) ? constant_name(l, call) : NULL;
  for (const ast *later = written ? ast_next(outer) : NULL; later; later = ast_next(later))
    refuse_reads_within(l, later, written);
}

void file_order_survey(lowering *l, const ast *a) {
  refuse_reads_after(l, a, a);
  if (a->kind != AST_READMEM && !opens_file(a))
    return;
  file_use **list = a->kind == AST_READMEM ? &uses_of(l)->reads : &uses_of(l)->writes;
  const char *name = constant_name(l, a);
  file_use use = {.next = *list, .at = a, .phase = PHASE_FINAL};
  if (name) {
    use.name = arena_strdup(&l->arena, name);
    use.target = follow_links(l, name);
  }
  *list = arena_copy(&l->arena, &use, sizeof use);
}

static file_use *find_use(file_use *list, const ast *at) {
  while (list && list->at != at)
    list = list->next;
  return list;
}

static bool may_be_same(const file_use *a, const file_use *b) {
  return !a->name || !b->name || !strcmp(basename(a->name), basename(b->name)) ||
         !strcmp(basename(a->target), basename(b->target));
}

/* Where a path is marked. */
typedef struct {
  node_id whole, last_part; /* addresses */
  node_id form;             /* one of the first three marks, as a bit */
} path_marks;

static node_id absorb(lowering *l, node_id hash, node_id character) {
  return netlist_add_mix(l->draft, apply(l, OP_XOR, apply_number(l, OP_ADD, hash, MIX_GOLDEN),
                                         resize(l, character, 32)));
}

static path_marks scan_path(lowering *l, node_id name) {
  uint32_t count = (bits(l, name) + 7) / 8;
  name = resize(l, name, 8 * count);
  node_id empty = number(l, 32, 0);
  node_id dot = absorb(l, empty, number(l, 8, '.'));
  node_id two_dots = absorb(l, dot, number(l, 8, '.'));
  node_id folders = empty, part = empty;
  node_id begun = l->zero, absolute = l->zero, climbs = l->zero;
  while (count-- > 0) {
    node_id c = slice(l, name, 8 * count, 8);
    node_id slash = apply_number(l, OP_EQ, c, '/');
    node_id enters = both(l, slash, both(l, any(l, part), differs(l, part, dot)));
    absolute = either(l, absolute, both(l, slash, invert(l, begun)));
    climbs = either(l, climbs, both(l, slash, apply(l, OP_EQ, part, two_dots)));
    begun = either(l, begun, any(l, c));
    folders = choose(l, enters, apply(l, OP_ADD, apply_number(l, OP_MUL, folders, MIX_FIRST), part),
                     folders);
    part = choose(l, slash, empty, choose(l, any(l, c), absorb(l, part, c), part));
  }
  node_id form = choose(l, absolute, number(l, MARK_COUNT, 1 << MARK_ABSOLUTE),
                        number(l, MARK_COUNT, 1 << MARK_RELATIVE));
  form = choose(l, climbs, number(l, MARK_COUNT, 1 << MARK_CLIMBS), form);
  return (path_marks){apply(l, OP_ADD, absorb(l, folders, form), part), part, form};
}

/* The marks of the name, and of its target if that differs. Returns how many. */
static uint32_t scan_use(lowering *l, const file_use *use, node_id name, path_marks paths[2]) {
  paths[0] = scan_path(l, name);
  if (!use->name || !strcmp(use->name, use->target))
    return 1;
  paths[1] = scan_path(l, text_constant(l, use->target, strlen(use->target)));
  return 2;
}

static uint32_t marks_of(lowering *l, const ast *at) {
  file_uses *uses = uses_of(l);
  if (!uses->owner) {
    uses->owner = variable_create(l, "$written_files", 1, at);
    uses->marks = variable_add_memory(l, uses->owner, "", MARK_COUNT, UINT64_C(1) << 32);
  }
  return uses->marks;
}

static void set_mark(lowering *l, const ast *at, node_id address, node_id mark) {
  memory_write write = {
      .memory = marks_of(l, at), .enable = l->one, .address = address, .data = mark, .mask = mark};
  write_word(l, LAYER_BLOCKING, write);
}

static phase phase_of(const lowering *l) {
  return l->in_final ? PHASE_FINAL : l->run->mode == MODE_PROCEDURE ? PHASE_SETUP : PHASE_RUN;
}

void file_order_note_write(lowering *l, const ast *at, node_id name) {
  const file_use *write = find_use(uses_of(l)->writes, at);
  const file_use *read = write ? uses_of(l)->reads : NULL;
  while (read && (read->phase < phase_of(l) || !may_be_same(read, write)))
    read = read->next;
  path_marks paths[2];
  for (uint32_t i = read ? scan_use(l, write, name, paths) : 0; i-- > 0;) {
    set_mark(l, at, paths[i].whole, number(l, MARK_COUNT, 1 << MARK_WHOLE));
    set_mark(l, at, paths[i].last_part, paths[i].form);
  }
}

void file_order_check_read(lowering *l, const ast *at, node_id name) {
  file_use *read = find_use(uses_of(l)->reads, at);
  const file_use *write = read ? uses_of(l)->writes : NULL;
  while (write && !may_be_same(read, write))
    write = write->next;
  if (read)
    read->phase = phase_of(l);
  path_marks paths[2];
  for (uint32_t i = write ? scan_use(l, read, name, paths) : 0; i-- > 0;) {
    uint32_t marks = marks_of(l, at);
    node_id same = slice(l, read_word(l, marks, paths[i].whole), MARK_WHOLE, 1);
    node_id forms = slice(l, read_word(l, marks, paths[i].last_part), 0, MARK_WHOLE);
    node_id comparable = resize(l, slice(l, paths[i].form, 0, MARK_CLIMBS), MARK_WHOLE);
    fail_if(l, either(l, same, any(l, both(l, forms, invert(l, comparable)))), at,
            "$readmem cannot read a file that the design has written");
  }
}
