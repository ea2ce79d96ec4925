#include "sim/bind/bind.h"

#include "sim/bind/campaign/passes.h"
#include "sim/bind/harness/harness.h"
#include "sim/netlist/cone.h"

static void add_tick(netlist *n, effect *e) {
  effect_argument *arguments = arena_new(&n->arena, effect_argument, e->argument_count + 1);
  for (uint32_t i = 0; i < e->argument_count; i++)
    arguments[i] = e->arguments[i];
  arguments[e->argument_count++].value = netlist_add_leaf(n, OP_TIME, 0);
  e->arguments = arguments;
}

static void stamp_effects(netlist *n) {
  array_each (e, n->effects) {
    if (e->region == REGION_PROCEDURE)
      continue;
    add_tick(n, e);
    if (!effect_calls_host(e->kind))
      e->format = arena_printf(&n->arena, "%s%%d", e->format);
  }
}

/* C code that the lane does not wait for may end it, in a cycle that the kernel has gone past. */
static void bind_calls(const binder *b) {
  array_each (e, b->netlist->effects) {
    b->bound->binding.marks |=
        e->kind == EFFECT_CALL && e->region != REGION_PROCEDURE && call_runs_code(call_kind_of(e));
    if (effect_calls_host(e->kind) && call_kind_of(e) == CALL_IMPORT && b->code &&
        b->code->uses_time)
      add_tick(b->netlist, e);
  }
}

static bool copy_netlist(binder *b, taro_error *error) {
  bound_design *bound = b->bound;
  netlist *n = b->netlist = bound->netlist =
      design_has_harness(bound->design) ? harness_copy_netlist(bound->design, error)
      : b->variation                    ? strikes_copy_netlist(b)
                                        : netlist_rewrite(bound->design->netlist, NULL, NULL);
  if (!n)
    return false;
  bound->halt_state = array_count(n->states);
  arrput(n->states, ((state){.name = "$halt", .width = 1, .origin = ORIGIN_RUN}));
  bound->has_stamps = b->ends_lanes;
  bound->host = host_uses_find(&bound->arena, n, b->code);
  return true;
}

static bool bind_inputs(binder *b, taro_error *error) {
  if (design_has_harness(b->bound->design))
    return harness_bind(b, error);
  array_each (t, b->bound->tests)
    if (t->arguments)
      return error_set(error, TARO_BAD_INPUT,
                       "the argument %s is for a harness's main(), and the design has none",
                       t->arguments[0]);
  const setting *limit = settings_find(b->settings->all, OPTION_TIME_LIMIT);
  if (limit)
    return settings_refuse_alone(limit, "a harness", error);
  if (!drives_bind_given(b, error) || !clocks_bind_given(b, error) ||
      !presets_bind_inputs(b, error))
    return false;
  b->uses = input_uses_find(&b->bound->arena, b->variation ? b->variation->plain : b->netlist);
  if (!clocks_bind_found(b, error))
    return false;
  drives_bind_rest(b);
  if (!presets_check_inputs(b, error))
    return false;
  resets_bind(b);
  return true;
}

static bool bind_coverage(binder *b, taro_error *error) {
  bound_design *bound = b->bound;
  bool finds_reach =
      b->variation && b->variation->purpose == PURPOSE_REFERENCE && bound->design->mutants;
  if (!b->settings->coverage && !finds_reach)
    return true;
  if (!b->netlist->cover_points)
    return error_set(error, TARO_BAD_INPUT,
                     "--coverage: the design has no coverage points; import its sources with "
                     "--cover line,toggle,user");
  if (b->ends_lanes && b->settings->window != 1)
    notes_add(b->notes, "warning: a lane that the testbench ends is covered to the end of its "
                        "window, unless --window 1 is given");
  bound->cover = cover_plan_make(b->netlist, &bound->binding);
  bound->binding.cover = &bound->cover;
  return true;
}

static bool calls_finish(const netlist *n, bool stop_passes) {
  arena scratch = {0};
  bool *is_final = arena_new(&scratch, bool, array_count(n->effects));
  array_each (s, n->final)
    if (s->kind == STATEMENT_EFFECT)
      is_final[s->target] = true;
  bool calls = false;
  array_each (e, n->effects)
    calls |= !is_final[e - n->effects] &&
             (e->kind == EFFECT_FINISH || (stop_passes && effect_is_stop(e)));
  arena_free(&scratch);
  return calls;
}

static void expose_wait_states(bound_design *bound) {
  netlist *n = bound->netlist;
  arena scratch = {0};
  bool *needed = arena_new(&scratch, bool, array_count(n->nodes));
  array_each (wait, n->waits)
    needed[wait->waiting] = true;
  cone_complete(n, needed);
  array_each (x, n->nodes) {
    if (!needed[x - n->nodes] || x->op != OP_STATE)
      continue;
    n->states[x->index].loaded = true;
    arrput(bound->binding.exposed_states, x->index);
    arrput(bound->wait_states, x->index);
    bound->wait_limbs += limb_count(x->width);
  }
  arena_free(&scratch);
}

