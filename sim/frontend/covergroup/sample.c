/* Rewrites `sample`, so that it first finds the bins that are hit, and then counts them. */
#include "sim/frontend/covergroup/group.h"

/* A call that counts one bin. */
typedef struct {
  ast *call;
  ast *test; /* the IF that holds nothing else, or NULL */
  group_item *item;
  const group_bin *bin;
  value_box *boxes; /* stb_ds */
  variable *chosen; /* of its layer; NULL if it is part of an earlier hit's run */
  ast *condition;   /* on the present value alone, for which it counts; NULL in a transition */
} bin_hit;

/* Arrays are stb_ds arrays. */
typedef struct {
  expansion *x;
  covergroup *group;
  bin_hit *hits;
  ast **crosses;          /* their calls */
  const ast *has_sampled; /* a member; NULL if no bin is a transition */
} sampler;

/* Verilator has the first sample follow a value of 0. */
static void require_earlier_sample(sampler *s, ast *condition) {
  expansion *x = s->x;
  maker *m = &x->maker;
  m->at = condition;
  s->has_sampled = s->has_sampled ?: group_add_member(x, "$sampled", m->bit);
  make_replace(m, condition,
               make_compare(m, AST_AND, make_member(x, make_this(x), s->has_sampled),
                            make_displace(m, condition, AST_BEGIN)));
}

/* `test` is an IF of the function itself whose first arm has the call, or NULL. Then `is_outermost`
 * says whether the call is a statement of the function itself. */
static bool read_call(sampler *s, ast *call, ast *test, bool is_outermost) {
  lowering *l = s->x->l;
  library_call c = library_call_of(l, call);
  group_item *item = group_item_of(l, s->group, c.last);
  const char *list;
  if (item && item->crossed) {
    arrput(s->crosses, call);
    return library_call_is(l, c.text, "{ VlCoverpoint* __Vcx_cps[] = {%s}; @.sample(__Vcx_cps); }",
                           &list);
  }
  if (!strcmp(c.text, "@.clearHitList();")) {
    make_displace(&s->x->maker, call, AST_COMMENT);
    return true;
  }
  const group_bin *bin = group_bin_hit_by(l, s->group, call, &item);
  if (!bin)
    return false;
  bool is_alone = test && ast_count(test, LIST_thensp) == 1 && !ast_child(test, LIST_elsesp);
  ast *condition = ast_child(test, LIST_condp);
  bin_hit hit = {call, is_alone ? test : NULL, item, bin, .boxes = values_of(l, condition)};
  if (condition && values_look_back(l, condition))
    require_earlier_sample(s, condition);
  else
    hit.condition = is_outermost ? make_constant(&s->x->maker, s->x->maker.bit, 1) : condition;
  arrput(s->hits, hit);
  return true;
}

static void find_calls(sampler *s, ast *a, bool is_outermost) {
  ast_each_child (child, a) {
    bool is_tested = is_outermost && a->kind == AST_IF && child->list == LIST_thensp;
    if (child->list == LIST_condp)
      values_fit_widths(&s->x->maker, child);
    else if (child->kind != AST_CSTMT)
      find_calls(s, child, a == s->group->body);
    else if (!read_call(s, child, is_tested ? a : NULL, a == s->group->body))
      group_refuse_call(s->x->l, child);
  }
}

static bool can_run(const bin_hit *hit) {
  return hit->test && hit->bin->kind != BIN_ILLEGAL && values_are_range(hit->boxes);
}

/* Whether the bin has the next address, and the next range of the same size. */
static bool continues(const bin_hit *last, const bin_hit *hit) {
  if (!can_run(last) || !can_run(hit))
    return false;
  value_span before = last->boxes->now, now = hit->boxes->now;
  return hit->item == last->item && hit->bin->kind == last->bin->kind &&
         hit->bin->address == last->bin->address + 1 && !hit->boxes->guard == !last->boxes->guard &&
         now.low > before.high && now.low == before.high + 1 &&
         now.high - now.low == before.high - before.low;
}

