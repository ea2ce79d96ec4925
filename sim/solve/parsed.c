#include "sim/solve/parsed.h"

#include <ctype.h>

#include "sim/netlist/build.h"
#include "sim/netlist/known.h"

const clause_form clause_forms[CLAUSE_KIND_COUNT] = {
    [CLAUSE_VARIABLE] = {"variable", "u"}, [CLAUSE_DEFINE] = {"define", "ut"},
    [CLAUSE_HARD] = {"hard", "gt"},        [CLAUSE_SOFT] = {"soft", "gt"},
    [CLAUSE_UNSOFT] = {"unsoft", "gu"},    [CLAUSE_BEFORE] = {"before", "to"},
    [CLAUSE_FRESH] = {"fresh", "ut"},      [CLAUSE_DIST] = {"dist", "gt-s"},
    [CLAUSE_ITEM] = {"item", "tow/"}};

const char *const order_words[ORDER_KEEP + 1] = {[ORDER_NONE] = "none",
                                                 [ORDER_SOLVE] = "solve",
                                                 [ORDER_EXPLAIN] = "explain",
                                                 [ORDER_KEEP] = "keep"};

enum { MOST_ARGUMENT_LIMBS = 1 << 24 };

typedef struct {
  arena *arena;
  const char *at;
  const char *fault; /* the first */
  netlist made;      /* only its nodes and limbs */
  unknown *unknowns;
  parsed_clause *clauses;
  node_id *arguments, *listed;
  parsed_message *result;
} parser;

static bool require(parser *p, bool holds, const char *fault) {
  if (!holds && !p->fault)
    p->fault = fault;
  return !p->fault;
}

static bool take_word(parser *p, const char *word) {
  size_t length = strlen(word);
  if (strcspn(p->at, " ;") != length || strncmp(p->at, word, length) != 0)
    return false;
  p->at += length;
  return true;
}

/* This and the next two give 0 after a fault. */
static uint32_t take_number(parser *p) {
  uint64_t number = 0;
  if (!require(p, *p->at == ' ' && isdigit((unsigned char)p->at[1]), "a number is missing"))
    return 0;
  for (p->at++; isdigit((unsigned char)*p->at) && number <= UINT32_MAX; p->at++)
    number = 10 * number + (uint64_t)(*p->at - '0');
  return require(p, number <= UINT32_MAX, "a number is too large") ? (uint32_t)number : 0;
}

static node_id take_value(parser *p) {
  node_id id = take_number(p);
  return require(p, id < array_count(p->made.nodes), "it names a later value") ? id : NO_NODE;
}

static uint32_t take_width(parser *p) {
  uint32_t width = take_number(p);
  return require(p, width && width <= NETLIST_MAX_WIDTH, "its width is not from 1 to 2^20") ? width
                                                                                            : 0;
}

static node_id take_known(parser *p) {
  node_id id = take_value(p);
  op_code op = p->made.nodes[id].op;
  require(p, id && (op == OP_CONST || op == OP_INPUT), "it needs an argument or a constant");
  return id;
}

static node_id take_unknown(parser *p) {
  node_id id = take_value(p);
  require(p, p->made.nodes[id].op == OP_STATE, "it needs an unknown");
  return id;
}

static void read_argument(parser *p) {
  node x = {OP_INPUT, take_width(p), .index = p->result->argument_limbs};
  p->result->argument_limbs += limb_count(x.width);
  require(p, p->result->argument_limbs <= MOST_ARGUMENT_LIMBS, "its arguments are too large");
  arrput(p->arguments, array_count(p->made.nodes));
  arrput(p->made.nodes, x);
}

static void read_constant(parser *p) {
  node x = {OP_CONST, take_width(p), .index = array_count(p->made.limbs)};
  for (uint32_t bit = 0; bit < x.width && !p->fault; bit += 32) {
    uint32_t limb = take_number(p);
    require(p, limb <= low_mask(x.width - bit), "a constant does not fit its width");
    arrput(p->made.limbs, limb);
  }
  arrput(p->made.nodes, x);
}

static void read_unknown(parser *p) {
  node x = {OP_STATE, take_width(p), .index = array_count(p->unknowns)};
  unknown u = {array_count(p->made.nodes), take_number(p), {NO_NODE}};
  for (uint32_t i = 0; i < UNKNOWN_MOST_INDICES && *p->at == ' '; i++)
    u.indices[i] = take_known(p);
  arrput(p->unknowns, u);
  arrput(p->made.nodes, x);
}

static void read_operator(parser *p, op_code op) {
  node x = {op, .width = take_width(p)};
  for (uint32_t i = 0; i < op_table[op].arity; i++)
    x.args[i] = take_value(p);
  if (op == OP_SLICE || op == OP_READ)
    x.index = take_number(p);
  const char *fault = op != OP_READ ? netlist_check_node(&p->made, &x)
                      : x.args[0]   ? NULL
                                    : "it has no address";
  require(p, !fault, fault);
  arrput(p->made.nodes, x);
}

