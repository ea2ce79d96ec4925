/* Finds the variables, and chooses for each array between a memory and separate values. */
#include "sim/frontend/draft/variable.h"
#include "sim/frontend/objects/objects.h"

#include <string.h>

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/container.h"
#include "sim/frontend/process/clocking.h"
#include "sim/frontend/process/delay_line.h"
#include "sim/frontend/process/edge.h"

enum {
  FEW_ELEMENTS = 4,     /* up to this, multiplexers beat a memory even under a run-time index */
  SMALL_TABLE = 16,     /* that limit for an array that only set-up writes */
  MANY_ELEMENTS = 1024, /* above this it is a memory, however it is indexed */
  MOST_FLOPS = 4096,    /* that limit for an array that an always block writes at fixed indices */
  SETUP_ELEMENTS = 64,  /* set-up's loops index at run time, which costs a step for each element */
};

static variable *add_variable(lowering *l, const char *name, const type *t, const ast *at) {
  variable *v = arena_new(&l->arena, variable, 1);
  *v = (variable){.name = name,
                  .type = t,
                  .at = lowering_locate(l, at),
                  .origin = ORIGIN_HELPER,
                  .index = array_count(l->variables),
                  .memory = NO_INDEX};
  arrput(l->variables, v);
  return v;
}

static void add_placeholder(lowering *l, variable *v) {
  v->width = (uint32_t)v->type->width;
  arrput(l->draft->states, ((state){.name = v->name, .width = v->width}));
  arrput(l->states, ((draft_state){.owner = v, .is_placeholder = true}));
  v->placeholder = netlist_add_leaf(l->draft, OP_STATE, array_count(l->states) - 1);
}

void variable_collect(lowering *l, const ast *scope_node) {
  bool is_root = !strcmp(scope_node->name, "TOP");
  ast_each (a, scope_node, LIST_varsp) {
    const ast *declaration = a->kind == AST_VARSCOPE ? tree_follow(l->tree, a, FIELD_varp) : NULL;
    if (!declaration)
      continue;
    const char *name =
        is_root ? arena_strdup(&l->result->arena, declaration->name)
                : arena_printf(&l->result->arena, "%s.%s", scope_node->name, declaration->name);
    variable *v = add_variable(l, name, lowering_type(l, declaration), declaration);
    v->declaration = declaration;
    if (!strstr(ast_text(declaration, FIELD_varType), "TEMP") && !strstr(name, "__V") &&
        !v->type->has_handles)
      v->origin = ORIGIN_USER;
    a->variable = v->index + 1;
    v->scoped = a;
  }
}

variable *variable_declare(lowering *l, const char *name, const type *t, const ast *declaration) {
  variable *v = add_variable(l, arena_strdup(&l->result->arena, name), t, declaration);
  v->declaration = declaration;
  return v;
}

static void add_storage(lowering *l, variable *v);

/* The variables of one copy of a fork's branch: a range of lowering.variables. */
typedef struct frame {
  const struct frame *outer;
  uint32_t first, count;
  uint32_t number; /* unique, and above 0 */
} frame;

const frame *variable_create_frame(lowering *l, const frame *outer, variable **own) {
  frame f = {outer, array_count(l->variables), array_count(own), ++l->frame_count};
  array_each (original, own) {
    variable *v = add_variable(l, (*original)->name, (*original)->type, (*original)->declaration);
    v->declaration = (*original)->declaration;
    v->origin = (*original)->origin;
    v->usage = (*original)->usage;
    v->original = *original;
    if ((*original)->container)
      container_allocate_copy(l, v, *original);
    else
      add_storage(l, v);
  }
  return arena_copy(&l->arena, &f, sizeof f);
}

uint32_t variable_frame_number(const lowering *l) {
  return l->frame ? l->frame->number : 0;
}

variable *variable_named(lowering *l, const ast *a) {
  const ast *target = a && a->kind == AST_VARREF ? tree_node(l->tree, a->variable_id) : NULL;
  if (!target || target->kind != AST_VARSCOPE || !target->variable)
    return NULL;
  variable *v = l->variables[target->variable - 1];
  for (const frame *f = l->frame; f; f = f->outer)
    for (uint32_t i = f->first; i < f->first + f->count; i++)
      if (l->variables[i]->original == v)
        return l->variables[i];
  return v;
}

variable *variable_of(lowering *l, const ast *reference) {
  variable *v = variable_named(l, reference);
  if (!v)
    lowering_refuse(l, reference, "a tree that was made without --flatten");
  else if (v->type->kind == TYPE_UNSUPPORTED)
    lowering_refuse(l, reference, "%s", v->type->what);
  else if (!v->placeholder && v->memory == NO_INDEX && !v->container)
    lowering_refuse(l, reference, "%s, which is wider than %d bits", v->name, NETLIST_MAX_WIDTH);
  else
    return v;
  return NULL;
}

