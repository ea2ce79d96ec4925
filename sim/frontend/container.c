/* A queue or a dynamic array is a ring in a memory, with a head and a size. An associative array is
 * a memory that its key addresses. Where elements come and go at once, a second memory holds the
 * generation in which each was written: those of another generation do not exist. */
#include "sim/frontend/container.h"

#include <string.h>

enum {
  USUAL_DEPTH = 4096,
  DEEPEST = 1 << 24,
  WIDEST_KEY = 32,
  MOST_MOVED = 64, /* elements that one statement copies */
};

typedef struct container {
  const type *element, *key;
  uint64_t depth;
  bool tagged, refused;
  uint32_t data, tags;
  variable *head, *size, *generation, *fallback;
} container;

static bool is_method(const ast *a, const char *name) {
  return a->kind == AST_CMETHODHARD && !strcmp(a->name, name);
}

bool container_is_element(const ast *a) {
  return a->kind == AST_ASSOCSEL || a->kind == AST_WILDCARDSEL ||
         (a->kind == AST_CMETHODHARD && !strncmp(a->name, "at", 2));
}

static container *surveyed(lowering *l, const ast *reference) {
  variable *v = reference && reference->kind == AST_VARREF ? variable_under(l, reference) : NULL;
  if (!v || !type_is_container(v->type))
    return NULL;
  if (!v->container)
    v->container = arena_new(&l->arena, container, 1);
  return v->container;
}

static void survey_constructor(lowering *l, container *c, const ast *a) {
  ast_each_child (child, a) {
    const type *t = lowering_type(l, child);
    container *other = surveyed(l, child);
    if (other && !c->element)
      c->element = other->element;
    if (type_is_container(t))
      survey_constructor(l, c, child);
    else if (child->slot == SLOT_keyp)
      c->key = t;
    else if (!c->element)
      c->element = t;
  }
}

/* `wildcard[k]` arrives with its key made into a string. */
static ast *key_of(ast *a) {
  return a && a->kind == AST_CVTPACKSTRING && a->slot == SLOT_bitp ? ast_child(a, SLOT_lhsp) : a;
}

void container_survey(lowering *l, const ast *a) {
  bool assigns = a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY;
  container *c = surveyed(l, ast_child(a, assigns ? SLOT_lhsp : SLOT_fromp));
  ast *pin = ast_child(a, SLOT_pinsp);
  if (!c)
    return;
  if (assigns) {
    survey_constructor(l, c, a);
    c->tagged |=
        ast_child(a, SLOT_rhsp)->kind != AST_CRESET ||
        strstr(ast_text(variable_under(l, ast_child(a, SLOT_lhsp))->declaration, FIELD_lifetime),
               "AUTO");
    return;
  }
  if (container_is_element(a) || !strncmp(a->name, "pop_", 4))
    c->element = lowering_type(l, a);
  else if (!strncmp(a->name, "push_", 5) && !c->element)
    c->element = lowering_type(l, pin);
  if (a->kind != AST_CMETHODHARD)
    c->key = lowering_type(l, a->kind == AST_WILDCARDSEL ? key_of(ast_child(a, SLOT_bitp))
                                                         : ast_child(a, SLOT_bitp));
  else if (is_method(a, "exists"))
    c->key = lowering_type(l, pin);
  c->tagged |= a->kind == AST_CMETHODHARD && !container_is_element(a);
  uint64_t size;
  if (!strncmp(a->name, "renew", 5) && pin && pin->kind == AST_CONST &&
      netlist_as_u64(l->draft, constant_value(l, pin), &size) && size > c->depth && size <= DEEPEST)
    c->depth = size;
}

