/* Packs narrow memories that are always used at the same addresses into the words of one.
 *
 * An SRAM with a write enable for each bit is often written as 32 memories of one bit, and one with
 * byte enables as four of eight. Each would take a whole row for each word, and a load of its own.
 */
#include <stdlib.h>

#include "sim/base/digest.h"
#include "sim/netlist/build.h"
#include "sim/step/step.h"

typedef struct {
  digest uses;       /* of its depth, and of the addresses of its reads and writes in order */
  uint32_t *writes;  /* an stb_ds array */
  uint32_t *members; /* if it is the first of some that are packed: those, in an stb_ds array */
  uint32_t width;    /* of those together */
  uint32_t taken;    /* how many of its writes have been copied */
} memory_uses;

typedef struct {
  const step *from;
  step *to;
  memory_uses *memories;
  node_id *values; /* of each old node */
  arena arena;
} packer;

static void note_use(memory_uses *m, uint64_t kind, uint64_t value) {
  digest_add_bytes(&m->uses, (uint64_t[]){kind, value}, 2 * sizeof value);
}

static void find_uses(packer *p) {
  enum { BY_DEPTH = MOST_VARIANTS, BY_READ };
  const netlist *n = p->from->logic;
  uint64_t *reads = NULL;
  array_each (x, n->nodes)
    if (x->op == OP_READ)
      arrput(reads, (uint64_t)x->args[0] << 32 | x->index);
  if (reads)
    qsort(reads, array_count(reads), sizeof *reads, array_compare_64);
  array_each (read, reads)
    note_use(&p->memories[(uint32_t)*read], BY_READ, *read >> 32);
  arrfree(reads);
  array_each (w, n->writes) {
    note_use(&p->memories[w->memory], w->variant, w->address);
    arrput(p->memories[w->memory].writes, (uint32_t)(w - n->writes));
  }
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    note_use(&p->memories[i], BY_DEPTH, n->memories[i].depth);
}

/* A lane's own words are put into its rows whole, and the host reads whole rows. */
static bool may_pack(const packer *p, uint32_t index) {
  role r = p->from->memory_roles[index];
  return r.kind == ROLE_DESIGN && !r.observed && (r.paged || !r.varies) &&
         p->memories[index].writes;
}

static void choose_members(packer *p) {
  const netlist *n = p->from->logic;
  struct {
    digest key;
    uint32_t value;
  } *open = NULL;
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    if (!may_pack(p, i))
      continue;
    digest key = p->memories[i].uses;
    key.low64 ^= p->from->memory_roles[i].paged;
    if (hmgeti(open, key) < 0 || p->memories[hmget(open, key)].width + n->memories[i].width > 32)
      hmput(open, key, i);
    memory_uses *first = &p->memories[hmget(open, key)];
    arrput(first->members, i);
    first->width += n->memories[i].width;
  }
  hmfree(open);
}

static void add_memories(packer *p) {
  const netlist *n = p->from->logic;
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    step_add_memory(p->to, &n->memories[i], p->from->memory_roles[i]);
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    const memory_uses *first = &p->memories[i];
    if (array_count(first->members) < 2)
      continue;
    uint32_t lsb = 0;
    memory whole = {n->memories[i].name, first->width, .depth = n->memories[i].depth};
    uint32_t index = array_count(p->to->memory_roles);
    step_add_memory(p->to, &whole,
                    (role){ROLE_PACKED, p->from->memory_roles[i].index,
                           .paged = p->from->memory_roles[i].paged});
    array_each (member, first->members) {
      p->to->memory_roles[*member].packed_in = index;
      p->to->memory_roles[*member].lsb = lsb;
      lsb += n->memories[*member].width;
    }
  }
}

static node_id copy_node(packer *p, node_id id) {
  netlist *n = p->to->logic;
  node x = p->from->logic->nodes[id];
  for (int i = 0; i < 3; i++)
    x.args[i] = p->values[x.args[i]];
  if (x.op == OP_CONST)
    return netlist_add_limbs(n, x.width, netlist_constant(p->from->logic, id));
  const role *r = x.op == OP_READ ? &p->to->memory_roles[x.index] : NULL;
  if (!r || !r->packed_in)
    return netlist_add_exact(n, x);
  node_id word = netlist_add_read(n, r->packed_in, x.args[0]);
  return netlist_add_exact(n, (node){OP_SLICE, x.width, {word}, r->lsb});
}

static memory_write copy_write(const packer *p, const memory_write *w) {
  return (memory_write){.variant = w->variant,
                        w->memory,
                        p->values[w->enable],
                        p->values[w->address],
                        p->values[w->data],
                        p->values[w->mask]};
}

/* The same write of every member becomes one, with their enables in its mask. */
static memory_write join_writes(packer *p, memory_uses *first) {
  netlist *n = p->to->logic;
  memory_write whole = {0};
  node_id enable = netlist_add_const(n, 1, 0);
  array_each (member, first->members)
    enable = netlist_add_or(
        n, enable,
        p->values[p->from->logic->writes[p->memories[*member].writes[first->taken]].enable]);
  array_each (member, first->members) {
    memory_write w =
        copy_write(p, &p->from->logic->writes[p->memories[*member].writes[first->taken]]);
    if (w.enable != enable)
      w.mask =
          netlist_add_mux(n, w.enable, w.mask, netlist_add_const(n, netlist_width(n, w.mask), 0));
    w.data = whole.data ? netlist_add_concat(n, w.data, whole.data) : w.data;
    w.mask = whole.mask ? netlist_add_concat(n, w.mask, whole.mask) : w.mask;
    whole = w;
  }
  whole.memory = p->to->memory_roles[whole.memory].packed_in;
  whole.enable = enable;
  first->taken++;
  return whole;
}

static void copy_logic(packer *p) {
  const netlist *old = p->from->logic;
  netlist *n = p->to->logic;
  for (uint32_t i = 0; i < array_count(old->states); i++) {
    const state *s = &old->states[i];
    step_add_state(p->to, s->name, s->width, s->initial ? copy_node(p, s->initial) : NO_NODE,
                   p->from->state_roles[i]);
  }
  for (node_id id = 1; id < array_count(old->nodes); id++)
    p->values[id] = copy_node(p, id);
  array_each (u, old->updates)
    n->updates[u - old->updates].value = p->values[u->value];
  array_each (w, old->writes) {
    memory_uses *own = &p->memories[w->memory];
    if (p->to->memory_roles[w->memory].packed_in && !own->members)
      continue;
    memory_write made = array_count(own->members) > 1 ? join_writes(p, own) : copy_write(p, w);
    arrput(n->writes, made);
  }
}

step *step_pack(const step *from) {
  packer p = {from, .to = step_create(from)};
  uint32_t count = array_count(from->logic->memories);
  p.memories = arena_new(&p.arena, memory_uses, count);
  p.values = arena_new(&p.arena, node_id, array_count(from->logic->nodes));
  find_uses(&p);
  choose_members(&p);
  add_memories(&p);
  copy_logic(&p);
  for (uint32_t i = 0; i < count; i++) {
    arrfree(p.memories[i].writes);
    arrfree(p.memories[i].members);
  }
  arena_free(&p.arena);
  netlist_compact(p.to->logic);
  return p.to;
}
