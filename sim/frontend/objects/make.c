/* Nodes, variables and expressions. */
#include "sim/frontend/objects/make.h"

#include <inttypes.h>

#include "sim/frontend/builtin/collection.h"

const type *make_vector_type(maker *m, uint64_t width) {
  return type_add(&m->l->types, (type){.kind = TYPE_BITS, .width = width, .two_state = true});
}

maker maker_create(lowering *l, tree *t) {
  maker m = {l, t, .at = t->root};
  m.bit = make_vector_type(&m, 1);
  m.word = make_vector_type(&m, 32);
  m.integer = type_add(
      &l->types, (type){.kind = TYPE_BITS, .width = 32, .is_signed = true, .two_state = true});
  m.string = type_add(
      &l->types, (type){.kind = TYPE_STRING, .width = l->types.string_width, .two_state = true});
  return m;
}

ast *make_node(maker *m, ast_kind kind, const type *t) {
  return tree_new_node(m->tree, &(ast){.name = "",
                                       .type_id = t ? t->id : 0,
                                       .line = m->at->line,
                                       .last_line = m->at->last_line,
                                       .file = m->at->file,
                                       .column = m->at->column,
                                       .kind = (uint16_t)kind});
}

ast *make_copy(maker *m, const ast *a) {
  ast *copy = tree_copy(m->tree, a);
  copy->list = LIST_UNKNOWN;
  return copy;
}

static ast *unattached(maker *m, ast *a) {
  return a->list == LIST_UNKNOWN ? a : make_copy(m, a);
}

ast *make_add(maker *m, ast *parent, ast_list list, ast *child) {
  child = unattached(m, child);
  ast **link = &parent->child;
  while (*link && (*link)->list != list)
    link = &(*link)->next;
  while (*link && (*link)->list == list)
    link = &(*link)->next;
  child->list = (uint16_t)list;
  child->next = *link;
  return *link = child;
}

ast *make_take(ast *parent, ast_list list) {
  ast **link = &parent->child;
  while (*link && (*link)->list != list)
    link = &(*link)->next;
  ast *child = *link;
  if (child) {
    *link = child->next;
    child->next = NULL;
    child->list = LIST_UNKNOWN;
  }
  return child;
}

/* The address goes with the contents, since jumps name a block by it. */
void make_replace(maker *m, ast *a, ast *with) {
  ast contents = *unattached(m, with);
  contents.next = a->next;
  contents.list = a->list;
  *a = contents;
  tree_address(m->tree, a, a->id);
}

ast *make_displace(maker *m, ast *a, ast_kind kind) {
  ast *moved = arena_copy(&m->tree->arena, a, sizeof *a);
  moved->next = NULL;
  moved->list = LIST_UNKNOWN;
  const ast *outer = m->at;
  m->at = moved;
  make_replace(m, a, make_node(m, kind, NULL));
  m->at = outer;
  a->type_id = moved->type_id;
  tree_address(m->tree, moved, moved->id);
  return moved;
}

static bool has_access(const ast *a) {
  return ast_has(a, FLAG_READ) || ast_has(a, FLAG_WRITTEN);
}

ast *make_root(ast *a) {
  while (ast_child(a, LIST_fromp) && !(a->kind == AST_MEMBERSEL && has_access(a)))
    a = ast_child(a, LIST_fromp);
  return a;
}

static ast *set_access(ast *a, bool written) {
  for (ast *part = a;; part = ast_child(part, LIST_fromp)) {
    if (part->kind == AST_VARREF || part->kind == AST_MEMBERSEL) {
      ast_set(part, FLAG_WRITTEN, written);
      ast_set(part, FLAG_READ, !written);
    }
    if (part->kind == AST_MEMBERSEL || !ast_child(part, LIST_fromp) ||
        !(ast_is_selection(part) || container_is_element(part)))
      return a;
  }
}

ast *make_written(ast *a) {
  return set_access(a, true);
}

ast *make_read(ast *a) {
  return set_access(a, false);
}

static variable *declare(maker *m, const char *name, const type *t, const char *kind) {
  ast *declaration = make_node(m, AST_VAR, t);
  ast_add_attribute(m->tree, declaration, FIELD_varType, kind, strlen(kind));
  variable *v = variable_declare(m->l, name, t, declaration);
  declaration->name = v->name;
  return v;
}