void container_allocate(lowering *l, variable *v) {
  if (!v->container)
    v->container = arena_new(&l->arena, container, 1);
  container *c = v->container;
  bool ring = v->type->kind == TYPE_QUEUE;
  const type *t = c->element = v->type->element ? v->type->element : c->element;
  c->refused = (t && (type_is_container(t) || t->kind == TYPE_UNSUPPORTED ||
                      t->width > NETLIST_MAX_WIDTH)) ||
               (!ring && c->key && c->key->kind != TYPE_BITS);
  v->width = t && !c->refused ? (uint32_t)t->width : 32;
  uint64_t wanted = v->type->count           ? v->type->count
                    : c->depth > USUAL_DEPTH ? c->depth
                                             : USUAL_DEPTH;
  uint32_t key_width = c->key && c->key->width < WIDEST_KEY ? (uint32_t)c->key->width : WIDEST_KEY;
  c->depth = UINT64_C(1) << (ring ? width_for(wanted - 1) : key_width);
  c->tagged &= !ring || v->type->is_dynamic_array;
  if (ast_child(v->declaration, SLOT_valuep) || c->refused ||
      !(t || v->usage.read || v->usage.writers))
    return;
  c->data = variable_add_memory(l, v, "", v->width, c->depth);
  c->head = variable_create(l, "$head", width_for(c->depth - 1), v->declaration);
  c->size = variable_create(l, "$size", 32, v->declaration);
  c->fallback = variable_create(l, "$default", v->width, v->declaration);
  if (c->tagged) {
    c->tags = variable_add_memory(l, v, "$generations", 32, c->depth);
    c->generation = variable_create(l, "$generation", 32, v->declaration);
    variable_set_start(l, c->generation, 0, number(l, 32, 1), true);
  }
}

static variable *find(lowering *l, const ast *reference) {
  variable *v = reference && reference->kind == AST_VARREF ? variable_of(l, reference) : NULL;
  if (v && v->container && v->container->size)
    return v;
  if (v && v->container && v->container->refused)
    lowering_refuse(l, reference,
                    "%s, whose keys are not vectors or whose elements have no fixed size", v->name);
  else if (v || !reference || reference->kind != AST_VARREF)
    lowering_refuse(
        l, reference,
        "a queue, a dynamic array or an associative array that is not a plain variable");
  return NULL;
}

static node_id exists(lowering *l, const container *c, node_id address) {
  return c->tagged
             ? apply(l, OP_EQ, read_word(l, c->tags, address), read_variable(l, c->generation))
             : l->one;
}

static node_id read_element(lowering *l, const container *c, node_id address, node_id valid) {
  return choose(l, both(l, valid, exists(l, c, address)), read_word(l, c->data, address),
                read_variable(l, c->fallback));
}

static void put_word_if(lowering *l, node_id condition, uint32_t memory_index, node_id address,
                        node_id data) {
  memory_write w = {.memory = memory_index,
                    .enable = condition,
                    .address = address,
                    .data = data,
                    .mask = ones(l, bits(l, data))};
  write_word(l, LAYER_BLOCKING, w);
}

static void write_element(lowering *l, const variable *v, node_id condition, node_id address,
                          node_id value) {
  const container *c = v->container;
  put_word_if(l, condition, c->data, address, resize(l, value, v->width));
  if (c->tagged)
    put_word_if(l, condition, c->tags, address, read_variable(l, c->generation));
}

static void add_to(lowering *l, variable *counter, node_id amount, bool down) {
  write_variable(l, counter,
                 apply(l, down ? OP_SUB : OP_ADD, read_variable(l, counter),
                       resize(l, amount, counter->width)));
}

static node_id ring_address(lowering *l, const container *c, node_id index) {
  return apply(l, OP_ADD, read_variable(l, c->head), resize(l, index, c->head->width));
}

/* A bounded queue drops what does not fit. Any other fails the lane. */
static void set_size(lowering *l, const variable *v, node_id size, const ast *at) {
  uint64_t most = v->type->count ? v->type->count : v->container->depth;
  node_id fits = netlist_add_below(l->draft, size, most + 1);
  if (!v->type->count)
    fail_if(l, invert(l, fits), at,
            arena_printf(&l->scratch, "%s would have more than %llu elements", v->name,
                         (unsigned long long)most));
  write_variable(l, v->container->size, choose(l, fits, resize(l, size, 32), number(l, 32, most)));
}

