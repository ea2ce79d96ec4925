/* The top module's ports, and the names that waves show. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/draft/storage.h"
#include "sim/frontend/draft/variable.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/delay_line.h"

/* A larger array would drown the waves. */
enum { MOST_ELEMENTS = 64 };

typedef struct {
  lowering *l;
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

static const char *spell_scope(lowering *l, const char *encoded) {
  char *name = arena_strdup(&l->scratch, encoded);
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

const char *scope_name(lowering *l, const ast *a) {
  return spell_scope(l, ast_text(a, FIELD_scopeAttr));
}

const char *scope_instance(lowering *l, const ast *a) {
  return spell_scope(l, ast_text(a, FIELD_scopeEntr));
}

/* The scope whose dotted name is the first `length` characters of `name`. A package is a root, as
 * the top module is. */
static uint32_t find_scope(namer *n, const char *name, size_t length) {
  lowering *l = n->l;
  char *key = arena_copy(&l->scratch, name, length);
  ptrdiff_t found = shgeti(n->scopes, key);
  if (found >= 0)
    return n->scopes[found].value;
  const char *dot = strrchr(key, '.');
  scope s = {arena_strdup(&l->result->arena, dot ? dot + 1 : key),
             dot ? find_scope(n, key, (size_t)(dot - key)) : NO_INDEX};
  arrput(l->result->scopes, s);
  shput(n->scopes, key, array_count(l->result->scopes) - 1);
  return array_count(l->result->scopes) - 1;
}

/* Where the signals of one variable take their bits from. */
typedef struct {
  lowering *l;
  variable *variable;
  node_id *elements; /* of an unread parameter, whose variable was never given its value */
} bit_source;

static node_id bits_of(const bit_source *o, uint32_t first, uint32_t width) {
  lowering *l = o->l;
  variable *v = o->variable;
  uint32_t step = o->elements ? (uint32_t)type_leaf(v->type)->width : v->width;
  node_id whole = o->elements      ? resize(l, o->elements[first / step], step)
                  : v->placeholder ? variable_settled(l, v)
                  : v->delay_line
                      ? delay_line_read(l, v, number(l, 32, first / step))
                      : netlist_add_read(l->draft, v->memory, number(l, 32, first / step));
  return slice(l, whole, first % step, width);
}

static bool holds_members(const type *t) {
  return t->members || (t->element && t->count <= MOST_ELEMENTS && holds_members(t->element));
}

/* A struct's members lie in a scope of its name. A packed one is shown whole too, unless it is a
 * part of what already is. */
static void add_signal(const bit_source *o, named_signal s, const type *t, uint32_t first,
                       bool within_packed) {
  lowering *l = o->l;
  bool is_unpacked = t->kind == TYPE_ARRAY || t->kind == TYPE_STRUCT;
  if (!is_unpacked && t->kind != TYPE_STRING && !(within_packed && holds_members(t))) {
    named_signal whole = s;
    whole.value = bits_of(o, first, t->kind == TYPE_EVENT ? EVENT_COUNT_WIDTH : (uint32_t)t->width);
    whole.kind = t->kind == TYPE_REAL ? SIGNAL_REAL : t->kind == TYPE_EVENT ? SIGNAL_EVENT : s.kind;
    storage_describe(l, t, &whole);
    if (!within_packed && whole.kind == SIGNAL_WIRE && o->variable->placeholder)
      arrput(l->signal_homes, ((signal_home){array_count(l->draft->signals), o->variable, first}));
    arrput(l->draft->signals, whole);
  }
  if (t->kind == TYPE_ARRAY ? type_leaf_count(t) > MOST_ELEMENTS : !holds_members(t))
    return;
  const char *name = s.name;
  if (t->members) {
    arrput(l->result->scopes, ((scope){name, s.scope}));
    s.scope = array_count(l->result->scopes) - 1;
  }
  for (uint32_t i = 0; i < t->count; i++) {
    type_member m = type_part(t, i);
    s.name = m.name ? arena_strdup(&l->result->arena, m.name)
                    : arena_printf(&l->result->arena, "%s[%lld]", name, type_element_index(t, i));
    add_signal(o, s, m.type, first + m.lsb, !is_unpacked);
  }
}

static bool is_valueless_parameter(const variable *v) {
  return ast_has(v->declaration, FLAG_isParam) && v->placeholder && !v->start;
}

static node_id *declared_elements(lowering *l, const variable *v) {
  ast *value = ast_child(v->declaration, LIST_valuep);
  type_kind leaf = type_leaf(v->type)->kind;
  node_id *elements = NULL;
  if (!value || value->kind != (v->type->kind == TYPE_ARRAY ? AST_INITARRAY : AST_CONST) ||
      (leaf != TYPE_BITS && leaf != TYPE_REAL))
    return NULL;
  execution run;
  execution_begin(l, &run, MODE_COMBINATIONAL);
  aggregate_elements(l, value, v->type, &elements);
  execution_end(l);
  return elements;
}

/* Verilator's temporaries, and its copies of the top module's ports, are not the user's. An
 * automatic variable has no value between processes. */
static bool is_shown(const variable *v) {
  if (v->origin != ORIGIN_USER || is_port(v) ||
      strstr(ast_text(v->declaration, FIELD_varType), "GENVAR") ||
      ast_has(v->declaration, FLAG_isFuncLocal) ||
      strstr(ast_text(v->declaration, FIELD_lifetime), "AUTOM"))
    return false;
  return (v->placeholder || v->memory != NO_INDEX) && type_leaf_count(v->type) <= MOST_ELEMENTS &&
         strchr(v->name, '.');
}

/* The dot before the variable's own name, which may hold dots if it is escaped. */
static const char *last_separator(const variable *v) {
  const char *escaped = ast_text(v->declaration, FIELD_verilogName);
  size_t length = strlen(v->name), own = *escaped == '\\' ? strcspn(escaped + 1, " ") : length;
  const char *dot = own < length ? v->name + length - own - 1 : NULL;
  return dot && *dot == '.' ? dot : strrchr(v->name, '.');
}

static void add_variable(namer *n, variable *v) {
  bit_source o = {n->l, v, is_valueless_parameter(v) ? declared_elements(n->l, v) : NULL};
  if (is_valueless_parameter(v) && !o.elements)
    return;
  const char *dot = last_separator(v);
  named_signal s = {.name = dot + 1,
                    .scope = find_scope(n, v->name, (size_t)(dot - v->name)),
                    .kind = ast_has(v->declaration, FLAG_isParam) ? SIGNAL_PARAMETER : SIGNAL_WIRE,
                    .at = v->at};
  add_signal(&o, s, v->type, 0, false);
  arrfree(o.elements);
}

void signals_add_all(lowering *l, const char *top) {
  namer n = {l, NULL};
  sh_new_arena(n.scopes);
  find_scope(&n, top, strlen(top));
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    if (is_port(v) && v->placeholder && !is_input(v)) {
      output_port port = {v->name, variable_settled(l, v), v->at};
      arrput(l->draft->outputs, port);
    }
    if (is_shown(v) && !v->original)
      add_variable(&n, v);
  }
  shfree(n.scopes);
}