variable *make_variable(maker *m, const char *name, const type *t) {
  type known = *t;
  known.two_state = true;
  return declare(m, name, t->two_state ? t : type_add(&m->l->types, known), "VAR");
}

variable *make_temporary(maker *m, const char *role, const type *t) {
  location at = lowering_locate(m->l, m->at);
  const char *name =
      arena_printf(&m->l->arena, "%s@%s:%u", role, basename(at.file ?: "?"), at.line);
  variable *v = make_variable(m, name, t);
  ast_add_attribute(m->tree, (ast *)v->declaration, FIELD_varType, "BLOCKTEMP",
                    strlen("BLOCKTEMP"));
  if (m->locals)
    arrput(*m->locals, v);
  return v;
}

ast *make_ref(maker *m, variable *v) {
  if (!v->scoped) {
    ast *scoped = make_node(m, AST_VARSCOPE, v->type);
    scoped->name = v->name;
    scoped->variable = v->index + 1;
    v->scoped = scoped;
  }
  ast *a = make_node(m, AST_VARREF, v->type);
  a->variable_id = v->scoped->id;
  return make_read(a);
}

ast *make_constant(maker *m, const type *t, uint64_t value) {
  ast *a = make_node(m, AST_CONST, t);
  a->name = arena_printf(&m->tree->arena, "%" PRIu64 "'h%" PRIx64, t->width, value);
  return a;
}

ast *make_number(maker *m, uint32_t value) {
  return make_constant(m, m->word, value);
}

ast *make_string(maker *m, const char *text) {
  ast *a = make_node(m, AST_CONST, m->string);
  a->name = arena_printf(&m->tree->arena, "\"%s\"", text);
  return a;
}

ast *make_operator(maker *m, ast_kind kind, const type *t, ast *a, ast *b) {
  ast *result = make_node(m, kind, t);
  make_add(m, result, LIST_lhsp, a);
  if (b)
    make_add(m, result, LIST_rhsp, b);
  return result;
}

ast *make_compare(maker *m, ast_kind kind, ast *a, ast *b) {
  return make_operator(m, kind, m->bit, a, b);
}

ast *make_arithmetic(maker *m, ast_kind kind, ast *a, ast *b) {
  return make_operator(m, kind, m->word, a, b);
}

ast *make_not(maker *m, ast *a) {
  return make_operator(m, AST_LOGNOT, m->bit, a, NULL);
}

ast *make_choice(maker *m, ast *condition, ast *if_true, ast *if_false) {
  ast *a = make_node(m, AST_COND, make_type(m, if_true));
  make_add(m, a, LIST_condp, condition);
  make_add(m, a, LIST_thenp, if_true);
  make_add(m, a, LIST_elsep, if_false);
  return a;
}

ast *make_method(maker *m, const char *name, const type *t, ast *from, ast *operand) {
  ast *a = make_node(m, AST_CMETHODHARD, t);
  a->name = name;
  make_add(m, a, LIST_fromp, from);
  if (operand)
    make_add(m, a, LIST_pinsp, operand);
  return a;
}

ast *make_size(maker *m, ast *array) {
  return make_method(m, "size", m->integer, make_read(unattached(m, array)), NULL);
}

ast *make_field(maker *m, ast *from, const type_member *member) {
  ast *a = make_node(m, AST_STRUCTSEL, member->type);
  a->name = member->name;
  make_add(m, a, LIST_fromp, from);
  return a;
}

ast *make_element(maker *m, ast *from, ast *index) {
  const type *t = make_type(m, from);
  if (!type_is_fixed_array(t) && t->kind == TYPE_QUEUE)
    return make_method(m, "at", t->element, from, index);
  ast *a = make_node(m,
                     type_is_fixed_array(t) ? AST_ARRAYSEL
                     : t->is_wildcard       ? AST_WILDCARDSEL
                                            : AST_ASSOCSEL,
                     type_item(t));
  make_add(m, a, LIST_fromp, from);
  make_add(m, a, LIST_bitp, index);
  return a;
}
