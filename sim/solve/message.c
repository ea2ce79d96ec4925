/* Writes the text that parsed.h describes. */
#include "sim/solve/message.h"

#include <assert.h>

#include "sim/netlist/build.h"
#include "sim/solve/parsed.h"

/* The host has no lane's memories, so `table[x]` is sent as a choice among so many words. */
enum { MOST_READ_WORDS = 1024 };

typedef struct {
  node_id key;
  uint32_t value;
} node_number;

typedef struct {
  netlist *logic;
  const clause_list *list;
  bool is_whole;
  FILE *text;
  node_id **arguments;
  node_id first_leaf;   /* all that comes before it is state */
  node_number *leaves;  /* these are stb_ds maps. A leaf's index in the list */
  node_number *depends; /* whether a node depends on an unknown */
  node_number *given;   /* the values of arguments and constants */
  node_number *written; /* those of other nodes, since the last CLAUSE_DEFINE */
  uint32_t count;       /* of values */
} writer;

/* Logic may be deep, so this and write_term have stacks of their own. */
static bool depends(writer *w, node_id root) {
  node_id *stack = NULL;
  if (root >= w->first_leaf && hmgeti(w->depends, root) < 0)
    arrput(stack, root);
  while (arrlenu(stack)) {
    node_id id = arrlast(stack);
    bool is_ready = true, any = false;
    for (int i = 0; i < 3; i++) {
      node_id arg = w->logic->nodes[id].args[i];
      if (arg < w->first_leaf)
        continue;
      ptrdiff_t at = hmgeti(w->depends, arg);
      if (at < 0)
        arrput(stack, arg);
      is_ready &= at >= 0;
      any |= at >= 0 && w->depends[at].value;
    }
    if (is_ready) {
      hmput(w->depends, id, any);
      arrsetlen(stack, arrlenu(stack) - 1);
    }
  }
  arrfree(stack);
  return hmget(w->depends, root);
}

static uint32_t write_given(writer *w, node_id id) {
  if (hmget(w->given, id))
    return hmget(w->given, id);
  const uint32_t *limbs = netlist_constant(w->logic, id);
  uint32_t width = netlist_width(w->logic, id);
  fprintf(w->text, "%s %u", limbs ? "const" : "arg", width);
  for (uint32_t i = 0; limbs && i < limb_count(width); i++)
    fprintf(w->text, " %u", limbs[i]);
  fputc(';', w->text);
  if (!limbs)
    arrput(*w->arguments, id);
  w->count++;
  hmput(w->given, id, w->count);
  return w->count;
}

static uint32_t write_unknown(writer *w, uint32_t index) {
  const unknown *u = &w->list->unknowns[index];
  uint32_t indices[UNKNOWN_MOST_INDICES], count = 0;
  for (; !w->is_whole && count < UNKNOWN_MOST_INDICES && u->indices[count]; count++)
    indices[count] = write_given(w, u->indices[count]);
  fprintf(w->text, "unknown %u %u", netlist_width(w->logic, u->leaf),
          w->is_whole ? index : u->number);
  for (uint32_t i = 0; i < count; i++)
    fprintf(w->text, " %u", indices[i]);
  fputc(';', w->text);
  return ++w->count;
}

/* A tree of multiplexers over the words from `first` that the address's low `bits` reach. */
static node_id choose_word(netlist *n, const node *read, uint64_t first, uint32_t bits) {
  if (first >= n->memories[read->index].depth)
    return netlist_add_const(n, read->width, 0);
  if (!bits)
    return netlist_add_read(n, read->index,
                            netlist_add_const(n, netlist_width(n, read->args[0]), first));
  node_id low = choose_word(n, read, first, bits - 1);
  node_id high = choose_word(n, read, first + (1U << (bits - 1)), bits - 1);
  return netlist_add_mux(n, netlist_add_slice(n, read->args[0], bits - 1, 1), high, low);
}

/* NO_NODE if there are too many words. The host then fails a lane that needs the read. */
static node_id expand_read(netlist *n, node read) {
  uint64_t depth = n->memories[read.index].depth;
  uint32_t bits = 0;
  while (bits < netlist_width(n, read.args[0]) && bits < 32 && UINT64_C(1) << bits < depth)
    bits++;
  if (UINT64_C(1) << bits > MOST_READ_WORDS)
    return NO_NODE;
  node_id word = choose_word(n, &read, 0, bits);
  return netlist_add_mux(n, netlist_add_below(n, read.args[0], 1U << bits), word,
                         netlist_add_const(n, read.width, 0));
}