static node_id has_room(lowering *l, const variable *v) {
  return netlist_add_below(l->draft, read_variable(l, v->container->size),
                           v->type->count ? v->type->count : UINT32_MAX);
}

static node_id key_address(lowering *l, const variable *v, ast *key) {
  node_id value = evaluate(l, key_of(key));
  if (bits(l, value) > WIDEST_KEY)
    fail_if(l, any(l, apply_number(l, OP_SHR, value, WIDEST_KEY)), key,
            "a key of an associative array needs more than 32 bits");
  return resize(l, value, v->container->head->width);
}

/* Creates the element that is about to be written, if it does not exist. */
static void create(lowering *l, const variable *v, node_id address, node_id absent) {
  write_element(l, v, absent, address, read_variable(l, v->container->fallback));
}

static place ring_element(lowering *l, ast *a, const variable *v, bool written) {
  const container *c = v->container;
  node_id index = resize(l, evaluate_child(l, a, SLOT_pinsp), 32);
  node_id size = read_variable(l, c->size);
  if (strstr(a->name, "Back"))
    index = apply(l, OP_ADD, size, invert(l, index));
  node_id address = ring_address(l, c, index);
  node_id valid = apply(l, OP_LTU, index, size);
  if (written && !v->type->is_dynamic_array) {
    node_id appends = both(l, apply(l, OP_EQ, index, size), has_room(l, v));
    create(l, v, address, appends);
    set_size(l, v, apply(l, OP_ADD, size, resize(l, appends, 32)), a);
    valid = either(l, valid, appends);
  } else if (written) {
    create(l, v, address, both(l, valid, invert(l, exists(l, c, address))));
  }
  return place_in_memory(l, c->data, address, valid);
}

static place keyed_element(lowering *l, ast *a, const variable *v, bool written) {
  const container *c = v->container;
  node_id address = key_address(l, v, ast_child(a, SLOT_bitp));
  if (written) {
    node_id absent = invert(l, exists(l, c, address));
    create(l, v, address, absent);
    add_to(l, c->size, absent, false);
  }
  return place_in_memory(l, c->data, address, l->one);
}

place container_element(lowering *l, ast *a) {
  ast *from = ast_child(a, SLOT_fromp);
  const variable *table = from && from->kind == AST_VARREF ? variable_under(l, from) : NULL;
  ast *constant = table ? ast_child(table->declaration, SLOT_valuep) : NULL;
  if (constant && constant->kind == AST_INITARRAY && a->kind == AST_ASSOCSEL)
    return place_of_value(
        l, aggregate_look_up(l, constant, evaluate_child(l, a, SLOT_bitp), lowering_type(l, a)));
  const variable *v = find(l, from);
  if (!v)
    return place_nowhere(l, width_of(l, a));
  bool written = ast_has(from, FLAG_WRITTEN);
  place p =
      a->kind == AST_CMETHODHARD ? ring_element(l, a, v, written) : keyed_element(l, a, v, written);
  return written ? p : place_of_value(l, read_element(l, v->container, p.address, p.valid));
}

static void clear(lowering *l, const container *c) {
  write_variable(l, c->size, l->zero);
  if (c->tagged)
    add_to(l, c->generation, l->one, false);
}

/* A run of elements, of which the first `count` are there. */
typedef struct {
  node_id *values; /* stb_ds */
  node_id count;
} run_of_elements;

static run_of_elements read_run(lowering *l, const variable *v, node_id first, const ast *at) {
  const container *c = v->container;
  run_of_elements run = {NULL, apply(l, OP_SUB, read_variable(l, c->size), first)};
  fail_if(l, invert(l, netlist_add_below(l->draft, run.count, MOST_MOVED + 1)), at,
          "one statement would move more than 64 elements");
  for (uint32_t i = 0; i < MOST_MOVED && i < c->depth; i++)
    arrput(run.values,
           read_element(l, c, ring_address(l, c, apply_number(l, OP_ADD, first, i)), l->one));
  return run;
}