static void read_field(parser *p, clause *c, char field) {
  switch (field) {
  case 'u':
    c->unknown = take_unknown(p);
    break;
  case 'g':
    c->guard = take_value(p);
    break;
  case 't':
    c->term = take_value(p);
    require(p, c->term, "it has no term");
    break;
  case 'o':
    c->other = take_value(p);
    break;
  case 'w':
    c->weight = take_value(p);
    break;
  default:
    *(field == '/' ? &c->is_shared : field == '-' ? &c->is_signed : &c->is_soft) = take_number(p);
  }
}

static const char *take_name(parser *p) {
  size_t length = take_number(p);
  if (!require(p, *p->at == ':' && strnlen(p->at + 1, length) == length, "its name is cut short"))
    return NULL;
  p->at += 1 + length;
  return arena_copy(p->arena, p->at - length, length);
}

static void read_clause(parser *p, clause_kind kind) {
  clause c = {.kind = kind};
  for (const char *field = clause_forms[kind].fields; *field; field++)
    read_field(p, &c, *field);
  if (*p->at == ' ')
    c.name = take_name(p);
  bool is_condition = kind == CLAUSE_HARD || kind == CLAUSE_SOFT || kind == CLAUSE_FRESH;
  require(p, netlist_width(&p->made, c.guard) <= 1, "its guard has more than one bit");
  require(p, !is_condition || netlist_width(&p->made, c.term) == 1,
          "its term has more than one bit");
  require(p, netlist_width(&p->made, c.weight) <= 64, "its weight has more than 64 bits");
  require(p, kind != CLAUSE_BEFORE || c.other, "it has only one side");
  arrput(p->clauses, ((parsed_clause){c, array_count(p->made.nodes) - 1}));
}

static bool read_listed_word(parser *p) {
  for (op_code op = OP_READ; op < OP_COUNT; op++)
    if (take_word(p, op_table[op].name)) {
      read_operator(p, op);
      return true;
    }
  for (clause_kind kind = 0; kind < CLAUSE_KIND_COUNT; kind++)
    if (take_word(p, clause_forms[kind].word)) {
      read_clause(p, kind);
      return true;
    }
  for (message_order order = 0; order <= ORDER_KEEP; order++)
    if (take_word(p, order_words[order])) {
      p->result->order = order;
      return true;
    }
  return false;
}

static void read_line(parser *p) {
  if (take_word(p, "arg")) {
    read_argument(p);
  } else if (take_word(p, "const")) {
    read_constant(p);
  } else if (take_word(p, "unknown")) {
    read_unknown(p);
  } else if (take_word(p, "list")) {
    arrput(p->listed, take_unknown(p));
  } else if (take_word(p, "begin")) {
    p->result->seed = take_known(p);
    require(p, netlist_width(&p->made, p->result->seed) == 64, "its seed does not have 64 bits");
  } else {
    require(p, read_listed_word(p), "its word is unknown");
  }
  require(p, !*p->at || *p->at == ';', "it goes on past its end");
}

#define MOVE(to, array)                                                                            \
  ((to) = arena_copy(a, (array), arrlenu(array) * sizeof *(array)), arrfree(array))

const parsed_message *parsed_read(arena *a, const char *text, taro_error *error) {
  parsed_message *m = arena_new(a, parsed_message, 1);
  parser p = {a, text, .result = m};
  arrput(p.made.nodes, (node){0});
  uint32_t line = 0;
  do {
    line++;
    read_line(&p);
  } while (!p.fault && *p.at++);
  m->value_count = array_count(p.made.nodes);
  m->clause_count = array_count(p.clauses);
  m->argument_count = array_count(p.arguments);
  m->listed_count = array_count(p.listed);
  MOVE(m->values, p.made.nodes);
  MOVE(m->limbs, p.made.limbs);
  MOVE(m->unknowns, p.unknowns);
  MOVE(m->clauses, p.clauses);
  MOVE(m->arguments, p.arguments);
  MOVE(m->listed, p.listed);
  if (p.fault)
    error_set(error, TARO_BAD_INPUT, "line %u of its constraints is damaged: %s", line, p.fault);
  return p.fault ? NULL : m;
}

digest parsed_name(const parsed_message *m, node_id value, const uint32_t *arguments) {
  const unknown *u = &m->unknowns[m->values[value].index];
  digest name = {u->number, 0};
  for (uint32_t i = 0; i < UNKNOWN_MOST_INDICES && u->indices[i]; i++) {
    const uint32_t *limbs = parsed_limbs(m, u->indices[i], arguments);
    uint32_t count = limb_count(m->values[u->indices[i]].width);
    while (count && !limbs[count - 1])
      count--;
    digest_add_bytes(&name, limbs, count * sizeof *limbs);
  }
  return name;
}
