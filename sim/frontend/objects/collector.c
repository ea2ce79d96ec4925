/* Reclaims objects. A collector is a process that wakes when a pool is nearly full. It marks what
 * the variables lead to, and lists the other slots as free, while all other processes stand still.
 * Every local is a variable by now, so there is no stack to search. */
#include "sim/frontend/objects/pool.h"

/* Of a pool's slots, in eighths: a collection starts at the first, and must get below the second.
 */
enum { FULL_EIGHTHS = 7, ROOMY_EIGHTHS = 6 };
enum { SWEPT_ROWS = 4 }; /* in a delta cycle */

typedef struct {
  variable *variable;
  ast *marking; /* a block */
} root;

/* Both arrays are stb_ds arrays. */
typedef struct collector {
  ast *process; /* NULL if no process allocates from its pools */
  pool **pools;
  root *roots;
} collector;

static pool *pool_at(expansion *x, shape_id id, const type *t) {
  pool *p = id && t->handle ? shape_find(&x->shapes, id)->pool : NULL;
  return p && p->kind == SLOT_FROM_ZERO ? p : NULL;
}

typedef struct {
  shape_id shape;
  const type *type;
} typed_part;

/* Part `i` of a struct or an array; its `type` is NULL if there is none. Keys are part 1. */
static typed_part part_at(expansion *x, shape_id id, const type *t, uint32_t i) {
  bool is_struct = t->kind == TYPE_STRUCT;
  const type *inner = is_struct              ? (i < t->count ? t->members[i].type : NULL)
                      : t->handle            ? NULL
                      : i == 0               ? type_item(t)
                      : i == 1 && !t->copies ? t->key
                                             : NULL;
  const char *name = !inner ? NULL : is_struct ? t->members[i].name : i ? PART_KEY : PART_ELEMENT;
  array_each (part, inner && id ? shape_find(&x->shapes, id)->parts : NULL)
    if (!strcmp(part->name, name))
      return (typed_part){part->shape, inner};
  return (typed_part){NO_SHAPE, inner};
}

/* Appends the pools that a value has handles into. */
static void list_pools(expansion *x, shape_id id, const type *t, pool ***pools) {
  if (pool_at(x, id, t))
    arrput(*pools, pool_at(x, id, t));
  typed_part part;
  for (uint32_t i = 0; id && t->has_handles && (part = part_at(x, id, t, i)).type; i++)
    list_pools(x, part.shape, part.type, pools);
}

static bool leads_to(expansion *x, shape_id id, const type *t, uint32_t group) {
  pool **pools = NULL;
  bool found = false;
  list_pools(x, id, t, &pools);
  array_each (p, pools)
    found |= (*p)->group == group;
  arrfree(pools);
  return found;
}

static void join_groups(expansion *x, uint32_t kept, uint32_t lost) {
  array_each (p, x->pools)
    (*p)->group = (*p)->group == lost ? kept : (*p)->group;
}

static void find_groups(expansion *x) {
  array_each (p, x->pools)
    (*p)->group = (*p)->kind == SLOT_FROM_ZERO ? (uint32_t)(p - x->pools) + 1 : 0;
  array_each (p, x->pools) {
    pool **referred = NULL;
    array_each (member, (*p)->group ? shape_find(&x->shapes, (*p)->shape)->parts : NULL)
      list_pools(x, member->shape, member->type, &referred);
    array_each (other, referred)
      join_groups(x, (*p)->group, (*other)->group);
    arrfree(referred);
  }
}

static bool has_handles(expansion *x, const pool *p) {
  array_each (member, shape_find(&x->shapes, p->shape)->parts)
    if (leads_to(x, member->shape, member->type, p->group))
      return true;
  return false;
}