variable *variable_under(lowering *l, const ast *a) {
  while (a && a->kind != AST_VARREF)
    a = ast_child(a, a->kind == AST_GETCREFN ? LIST_lhsp : LIST_fromp);
  return variable_named(l, a);
}

typedef struct {
  lowering *l;
  const ast *process;
  user_kind kind;
  bool nonblocking; /* inside the target of `<=` */
  uint32_t loops;   /* around the present node */
} survey;

/* Whether unrolling is likely to make the expression a constant. */
static bool is_static(lowering *l, const ast *a) {
  if (a->kind == AST_VARREF) {
    const variable *v = variable_named(l, a);
    return v && (v->usage.counts_loop || ast_has(v->declaration, FLAG_isParam));
  }
  if (a->kind == AST_SLOT && slot_is_fixed(a))
    return true;
  return a->kind != AST_MUTANT && !ast_any_child(child, a, !is_static(l, child));
}

static bool mentions(lowering *l, const ast *a, const variable *v) {
  return variable_named(l, a) == v || ast_any_child(child, a, mentions(l, child, v));
}

static void find_counters(lowering *l, const ast *loop) {
  const ast *test = NULL;
  ast_each_child (s, loop) {
    variable *v = s->kind == AST_ASSIGN ? variable_under(l, ast_child(s, LIST_lhsp)) : NULL;
    if (s->kind == AST_LOOPTEST)
      test = s;
    else if (v && test && mentions(l, test, v))
      v->usage.counts_loop = true;
  }
}

static void survey_reference(const survey *s, const ast *a, bool dynamic) {
  variable *v = variable_named(s->l, a);
  if (!v)
    return;
  usage *u = &v->usage;
  u->references++;
  u->read |= ast_has(a, FLAG_READ);
  if (!ast_has(a, FLAG_WRITTEN)) {
    u->dynamic_read |= dynamic;
    return;
  }
  if (u->last_writer != s->process) {
    u->writers++;
    u->run_time_writers += s->kind != USER_SETUP;
  }
  u->last_writer = s->process;
  u->set_in_final |= s->process->kind == AST_FINAL;
  u->blocking |= s->kind != USER_SETUP && !s->nonblocking;
  u->combinational |= s->kind == USER_COMBINATIONAL;
  u->fixed_writes += s->kind == USER_SETUP ? 0 : s->loops ? MOST_FLOPS : 1;
  u->dynamic_write |= dynamic && s->kind != USER_SETUP;
}

static void survey_delay(lowering *l, const ast *nba, ast *target) {
  if (target->kind == AST_CONCAT)
    ast_each_child (part, target)
      survey_delay(l, nba, part);
  variable *v = variable_under(l, target);
  if (!v)
    return;
  const ast *control = ast_child(nba, LIST_timingControlp);
  const ast *length = control ? ast_child(control, LIST_lhsp) : NULL;
  const char *delay = !control ? "" : length && length->kind == AST_CONST ? length->name : NULL;
  v->usage.mixes_delays |= !delay || (v->usage.delay && strcmp(v->usage.delay, delay) != 0);
  v->usage.delay = delay;
}

static void survey_node(survey *s, ast *a, bool dynamic) {
  lowering *l = s->l;
  if (a->kind == AST_VARREF)
    survey_reference(s, a, dynamic);
  if (a->kind == AST_LOOP)
    find_counters(l, a);
  if (a->kind == AST_TIMEFORMAT)
    l->time_format = a;
  variable *moved = a->kind == AST_ASSIGNDLY ? variable_under(l, ast_child(a, LIST_rhsp)) : NULL;
  if (moved && moved == variable_under(l, ast_child(a, LIST_lhsp)) && s->loops)
    moved->usage.shifts = true;
  if (a->kind == AST_ASSIGNDLY)
    survey_delay(l, a, ast_child(a, LIST_lhsp));
  s->loops += a->kind == AST_LOOP;
  l->delayed_nbas += a->kind == AST_ASSIGNDLY && ast_child(a, LIST_timingControlp);
  l->has_channels |= a->kind == AST_FOPENMCD;
  l->has_assert_control |= is_assert_control(a);
  container_survey(l, a);
  clocking_survey(l, a);
  random_survey(l, a);
  builtin_survey(l, a, s->kind == USER_RUN_TIME);
  ast *function = a->kind == AST_CCALL ? tree_follow(l->tree, a, FIELD_funcp) : NULL;
  if (function && !function->call_depth) {
    function->call_depth = 1;
    survey_node(s, function, false);
    function->call_depth = 0;
  }
  const ast *index = a->kind == AST_ARRAYSEL ? ast_child(a, LIST_bitp) : NULL;
  dynamic |= index && !is_static(l, index);
  bool nonblocking = s->nonblocking;
  ast_each_child (child, a) {
    s->nonblocking = nonblocking || (a->kind == AST_ASSIGNDLY && child->list == LIST_lhsp);
    survey_node(s, child, dynamic && child->list == LIST_fromp);
  }
  s->nonblocking = nonblocking;
  s->loops -= a->kind == AST_LOOP;
}

