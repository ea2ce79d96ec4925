#include "sim/engine/hangs.h"

#include <stdlib.h>
#include <string.h>

#include "sim/backend/steer.h"
#include "sim/bind/names.h"
#include "sim/interp/demand.h"
#include "sim/netlist/cone.h"

typedef struct hang_message {
  digest key;
  const char *value;
} hang_message;

static bool calls_finish(const taro_sim *sim) {
  const netlist *n = sim->design->netlist;
  bool stop_passes = options_find(sim->options, OPTION_STOP_PASSES);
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

static void expose_places(taro_sim *sim) {
  netlist *n = &sim->adapted.netlist;
  arena scratch = {0};
  bool *needed = arena_new(&scratch, bool, array_count(n->nodes));
  array_each (wait, n->waits)
    needed[wait->waiting] = true;
  cone_complete(n, needed);
  array_each (x, n->nodes) {
    if (!needed[x - n->nodes] || x->op != OP_STATE)
      continue;
    n->states[x->index].loaded = true;
    arrput(sim->main.binding.exposed_states, x->index);
    arrput(sim->hangs.states, x->index);
    sim->hangs.limbs += limb_count(x->width);
  }
  arena_free(&scratch);
}

/* With a list of tests or a pass condition, each test itself says whether its limit fails. */
static limit_rule choose_rule(const taro_sim *sim) {
  if (options_list_tests(sim->options) || test_wants_pass(sim->tests) || sim->recordings ||
      options_find(sim->options, OPTION_ALLOW_LIMIT))
    return LIMIT_SETTLED;
  return sim->hangs.can_finish ? LIMIT_FAILS_UNDER_JUNIT
         : sim->can_stop_lanes ? LIMIT_FAILS_BESIDE_PASS
                               : LIMIT_SETTLED;
}

void hangs_bind(taro_sim *sim) {
  sim->hangs = (hang_watch){.lock = PTHREAD_MUTEX_INITIALIZER};
  sim->hangs.can_finish = calls_finish(sim);
  sim->hangs.rule = choose_rule(sim);
  bool may_fail = sim->hangs.rule != LIMIT_SETTLED ||
                  (sim->hangs.can_finish && !sim->main.binding.clock_count && !sim->recordings);
  array_each (t, sim->tests)
    may_fail |= !t->allow_limit;
  if (may_fail && sim->netlist->waits)
    expose_places(sim);
}

void hangs_end(taro_sim *sim) {
  arrfree(sim->hangs.states);
  hmfree(sim->hangs.messages);
  arena_free(&sim->hangs.arena);
}

static bool read_places(batch *b, taro_error *error) {
  const taro_sim *sim = b->job->sim;
  size_t stride = sim->hangs.limbs;
  if (!b->places && !(b->places = calloc(b->job->shape.lanes, stride * sizeof *b->places)))
    return error_set(error, TARO_MACHINE, "not enough memory to find where lanes wait");
  lane_access access = {ACCESS_READ, .words = 1, .lanes = b->count, b->places, stride};
  array_each (index, sim->hangs.states) {
    access.index = *index;
    access.limbs = limb_count(sim->netlist->states[*index].width);
    if (!b->job->target->backend->steer->access(b->engine, &access, error))
      return false;
    access.values += access.limbs;
  }
  return b->has_places = true;
}

/* Instances of a module wait at the same places, and each is named once. */
static const char *list_places(arena *a, const taro_sim *sim, const uint32_t *limbs) {
  const netlist *n = sim->netlist;
  const char **named = NULL;
  const char *list = NULL;
  demand values;
  demand_start(&values, n);
  values.image = image_create(n);
  array_each (index, sim->hangs.states) {
    uint32_t count = limb_count(n->states[*index].width);
    memcpy(image_state(values.image, *index), limbs, count * sizeof *limbs);
    limbs += count;
  }
  array_each (wait, n->waits) {
    if (!wait->at.file || !demand_bit(&values, wait->waiting))
      continue;
    const char *place = arena_printf(a, "%s:%u", basename(wait->at.file), wait->at.line);
    bool is_new = true;
    array_each (other, named)
      is_new &= strcmp(*other, place) != 0;
    if (is_new) {
      arrput(named, place);
      list = names_append(a, list, place);
    }
  }
  arrfree(named);
  image_destroy(values.image);
  demand_end(&values);
  return list;
}

static const char *find_message(taro_sim *sim, digest key, const char *start,
                                const uint32_t *limbs) {
  hang_watch *hangs = &sim->hangs;
  pthread_mutex_lock(&hangs->lock);
  const char *message = hmget(hangs->messages, key);
  if (!message) {
    arena scratch = {0};
    const char *list = list_places(&scratch, sim, limbs);
    message = list ? arena_printf(&hangs->arena, "%s; processes wait at %s", start, list) : start;
    hmput(hangs->messages, key, message);
    arena_free(&scratch);
  }
  pthread_mutex_unlock(&hangs->lock);
  return message;
}

const char *hangs_describe(batch *b, uint32_t lane, bool is_idle, taro_error *error) {
  taro_sim *sim = b->job->sim;
  const char *start = is_idle ? HANG_IDLE : HANG_AT_LIMIT;
  if (!sim->hangs.limbs || (b->job->replay && !b->job->shape.steered))
    return start;
  if (!b->has_places && !read_places(b, error))
    return NULL;
  const uint32_t *limbs = b->places + (size_t)lane * sim->hangs.limbs;
  digest key = XXH3_128bits_withSeed(limbs, sim->hangs.limbs * sizeof *limbs, is_idle);
  if (!b->last_hang || !XXH128_isEqual(key, b->last_hang_key))
    b->last_hang = find_message(sim, key, start, limbs);
  b->last_hang_key = key;
  return b->last_hang;
}

const char *hangs_keep_message(taro_sim *sim, const char *message) {
  digest key = {0};
  digest_add(&key, message);
  if (hmgeti(sim->hangs.messages, key) < 0)
    hmput(sim->hangs.messages, key, arena_strdup(&sim->hangs.arena, message));
  return hmget(sim->hangs.messages, key);
}
