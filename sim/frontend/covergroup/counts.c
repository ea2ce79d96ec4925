/* The statements that count a bin. For the coverage file, a group has one count of each bin. For
 * get_inst_coverage(), each object counts as far as `at_least`, and keeps the number of bins that
 * have got there, so a testbench can ask in every cycle. */
#include "sim/frontend/covergroup/group.h"

/* Each count must look at those before it in the same delta cycle. So where the bins of a cross's
 * coverpoints overlap in more ways, it loops over those that were hit. */
enum { MOST_COMBINATIONS = 32 };

/* An object's counts lie side by side in words, with 2 to the power of this many bits each. */
static uint32_t log_of_count_width(const group_item *item) {
  return item->at_least == 1 ? 0 : width_for(width_for(item->at_least) - 1);
}

void group_declare_counts(expansion *x, covergroup *g) {
  maker *m = &x->maker;
  m->at = g->sample;
  g->objects = g->is_averaged ? make_variable(m, "$objects", m->word) : NULL;
  array_each (each, g->is_recorded || g->is_read ? g->items : NULL) {
    group_item *item = *each;
    m->at = item->at;
    if (item->size > NETLIST_MAX_BINS)
      lowering_refuse(x->l, item->at, "a coverpoint or a cross of more than %d bins",
                      NETLIST_MAX_BINS);
    if (g->is_recorded && item->size) {
      item->counts = make_variable(m, arena_printf(&x->l->arena, "%s$counts", item->path),
                                   type_add_array(&x->l->types, m->word, item->size));
      item->counts->usage.whole = item->counts->is_template = true;
    }
    uint32_t words = limb_count(item->goals << log_of_count_width(item));
    if (!g->is_read || !item->goals || !item->at_least)
      continue;
    item->hits = group_add_member(x, "$hits", type_add_array(&x->l->types, m->word, words));
    item->covered = group_add_member(x, "$covered", m->word);
    item->all_covered = g->is_averaged ? make_variable(m, "$covered", m->word) : NULL;
  }
}

static ast *make_with(maker *m, ast_kind kind, ast *a, uint32_t b) {
  return make_arithmetic(m, kind, a, make_number(m, b));
}

static void emit_increase(maker *m, ast *place, ast *amount) {
  emit_assign(m, place, make_arithmetic(m, AST_ADD, make_copy(m, place), amount));
}

static void emit_own_count(expansion *x, const group_item *item, ast *address) {
  maker *m = &x->maker;
  uint32_t log = log_of_count_width(item);
  ast *word = make_element(m, make_member(x, make_this(x), item->hits),
                           make_with(m, AST_SHIFTR, address, 5 - log));
  ast *lsb = make_with(m, AST_AND, make_with(m, AST_SHIFTL, address, log), 31);
  ast *count = emit_kept(m, "$count",
                         make_with(m, AST_AND, make_arithmetic(m, AST_SHIFTR, word, lsb),
                                   UINT32_MAX >> (32 - (1U << log))));
  emit_if (m, make_compare(m, AST_LT, count, make_number(m, item->at_least)))
    emit_increase(m, word, make_arithmetic(m, AST_SHIFTL, make_number(m, 1), lsb));
  emit_if (m, make_compare(m, AST_EQ, count, make_number(m, item->at_least - 1))) {
    emit_increase(m, make_member(x, make_this(x), item->covered), make_number(m, 1));
    if (item->all_covered)
      emit_add(m, item->all_covered, 1);
  }
}

static ast *make_below(maker *m, variable *v, uint32_t limit) {
  return make_compare(m, AST_LT, make_ref(m, v), make_number(m, limit));
}

void emit_shared_count(maker *m, const group_item *item, ast *address) {
  emit_increase(m, make_element(m, make_ref(m, item->counts), address), make_number(m, 1));
}

void emit_coverpoint_counts(expansion *x, const group_item *item) {
  maker *m = &x->maker;
  array_each (l, item->layers) {
    if (item->counts)
      emit_if (m, make_below(m, l->chosen, item->size))
        emit_shared_count(m, item, make_ref(m, l->chosen));
    if (item->hits && l->has_goals)
      emit_if (m, make_below(m, l->chosen, item->goals))
        emit_own_count(x, item, make_ref(m, l->chosen));
  }
}

static uint32_t count_goal_layers(const group_item *item) {
  uint32_t count = 0;
  array_each (l, item->layers)
    count += l->has_goals;
  return count;
}

/* Returns an array of the goals that the sample has hit, and sets `count` to their number. */
static variable *emit_hit_list(expansion *x, const group_item *item, variable *count) {
  maker *m = &x->maker;
  uint32_t layers = count_goal_layers(item);
  variable *list = make_temporary(m, "$bins", type_add_array(&x->l->types, m->word, layers));
  emit_set(m, count, make_number(m, 0));
  for (const bin_layer *l = item->layers; l < item->layers + layers; l++)
    emit_if (m, make_below(m, l->chosen, item->goals)) {
      emit_assign(m, make_element(m, make_ref(m, list), make_ref(m, count)),
                  make_ref(m, l->chosen));
      emit_add(m, count, 1);
    }
  return list;
}