static void emit_mark(expansion *x, const pool *p, ast *value) {
  maker *m = &x->maker;
  ast *handle = emit_kept(m, "$marked", value);
  handle->list = LIST_exprp;
  ast *row = make_element(m, make_ref(m, p->marks),
                          make_arithmetic(m, AST_SHIFTR, handle, make_number(m, ROW_BITS)));
  ast *bit = make_arithmetic(m, AST_SHIFTL, make_number(m, 1),
                             make_arithmetic(m, AST_AND, handle, make_number(m, ROW_SLOTS - 1)));
  row->list = bit->list = LIST_exprp;
  emit_if (
      m, make_compare(m, AST_LOGAND, handle, make_not(m, make_arithmetic(m, AST_AND, row, bit)))) {
    emit_assign(m, row, make_arithmetic(m, AST_OR, row, bit));
    emit_add(m, p->used, 1);
    if (has_handles(x, p)) {
      emit_assign(m, make_element(m, make_ref(m, p->stack), make_ref(m, p->height)), handle);
      emit_add(m, p->height, 1);
    }
  }
}

static void make_loop_iterate(maker *m) {
  ast_set(m->into.parent, FLAG_ITERATES, true);
}

static void emit_marks(expansion *x, ast *value, shape_id id, uint32_t group) {
  maker *m = &x->maker;
  const type *t = make_type(m, value);
  ast *index = NULL;
  value->list = LIST_exprp;
  if (!leads_to(x, id, t, group))
    return;
  if (t->handle) {
    emit_mark(x, pool_at(x, id, t), value);
  } else if (t->kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < t->count; i++)
      emit_marks(x, make_field(m, value, &t->members[i]), part_at(x, id, t, i).shape, group);
  } else {
    emit_each (m, index, value) {
      make_loop_iterate(m);
      if (part_at(x, id, t, 1).type)
        emit_marks(x, make_copy(m, index), part_at(x, id, t, 1).shape, group);
      emit_marks(x, make_element(m, value, index), part_at(x, id, t, 0).shape, group);
    }
  }
}

static void add_root(expansion *x, collector *c, variable *v) {
  arrput(c->roots, ((root){v, emit(&x->maker, make_node(&x->maker, AST_BEGIN, NULL))}));
}

/* Most variables that are handles are null, so each round looks for the next that is not. */
static void emit_handle_roots(expansion *x, collector *c, const pool *p, uint32_t variables) {
  maker *m = &x->maker;
  variable *wanted = make_temporary(m, "$wanted", m->word),
           *seen = make_temporary(m, "$seen", m->word);
  variable *found = make_temporary(m, "$found", m->word);
  emit_set(m, wanted, make_number(m, 0));
  emit_loop (m) {
    make_loop_iterate(m);
    emit_set(m, seen, make_number(m, 0));
    emit_set(m, found, make_number(m, 0));
    for (uint32_t i = 0; i < variables; i++) {
      variable *v = x->l->variables[i];
      if (v->is_member || pool_at(x, v->shape, v->type) != p)
        continue;
      add_root(x, c, v);
      emit_into (m, arrlast(c->roots).marking, LIST_stmtsp)
        emit_if (m, make_ref(m, v)) {
          emit_if (m, make_compare(m, AST_EQ, make_ref(m, seen), make_ref(m, wanted)))
            emit_set(m, found, make_ref(m, v));
          emit_add(m, seen, 1);
        }
    }
    emit_mark(x, p, make_ref(m, found));
    emit_add(m, wanted, 1);
    emit_test(m, make_compare(m, AST_LT, make_ref(m, wanted), make_ref(m, seen)));
  }
}

/* The members of objects that lie in no pool are roots too. */
static void emit_other_roots(expansion *x, collector *c, uint32_t variables) {
  maker *m = &x->maker;
  uint32_t group = c->pools[0]->group;
  for (uint32_t i = 0; i < variables; i++) {
    variable *v = x->l->variables[i];
    if (v->is_member || v->type->handle || !leads_to(x, v->shape, v->type, group))
      continue;
    add_root(x, c, v);
    emit_into (m, arrlast(c->roots).marking, LIST_stmtsp)
      emit_marks(x, make_ref(m, v), v->shape, group);
  }
  ast *slot = NULL;
  array_each (p, x->pools)
    array_each (member, (*p)->group ? NULL : shape_find(&x->shapes, (*p)->shape)->parts)
      if (leads_to(x, member->shape, member->type, group))
        emit_count (m, slot, make_number(m, (*p)->slots)) {
          make_loop_iterate(m);
          emit_marks(x, make_element(m, make_ref(m, member->storage), slot), member->shape, group);
        }
}