void variable_survey(lowering *l, ast *process, user_kind kind) {
  survey s = {l, process, kind, false, 0};
  survey_node(&s, process, false);
}

static bool wants_memory(const variable *v) {
  const usage *u = &v->usage;
  uint64_t count = type_leaf_count(v->type);
  if (v->type->kind != TYPE_ARRAY)
    return false;
  if (u->whole || v->type->width > NETLIST_MAX_WIDTH)
    return true;
  if (u->combinational || arrlen(v->forces) || ast_has(v->declaration, FLAG_isPrimaryIO) ||
      ast_has(v->declaration, FLAG_isFuncLocal) || type_leaf(v->type)->kind == TYPE_EVENT)
    return u->dynamic_write && count > MANY_ELEMENTS;
  /* A loop over a memory takes a delta cycle for each word, unless the memory is a delay line. An
   * array of which only a few words are written may hold a program. */
  if (u->run_time_writers && !u->blocking && !u->dynamic_write && !u->shifts &&
      u->fixed_writes > MANY_ELEMENTS && u->last_writer->kind == AST_ALWAYS)
    return count > MOST_FLOPS;
  if (u->run_time_writers)
    return count > (u->dynamic_write ? FEW_ELEMENTS : MANY_ELEMENTS);
  return count > (u->dynamic_read ? SMALL_TABLE : SETUP_ELEMENTS);
}

uint32_t variable_add_memory(lowering *l, variable *owner, const char *suffix, uint32_t width,
                             uint64_t depth) {
  memory m = {.name = arena_printf(&l->result->arena, "%s%s", owner->name, suffix),
              .width = width,
              .depth = depth,
              .base = owner->type->kind == TYPE_ARRAY && owner->type->element->kind != TYPE_ARRAY
                          ? type_low(owner->type)
                          : 0,
              .at = owner->at,
              .two_state = owner->type->two_state || type_is_container(owner->type),
              .origin = *suffix ? ORIGIN_HELPER : owner->origin};
  const type *word = type_leaf(owner->type);
  if (m.origin == ORIGIN_USER && word->has_range) {
    m.right = word->right;
    m.ascending = word->left < word->right;
  }
  arrput(l->draft->memories, m);
  arrput(l->memory_owners, owner);
  return array_count(l->draft->memories) - 1;
}

static void add_storage(lowering *l, variable *v) {
  if (!wants_memory(v)) {
    add_placeholder(l, v);
    return;
  }
  v->width = (uint32_t)type_leaf(v->type)->width;
  v->memory = variable_add_memory(l, v, "", v->width, type_leaf_count(v->type));
}

void variable_allocate_all(lowering *l) {
  for (uint32_t i = 0, count = array_count(l->variables); i < count; i++) {
    variable *v = l->variables[i];
    const type *leaf = type_leaf(v->type);
    if (!v->declaration || (v->is_template && !v->usage.references) ||
        v->type->kind == TYPE_UNSUPPORTED || leaf->width > NETLIST_MAX_WIDTH)
      continue;
    if (v->type->width == TYPE_HUGE_WIDTH)
      lowering_refuse(l, v->declaration, "%s, which has 2^62 bits or more", v->name);
    if (type_is_container(v->type)) {
      container_allocate(l, v);
    } else {
      add_storage(l, v);
    }
  }
}

variable *variable_create(lowering *l, const char *role, uint32_t width, const ast *at) {
  type *t = arena_new(&l->arena, type, 1);
  *t = (type){.kind = TYPE_BITS, .width = width, .two_state = true};
  location where = lowering_locate(l, at);
  const char *name = where.file ? arena_printf(&l->result->arena, "%s@%s:%u", role,
                                               basename(where.file), where.line)
                                : arena_strdup(&l->result->arena, role);
  variable *v = add_variable(l, name, t, at);
  add_placeholder(l, v);
  return v;
}

