#include "sim/interp/quick.h"

#include "sim/netlist/evaluate.h"
#include "sim/netlist/known.h"

enum { MOST_NODES = 255 };

/* Its value goes into the slot after that of the instruction before it. */
typedef struct {
  word_operator x;
  uint8_t args[3]; /* slots */
  bool is_told;    /* a read that procedure_host.take_read is told of */
  uint32_t offset; /* of a state's limbs among those of all */
  uint64_t mask;   /* of its width; of a read, the memory's depth */
} instruction;

typedef struct quick_statement {
  bool is_quick, reads_seed, tells_reads;
  uint8_t args[3];
  uint32_t width, offset; /* of its target */
  uint64_t depth;
  uint64_t *slots, *results; /* the constants come first, after a zero for NO_NODE */
  instruction *code, *end;
} quick_statement;

/* ---- Translating ---- */

typedef struct {
  const netlist *netlist;
  node_id nodes[MOST_NODES]; /* each after its arguments */
  uint32_t count;
} cone;

static uint32_t position_in(const cone *c, node_id id) {
  uint32_t at = 0;
  while (at < c->count && c->nodes[at] != id)
    at++;
  return at;
}

/* An input counts as read only where it is needed, which takes the evaluator. */
static bool add_cone(cone *c, node_id id, uint32_t depth) {
  const node *x = &c->netlist->nodes[id];
  if (id == NO_NODE || position_in(c, id) < c->count)
    return true;
  if (depth == MOST_NODES || x->op == OP_INPUT || !word_operator_fits(c->netlist, x))
    return false;
  for (int i = 0; i < 3; i++)
    if (!add_cone(c, x->args[i], depth + 1))
      return false;
  if (c->count == MOST_NODES)
    return false;
  c->nodes[c->count++] = id;
  return true;
}

static uint64_t load_word(const uint32_t *limbs, uint32_t width) {
  return width <= 32 ? limbs[0] : limbs[0] | (uint64_t)limbs[1] << 32;
}

static void store_word(uint32_t *limbs, uint32_t width, uint64_t value) {
  limbs[0] = (uint32_t)value;
  if (width > 32)
    limbs[1] = (uint32_t)(value >> 32);
}

static uint32_t state_offset(const image *im, uint32_t index) {
  return (uint32_t)(image_state(im, index) - image_state(im, 0));
}

/* `told` is how many of the cone's nodes the statement's value is computed from. */
static void lay_out(arena *a, const cone *c, uint32_t told, const statement *s, const image *im,
                    quick_statement *q) {
  const netlist *n = c->netlist;
  uint8_t slots[MOST_NODES + 1] = {0}, used = 0; /* the last is NO_NODE's */
  q->slots = arena_new(a, uint64_t, c->count + 1);
  q->code = q->end = arena_new(a, instruction, c->count);
  for (uint32_t i = 0; i < c->count; i++) {
    const uint32_t *limbs = netlist_constant(n, c->nodes[i]);
    if (limbs)
      q->slots[slots[i] = ++used] = load_word(limbs, netlist_width(n, c->nodes[i]));
  }
  q->results = q->slots + used + 1;
  for (uint32_t i = 0; i < c->count; i++) {
    const node *x = &n->nodes[c->nodes[i]];
    if (x->op == OP_CONST)
      continue;
    slots[i] = ++used;
    instruction made = {word_operator_of(n, x), .is_told = x->op == OP_READ && i < told,
                        x->op == OP_STATE ? state_offset(im, x->index) : 0,
                        x->op == OP_READ ? n->memories[x->index].depth : low_mask(x->width)};
    for (int k = 0; k < 3; k++)
      made.args[k] = slots[position_in(c, x->args[k])];
    q->reads_seed |= x->op == OP_SEED;
    q->tells_reads |= made.is_told;
    *q->end++ = made;
  }
  for (int k = 0; k < 3; k++)
    q->args[k] = slots[position_in(c, s->args[k])];
}

static quick_statement *translate(arena *a, const statement *s, const image *im) {
  quick_statement *q = arena_new(a, quick_statement, 1);
  cone c = {.netlist = image_netlist(im)};
  bool writes = s->kind == STATEMENT_WRITE, assigns = s->kind == STATEMENT_ASSIGN;
  q->is_quick =
      (writes || assigns || s->kind == STATEMENT_JUMP) && add_cone(&c, s->args[writes], 0);
  uint32_t told = writes || assigns ? c.count : 0;
  q->is_quick = q->is_quick && add_cone(&c, s->args[0], 0) && add_cone(&c, s->args[2], 0);
  if (!q->is_quick)
    return q;
  lay_out(a, &c, told, s, im, q);
  q->width = netlist_width(c.netlist, s->args[writes]);
  q->offset = assigns ? state_offset(im, s->target) : 0;
  q->depth = writes ? c.netlist->memories[s->target].depth : 0;
  return q;
}

