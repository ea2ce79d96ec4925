#include "sim/frontend/host/harness_tree.h"

#include "sim/frontend/host/harness_members.h"
#include "sim/frontend/host/harness_readers.h"

typedef struct {
  dpi_preparer *p;
  lowering *l;
  const ast *nowhere; /* the place of the new nodes */
  ast **scopes;       /* by variable: its VARSCOPE */
  uint32_t model;     /* in design.dpi_scopes */
  variable *next_inputs, *next_time, *address;
  uint32_t input_bits, observed_bits;
} builder;

static ast *make(builder *b, ast_kind kind) {
  return dpi_tree_make(b->p, kind, b->nowhere);
}

static ast *make_typed(builder *b, ast_kind kind, uint32_t width) {
  ast *type_node = make(b, AST_BASICDTYPE), *a = make(b, kind);
  dpi_tree_set_text(b->p, type_node, FIELD_keyword, "bit");
  dpi_tree_set_text(b->p, type_node, FIELD_range, arena_printf(&b->l->scratch, "%u:0", width - 1));
  a->type_id = type_node->id;
  return a;
}

static ast *make_operation(builder *b, harness_operation operation, uint32_t width) {
  ast *a = make_typed(b, AST_HARNESS, width);
  a->variable_id = operation;
  return a;
}

static void list_scopes(builder *b, ast *a) {
  if (a->kind == AST_VARSCOPE && a->variable)
    b->scopes[a->variable - 1] = a;
  ast_each_child (child, a)
    if (child->list != LIST_blocksp)
      list_scopes(b, child);
}

static variable *declare(builder *b, const char *name, uint32_t width) {
  ast *declaration = make_typed(b, AST_VAR, width), *home = make(b, AST_SCOPE);
  ast *in_scope = dpi_tree_add(home, LIST_varsp, make(b, AST_VARSCOPE));
  declaration->name = name;
  home->name = "TOP";
  dpi_tree_set_text(b->p, declaration, FIELD_varType, "MODULETEMP");
  tree_link(b->p->tree, in_scope, FIELD_varp, declaration);
  variable_collect(b->l, home);
  arrput(b->scopes, in_scope);
  return arrlast(b->l->variables);
}

static ast *refer(builder *b, const variable *v, ast_flag access) {
  ast *reference = make(b, AST_VARREF);
  reference->name = v->name;
  reference->type_id = v->declaration->type_id;
  reference->variable_id = b->scopes[v->index]->id;
  ast_set(reference, access, true);
  return reference;
}

static ast *make_observed(builder *b) {
  ast *observed = make_operation(b, HARNESS_OBSERVED, b->observed_bits);
  array_each (m, b->l->design->members)
    if (member_is_observed(m))
      dpi_tree_add(observed, LIST_argsp,
                   refer(b, b->l->harness->members[m - b->l->design->members], FLAG_READ));
  return observed;
}

static uint32_t add_function(builder *b, const char *name, bool is_import, const char *signature) {
  design *d = b->l->design;
  dpi_function f = {name, arena_strdup(&b->l->result->arena, signature),
                    is_import ? NO_INDEX : b->model, is_import, .is_harness = true};
  arrput(d->dpi_functions, f);
  return array_count(d->dpi_functions) - 1;
}

/* The arguments and the statements are added to what this returns. */
static export_body *add_export(builder *b, const char *name, const char *signature) {
  export_body x = {make(b, AST_BEGIN), add_function(b, name, false, signature),
                   .enter = make(b, AST_ENTER), .leave = make(b, AST_RETURN)};
  x.enter->variable_id = x.leave->variable_id = x.index;
  return dpi_tree_add_export(b->p, x);
}

static void add_variable_write(builder *b, harness_member *m, const variable *v) {
  export_body *x =
      add_export(b, HARNESS_WRITE,
                 arena_printf(&b->l->scratch, "void, input bits %u", (uint32_t)v->type->width));
  m->function = x->index;
  dpi_tree_add(x->enter, LIST_argsp, refer(b, v, FLAG_WRITTEN));
}