/* With a list of tests or a pass condition, each test itself says whether its limit fails. */
static limit_rule choose_limit_rule(const binder *b) {
  if (b->settings->lists_tests || test_wants_pass(b->bound->tests) || b->bound->binding.recorded ||
      b->settings->allow_limit)
    return LIMIT_SETTLED;
  return b->bound->can_finish ? LIMIT_FAILS_UNDER_JUNIT
         : b->ends_lanes      ? LIMIT_FAILS_BESIDE_PASS
                              : LIMIT_SETTLED;
}

static void bind_hangs(const binder *b) {
  bound_design *bound = b->bound;
  bound->can_finish = design_has_harness(bound->design) ||
                      calls_finish(bound->design->netlist, b->settings->stop_passes);
  bound->limit_rule = choose_limit_rule(b);
  bool may_fail = bound->limit_rule != LIMIT_SETTLED ||
                  (bound->can_finish && !bound->binding.clock_count && !bound->binding.recorded);
  array_each (t, bound->tests)
    may_fail |= !t->allow_limit;
  if (may_fail && b->netlist->waits && !design_has_harness(bound->design))
    expose_wait_states(bound);
  if (!bound->tests->cycles && !bound->tests->conditions && !b->ends_lanes &&
      bound->binding.clock_count && !bound->binding.recorded && !bound->can_finish &&
      bound_has_effect(bound, EFFECT_FAIL))
    notes_add(b->notes, "warning: without --cycles or $finish, only a failure ends a lane");
}

bool bind_design(binder *b, taro_error *error) {
  if (!copy_netlist(b, error) || !bind_inputs(b, error) || !presets_bind_files(b, error) ||
      !conditions_bind(b, error) || !bind_coverage(b, error))
    return false;
  location delay = b->netlist->ignored_delay;
  if (delay.file)
    notes_add(b->notes, "warning: %s:%u: `specify` delays are ignored", delay.file, delay.line);
  if (b->variation && !monitors_bind(b, error))
    return false;
  power_up_bind(b);
  if (design_has_harness(b->bound->design))
    harness_bind_finishes(b);
  bind_calls(b);
  effects_bind(b);
  if (b->bound->has_stamps)
    stamp_effects(b->netlist);
  bind_hangs(b);
  if (b->variation) {
    variation_finish(b);
    monitors_fill_traces(b);
  }
  return true;
}

/* This is safe on the design's own netlist: of these two passes, only a recorded clock adds a node.
 */
bool bind_check_inputs(const design *d, const run_settings *settings, taro_error *error) {
  bound_design trial = {.design = d};
  binder b = {&trial, d->netlist, .settings = settings};
  bool ok = drives_bind_given(&b, error) && clocks_bind_given(&b, error);
  arena_free(&trial.arena);
  return ok;
}

/* An ELF file may have a part that is never read, in a memory of its own. */
static bool check_program(const bound_design *bound, const test *t, const program *p,
                          taro_error *error) {
  array_each (part, t->programs)
    if (bound->memory_uses[part->memory].is_read_later && strcmp(part->path, p->path) == 0)
      return true;
  error_set(error, TARO_BAD_INPUT,
            "%s would never be read: it is loaded into %s after the design's time-zero code, and "
            "nothing reads that memory later",
            p->path, bound->netlist->memories[p->memory].name);
  return test_blame(t, error);
}

bool bind_memories(bound_design *bound, taro_error *error) {
  bound->memory_uses = memory_uses_find(&bound->arena, bound->netlist, &bound->binding);
  array_each (t, bound->tests)
    array_each (p, t->programs)
      if (!check_program(bound, t, p, error))
        return false;
  return true;
}

void bind_halt(bound_design *bound) {
  netlist *n = bound->netlist;
  node_id halt = netlist_add_leaf(n, OP_STATE, bound->halt_state);
  update clear = {.region = REGION_NBA, bound->halt_state, halt, netlist_add_const(n, 1, 0)};
  arrput(n->updates, clear);
  n->states[bound->halt_state].loaded = true;
  arrput(n->effects,
         ((effect){.region = REGION_NBA, .kind = EFFECT_FINISH, .enable = halt, .format = ""}));
}

void bind_free(bound_design *bound) {
  conditions_free(bound);
  cover_plan_free(&bound->cover);
  arrfree(bound->filled_states);
  arrfree(bound->init_trackers);
  arrfree(bound->reset_trackers);
  arrfree(bound->wait_states);
  arrfree(bound->binding.watched);
  arrfree(bound->binding.exposed_states);
  arrfree(bound->binding.exposed_memories);
  arrfree(bound->binding.upsets);
  arrfree(bound->binding.upset_writes);
  arrfree(bound->binding.tallies);
  arrfree(bound->binding.incidental_states);
  image_destroy(bound->tables);
  arrfree(bound->printers);
  if (bound->without_files)
    arrfree(bound->without_files->effects);
  netlist_destroy(bound->netlist);
  arena_free(&bound->arena);
}
