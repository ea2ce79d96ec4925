/* Finding things in the tree. */
#include "sim/frontend/tree/tree.h"

#include "sim/base/text.h"

#include <stdlib.h>
#include <string.h>

struct ast_attribute {
  struct ast_attribute *next;
  uint8_t field;
  char text[];
};

void tree_free(tree *t) {
  arrfree(t->by_id);
  arrfree(t->files);
  arrfree(t->mutants.mutants);
  hmfree(t->delay_units);
  arena_free(&t->arena);
}

uint32_t tree_parse_id(const char *text, size_t length) {
  if (length < 3 || length > 8 || text[0] != '(')
    return 0;
  uint32_t id = 0;
  for (size_t i = length - 2; i > 0; i--) {
    if (text[i] < 'A' || text[i] > 'Z')
      return 0;
    id = id * 26 + (uint32_t)(text[i] - 'A');
  }
  return id;
}

uint16_t tree_parse_file(const char *text, size_t length) {
  uint32_t file = 0;
  for (size_t i = 0; i < length && text[i] >= 'a' && text[i] <= 'z'; i++)
    file = file * 26 + (uint32_t)(text[i] - 'a');
  return (uint16_t)file;
}

static bool is_octal(char c) {
  return c >= '0' && c <= '7';
}

void tree_unescape(char *text) {
  char *to = text;
  for (const char *from = text; *from; from++) {
    if (*from != '\\' || !from[1]) {
      *to++ = *from;
    } else if (is_octal(from[1]) && is_octal(from[2]) && is_octal(from[3])) {
      *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
      to += *to != 0;
      from += 3;
    } else {
      from++;
      *to++ = (char)(*from == 'n' ? '\n' : *from == 'r' ? '\r' : *from == 't' ? '\t' : *from);
    }
  }
  *to = 0;
}

void tree_address(tree *t, ast *a, uint32_t id) {
  a->id = id;
  t->last_id = id > t->last_id ? id : t->last_id;
  while (array_count(t->by_id) <= id / TREE_ID_PAGE)
    arrput(t->by_id, NULL);
  ast ***page = &t->by_id[id / TREE_ID_PAGE];
  if (!*page)
    *page = arena_new(&t->arena, ast *, TREE_ID_PAGE);
  (*page)[id % TREE_ID_PAGE] = a;
}

ast *tree_new_node(tree *t, const ast *model) {
  ast *a = arena_copy(&t->arena, model, sizeof *a);
  a->next = a->child = NULL;
  tree_address(t, a, t->last_id + 1);
  return a;
}

void tree_link(tree *t, ast *a, ast_field field, const ast *to) {
  char text[16] = "(";
  size_t length = 1;
  for (uint32_t rest = to->id; rest; rest /= 26)
    text[length++] = (char)('A' + rest % 26);
  text[length++] = ')';
  ast_add_attribute(t, a, (uint8_t)field, text, length);
}

typedef struct copied_block {
  const struct copied_block *outer;
  const ast *original, *copy;
} copied_block;

static ast *copy_within(tree *t, const ast *a, const copied_block *outer) {
  ast *copy = tree_new_node(t, a), **link = &copy->child;
  const ast *left =
      a->kind == AST_JUMPGO || a->kind == AST_RECURSE ? tree_follow(t, a, FIELD_blockp) : NULL;
  for (const copied_block *block = left ? outer : NULL; block; block = block->outer)
    if (block->original == left)
      tree_link(t, copy, FIELD_blockp, block->copy);
  ast_each_child (child, a) {
    *link = copy_within(t, child, &(copied_block){outer, a, copy});
    link = &(*link)->next;
  }
  return copy;
}

ast *tree_copy(tree *t, const ast *a) {
  return copy_within(t, a, NULL);
}

ast *tree_node(const tree *t, uint32_t id) {
  ast **page = id && id / TREE_ID_PAGE < array_count(t->by_id) ? t->by_id[id / TREE_ID_PAGE] : NULL;
  return page ? page[id % TREE_ID_PAGE] : NULL;
}

ast *tree_follow(const tree *t, const ast *a, ast_field field) {
  const char *text = ast_text(a, field);
  return tree_node(t, tree_parse_id(text, strlen(text)));
}

ast *ast_child(const ast *a, ast_list list) {
  ast *child = a ? a->child : NULL;
  while (child && child->list != list)
    child = child->next;
  return child;
}

uint32_t ast_count(const ast *a, ast_list list) {
  uint32_t count = 0;
  ast_each (child, a, list)
    count++;
  return count;
}

const char *ast_kind_name(const ast *a) {
#define X(name) [AST_##name] = #name,
  static const char *const names[] = {TREE_KINDS(X) TREE_RESTORED_KINDS(X)};
#undef X
  return a->kind == AST_UNKNOWN ? ast_text(a, FIELD_TYPE) : names[a->kind];
}

void ast_add_attribute(tree *t, ast *a, uint8_t field, const char *text, size_t length) {
  struct ast_attribute *x = arena_alloc(&t->arena, sizeof *x + length + 1);
  x->field = field;
  memcpy(x->text, text, length);
  x->next = a->attributes;
  a->attributes = x;
}

const char *ast_text(const ast *a, ast_field field) {
  for (const struct ast_attribute *x = a ? a->attributes : NULL; x; x = x->next)
    if (x->field == field)
      return x->text;
  return "";
}

bool ast_text_is(const ast *a, ast_field field, const char *words) {
  return is_among(ast_text(a, field), words);
}

index_bounds ast_bounds(const ast *a, ast_field field) {
  const char *text = ast_text(a, field);
  char *end;
  int32_t left = (int32_t)strtol(text + (*text == '['), &end, 10);
  return (index_bounds){left, *end == ':' ? (int32_t)strtol(end + 1, NULL, 10) : left, *end == ':'};
}

ast *ast_find(const ast *a, ast_kind kind) {
  if (!a || a->kind == kind)
    return (ast *)a;
  ast *found = NULL;
  for (const ast *child = a->child; child && !found; child = child->next)
    found = ast_find(child, kind);
  return found;
}

bool ast_any(const ast *a, bool (*test)(const ast *a)) {
  return test(a) || ast_any_child(child, a, ast_any(child, test));
}
