#include "sim/engine/procedures/group.h"

#include <stdlib.h>

#include "sim/base/template.h"
#include "sim/bind/power_up.h"
#include "sim/interp/plusarg.h"

/* What the plusargs at one position have in common, in all lanes of the group. */
typedef struct {
  const char *start;
  bool is_whole;
} common_plusarg;

typedef struct {
  const test *const *tests;
  uint32_t count;
  call *call;
  common_plusarg *plusargs;
  arena arena;
} group;

/* The host knows a plusarg by its position, so those must mean the same. */
digest group_key(const test *t) {
  uint32_t shape[] = {array_count(t->plusargs), t->own_plusargs,  t->stored_plusargs,
                      t->has_program_plusarg,   t->files != NULL, t->folder != NULL};
  digest key = {0};
  digest_add_bytes(&key, shape, sizeof shape);
  return key;
}

lane_context group_first_lane(const test *t) {
  return (lane_context){t, test_seed(t, 0), .stimulus = t->first_inputs, .stride = 1};
}

static common_plusarg find_common(group *g, uint32_t index) {
  const char *first = g->tests[0]->plusargs[index];
  size_t length = strlen(first);
  bool is_whole = !template_uses(first, 's');
  for (uint32_t i = 1; i < g->count; i++) {
    const char *other = g->tests[i]->plusargs[index];
    size_t same = 0;
    while (same < length && other[same] == first[same])
      same++;
    length = same;
    is_whole &= strcmp(first, other) == 0;
  }
  size_t literal = strcspn(first, "%");
  return (common_plusarg){is_whole
                              ? g->call->loading.plusargs[index]
                              : arena_copy(&g->arena, first, literal < length ? literal : length),
                          is_whole};
}

/* With +seed=%s, all lanes find "seed=%d", and each reads another value. */
static bool plusarg_differs(const group *g, const statement *s, const char *pattern) {
  for (uint32_t i = 0; i < array_count(g->tests[0]->plusargs); i++) {
    const common_plusarg *p = &g->plusargs[i];
    const char *start = p->start + (*p->start == '+');
    if (plusarg_match(p->start, pattern))
      return !p->is_whole && s->kind == STATEMENT_READ_PLUSARG;
    if (!p->is_whole && strncmp(start, pattern, strlen(start)) == 0)
      return true;
  }
  return false;
}

static bool is_redirected(const test *t, const char *name) {
  array_each (file, t->files)
    if (strcmp(file->name, name) == 0)
      return true;
  return false;
}

/* loading.c takes a file as given by any plusarg whose value is in its name. */
static bool may_be_given(const group *g, const test *t, const char *name) {
  for (uint32_t i = 0; i < array_count(t->plusargs); i++) {
    const char *equals = strchr(t->plusargs[i], '=');
    if (!g->plusargs[i].is_whole && equals && equals[1] && strstr(name, equals + 1))
      return true;
  }
  return false;
}

static bool file_differs(const group *g, const char *name, bool is_fixed) {
  arena scratch = {0};
  const char *path = data_files_locate(&scratch, g->tests[0], name);
  bool differs = false;
  for (uint32_t i = 0; i < g->count && g->count > 1 && !differs; i++)
    differs = strcmp(data_files_locate(&scratch, g->tests[i], name), path) != 0 ||
              is_redirected(g->tests[i], name) != is_redirected(g->tests[0], name) ||
              (!is_fixed && may_be_given(g, g->tests[i], name));
  arena_free(&scratch);
  return differs;
}

static bool differs(void *context, const statement *s, const char *text) {
  bool is_file = s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB;
  bool is_fixed = netlist_constant(((group *)context)->call->loading.bound->netlist, s->args[0]);
  return is_file ? file_differs(context, text, is_fixed) : plusarg_differs(context, s, text);
}

static bool name_differs(void *context, const char *name) {
  return file_differs(context, name, true);
}