variable *variable_create_twin(lowering *l, variable *v) {
  variable *twin = add_variable(l, v->name, v->type, v->declaration);
  twin->width = v->width;
  twin->placeholder = v->placeholder;
  twin->taps = v->taps;
  twin->twin = v;
  return twin;
}

variable *variable_once(lowering *l, memo_kind kind, uint64_t key, const char *role, uint32_t width,
                        const ast *at) {
  void **known = lowering_memo(l, kind, key);
  if (!*known)
    *known = variable_create(l, role, width, at);
  return *known;
}

variable *variable_for_site(lowering *l, const ast *at, uint32_t part, const char *role,
                            uint32_t width) {
  uint64_t copy = variable_frame_number(l);
  return variable_once(l, MEMO_SITE, (copy << 28 | at->id) << 16 | part, role, width, at);
}

variable *variable_global(lowering *l, global_name name) {
#define X(name, role, width) {role, width},
  static const struct {
    const char *role;
    uint32_t width;
  } globals[] = {GLOBALS(X)};
#undef X
  void **known = lowering_memo(l, MEMO_GLOBAL, name);
  if (*known)
    return *known;
  variable *v = variable_create(l, globals[name].role, globals[name].width, NULL);
  *known = v;
  if (name == GLOBAL_STARTED || name == GLOBAL_RESUMED)
    variable_drive(l, v, name == GLOBAL_STARTED ? DRIVER_NONBLOCKING : DRIVER_ACTIVE, l->one,
                   l->one);
  if (name == GLOBAL_TIME_UNIT)
    variable_set_start(l, v, 0, number(l, 32, (uint32_t)l->draft->time_precision), true);
  if (name == GLOBAL_TIME_WIDTH)
    variable_set_start(l, v, 0, number(l, 32, 20), true);
  return v;
}

bool variable_has_global(lowering *l, global_name name) {
  return *lowering_memo(l, MEMO_GLOBAL, name) != NULL;
}

static node_id neither(lowering *l, global_name a, global_name b) {
  return invert(l,
                either(l, variable_global(l, a)->placeholder, variable_global(l, b)->placeholder));
}

node_id is_undisturbed(lowering *l) {
  return neither(l, GLOBAL_LOOPING, GLOBAL_DELAY_ENDS);
}

node_id notes_edges(lowering *l) {
  return either(l, is_undisturbed(l), neither(l, GLOBAL_LOOPING, GLOBAL_ORDERING));
}

void variable_set_start(lowering *l, variable *v, uint32_t lsb, node_id value, bool declared) {
  patch p = {lsb, bits(l, value), l->one, value, value};
  bool same = v->start == v->declared;
  v->start = patches_put(l, &l->arena, v->start, p);
  if (declared)
    v->declared = same ? v->start : patches_put(l, &l->arena, v->declared, p);
}

node_id variable_settled(lowering *l, variable *v) {
  if (!is_overlaid(v))
    return v->placeholder;
  execution run;
  execution_begin(l, &run, MODE_COMBINATIONAL);
  l->settled++;
  node_id value = force_overlay(l, v, 0, v->placeholder);
  l->settled--;
  execution_end(l);
  return value;
}

variable *variable_version(lowering *l, variable *v) {
  if (!v->version)
    v->version = variable_create(l, "$version", 32, v->declaration);
  if (v->container)
    lowering_refuse(l, v->declaration, "waiting for a change of %s", v->name);
  return v->version;
}

void variable_count_versions(lowering *l) {
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    variable *version = v->version;
    if (version && v->delay_line)
      variable_drive(l, version, DRIVER_NONBLOCKING,
                     edge_changed(l, delay_line_state(l, v), REGION_NBA, v->declaration),
                     apply_number(l, OP_ADD, version->placeholder, 1));
    array_each (w, version ? l->draft->writes : NULL) {
      if (w->memory != v->memory)
        continue;
      node_id old = netlist_add_read(l->draft, w->memory, w->address);
      node_id changes = any(l, both(l, w->mask, apply(l, OP_XOR, old, w->data)));
      if (w->region == REGION_SETTLE && !v->write_log)
        lowering_refuse(l, v->declaration, "waiting for a change of %s, a large array of latches",
                        v->name);
      static const driver_kind kinds[] = {DRIVER_SETTLE, DRIVER_ACTIVE, DRIVER_NONBLOCKING};
      variable_drive(l, version, kinds[w->region], both(l, w->enable, changes),
                     apply_number(l, OP_ADD, version->placeholder, 1));
    }
  }
}

void variable_drive(lowering *l, variable *v, driver_kind kind, node_id trigger, node_id value) {
  arrput(v->drivers, ((driver){kind, trigger, {0, v->width, l->one, value, value}}));
}