static void emit_tracing(expansion *x, const collector *c) {
  maker *m = &x->maker;
  ast *has_work = NULL;
  array_each (p, c->pools)
    if (has_handles(x, *p))
      has_work =
          make_arithmetic(m, AST_OR, has_work ?: make_number(m, 0), make_ref(m, (*p)->height));
  if (!has_work)
    return;
  emit_loop (m) {
    make_loop_iterate(m);
    emit_test(m, has_work);
    array_each (p, c->pools)
      if (has_handles(x, *p))
        emit_if (m, make_ref(m, (*p)->height)) {
          emit_add(m, (*p)->height, -1);
          ast *handle = emit_kept(
              m, "$traced", make_element(m, make_ref(m, (*p)->stack), make_ref(m, (*p)->height)));
          handle->list = LIST_exprp;
          ast_set(handle, FLAG_THIS, true);
          array_each (member, shape_find(&x->shapes, (*p)->shape)->parts)
            if (member->storage)
              emit_marks(x, make_stored_member(x, *p, member, handle), member->shape, (*p)->group);
        }
  }
}

/* From the last row down, so that the first is used first. */
static void emit_sweep(expansion *x, const pool *p) {
  maker *m = &x->maker;
  variable *row = make_temporary(m, "$swept", m->word);
  emit_set(m, row, make_ref(m, p->reached));
  emit_set(m, p->listed, make_number(m, 0));
  emit_set(m, p->free, make_number(m, 0));
  emit_loop (m) {
    make_loop_iterate(m);
    for (uint32_t i = 0; i < SWEPT_ROWS; i++) {
      emit_test(m, make_ref(m, row));
      emit_add(m, row, -1);
      ast *marks = make_element(m, make_ref(m, p->marks), make_ref(m, row));
      ast *taken = make_arithmetic(m, AST_OR, make_copy(m, marks), make_not(m, make_ref(m, row)));
      ast *free = emit_kept(m, "$free", make_arithmetic(m, AST_NOT, taken, NULL));
      emit_assign(m, marks, make_number(m, 0));
      emit_if (m, make_copy(m, free)) {
        emit_assign(m, make_element(m, make_ref(m, p->rows), make_ref(m, p->listed)),
                    make_ref(m, row));
        emit_assign(m, make_element(m, make_ref(m, p->frees), make_ref(m, p->listed)), free);
        emit_add(m, p->listed, 1);
      }
    }
  }
}

static ast *make_is_fuller(maker *m, const pool *p, uint32_t eighths) {
  return make_compare(m, AST_GT, make_ref(m, p->used), make_number(m, p->slots / 8 * eighths));
}

static bool is_pinned(expansion *x, const pool *p) {
  return shape_find(&x->shapes, p->shape)->is_pinned;
}

/* Each object of a pinned pool counts as alive. */
static void emit_pinned_roots(expansion *x, const pool *p) {
  maker *m = &x->maker;
  ast *slot = NULL;
  emit_count (m, slot,
              make_arithmetic(m, AST_SHIFTL, make_ref(m, p->reached), make_number(m, ROW_BITS))) {
    make_loop_iterate(m);
    emit_mark(x, p, slot);
  }
}

