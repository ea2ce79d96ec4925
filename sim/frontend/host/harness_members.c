/* Verilator gives `top.core.q` the name top__DOT__core__DOT__q if it inlines both modules, and
 * top->core->q if it inlines neither. Here a variable has each such name that the harness uses. */
#include "sim/frontend/host/harness_members.h"

#include <ctype.h>

#include "sim/base/text.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/classify.h"
#include "sim/frontend/process/thread.h"

enum {
  MOST_OBSERVED_WORDS = 8,   /* a longer array that is no logic is a MEMBER_MEMORY */
  MOST_OBSERVED_BITS = 16384 /* of any other */
};

typedef struct {
  lowering *l;
  bool *is_written, *is_logic; /* by variable */
  variable **chosen;
} chooser;

/* What C++, its libraries or SystemC reserve. */
static const char keywords[] =
    "abort alignas alignof and and_eq asm atomic_cancel atomic_commit atomic_noexcept auto "
    "bit_vector bitand bitor bool break case catch cdecl char char16_t char32_t class compl "
    "complex concept const const_cast const_iterator constexpr continue decltype default delete "
    "do double dynamic_cast else enum explicit export extern false far float for friend goto huge "
    "if import inline int interrupt iterator long module mutable namespace near new noexcept not "
    "not_eq nullptr operator or or_eq override pascal private protected public queue reference "
    "register requires restrict return sc_clock sc_in sc_inout sc_out sc_signal sensitive "
    "sensitive_neg sensitive_pos short signed sizeof stack static static_assert static_cast "
    "struct switch synchronized template this thread_local throw transaction_safe "
    "transaction_safe_dynamic true try type_info typedef typeid typename uint16_t uint32_t "
    "uint8_t union unsigned using virtual void volatile wchar_t while xor xor_eq";

/* As Verilator spells a name in C++. A dot parts scopes, unless the name is a port's. */
static const char *spell(arena *a, const char *name, size_t length, bool is_port) {
  if (is_one_of(name, length, keywords))
    return arena_printf(a, "__SYM__%.*s", (int)length, name);
  char *spelled = arena_alloc(a, 7 * length + 1), *to = spelled;
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)name[i];
    if (!is_port && strchr(".[]", c))
      to = stpcpy(to, c == '.' ? "__DOT__" : c == '[' ? "__BRA__" : "__KET__");
    else if (c == '_' && i + 1 < length && name[i + 1] == '_')
      to = stpcpy(to, "___05F"), i++;
    else if (c == '_' || (i ? isalnum(c) : isalpha(c)))
      *to++ = (char)c;
    else
      to += sprintf(to, "__0%02x", c);
  }
  return spelled;
}

static const char *parameter_value(lowering *l, const variable *v) {
  const ast *value = ast_child(v->declaration, LIST_valuep);
  if (!value || value->kind != AST_CONST || v->type->kind == TYPE_ARRAY || v->type->width > 64)
    return NULL;
  uint64_t number = 0;
  netlist_as_u64(l->draft, resize(l, constant_value(l, value), (uint32_t)v->type->width), &number);
  return arena_printf(&l->result->arena, "%llx", (unsigned long long)number);
}

static member_kind kind_of(const chooser *c, const variable *v) {
  const ast *declaration = v->declaration;
  if (ast_has(declaration, FLAG_isParam))
    return MEMBER_PARAMETER;
  if (ast_has(declaration, FLAG_isPrimaryIO))
    return ast_text_is(declaration, FIELD_direction, "OUTPUT")  ? MEMBER_OUTPUT
           : ast_text_is(declaration, FIELD_direction, "INPUT") ? MEMBER_INPUT
           : c->is_written[v->index]                            ? MEMBER_SIGNAL
                                                                : MEMBER_INPUT;
  if (c->is_logic[v->index] || !ast_text_is(declaration, FIELD_varType, "VAR PORT"))
    return MEMBER_SIGNAL;
  bool is_list = v->type->kind == TYPE_ARRAY && v->type->element->kind == TYPE_BITS;
  return is_list && v->type->count > MOST_OBSERVED_WORDS ? MEMBER_MEMORY : MEMBER_VARIABLE;
}

/* `bench.top->clk` may seem to name a signal of a module `top`. To observe that would cost a round
 * trip for each of its changes. */
static bool echoes_input(const design *d, const char *path) {
  const char *name = strchr(path, '>');
  array_each (m, name ? d->members : NULL)
    if (m->kind == MEMBER_INPUT && strcmp(m->path, name + 1) == 0)
      return true;
  return false;
}