static run_of_elements single(lowering *l, node_id value) {
  run_of_elements run = {NULL, number(l, 32, 1)};
  arrput(run.values, value);
  return run;
}

/* Frees the run. */
static void append_run(lowering *l, const variable *v, run_of_elements run, const ast *at) {
  const container *c = v->container;
  node_id old = read_variable(l, c->size);
  set_size(l, v, apply(l, OP_ADD, old, run.count), at);
  for (uint32_t i = 0; i < array_count(run.values); i++) {
    node_id index = apply_number(l, OP_ADD, old, i);
    write_element(l, v, apply(l, OP_LTU, index, read_variable(l, c->size)),
                  ring_address(l, c, index), run.values[i]);
  }
  arrfree(run.values);
}

static node_id element_value(lowering *l, const variable *v, ast *a) {
  return v->container->element ? evaluate_as(l, a, v->container->element) : evaluate(l, a);
}

static node_id pop(lowering *l, const container *c, bool front) {
  node_id size = read_variable(l, c->size);
  node_id index = front ? l->zero : apply_number(l, OP_SUB, size, 1);
  node_id value = read_element(l, c, ring_address(l, c, index), any(l, size));
  add_to(l, c->size, any(l, size), true);
  if (front)
    add_to(l, c->head, any(l, size), false);
  return value;
}

static void push_front(lowering *l, const variable *v, node_id value, const ast *at) {
  const container *c = v->container;
  add_to(l, c->head, l->one, true);
  write_element(l, v, l->one, read_variable(l, c->head), value);
  set_size(l, v, apply_number(l, OP_ADD, read_variable(l, c->size), 1), at);
}

/* insert, or with `value` NO_NODE delete. */
static void splice(lowering *l, const variable *v, node_id index, node_id value, const ast *at) {
  const container *c = v->container;
  node_id size = read_variable(l, c->size);
  branch b = branch_begin(l, value ? invert(l, apply(l, OP_LTU, size, index))
                                   : apply(l, OP_LTU, index, size));
  run_of_elements rest = read_run(l, v, apply_number(l, OP_ADD, index, !value), at);
  write_variable(l, c->size, index);
  if (value)
    append_run(l, v, single(l, value), at);
  append_run(l, v, rest, at);
  branch_else(l, &b);
  branch_end(l, &b);
}

static void renew(lowering *l, const variable *v, ast *a) {
  ast *pin = ast_child(a, SLOT_pinsp);
  node_id size = resize(l, evaluate(l, pin), 32);
  const variable *from = pin && ast_next(pin) ? find(l, ast_next(pin)) : NULL;
  run_of_elements kept =
      from ? read_run(l, from, number(l, 32, 0), a) : (run_of_elements){NULL, number(l, 32, 0)};
  kept.count = choose(l, apply(l, OP_LTU, size, kept.count), size, kept.count);
  clear(l, v->container);
  append_run(l, v, kept, a);
  set_size(l, v, size, a);
}

static node_id call_keyed(lowering *l, ast *a, const variable *v) {
  const container *c = v->container;
  node_id address = key_address(l, v, ast_child(a, SLOT_pinsp));
  node_id present = exists(l, c, address);
  if (is_method(a, "erase")) {
    put_word(l, c->tags, address, number(l, 32, 0));
    add_to(l, c->size, present, true);
  }
  return present;
}

static node_id call_ring(lowering *l, ast *a, const variable *v) {
  ast *pin = ast_child(a, SLOT_pinsp);
  if (is_method(a, "pop_front") || is_method(a, "pop_back"))
    return pop(l, v->container, is_method(a, "pop_front"));
  if (is_method(a, "push_back")) {
    append_run(l, v, single(l, element_value(l, v, pin)), a);
  } else if (is_method(a, "push_front")) {
    push_front(l, v, element_value(l, v, pin), a);
  } else if (pin && (is_method(a, "insert") || is_method(a, "erase"))) {
    node_id index = resize(l, evaluate(l, pin), 32);
    splice(l, v, index, ast_next(pin) ? element_value(l, v, ast_next(pin)) : NO_NODE, a);
  } else if (!strncmp(a->name, "renew", 5)) {
    renew(l, v, a);
  } else {
    return NO_NODE;
  }
  return l->zero;
}

