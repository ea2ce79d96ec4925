/* The top module's ports, and the names that waves show. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/variable.h"

/* A larger array would drown the waves. */
enum { MOST_ELEMENTS = 64 };

typedef struct {
  lowering *l;
  const char *top;
  struct {
    char *key;
    uint32_t value;
  } * scopes;
} namer;

static bool is_port(const variable *v) {
  return v->declaration && ast_has(v->declaration, FLAG_isPrimaryIO);
}

/* An inout is an input until the design drives it. */
static bool is_input(const variable *v) {
  return ast_text_is(v->declaration, FIELD_direction, "INPUT") ||
         (!ast_text_is(v->declaration, FIELD_direction, "OUTPUT") && !v->usage.writers);
}

void signals_add_inputs(lowering *l) {
  array_each (item, l->variables) {
    variable *v = *item;
    if (!is_port(v))
      continue;
    type_kind kind = type_leaf(v->type)->kind;
    if (!v->placeholder || (kind != TYPE_BITS && kind != TYPE_STRUCT && kind != TYPE_REAL)) {
      lowering_refuse(l, v->declaration, "%s, a top-level port of this type", v->name);
    } else if (is_input(v)) {
      arrput(l->draft->inputs, ((input_port){.name = v->name, .width = v->width, .at = v->at}));
      arrput(l->input_starts, NO_NODE);
      variable_drive(l, v, DRIVER_LOGIC, l->one,
                     netlist_add_leaf(l->draft, OP_INPUT, array_count(l->draft->inputs) - 1));
    }
  }
}

const char *signals_find_top(lowering *l) {
  array_each (v, l->variables) {
    const char *name = (*v)->name;
    const ast *declaration = (*v)->declaration;
    if (declaration && name[0] != '_' && strchr(declaration->name, '.'))
      return arena_copy(&l->result->arena, name, strcspn(name, "."));
  }
  return NULL;
}

const char *scope_name(lowering *l, const ast *a) {
  char *name = arena_strdup(&l->scratch, ast_text(a, FIELD_scopeAttr));
  static const char *const codes[][2] = {
      {"__DOT__", "."}, {"__BRA__", "["}, {"__KET__", "]"}, {"__PVT__", ""}};
  char *to = name;
  for (const char *from = name; *from;) {
    size_t code = 0;
    while (code < 4 && strncmp(from, codes[code][0], 7) != 0)
      code++;
    if (code < 4) {
      to = mempcpy(to, codes[code][1], strlen(codes[code][1]));
      from += 7;
    } else if (!strncmp(from, "__0", 3) && strspn(from + 3, "0123456789abcdefABCDEF") >= 2) {
      *to++ = (char)strtol((char[]){from[3], from[4], 0}, NULL, 16);
      from += 5;
    } else {
      *to++ = *from++;
    }
  }
  *to = 0;
  name += *name == '.';
  return strncmp(name, "TOP.", 4) ? name : name + 4;
}

/* The scope whose dotted name is the first `length` characters of `name`. */
static uint32_t find_scope(namer *n, const char *name, size_t length) {
  lowering *l = n->l;
  char *key = arena_copy(&l->scratch, name, length);
  ptrdiff_t found = shgeti(n->scopes, key);
  if (found >= 0)
    return n->scopes[found].value;
  const char *dot = strrchr(key, '.');
  scope s = {arena_strdup(&l->result->arena, dot ? dot + 1 : key), NO_INDEX};
  if (dot || strcmp(key, n->top) != 0)
    s.parent = dot ? find_scope(n, key, (size_t)(dot - key)) : 0;
  arrput(l->result->scopes, s);
  shput(n->scopes, key, array_count(l->result->scopes) - 1);
  return array_count(l->result->scopes) - 1;
}

static void add_signal(lowering *l, named_signal s, const type *t, variable *v, uint32_t first) {
  arena *home = &l->result->arena;
  const char *name = s.name;
  if (t->kind == TYPE_ARRAY || t->kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < t->count; i++) {
      const type_member *m = t->members ? &t->members[i] : NULL;
      s.name = m ? arena_printf(home, "%s.%s", name, m->name)
                 : arena_printf(home, "%s[%lld]", name, (long long)type_low(t) + i);
      add_signal(l, s, m ? m->type : t->element, v,
                 first + (m ? m->lsb : i * (uint32_t)t->element->width));
    }
  } else if (t->kind != TYPE_STRING) {
    node_id whole = v->placeholder
                        ? variable_settled(l, v)
                        : netlist_add_read(l->draft, v->memory, number(l, 32, first / v->width));
    s.value = slice(l, whole, first % v->width, t->kind == TYPE_EVENT ? 1 : (uint32_t)t->width);
    s.has_range = t->has_range;
    s.left = t->left;
    s.right = t->right;
    arrput(l->draft->signals, s);
  }
}

/* Verilator's temporaries, and its copies of the top module's ports, are not the user's. */
static bool is_shown(const variable *v) {
  const char *kind = ast_text(v->declaration, FIELD_varType);
  if (!v->declaration || is_port(v) || strstr(kind, "TEMP") || strstr(v->name, "__V") ||
      strstr(kind, "GENVAR") || ast_has(v->declaration, FLAG_isFuncLocal))
    return false;
  if (ast_has(v->declaration, FLAG_isParam) && v->placeholder && !v->start)
    return false;
  return (v->placeholder || v->memory != NO_INDEX) && type_leaf_count(v->type) <= MOST_ELEMENTS &&
         strchr(v->name, '.');
}

void signals_add_all(lowering *l, const char *top) {
  namer n = {l, top, NULL};
  sh_new_arena(n.scopes);
  find_scope(&n, top, strlen(top));
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    if (is_port(v) && v->placeholder && !is_input(v)) {
      output_port port = {v->name, variable_settled(l, v), v->at};
      arrput(l->draft->outputs, port);
    }
    if (!is_shown(v))
      continue;
    const char *dot = strrchr(v->name, '.');
    named_signal s = {.name = dot + 1,
                      .scope = find_scope(&n, v->name, (size_t)(dot - v->name)),
                      .kind =
                          ast_has(v->declaration, FLAG_isParam) ? SIGNAL_PARAMETER : SIGNAL_WIRE,
                      .at = v->at};
    add_signal(l, s, v->type, v, 0);
  }
  shfree(n.scopes);
}