static void add_memory_functions(builder *b, harness_member *m, const variable *v) {
  arena *a = &b->l->scratch;
  export_body *x =
      add_export(b, HARNESS_WRITE, arena_printf(a, "void, input uint, input bits %u", m->width));
  m->function = x->index;
  dpi_tree_add(x->enter, LIST_argsp, refer(b, b->address, FLAG_WRITTEN));
  ast *word = dpi_tree_add(x->enter, LIST_argsp, make_typed(b, AST_ARRAYSEL, m->width));
  dpi_tree_add(word, LIST_fromp, refer(b, v, FLAG_WRITTEN));
  dpi_tree_add(word, LIST_bitp, refer(b, b->address, FLAG_READ));

  uint32_t page_bits = 32 * limb_count(m->width) * harness_page_words(limb_count(m->width));
  x = add_export(b, "read", arena_printf(a, "void, input uint, output bits %u", page_bits));
  dpi_tree_add(x->enter, LIST_argsp, refer(b, b->address, FLAG_WRITTEN));
  dpi_tree_add(x->leave, LIST_argsp, refer(b, b->address, FLAG_READ));
  ast *page = dpi_tree_add(x->leave, LIST_argsp, make_operation(b, HARNESS_PAGE, page_bits));
  dpi_tree_add(page, LIST_fromp, refer(b, v, FLAG_READ));
  dpi_tree_add(page, LIST_argsp, refer(b, b->address, FLAG_READ));

  add_function(
      b, "written", true,
      arena_printf(a, "void, input uint, input bits %u, input bits %u", m->width, m->width));
}

/* `looks` says that the harness may run some of the design's own statements. */
static void add_member_functions(builder *b, bool looks) {
  array_each (m, b->l->design->members) {
    const variable *v = b->l->harness->members[m - b->l->design->members];
    if (member_is_written(m))
      add_variable_write(b, m, v);
    if (m->kind == MEMBER_MEMORY)
      add_memory_functions(b, m, v);
  }
  const char *signature = arena_printf(&b->l->scratch, "void, output bits %u", b->observed_bits);
  if (looks)
    dpi_tree_add(add_export(b, HARNESS_LOOK, signature)->leave, LIST_argsp, make_observed(b));
}

static void add_final(builder *b, ast **processes) {
  ast *body = NULL;
  array_each (p, processes) {
    if ((*p)->kind != AST_FINAL || !(*p)->child)
      continue;
    body = body ?: add_export(b, HARNESS_FINAL, "void")->function;
    dpi_tree_add(body, LIST_stmtsp, make(b, AST_BEGIN))->child = (*p)->child;
    (*p)->child = NULL;
  }
}

/* The statement that calls it, with the loop that serves the exports. */
static ast *make_import(builder *b, const char *name, ast *argument, uint32_t width) {
  const lowered_harness *h = b->l->harness;
  const char *step = arena_printf(&b->l->scratch, "output bits %u, output ulongint", b->input_bits);
  ast *s = make(b, AST_STMTEXPR), *import = make(b, AST_IMPORT);
  import->variable_id =
      add_function(b, name, true,
                   arena_printf(&b->l->scratch, "void, input bits %u, %s, %s", width, step, step));
  dpi_tree_set_text(b->p, import, FIELD_text,
                    arena_printf(&b->l->scratch, "%u %u", import->variable_id, b->model));
  dpi_tree_add(import, LIST_argsp, argument);
  const variable *results[] = {h->inputs, h->time, b->next_inputs, b->next_time};
  for (size_t i = 0; i < sizeof results / sizeof *results; i++)
    dpi_tree_add(import, LIST_argsp, refer(b, results[i], FLAG_WRITTEN));
  dpi_tree_serve_exports(b->p, s, import);
  return s;
}

static void add_copy(builder *b, ast *choice, const variable *to, const variable *from) {
  ast *s = dpi_tree_add(choice, LIST_thensp, make(b, AST_ASSIGN));
  s->type_id = to->declaration->type_id;
  dpi_tree_add(s, LIST_rhsp, refer(b, from, FLAG_READ));
  dpi_tree_add(s, LIST_lhsp, refer(b, to, FLAG_WRITTEN));
}