node_id container_call(lowering *l, ast *a) {
  const variable *v = find(l, ast_child(a, SLOT_fromp));
  if (!v)
    return l->zero;
  if (is_method(a, "clear"))
    clear(l, v->container);
  if (is_method(a, "size") || is_method(a, "clear"))
    return read_variable(l, v->container->size);
  if (v->type->kind == TYPE_QUEUE)
    return call_ring(l, a, v);
  return is_method(a, "exists") || is_method(a, "erase") ? call_keyed(l, a, v) : NO_NODE;
}

/* A constructor's right operand comes first. */
static void gather_runs(lowering *l, const variable *v, ast *a, bool is_value,
                        run_of_elements **runs) {
  if (!a || (a->kind == AST_CRESET && !is_value))
    return;
  if (is_value) {
    arrput(*runs, single(l, element_value(l, v, a)));
  } else if (a->kind == AST_CONSQUEUE || a->kind == AST_CONSDYNARRAY) {
    gather_runs(l, v, ast_child(a, SLOT_rhsp), ast_has(a, FLAG_rhsIsValue), runs);
    gather_runs(l, v, ast_child(a, SLOT_lhsp), ast_has(a, FLAG_lhsIsValue), runs);
  } else {
    const variable *from = find(l, a);
    if (from && from->width != v->width)
      lowering_refuse(l, a,
                      "a copy between queues whose elements' type a .tree.json does not show");
    else if (from)
      arrput(*runs, read_run(l, from, number(l, 32, 0), a));
  }
}

static void assign_keyed(lowering *l, const variable *v, ast *a) {
  const container *c = v->container;
  if (a->kind == AST_SETASSOC || a->kind == AST_SETWILDCARD) {
    node_id address = key_address(l, v, ast_child(a, SLOT_keyp));
    node_id value = element_value(l, v, ast_child(a, SLOT_valuep));
    assign_keyed(l, v, ast_child(a, SLOT_lhsp));
    add_to(l, c->size, invert(l, exists(l, c, address)), false);
    write_element(l, v, l->one, address, value);
  } else if (a->kind == AST_CONSASSOC || a->kind == AST_CONSWILDCARD || a->kind == AST_CRESET) {
    ast *fallback = ast_child(a, SLOT_defaultp);
    write_variable(l, c->fallback, fallback ? element_value(l, v, fallback) : l->zero);
    clear(l, c);
  } else {
    lowering_refuse(l, a, "a copy of a whole associative array");
  }
}

void container_assign(lowering *l, ast *target, ast *source, layer which) {
  const variable *v = find(l, target);
  if (which == LAYER_NONBLOCKING)
    lowering_refuse(
        l, target,
        "a non-blocking assignment to a whole queue, dynamic array or associative array");
  if (v && v->type->kind == TYPE_ASSOCIATIVE)
    assign_keyed(l, v, source);
  if (!v || v->type->kind == TYPE_ASSOCIATIVE)
    return;
  run_of_elements *runs = NULL;
  gather_runs(l, v, source, false, &runs);
  clear(l, v->container);
  array_each (run, runs)
    append_run(l, v, *run, target);
  arrfree(runs);
}

uint32_t container_file_memory(lowering *l, variable *v, const ast *at) {
  const container *c = v->container;
  if (v->type->kind == TYPE_ASSOCIATIVE && c->size && !c->tagged)
    return c->data;
  lowering_refuse(
      l, at,
      "$readmem into a queue, a dynamic array, or an associative array whose methods are used");
  return NO_INDEX;
}