static variable *choose_layer(maker *m, const bin_hit *hit) {
  group_item *item = hit->item;
  uint32_t index = 0;
  while (index < array_count(item->layers) && values_overlap(item->layers[index].boxes, hit->boxes))
    index++;
  if (index == array_count(item->layers))
    arrput(item->layers, ((bin_layer){.chosen = make_temporary(m, "$bin", m->word)}));
  bin_layer *l = &item->layers[index];
  array_each (box, hit->boxes)
    arrput(l->boxes, *box);
  l->has_goals |= bin_is_goal(hit->bin->kind);
  return l->chosen;
}

static ast *make_resized(maker *m, ast *a, const type *t) {
  if (make_type(m, a)->width == t->width)
    return a;
  if (make_type(m, a)->width < t->width)
    return make_operator(m, AST_EXTEND, t, a, NULL);
  ast *low = make_node(m, AST_SEL, t);
  make_add(m, low, LIST_fromp, a);
  make_add(m, low, LIST_lsbp, make_number(m, 0));
  ast_add_attribute(m->tree, low, FIELD_widthConst, "32", strlen("32"));
  return low;
}

/* A *run* of bins, such as the automatic ones, needs one test however long it is:
 * `if (value - low <= high - low) bin = first + (value - low) / size`. */
static void emit_run(maker *m, const bin_hit *first, uint64_t size) {
  const value_box *box = first->boxes;
  const type *t = make_type(m, box->value)->width > 32 ? make_vector_type(m, 64) : m->word;
  ast *offset = make_operator(m, AST_SUB, t, make_resized(m, make_copy(m, box->value), t),
                              make_constant(m, t, box->now.low));
  ast *inside = make_compare(m, AST_LTE, offset, make_constant(m, t, box->now.high - box->now.low));
  ast *place = size & (size - 1) ? make_operator(m, AST_DIV, t, offset, make_constant(m, t, size))
                                 : make_operator(m, AST_SHIFTR, t, offset,
                                                 make_number(m, (uint32_t)__builtin_ctzll(size)));
  emit_if (m, box->guard ? make_compare(m, AST_AND, make_copy(m, box->guard), inside) : inside)
    emit_set(m, first->chosen,
             make_arithmetic(m, AST_ADD, make_number(m, first->bin->address),
                             make_resized(m, place, m->word)));
}

/* Takes the hit, and those that continue it. Returns how many that is. */
static uint32_t choose_bins(sampler *s, bin_hit *first) {
  maker *m = &s->x->maker;
  uint32_t count = 1;
  while (first + count < s->hits + arrlen(s->hits) && continues(first + count - 1, first + count))
    count++;
  uint64_t size = count > 1 ? first->boxes->now.high - first->boxes->now.low + 1 : 0;
  if (count > 1)
    first->boxes->now.high = first[count - 1].boxes->now.high;
  m->at = first->call;
  first->chosen = choose_layer(m, first);
  make_open(m, count > 1 ? first->test : first->call);
  if (count > 1)
    emit_run(m, first, size);
  else
    emit_set(m, first->chosen, make_number(m, first->bin->address));
  for (uint32_t i = 1; i < count; i++)
    make_displace(m, first[i].test, AST_COMMENT);
  return count;
}

/* The $error and the $stop of an illegal bin move behind the counting, which a lane that has
 * stopped would leave out. */
static void emit_report(maker *m, const bin_hit *hit) {
  ast *error = hit->call->next, *stop = error ? error->next : NULL;
  if (!stop || error->kind != AST_DISPLAY || stop->kind != AST_STOP)
    return;
  m->at = hit->call;
  emit_if (m,
           make_compare(m, AST_EQ, make_ref(m, hit->chosen), make_number(m, hit->bin->address))) {
    emit(m, make_displace(m, error, AST_COMMENT));
    emit(m, make_displace(m, stop, AST_COMMENT));
  }
}

