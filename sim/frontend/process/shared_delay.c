/* A statement assigns a copy of its variable, and sets those bits of a mask. The copies of one
 * delay are a *bundle*, which lands when it is due. If a later time step assigns before that, the
 * bundle first moves into a queue. */
#include "sim/frontend/process/shared_delay.h"

#include "sim/frontend/draft/room.h"
#include "sim/frontend/process/machine.h"
#include "sim/frontend/process/process.h"

/* Fewer threads have entries for each statement, which the scheduler sees through: see posting.c.
 */
enum { FEW_THREADS = 2, USUAL_BUNDLES = 16 };

typedef struct shared_delay {
  uint64_t ticks;
  const ast *site;
  const ast *last_thread;
  uint32_t threads;
  variable *due;      /* of the newest bundle; all ones if that has landed */
  variable *assigns;  /* a thread does in this delta cycle */
  variable *flag;     /* which each statement sets */
  variable **targets; /* stb_ds */
} shared_delay;

typedef struct delayed_copy {
  shared_delay *delay; /* NULL if the variable has several */
  variable *value, *mask;
  bool is_bitwise; /* some statement's bits are known only at run time */
} delayed_copy;

static shared_delay *delay_of(lowering *l, const ast *site, uint64_t ticks) {
  array_each (d, l->shared_delays)
    if ((*d)->ticks == ticks)
      return *d;
  arrput(l->shared_delays,
         arena_copy(&l->arena, &(shared_delay){ticks, .site = site}, sizeof(shared_delay)));
  return arrlast(l->shared_delays);
}

static void note_targets(lowering *l, const ast *a, shared_delay *d) {
  variable *v = ast_has(a, FLAG_WRITTEN) ? variable_named(l, a) : NULL;
  if (v && !v->delayed_copy)
    v->delayed_copy = arena_copy(&l->arena, &(delayed_copy){.delay = d}, sizeof(delayed_copy));
  if (v && v->delayed_copy->delay != d)
    v->delayed_copy->delay = NULL;
  ast_each_child (child, a)
    note_targets(l, child, d);
}

static void survey(lowering *l, ast *a, const ast *owner) {
  ast *control = a->kind == AST_ASSIGNDLY ? ast_child(a, LIST_timingControlp) : NULL;
  uint64_t ticks = 0;
  if (control) {
    shared_delay *d =
        delay_literal_ticks(l, control, &ticks) && ticks ? delay_of(l, a, ticks) : NULL;
    note_targets(l, ast_child(a, LIST_lhsp), d);
    if (d && d->last_thread != owner) {
      d->last_thread = owner;
      d->threads++;
    }
  }
  ast *function = a->kind == AST_CCALL ? tree_follow(l->tree, a, FIELD_funcp) : NULL;
  if (function && !function->call_depth) {
    function->call_depth = 1;
    survey(l, function, owner);
    function->call_depth = 0;
  }
  ast_each_child (child, a)
    survey(l, child, child->list == LIST_forksp ? child : owner);
}

static node_id end_time(lowering *l, const shared_delay *d) {
  return delay_end_time(l, number(l, 64, d->ticks));
}

static node_id starts_bundle(lowering *l, const shared_delay *d) {
  return both(l, d->assigns->placeholder, differs(l, d->due->placeholder, end_time(l, d)));
}

/* Comes before every thread in its delta cycle. */
static void begin_bundles(lowering *l, shared_delay *d) {
  d->due = create_wake(l, d->site);
  (void)arrpop(l->wakes); /* an older bundle may come first */
  d->assigns = variable_create(l, "$assigns", 1, d->site);
  d->flag = variable_create(l, "$assigns", 1, d->site);
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  array_each (v, d->targets)
    write_variable(l, (*v)->delayed_copy->mask, l->zero);
  process_commit(l, starts_bundle(l, d));
  execution_end(l);
}

void shared_delays_find(lowering *l) {
  execution run;
  execution_begin(l, &run, MODE_THREAD); /* for the literals */
  array_each (t, l->threads)
    survey(l, (*t)->process, (*t)->process);
  execution_end(l);
  for (uint32_t i = 0, count = array_count(l->variables); i < count; i++) {
    variable *v = l->variables[i];
    delayed_copy *c = v->delayed_copy;
    if (!c || !c->delay || (c->delay->threads <= FEW_THREADS && !l->objects) || !v->placeholder ||
        v->container || v->posts || v->flops || v->twin) {
      v->delayed_copy = NULL;
      continue;
    }
    c->value = variable_create(l, "$posted", v->width, c->delay->site);
    c->mask = variable_create(l, "$posted.bits", v->width, c->delay->site);
    arrput(c->delay->targets, v);
  }
  array_each (d, l->shared_delays)
    if ((*d)->targets)
      begin_bundles(l, *d);
}

bool shared_delay_write(lowering *l, const place *p, node_id value) {
  delayed_copy *c = p->variable ? p->variable->delayed_copy : NULL;
  if (!c)
    return false;
  place copy = *p;
  copy.variable = c->value;
  place_write(l, &copy, value, LAYER_BLOCKING);
  copy.variable = c->mask;
  place_write(l, &copy, ones(l, p->width), LAYER_BLOCKING);
  write_variable(l, c->delay->flag, l->one);
  c->is_bitwise |= p->shift != NO_NODE;
  return true;
}