static member_use use_of(const harness_survey *s, const harness_member *m, bool is_port) {
  const char *name = strrchr(m->path, '>') ? strrchr(m->path, '>') + 1 : m->path;
  if (m->kind == MEMBER_MEMORY)
    return survey_has_marked(s, name, SURVEY_KEEPS)   ? MEMBER_KEPT
           : survey_has_marked(s, name, SURVEY_LENDS) ? MEMBER_LENT
                                                      : MEMBER_READ;
  if (is_port && !survey_has_member(s, NULL, name))
    return MEMBER_UNUSED;
  return m->kind == MEMBER_OUTPUT && survey_has_marked(s, name, SURVEY_ASSIGNS) ? MEMBER_ASSIGNED
                                                                                : MEMBER_READ;
}

/* One that C++ cannot be given is left out, so that the compiler names any real use of it. */
static void add_member(chooser *c, variable *v, const char *path) {
  lowering *l = c->l;
  arena *home = &l->result->arena;
  const type *leaf = type_leaf(v->type);
  harness_member m = {arena_strdup(home, path), kind_of(c, v), leaf->kind == TYPE_REAL,
                      (uint32_t)leaf->width, .function = NO_INDEX};
  bool is_port = ast_has(v->declaration, FLAG_isPrimaryIO);
  m.kind = echoes_input(l->design, path) ? MEMBER_ECHO : m.kind;
  m.use = use_of(l->survey, &m, is_port);
  m.is_logic = m.kind == MEMBER_OUTPUT && c->is_logic[v->index];
  bool fits = leaf->kind == TYPE_BITS || leaf->kind == TYPE_REAL;
  if (is_port && !fits)
    lowering_refuse(l, v->declaration, "%s, a port of this type under a harness", v->name);
  if (!fits || (!is_port && (m.kind == MEMBER_MEMORY ? leaf : v->type)->width > MOST_OBSERVED_BITS))
    return;
  if (m.kind == MEMBER_PARAMETER && !(m.value = parameter_value(l, v)))
    return;
  for (const type *t = v->type; t->kind == TYPE_ARRAY; t = t->element)
    m.sizes = arena_printf(home, "%s%s%llu", m.sizes ?: "", m.sizes ? " " : "",
                           (unsigned long long)t->count);
  arrput(l->design->members, m);
  arrput(c->chosen, v);
}

/* `instance` is the last name of `path`, or NULL at the root. */
static bool is_used(const chooser *c, const char *path, const char *instance, const char *name) {
  const harness_survey *s = c->l->survey;
  return survey_has_member(s, instance, name) ||
         (instance && path == instance && survey_has_static(s, instance, name));
}

static void add_names(chooser *c, variable *v, const char *path, const char *instance,
                      const char *rest) {
  arena *a = &c->l->scratch;
  for (const char *end = rest; *end;) {
    end = strchrnul(end + 1, '.');
    const char *name = spell(a, rest, (size_t)(end - rest), false);
    const char *longer = path ? arena_printf(a, "%s->%s", path, name) : name;
    if (*end && (!path || is_used(c, path, instance, name)))
      add_names(c, v, longer, name, end + 1);
    else if (!*end && is_used(c, path, instance, name))
      add_member(c, v, longer);
  }
}

variable **harness_members_choose(lowering *l, ast **processes) {
  uint32_t count = array_count(l->variables);
  chooser c = {l, arena_new(&l->arena, bool, count + 1), arena_new(&l->arena, bool, count + 1),
               NULL};
  array_each (p, processes) {
    uses_collect(l, *p, c.is_written, USE_WRITTEN);
    if ((*p)->kind == AST_ALWAYS && !thread_needed(*p) && level_is_sensitive(*p))
      uses_collect(l, *p, c.is_logic, USE_WRITTEN);
  }
  for (int ports = 1; ports >= 0; ports--)
    array_each (item, l->variables) {
      variable *v = *item;
      if (ast_has(v->declaration, FLAG_isPrimaryIO) != ports)
        continue;
      if (ports)
        add_member(&c, v, spell(&l->scratch, v->name, strlen(v->name), true));
      else if (v->origin == ORIGIN_USER && !ast_has(v->declaration, FLAG_isFuncLocal) &&
               !ast_text_is(v->declaration, FIELD_varType, "GENVAR"))
        add_names(&c, v, NULL, NULL, v->name);
      arena_free(&l->scratch);
    }
  return c.chosen;
}