/* A lane that makes the call again meets any error. */
static share_outcome share_call(void *context, uint32_t index, const uint32_t *limbs, image *im) {
  call *c = ((group *)context)->call;
  host_call made = call_host(c, &(taro_error){0});
  host_state *kept = c->transcript->host;
  size_t files = loading_count_files(&c->loading);
  made.effect = index;
  made.arguments = limbs;
  made.differs = name_differs;
  made.context = context;
  if (calls_effect(&made)->kind == EFFECT_CLOSE) {
    if (kept)
      kept->close_file(kept, *limbs);
    return SHARE_DONE;
  }
  bool is_done = call_serve(c, &made, im) && !made.is_declined;
  if (!is_done)
    loading_forget_files(&c->loading, files);
  return !is_done                                   ? SHARE_DECLINED
         : loading_count_files(&c->loading) > files ? SHARE_READ_FILE
                                                    : SHARE_DONE;
}

static bool *find_different_inputs(group *g) {
  const bound_design *bound = g->call->loading.bound;
  const input_port *inputs = bound->netlist->inputs;
  bool *different = arena_new(&g->arena, bool, array_count(inputs));
  for (uint32_t k = 0; k < g->count; k++) {
    const test *t = g->tests[k];
    lane_context lane = group_first_lane(t);
    const uint32_t **values = call_inputs(&g->arena, bound, &lane, 0);
    for (uint32_t i = 0; i < array_count(inputs); i++)
      different[i] |= setup_input_differs(bound, t, i) ||
                      memcmp(values[i], g->call->host.inputs[i],
                             limb_count(inputs[i].width) * sizeof **values) != 0;
  }
  return different;
}

static bool have_same_programs(const group *g) {
  const program *first = g->tests[0]->programs;
  for (uint32_t k = 1; k < g->count; k++) {
    const program *other = g->tests[k]->programs;
    if (arrlenu(other) != arrlenu(first))
      return false;
    for (size_t i = 0; i < arrlenu(first); i++)
      if (other[i].memory != first[i].memory || other[i].base != first[i].base ||
          other[i].origin != first[i].origin || strcmp(other[i].path, first[i].path) != 0)
        return false;
  }
  return true;
}

/* A lane that loads them again reports any error. */
static bool load_programs(void *context, image *im) {
  return loading_add_programs(&((group *)context)->call->loading, im, &(taro_error){0});
}

setup_script *group_record(workbench *w, const test *const *tests, uint32_t count) {
  const bound_design *bound = w->prepared->bound;
  const netlist *n = bound->netlist;
  setup_script *made = memory_checked(calloc(1, sizeof *made));
  lane_context lane = group_first_lane(tests[0]);
  made->transcript = TRANSCRIPT_EMPTY;
  call c = {w, &lane, &made->transcript, .files_read = &(digest){0}};
  call_begin(&c, &made->arena);
  group g = {tests, count, .call = &c};
  g.plusargs = arena_new(&g.arena, common_plusarg, array_count(tests[0]->plusargs));
  for (uint32_t i = 0; i < array_count(tests[0]->plusargs); i++)
    g.plusargs[i] = find_common(&g, i);
  bool *states = arena_new(&g.arena, bool, array_count(n->states));
  image *drawn = power_up_find_drawn(bound, states);
  memset(states + bound->parameter_state, true, bound->parameter_limbs * sizeof *states);
  script_variation variation = {find_different_inputs(&g),
                                states,
                                drawn,
                                differs,
                                share_call,
                                have_same_programs(&g) ? load_programs : NULL,
                                tests[0]->programs,
                                &g,
                                bound->host.runs_commands};
  procedure p = {n->setup, image_create(n), .host = &c.host};
  power_up_fill(bound, lane.seed, p.image);
  made->script = script_record(w->machine, &p, &variation);
  made->work = setup_work(&p, &c.loading);
  made->loading = c.loading;
  made->reads_plusargs = p.outcome.read_plusargs;
  program_words_share(&made->loading.words, p.image);
  image_destroy(p.image);
  image_destroy(drawn);
  arena_free(&g.arena);
  return made;
}

void group_free_script(setup_script *s) {
  script_free(&s->script);
  loading_end(&s->loading);
  arena_free(&s->arena);
  transcript_free(&s->transcript);
  free(s);
}
