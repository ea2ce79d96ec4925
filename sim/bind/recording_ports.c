#include "sim/bind/recording_ports.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/names.h"

typedef enum { KNOWN_INPUT, KNOWN_OUTPUT, KNOWN_INNER, KNOWN_KINDS } known_kind;

/* A name in the design's top module. */
typedef struct {
  const char *name;
  known_kind kind;
  uint32_t port, width; /* of a port that is wanted; else the width is 0 */
} known_name;

typedef struct {
  char *key;
  uint32_t value;
} name_entry;

typedef struct {
  const netlist *netlist;
  const vcd_header *header;
  const char *path;
  arena arena;
  known_name *known;
  name_entry *exact, *folded; /* indexes into `known`; VHDL has no case */
  uint32_t *meanings;         /* of each variable: such an index, or NO_INDEX */
  uint32_t (*scores)[KNOWN_KINDS];
  taro_error *error;
} matcher;

static char *fold(arena *a, const char *name) {
  char *folded = arena_strdup(a, name);
  for (char *at = folded; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return folded;
}

static void learn(matcher *m, known_name name) {
  if (shgeti(m->exact, name.name) >= 0)
    return;
  char *folded = fold(&m->arena, name.name);
  uint32_t unique = shgeti(m->folded, folded) < 0 ? array_count(m->known) : NO_INDEX;
  shput(m->exact, (char *)name.name, array_count(m->known));
  shput(m->folded, folded, unique);
  arrput(m->known, name);
}

/* The name, or failing that, the name without its last indexes. */
static uint32_t look_up_in(matcher *m, name_entry **names, const char *name) {
  for (char *rest = arena_strdup(&m->arena, name);;) {
    if (shgeti(*names, rest) >= 0)
      return shget(*names, rest);
    char *index = strrchr(rest, '[');
    if (!index)
      return NO_INDEX;
    *index = '\0';
  }
}

static bool is_exact(matcher *m, const char *name) {
  return look_up_in(m, &m->exact, name) != NO_INDEX;
}

static uint32_t look_up(matcher *m, const char *name) {
  uint32_t found = look_up_in(m, &m->exact, name);
  return found != NO_INDEX ? found : look_up_in(m, &m->folded, fold(&m->arena, name));
}

static void learn_design(matcher *m, const binding *b) {
  const netlist *n = m->netlist;
  for (uint32_t i = 0; i < array_count(n->inputs); i++) {
    bool wanted = b->drives[i].kind == DRIVE_STREAM;
    learn(m, (known_name){n->inputs[i].name, wanted ? KNOWN_INPUT : KNOWN_INNER, i,
                          wanted ? n->inputs[i].width : 0});
  }
  for (uint32_t i = 0; i < array_count(n->outputs); i++)
    learn(m, (known_name){n->outputs[i].name, KNOWN_OUTPUT, i,
                          b->checked ? netlist_width(n, n->outputs[i].value) : 0});
  array_each (signal, n->signals) {
    if (signal->scope == 0 && !is_exact(m, signal->name))
      learn(m, (known_name){signal->name, .kind = KNOWN_INNER});
  }
  array_each (inner, n->scopes) {
    if (inner->parent == 0)
      learn(m, (known_name){inner->name, .kind = KNOWN_INNER});
  }
}

/* Counts the design's names that each scope has. */
static void score_scopes(matcher *m) {
  const vcd_header *h = m->header;
  struct {
    uint64_t key;
    bool value;
  } *counted = NULL;
  m->meanings = arena_new(&m->arena, uint32_t, array_count(h->variables));
  m->scores = arena_alloc(&m->arena, array_count(h->scopes) * sizeof *m->scores);
  array_each (v, h->variables) {
    uint32_t meaning = m->meanings[v - h->variables] = look_up(m, v->name);
    uint64_t key = (uint64_t)v->scope << 32 | meaning;
    if (meaning == NO_INDEX || hmgeti(counted, key) >= 0)
      continue;
    hmput(counted, key, true);
    m->scores[v->scope][m->known[meaning].kind]++;
  }
  array_each (s, h->scopes) {
    uint32_t meaning = s > h->scopes ? look_up(m, s->name) : NO_INDEX;
    if (meaning != NO_INDEX && m->known[meaning].kind == KNOWN_INNER)
      m->scores[s->parent][KNOWN_INNER]++;
  }
  hmfree(counted);
}

static int compare_scores(const matcher *m, uint32_t a, uint32_t b) {
  for (int kind = 0; kind < KNOWN_KINDS; kind++)
    if (m->scores[a][kind] != m->scores[b][kind])
      return m->scores[a][kind] > m->scores[b][kind] ? 1 : -1;
  return 0;
}

static bool is_port(const matcher *m, const vcd_variable *v, uint32_t scope_index) {
  uint32_t meaning = m->meanings[v - m->header->variables];
  return v->scope == scope_index && meaning != NO_INDEX && m->known[meaning].width;
}

/* Whether each port of the first is the same signal in the second. */
static bool shares_codes(const matcher *m, uint32_t first, uint32_t second) {
  const vcd_variable *variables = m->header->variables;
  array_each (v, variables) {
    if (!is_port(m, v, first))
      continue;
    bool shared = false;
    array_each (other, variables) {
      shared |= other->scope == second && other->code == v->code && !strcmp(other->name, v->name);
    }
    if (!shared)
      return false;
  }
  return true;
}

static bool lies_within(const vcd_header *h, uint32_t inner, uint32_t outer) {
  while (inner != WAVE_NO_SCOPE && inner != outer)
    inner = h->scopes[inner].parent;
  return inner == outer;
}

static bool ends_with_path(const char *path, const char *ending) {
  size_t size = strlen(path), length = strlen(ending);
  return size > length && path[size - length - 1] == '.' && !strcmp(path + size - length, ending);
}

static bool refuse_given(matcher *m, const char *given, uint32_t best) {
  const vcd_scope *s = &m->header->scopes[best];
  return error_set(m->error, TARO_BAD_INPUT, "%s:%" PRIu64 ": no scope is named %s%s%s", m->path,
                   m->header->last_line, given, best ? "; the likeliest is " : "", s->path);
}

/* The scope with the most of the design's names: inputs first, then outputs, then the rest. A
 * testbench often has the ports' names too, so of two that are alike, the inner one is taken. */
static uint32_t best_scope(const matcher *m, const char *ending, uint32_t *rival) {
  const vcd_header *h = m->header;
  uint32_t best = NO_INDEX;
  *rival = NO_INDEX;
  for (uint32_t i = 0; i < array_count(h->scopes); i++) {
    if (ending && !ends_with_path(h->scopes[i].path, ending))
      continue;
    int order = best == NO_INDEX ? 1 : compare_scores(m, i, best);
    *rival = order > 0 ? NO_INDEX : *rival;
    if (order > 0 || (order == 0 && lies_within(h, i, best)))
      best = i;
    else if (order == 0 && *rival == NO_INDEX && !shares_codes(m, i, best))
      *rival = i;
  }
  return best;
}

static bool choose_scope(matcher *m, const char *given, uint32_t *chosen) {
  const vcd_scope *scopes = m->header->scopes;
  for (*chosen = 0; given && *chosen < array_count(scopes); ++*chosen)
    if (strcmp(scopes[*chosen].path, given) == 0)
      return true;
  uint32_t rival = NO_INDEX;
  *chosen = best_scope(m, given, &rival);
  if (*chosen == NO_INDEX)
    return refuse_given(m, given, best_scope(m, NULL, &rival));
  return rival == NO_INDEX ||
         error_set(m->error, TARO_BAD_INPUT,
                   "%s:%" PRIu64 ": the scope is ambiguous: both %s and %s (line %" PRIu64
                   ") have the design's ports; choose with --stimulus-scope",
                   m->path, scopes[rival].line, scopes[rival].path, scopes[*chosen].path,
                   scopes[*chosen].line);
}

/* A port, or an element of one that is an unpacked array. */
typedef struct {
  const char *name;
  uint32_t lsb, width;
  int64_t left, right;
  bool is_real;
} field;

static field *fields_of(const matcher *m, const known_name *port) {
  const netlist *n = m->netlist;
  size_t length = strlen(port->name);
  field *fields = NULL;
  uint32_t lsb = 0;
  array_each (s, n->signals) {
    if (s->scope != 0 || strncmp(s->name, port->name, length) != 0 ||
        !strchr("[", s->name[length]) || lsb >= port->width)
      continue;
    uint32_t width = netlist_width(n, s->value);
    arrput(fields, ((field){s->name, lsb, width, s->has_range ? s->left : (int64_t)width - 1,
                            s->has_range ? s->right : 0, s->kind == SIGNAL_REAL}));
    lsb += width;
  }
  if (lsb != port->width) {
    array_clear(fields);
    arrput(fields, ((field){port->name, 0, port->width, port->width - 1, 0, false}));
  }
  return fields;
}

/* The place of an index of the field, from its lowest bit; or -1. */
static int64_t place_of(const field *f, int64_t index) {
  bool inside = f->left >= f->right ? index >= f->right && index <= f->left
                                    : index >= f->left && index <= f->right;
  return inside ? llabs(index - f->right) : -1;
}

/* The variable's lowest bit in the field, or -1 if it does not fit. `rest` follows the field's name
 * in the variable's. */
static int64_t fit(const field *f, const vcd_variable *v, vcd_code code, const char *rest) {
  if (f->is_real != (code.type == WAVE_REAL))
    return -1;
  if (!*rest && code.width == f->width)
    return 0;
  char *end = NULL;
  int64_t index = *rest ? strtoll(rest + 1, &end, 10) : 0;
  if (*rest)
    return code.width == 1 && end > rest + 1 && !strcmp(end, "]") ? place_of(f, index) : -1;
  int64_t low = place_of(f, v->right);
  return v->has_range && low >= 0 && place_of(f, v->left) == low + code.width - 1 ? low : -1;
}

static bool refuse_width(const matcher *m, const known_name *port, const field *f,
                         const vcd_variable *v) {
  vcd_code code = m->header->codes[v->code];
  arena a = {0};
  error_set(m->error, TARO_BAD_INPUT, "%s:%" PRIu64 ": %s %s, but the design's %s %s %s", m->path,
            v->line, v->name,
            code.type == WAVE_REAL
                ? "is a real"
                : arena_printf(&a, "has %u bit%s", code.width, code.width == 1 ? "" : "s"),
            port->kind == KNOWN_INPUT ? "input" : "output", f->name,
            f->is_real ? "is a real"
                       : arena_printf(&a, "has %u, as [%" PRId64 ":%" PRId64 "]", f->width, f->left,
                                      f->right));
  arena_free(&a);
  return false;
}

/* Where a port is gathered: the variable that gives each bit. */
typedef struct {
  const known_name *port;
  field *fields;
  const vcd_variable **givers;
} gathering;

/* A bus may be declared both whole and in bits, but two variables of one shape are in doubt. */
static bool add_part(const matcher *m, gathering *g, const vcd_variable *v, port_match *match) {
  const vcd_code *codes = m->header->codes;
  const field *f = g->fields;
  array_each (other, g->fields) {
    size_t length = strlen(other->name);
    if (strncasecmp(v->name, other->name, length) == 0 && strchr("[", v->name[length]))
      f = other;
  }
  size_t length = strlen(f->name);
  int64_t lsb =
      strncasecmp(v->name, f->name, length) ? -1 : fit(f, v, codes[v->code], v->name + length);
  if (lsb < 0)
    return refuse_width(m, g->port, f, v);
  const vcd_variable **givers = g->givers + f->lsb + lsb;
  for (uint32_t bit = 0; bit < codes[v->code].width; bit++) {
    const vcd_variable *other = givers[bit];
    if (other && other->code != v->code && codes[other->code].width == codes[v->code].width)
      return error_set(m->error, TARO_BAD_INPUT,
                       "%s:%" PRIu64 ": %s is ambiguous: line %" PRIu64
                       " declares it too, with another code",
                       m->path, v->line, v->name, other->line);
    givers[bit] = v;
  }
  port_bits part = {v->code, g->port->kind == KNOWN_OUTPUT, g->port->port, f->lsb + (uint32_t)lsb};
  arrput(match->parts, part);
  return true;
}

/* A port that is there only in part has another width. */
static bool check_whole(const matcher *m, const gathering *g, const vcd_variable *first) {
  uint32_t given = 0;
  for (uint32_t bit = 0; bit < g->port->width; bit++)
    given += g->givers[bit] != NULL;
  return given == g->port->width ||
         error_set(m->error, TARO_BAD_INPUT,
                   "%s:%" PRIu64 ": %s has %u bit%s here, but the design's %s has %u", m->path,
                   first->line, g->port->name, given, given == 1 ? "" : "s",
                   g->port->kind == KNOWN_INPUT ? "input" : "output", g->port->width);
}

static bool gather_port(matcher *m, const known_name *port, const vcd_variable **variables,
                        port_match *match) {
  gathering g = {port, fields_of(m, port), arena_new(&m->arena, const vcd_variable *, port->width)};
  assert(g.fields);
  bool ok = true, any_exact = false;
  array_each (v, variables) {
    any_exact |= is_exact(m, (*v)->name);
  }
  array_each (v, variables) { /* a testbench may have a parameter DONE beside a wire done */
    ok = ok && (is_exact(m, (*v)->name) != any_exact || add_part(m, &g, *v, match));
  }
  arrfree(g.fields);
  return ok && check_whole(m, &g, variables[0]);
}

static bool refuse_missing(const matcher *m, uint32_t scope_index, const char *what,
                           const char *advice) {
  const vcd_scope *s = &m->header->scopes[scope_index];
  return error_set(m->error, TARO_BAD_INPUT, "%s:%" PRIu64 ": %s%s lacks %s%s", m->path,
                   scope_index ? s->line : m->header->last_line,
                   scope_index ? "the scope " : "the recording", s->path, what, advice);
}

static bool gather_ports(matcher *m, bool checked, port_match *match) {
  const vcd_variable ***variables = arena_new(&m->arena, const vcd_variable **, arrlenu(m->known));
  array_each (v, m->header->variables) {
    if (is_port(m, v, match->scope))
      arrput(variables[m->meanings[v - m->header->variables]], v);
  }
  const char *missing = NULL;
  bool ok = true;
  for (uint32_t i = 0; i < array_count(m->known); i++) {
    if (!variables[i] && m->known[i].kind == KNOWN_INPUT)
      missing = names_append(&m->arena, missing, m->known[i].name);
    ok = ok && (!variables[i] || gather_port(m, &m->known[i], variables[i], match));
    arrfree(variables[i]);
  }
  if (missing)
    return refuse_missing(
        m, match->scope,
        arena_printf(&m->arena, "the input%s %s", strchr(missing, ',') ? "s" : "", missing),
        "; hold an input with --set NAME=VALUE, or name another scope with --stimulus-scope");
  return ok && (!checked || m->scores[match->scope][KNOWN_OUTPUT] ||
                refuse_missing(m, match->scope, "every output", ", so nothing can be checked"));
}

bool recording_find_ports(const bound_design *bound, const test *t, const vcd_header *header,
                          port_match *match, taro_error *error) {
  matcher m = {bound->netlist, header, t->recording, .error = error};
  learn_design(&m, &bound->binding);
  score_scopes(&m);
  bool ok = choose_scope(&m, t->recording_scope, &match->scope) &&
            gather_ports(&m, bound->binding.checked, match);
  arrfree(m.known);
  shfree(m.exact);
  shfree(m.folded);
  arena_free(&m.arena);
  return ok;
}