/* `address` is that among the combinations of the coverpoints before this one. */
static void emit_combinations(expansion *x, const group_item *cross, uint32_t depth, ast *address,
                              bool loops) {
  maker *m = &x->maker;
  if (depth == array_count(cross->crossed)) {
    if (cross->counts)
      emit_shared_count(m, cross, make_copy(m, address));
    if (cross->hits)
      emit_own_count(x, cross, make_copy(m, address));
    return;
  }
  const group_item *item = cross->crossed[depth];
  ast *first = make_with(m, AST_MUL, address, item->goals), *index;
  if (loops && count_goal_layers(item) > 1) {
    variable *count = make_temporary(m, "$hit", m->word), *list = emit_hit_list(x, item, count);
    emit_count (m, index, make_ref(m, count))
      emit_combinations(
          x, cross, depth + 1,
          make_arithmetic(m, AST_ADD, first, make_element(m, make_ref(m, list), index)), loops);
    return;
  }
  array_each (l, item->layers)
    if (l->has_goals)
      emit_if (m, make_below(m, l->chosen, item->goals))
        emit_combinations(x, cross, depth + 1,
                          make_arithmetic(m, AST_ADD, first, make_ref(m, l->chosen)), loops);
}

void emit_cross_counts(expansion *x, const group_item *item) {
  double combinations = 1;
  array_each (crossed, item->crossed)
    combinations *= count_goal_layers(*crossed);
  if (combinations > 0)
    emit_combinations(x, item, 0, make_number(&x->maker, 0), combinations > MOST_COMBINATIONS);
}

static ast *make_real(maker *m, const type *t, ast *word) {
  return make_operator(m, AST_ITORD, t, word, NULL);
}

/* The average of the items' shares of their goals, as a percentage: of this object, or of all. */
static ast *make_coverage(expansion *x, const covergroup *g, const type *t, bool of_all) {
  maker *m = &x->maker;
  ast *objects = make_real(m, t, of_all ? make_ref(m, g->objects) : make_number(m, 1));
  ast *sum = make_real(m, t, make_number(m, 0)), *hundred = make_real(m, t, make_number(m, 100));
  uint32_t count = 0;
  objects->list = LIST_exprp;
  array_each (each, g->items) {
    const group_item *item = *each;
    ast *share = objects; /* with an `at_least` of 0, each has covered all */
    if (item->hits) {
      ast *covered =
          of_all ? make_ref(m, item->all_covered) : make_member(x, make_this(x), item->covered);
      share = make_operator(m, AST_DIVD, t, make_real(m, t, covered),
                            make_real(m, t, make_number(m, item->goals)));
    }
    sum = item->goals ? make_operator(m, AST_ADDD, t, sum, share) : sum;
    count += item->goals != 0;
  }
  ast *whole = make_operator(m, AST_MULD, t, objects, make_real(m, t, make_number(m, count)));
  return count ? make_operator(m, AST_DIVD, t, make_operator(m, AST_MULD, t, hundred, sum), whole)
               : hundred;
}

/* Verilator's get_coverage() gives 0. This adds the average over the objects. */
static void rewrite_average(expansion *x, const covergroup *g) {
  maker *m = &x->maker;
  ast *function = class_own_method(g->of, "get_coverage");
  ast *result = ast_child(ast_find(function, AST_ASSIGN), LIST_lhsp);
  m->at = function;
  emit_into (m, function, LIST_stmtsp)
    emit_if (m, make_ref(m, g->objects))
      emit_assign(m, result, make_coverage(x, g, make_type(m, result), true));
}

void group_rewrite_query(expansion *x, const covergroup *g) {
  if (g->is_averaged)
    rewrite_average(x, g);
  ast_each (s, class_own_method(g->of, "get_inst_coverage"), LIST_stmtsp) {
    if (s->kind != AST_CSTMT)
      continue;
    library_call call = library_call_of(x->l, s);
    bool returns = !strcmp(call.text, "@ = (__Vtot != 0.0) ? (100.0 * __Vcov / __Vtot) : 100.0;");
    if (!returns && strcmp(call.text, "double __Vcov = 0.0; double __Vtot = 0.0;") != 0 &&
        strcmp(call.text, "{ double __Vc = 0.0; double __Vt = 0.0; @.coverageParts(__Vc, __Vt); "
                          "__Vcov += __Vc; __Vtot += __Vt; }") != 0)
      group_refuse_call(x->l, s);
    make_open(&x->maker, s);
    if (returns)
      emit_assign(&x->maker, make_copy(&x->maker, call.last),
                  make_coverage(x, g, make_type(&x->maker, call.last), false));
  }
}