static void emit_collection(expansion *x, collector *c) {
  maker *m = &x->maker;
  uint32_t variables = array_count(x->l->variables);
  ast *is_needed = make_constant(m, m->bit, 0);
  array_each (p, c->pools)
    is_needed = make_compare(m, AST_OR, is_needed, make_is_fuller(m, *p, FULL_EIGHTHS));
  array_each (flag, x->pending)
    is_needed = make_compare(m, AST_AND, is_needed, make_not(m, make_ref(m, *flag)));
  make_add(m, emit(m, make_node(m, AST_WAIT, NULL)), LIST_condp, is_needed);
  array_each (p, c->pools)
    emit_set(m, (*p)->used, make_number(m, 0));
  array_each (p, c->pools)
    if (is_pinned(x, *p))
      emit_pinned_roots(x, *p);
    else
      emit_handle_roots(x, c, *p, variables);
  emit_other_roots(x, c, variables);
  emit_tracing(x, c);
  array_each (p, c->pools) {
    emit_sweep(x, *p);
    m->at = (*p)->used->declaration;
    emit_demand_room(m, make_not(m, make_is_fuller(m, *p, ROOMY_EIGHTHS)), (*p)->room);
  }
}

/* `h <= p;` becomes `pending = 1; pending <= 0; h <= p;`. */
void collectors_note_pending(expansion *x, ast *s) {
  maker *m = &x->maker;
  ast *assignment = make_open(m, s);
  variable *flag = make_variable(m, "$pending", m->bit);
  arrput(x->pending, flag);
  emit_set(m, flag, make_constant(m, m->bit, 1));
  emit_assign(m, make_ref(m, flag), make_constant(m, m->bit, 0))->kind = AST_ASSIGNDLY;
  make_close(m, s, assignment);
}

void collectors_add(expansion *x) {
  maker *m = &x->maker;
  find_groups(x);
  for (uint32_t group = 1; group <= array_count(x->pools); group++) {
    collector c = {0};
    array_each (p, x->pools)
      if ((*p)->group == group)
        arrput(c.pools, *p);
    if (!c.pools)
      continue;
    m->at = c.pools[0]->used->declaration;
    c.process = make_node(m, AST_ALWAYS, NULL);
    ast_add_attribute(m->tree, c.process, FIELD_keyword, "always", strlen("always"));
    emit_into (m, c.process, LIST_stmtsp)
      emit_collection(x, &c);
    arrput(x->collectors, c);
  }
}

void objects_survey_collectors(lowering *l) {
  array_each (c, l->objects ? l->objects->collectors : NULL) {
    bool is_needed = false;
    array_each (p, c->pools)
      is_needed |= (*p)->used->usage.run_time_writers > 0;
    c->process = is_needed ? c->process : NULL;
    if (!is_needed)
      continue;
    /* A variable is a branch's own if that has all the references to it. */
    uint32_t *references = NULL;
    array_each (r, c->roots)
      arrput(references, r->variable->usage.references);
    variable_survey(l, c->process, USER_RUN_TIME);
    array_each (r, references)
      c->roots[r - references].variable->usage.references = *r;
    arrfree(references);
    l->has_threads = true;
  }
}

static void retarget(expansion *x, ast *a, const variable *from, variable *to) {
  if (variable_named(x->l, a) == from)
    make_replace(&x->maker, a, make_ref(&x->maker, to));
  ast_each_child (child, a)
    retarget(x, child, from, to);
}

static const variable *first_original(const variable *v) {
  return v->original ? first_original(v->original) : v;
}

ast **objects_complete_collectors(lowering *l) {
  expansion *x = l->objects;
  ast **processes = NULL;
  array_each (c, x ? x->collectors : NULL) {
    if (!c->process)
      continue;
    arrput(processes, c->process);
    array_each (v, l->variables)
      array_each (r, (*v)->original ? c->roots : NULL) {
        if (first_original(*v) != r->variable)
          continue;
        ast *copy = tree_copy(x->maker.tree, r->marking);
        retarget(x, copy, r->variable, *v);
        copy->next = r->marking->next;
        r->marking->next = copy;
      }
  }
  return processes;
}

void collectors_free(expansion *x) {
  array_each (c, x->collectors) {
    arrfree(c->pools);
    arrfree(c->roots);
  }
  arrfree(x->collectors);
  arrfree(x->pending);
}