/* ---- Running ---- */

/* Returns false if the guard forbids something that it reads. */
static inline bool compute(const quick_statement *q, const procedure *p, const uint32_t *states,
                           const procedure_guard *guard) {
  const uint64_t *slots = q->slots;
  uint64_t *result = q->results;
  for (const instruction *i = q->code; i < q->end; i++, result++) {
    uint64_t a = slots[i->args[0]];
    if (i->x.op == OP_STATE) {
      if (guard->unknown_states && guard->unknown_states[i->x.index])
        return false;
      *result = load_word(states + i->offset, i->x.width);
    } else if (i->x.op > OP_READ) {
      *result = i->x.op == OP_MUX ? slots[i->args[a ? 1 : 2]]
                                  : word_operate(i->x, a, slots[i->args[1]]) & i->mask;
    } else if (i->x.op == OP_READ) {
      if (a < i->mask && guard->can_read && !guard->can_read(guard->context, i->x.index, a))
        return false;
      const uint32_t *word = a < i->mask ? image_peek(p->image, i->x.index, a) : NULL;
      *result = word ? load_word(word, i->x.width) : 0;
    } else {
      *result = i->x.op == OP_SEED ? p->host->seed : p->host->tick;
    }
  }
  return true;
}

static void tell_reads(const quick_statement *q, const procedure_host *host) {
  for (const instruction *i = q->code; i < q->end; i++)
    if (i->is_told)
      host->take_read(host->context, i->x.index, q->slots[i->args[0]]);
}

static inline bool write_word(const quick_statement *q, const statement *s, image *im,
                              const procedure_guard *guard) {
  uint64_t address = q->slots[q->args[0]], mask = q->slots[q->args[2]];
  uint32_t limbs[] = {(uint32_t)mask, (uint32_t)(mask >> 32)};
  if (address >= q->depth)
    return true;
  if (guard->will_write && !guard->will_write(guard->context, s->target, address, limbs))
    return false;
  uint32_t *word = image_word(im, s->target, address);
  store_word(word, q->width, (load_word(word, q->width) & ~mask) | (q->slots[q->args[1]] & mask));
  return true;
}

void quick_run(quick_code *code, procedure *p, uint32_t first, uint32_t end,
               const procedure_guard *guard) {
  static const procedure_guard unguarded = {0};
  uint32_t count = array_count(p->statements), *states = image_state(p->image, 0);
  uint64_t limit = p->host->loop_limit ?: PROCEDURE_DEFAULT_LIMIT;
  guard = guard ?: &unguarded;
  if (!code->statements)
    code->statements = arena_new(&code->arena, quick_statement *, count);
  for (end = end < count ? end : count; p->next >= first && p->next < end; p->steps++) {
    const statement *s = &p->statements[p->next];
    if (!code->statements[p->next])
      code->statements[p->next] = code->left_out && code->left_out[p->next]
                                      ? arena_new(&code->arena, quick_statement, 1)
                                      : translate(&code->arena, s, p->image);
    const quick_statement *q = code->statements[p->next];
    if (!q->is_quick || (q->reads_seed && guard->unknown_states) || !compute(q, p, states, guard))
      return;
    uint64_t a = q->slots[q->args[0]];
    bool jumps = s->kind == STATEMENT_JUMP && a, loops = jumps && s->target <= p->next;
    if ((loops && p->loops >= limit) ||
        (s->kind == STATEMENT_WRITE && !write_word(q, s, p->image, guard)))
      return;
    if (s->kind == STATEMENT_ASSIGN)
      store_word(states + q->offset, q->width, a);
    if (s->kind == STATEMENT_ASSIGN && guard->unknown_states) {
      guard->unknown_states[s->target] = false;
      guard->assigned_states[s->target] = true;
    }
    if (q->tells_reads && p->host->take_read)
      tell_reads(q, p->host);
    p->outcome.read_seed |= q->reads_seed;
    p->loops += loops;
    p->next = jumps ? s->target : p->next + 1;
  }
}