/* It is worth knowing that `int'(len)` has only eight bits. */
static bool is_plain_wiring(const netlist *n, const node *x) {
  return x->op == OP_ZEXT || x->op == OP_SEXT || x->op == OP_NOT ||
         (x->op == OP_CONCAT && netlist_constant(n, x->args[1]));
}

/* Returns 0 if it has instead put on the stack what must come first. */
static uint32_t write_node(writer *w, node_id id, node_id **stack) {
  node x = w->logic->nodes[id];
  if (hmgeti(w->leaves, id) >= 0)
    return write_unknown(w, hmget(w->leaves, id));
  if (!depends(w, id) && !is_plain_wiring(w->logic, &x))
    return write_given(w, id);
  node_id expanded = x.op == OP_READ && !w->is_whole ? expand_read(w->logic, x) : NO_NODE;
  if (expanded) {
    if (!hmget(w->written, expanded))
      arrput(*stack, expanded);
    return hmget(w->written, expanded);
  }
  size_t before = arrlenu(*stack);
  for (uint32_t i = op_table[x.op].arity; i-- > 0;)
    if (!hmget(w->written, x.args[i]))
      arrput(*stack, x.args[i]);
  if (arrlenu(*stack) > before)
    return 0;
  fprintf(w->text, "%s %u", op_table[x.op].name, x.width);
  for (uint32_t i = 0; i < op_table[x.op].arity; i++)
    fprintf(w->text, " %u", hmget(w->written, x.args[i]));
  if (x.op == OP_SLICE || x.op == OP_READ)
    fprintf(w->text, " %u", x.index);
  fputc(';', w->text);
  return ++w->count;
}

static uint32_t write_term(writer *w, node_id root) {
  node_id *stack = NULL;
  if (root)
    arrput(stack, root);
  while (arrlenu(stack)) {
    node_id id = arrlast(stack);
    uint32_t value = hmget(w->written, id) ?: write_node(w, id, &stack);
    if (value) {
      hmput(w->written, id, value);
      arrsetlen(stack, arrlenu(stack) - 1);
    }
  }
  arrfree(stack);
  return hmget(w->written, root);
}

static uint32_t write_field(writer *w, const clause *c, char field) {
  switch (field) {
  case 'u':
    return write_term(w, w->list->unknowns[c->unknown].leaf);
  case 'g':
    return write_term(w, c->guard);
  case 't':
    return write_term(w, c->term);
  case 'o':
    return write_term(w, c->other);
  case 'w':
    return write_term(w, c->weight);
  default:
    return field == '/' ? c->is_shared : field == '-' ? c->is_signed : c->is_soft;
  }
}

static void write_clause(writer *w, const clause *c) {
  const clause_form *form = &clause_forms[c->kind];
  uint32_t fields[4], count = 0;
  for (; form->fields[count]; count++)
    fields[count] = write_field(w, c, form->fields[count]);
  fputs(form->word, w->text);
  for (uint32_t i = 0; i < count; i++)
    fprintf(w->text, " %u", fields[i]);
  if (c->name && !w->is_whole)
    fprintf(w->text, " %zu:%s", strlen(c->name), c->name);
  fputc(';', w->text);
  if (c->kind == CLAUSE_DEFINE)
    hmfree(w->written);
}

static const char *write_message(arena *a, writer *w, const message *m) {
  char *text = NULL;
  size_t size = 0;
  w->text = memory_checked(open_memstream(&text, &size));
  w->first_leaf = UINT32_MAX;
  array_each (u, w->list->unknowns) {
    w->first_leaf = min_u32(w->first_leaf, u->leaf);
    hmput(w->leaves, u->leaf, (uint32_t)(u - w->list->unknowns));
    hmput(w->depends, u->leaf, true);
  }
  if (m->begins) {
    assert(netlist_width(w->logic, m->seed) == 64);
    fprintf(w->text, "begin %u;", write_given(w, m->seed));
  }
  array_each (u, w->is_whole ? w->list->unknowns : NULL)
    fprintf(w->text, "list %u;", write_term(w, u->leaf));
  array_each (c, w->list->clauses)
    write_clause(w, c);
  array_each (index, m->listed)
    fprintf(w->text, "list %u;", write_term(w, w->list->unknowns[*index].leaf));
  fputs(order_words[m->order], w->text);
  hmfree(w->leaves);
  hmfree(w->depends);
  hmfree(w->given);
  hmfree(w->written);
  return arena_take_stream(a, w->text, &text);
}

const char *message_write(arena *a, netlist *logic, const message *m, node_id **arguments) {
  return write_message(a, &(writer){logic, m->list, .arguments = arguments}, m);
}

const char *message_write_whole(arena *a, netlist *logic, const clause_list *list,
                                node_id **arguments) {
  return write_message(a, &(writer){logic, list, true, .arguments = arguments}, &(message){0});
}