/* Bits that every statement assigns together. */
typedef struct {
  uint32_t lsb, width;
} stretch;

/* An stb_ds array, without the bits that no statement assigns. */
static stretch *find_stretches(lowering *l, const delayed_copy *c) {
  uint32_t width = c->value->width;
  bool *is_assigned = arena_new(&l->scratch, bool, width),
       *is_cut = arena_new(&l->scratch, bool, width + 1);
  array_each (d, c->value->drivers) {
    memset(is_assigned + d->patch.lsb, true, d->patch.width);
    is_cut[d->patch.lsb] = is_cut[d->patch.lsb + d->patch.width] = true;
  }
  stretch *found = NULL;
  for (uint32_t i = 0; i < width; i++)
    if (is_assigned[i] && (is_cut[i] || c->is_bitwise))
      arrput(found, ((stretch){i, 1}));
    else if (is_assigned[i] && found)
      arrlast(found).width++;
  return found;
}

typedef struct {
  room room;
  variable *head, *tail;
  node_id grows, has_any;
} bundle_queue;

/* Adds a memory for this part of a bundle. Returns that part of the oldest. */
static node_id queue_part(lowering *l, const bundle_queue *q, node_id newest) {
  uint32_t width = q->head->width - 1;
  uint32_t queued =
      variable_add_memory(l, q->head, ".queue", bits(l, newest), UINT64_C(1) << width);
  arrput(l->draft->writes, ((memory_write){.region = REGION_ACTIVE,
                                           .memory = queued,
                                           .enable = q->grows,
                                           .address = resize(l, q->tail->placeholder, width),
                                           .data = newest,
                                           .mask = ones(l, bits(l, newest))}));
  return choose(l, q->has_any,
                netlist_add_read(l->draft, queued, resize(l, q->head->placeholder, width)), newest);
}

static bundle_queue add_queue(lowering *l, const shared_delay *d) {
  bundle_queue q = {.room = room_find(l, ROOM_QUEUE, "<=#", USUAL_BUNDLES)};
  uint32_t width = width_for(q.room.size - 1) + 1;
  q.head = variable_create(l, "$bundles", width, d->site);
  q.tail = variable_create(l, "$bundles.tail", width, d->site);
  q.grows = both(l, starts_bundle(l, d), differs(l, d->due->placeholder, ones(l, 64)));
  q.has_any = differs(l, q.head->placeholder, q.tail->placeholder);
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  node_id length = apply(l, OP_SUB, q.tail->placeholder, q.head->placeholder);
  room_require(l, &q.room, both(l, q.grows, apply_number(l, OP_EQ, length, q.room.size)), d->site);
  write_variable(l, q.tail, apply_number(l, OP_ADD, q.tail->placeholder, 1));
  process_commit(l, q.grows);
  execution_end(l);
  return q;
}

static void land(lowering *l, const bundle_queue *q, variable *v, node_id lands) {
  const delayed_copy *c = v->delayed_copy;
  stretch *stretches = find_stretches(l, c);
  node_id flags = NO_NODE;
  array_each (s, stretches)
    flags = join(l, slice(l, c->mask->placeholder, s->lsb, 1), flags);
  if (!flags)
    return;
  flags = queue_part(l, q, flags);
  node_id value = queue_part(l, q, c->value->placeholder);
  execution run;
  execution_begin(l, &run, MODE_POSTED);
  array_each (s, stretches)
    run.flow.store = store_write(l, run.flow.store, v, LAYER_NONBLOCKING, s->lsb,
                                 slice(l, value, s->lsb, s->width),
                                 slice(l, flags, (uint32_t)(s - stretches), 1));
  process_commit(l, lands);
  execution_end(l);
  arrfree(stretches);
}

static void lower_delay(lowering *l, shared_delay *d) {
  node_id assigns = l->zero;
  array_each (by, d->flag->drivers)
    assigns = either(l, assigns, both(l, by->trigger, by->patch.enable));
  variable_drive(l, d->assigns, DRIVER_LOGIC, l->one, assigns);
  variable_drive(l, d->due, DRIVER_ACTIVE, assigns, end_time(l, d));
  bundle_queue q = add_queue(l, d);
  node_id due = queue_part(l, &q, d->due->placeholder), lands = apply(l, OP_EQ, due, now(l));
  array_each (v, d->targets)
    land(l, &q, *v, lands);
  variable_drive(l, q.head, DRIVER_NONBLOCKING, both(l, lands, q.has_any),
                 apply_number(l, OP_ADD, q.head->placeholder, 1));
  variable_drive(l, d->due, DRIVER_POSTED, both(l, lands, invert(l, q.has_any)), ones(l, 64));
  l->busy = either(l, l->busy, lands);
  arrput(l->wakes, due);
}

void shared_delays_lower_all(lowering *l) {
  array_each (d, l->shared_delays) {
    if ((*d)->targets)
      lower_delay(l, *d);
    arrfree((*d)->targets);
  }
  arrfree(l->shared_delays);
}