/* The exports that only make sense after the first eval are added in between. */
static ast *make_process(builder *b, ast **processes) {
  const lowered_harness *h = b->l->harness;
  uint32_t settings = 32 * harness_settings_rows(b->input_bits);
  ast *process = make(b, AST_INITIAL);
  dpi_tree_add(process, LIST_stmtsp,
               make_import(b, HARNESS_MAIN, make_operation(b, HARNESS_ZERO, settings), settings));
  add_final(b, processes);
  harness_readers_find(b->p, processes);
  ast *loop = dpi_tree_add(process, LIST_stmtsp, make(b, AST_LOOP));
  ast *delay = dpi_tree_add(loop, LIST_stmtsp, make(b, AST_DELAY));
  dpi_tree_add(delay, LIST_lhsp, make_typed(b, AST_CONST, 64))->name = "64'h1";
  ast *choice = dpi_tree_add(loop, LIST_stmtsp, make(b, AST_IF));
  dpi_tree_add(dpi_tree_add(choice, LIST_condp, make_operation(b, HARNESS_NEXT_BIT, 1)), LIST_argsp,
               refer(b, h->inputs, FLAG_READ));
  add_copy(b, choice, h->inputs, b->next_inputs);
  add_copy(b, choice, h->time, b->next_time);
  dpi_tree_add(choice, LIST_elsesp,
               make_import(b, HARNESS_EVAL, make_observed(b), b->observed_bits));
  return process;
}

static bool count_bits(builder *b, bool has_delays) {
  uint64_t inputs = HARNESS_FLAG_BITS, observed = HARNESS_FINISH_BITS + (has_delays ? 64 : 0);
  array_each (m, b->l->design->members) {
    uint64_t width = b->l->harness->members[m - b->l->design->members]->type->width;
    inputs += m->kind == MEMBER_INPUT ? width : 0;
    observed += member_is_observed(m) ? width : 0;
  }
  b->input_bits = (uint32_t)inputs;
  b->observed_bits = (uint32_t)observed;
  return inputs < NETLIST_MAX_WIDTH / 4 && observed < NETLIST_MAX_WIDTH;
}

void harness_tree_add(dpi_preparer *p, ast ***processes) {
  lowering *l = p->l;
  builder b = {p, l, .nowhere = &(ast){.file = UINT16_MAX}};
  lowered_harness *h = arena_new(&l->arena, lowered_harness, 1);
  h->members = harness_members_choose(l, *processes);
  l->harness = h;
  bool looks = p->exports || ast_contains(l->tree->root, AST_FINAL);
  bool has_delays = ast_contains(l->tree->root, AST_DELAY);
  if (!count_bits(&b, has_delays))
    lowering_refuse(l, l->tree->root, "ports of so many bits under a harness");
  arrsetlen(b.scopes, arrlenu(l->variables));
  if (b.scopes)
    list_scopes(&b, l->tree->root);
  arrput(l->design->dpi_scopes, arena_strdup(&l->result->arena, l->survey->model));
  b.model = array_count(l->design->dpi_scopes) - 1;
  h->inputs = declare(&b, HARNESS_INPUTS, b.input_bits);
  h->time = declare(&b, HARNESS_TIME, 64);
  b.next_inputs = declare(&b, "$next_inputs", b.input_bits);
  b.next_time = declare(&b, "$next_time", 64);
  b.address = declare(&b, "$address", 32);
  h->wake = has_delays ? declare(&b, "$next_time_slot", 64) : NULL;
  dpi_tree_add(add_export(&b, HARNESS_SET_TIME, "void, input ulongint")->enter, LIST_argsp,
               refer(&b, h->time, FLAG_WRITTEN));
  add_member_functions(&b, looks);
  h->process = make_process(&b, *processes);
  arrput(*processes, h->process);
  arrfree(b.scopes);
}