static void emit_counting(sampler *s, ast *start, ast *end) {
  maker *m = &s->x->maker;
  /* The goals get the first layers, since a cross takes each combination of those that have any. */
  for (int goals = 1; goals >= 0; goals--)
    for (bin_hit *hit = s->hits; hit < s->hits + arrlen(s->hits);)
      hit += bin_is_goal(hit->bin->kind) == goals ? choose_bins(s, hit) : 1;
  array_each (call, s->crosses)
    emit_cross_counts(
        s->x, group_item_of(m->l, s->group, library_call_of(m->l, make_open(m, *call)).last));
  m->into = (insertion){end, LIST_stmtsp};
  array_each (item, s->group->items) {
    m->at = (*item)->at;
    emit_into (m, start, LIST_stmtsp)
      array_each (l, (*item)->layers)
        emit_set(m, l->chosen, make_number(m, (*item)->size));
    emit_coverpoint_counts(s->x, *item);
  }
  array_each (hit, s->hits)
    if (hit->bin->kind == BIN_ILLEGAL)
      emit_report(m, hit);
}

/* An illegal bin of `default` has the values that no other bin of its coverpoint has. */
static void emit_illegal_default(sampler *s, const group_item *item) {
  maker *m = &s->x->maker;
  const group_bin *bin = &item->bins[item->illegal_default - 1];
  m->at = bin->at;
  const ast *guard = NULL;
  ast *is_listed = NULL;
  array_each (hit, s->hits) {
    if (hit->item != item)
      continue;
    guard = guard ?: hit->boxes ? hit->boxes->guard : NULL;
    if (hit->condition)
      is_listed = make_compare(m, AST_OR, is_listed ?: make_constant(m, m->bit, 0), hit->condition);
  }
  if (!is_listed) {
    lowering_refuse(m->l, bin->at, "an illegal bin of `default`, where no other bin has values");
    return;
  }
  ast *is_other = make_not(m, is_listed);
  emit_if (m, guard ? make_compare(m, AST_AND, make_copy(m, guard), is_other) : is_other) {
    if (item->counts)
      emit_shared_count(m, item, make_number(m, bin->address));
    emit_demand(m, make_constant(m, m->bit, 0),
                arena_printf(&m->l->arena, "Illegal bin '%s' hit in coverpoint '%s'", bin->name,
                             strrchr(item->path, '.') + 1));
  }
}

static ast *add_first_block(maker *m, ast *function) {
  ast **link = &function->child, *block = make_node(m, AST_BEGIN, NULL);
  while (*link && (*link)->list != LIST_stmtsp)
    link = &(*link)->next;
  block->list = LIST_stmtsp;
  block->next = *link;
  return *link = block;
}

void group_rewrite_sample(expansion *x, covergroup *g) {
  maker *m = &x->maker;
  sampler s = {x, .group = g};
  find_calls(&s, g->body, false);
  ast *last = make_node(m, AST_BEGIN, NULL);
  m->into = (insertion){last, LIST_stmtsp};
  array_each (item, g->items)
    if ((*item)->illegal_default)
      emit_illegal_default(&s, *item);
  m->at = g->sample;
  if (s.has_sampled)
    emit_assign(m, make_member(x, make_this(x), s.has_sampled), make_constant(m, m->bit, 1));
  if (g->is_recorded || g->is_read) {
    ast *start = add_first_block(m, g->body);
    emit_counting(&s, start, make_add(m, g->body, LIST_stmtsp, make_node(m, AST_BEGIN, NULL)));
  } else {
    array_each (hit, s.hits)
      make_displace(m, hit->call, AST_COMMENT);
    array_each (call, s.crosses)
      make_displace(m, *call, AST_COMMENT);
  }
  make_add(m, g->body, LIST_stmtsp, last);
  array_each (hit, s.hits)
    arrfree(hit->boxes);
  arrfree(s.hits);
  arrfree(s.crosses);
}
