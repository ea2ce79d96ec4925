#include "sim/engine/hangs.h"

#include <stdlib.h>
#include <string.h>

#include "sim/backend/steer.h"
#include "sim/bind/names.h"
#include "sim/interp/demand.h"

static bool read_wait_states(frame *f) {
  batch *b = f->batch;
  const bound_design *bound = b->run->prepared->bound;
  size_t stride = bound->wait_limbs;
  if (!b->wait_values && !(b->wait_values = calloc(b->stride, stride * sizeof *b->wait_values)))
    return error_set(&f->error, TARO_MACHINE, "not enough memory to find where lanes wait");
  lane_access access = {ACCESS_READ, .words = 1, .lanes = b->count, b->wait_values, stride};
  array_each (index, bound->wait_states) {
    access.index = *index;
    access.limbs = limb_count(bound->netlist->states[*index].width);
    if (!b->run->target->backend->steer->access(b->storage, &access, &f->error))
      return false;
    access.values += access.limbs;
  }
  return b->has_wait_values = true;
}

/* Instances of a module wait at the same places, and each is named once. */
static const char *list_places(arena *a, const bound_design *bound, const uint32_t *limbs) {
  const netlist *n = bound->netlist;
  const char **named = NULL;
  const char *list = NULL;
  demand values;
  demand_start(&values, n);
  values.image = image_create(n);
  array_each (index, bound->wait_states) {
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

static const char *find_message(prepared_design *prepared, digest key, const char *start,
                                const uint32_t *limbs) {
  pthread_mutex_lock(&prepared->lock);
  const char *message = hmget(prepared->hang_messages, key);
  if (!message) {
    arena scratch = {0};
    const char *list = list_places(&scratch, prepared->bound, limbs);
    message =
        list ? arena_printf(&prepared->arena, "%s; processes wait at %s", start, list) : start;
    hmput(prepared->hang_messages, key, message);
    arena_free(&scratch);
  }
  pthread_mutex_unlock(&prepared->lock);
  return message;
}

const char *hangs_describe(frame *f, uint32_t lane, bool is_idle) {
  batch *b = f->batch;
  size_t count = b->run->prepared->bound->wait_limbs;
  const char *start = is_idle ? HANG_IDLE : HANG_AT_LIMIT;
  if (!count || b->run->is_repeat)
    return start;
  if (!b->has_wait_values && !read_wait_states(f))
    return NULL;
  const uint32_t *limbs = b->wait_values + lane * count;
  digest key = XXH3_128bits_withSeed(limbs, count * sizeof *limbs, is_idle);
  if (!b->last_hang || !XXH128_isEqual(key, b->last_hang_key))
    b->last_hang = find_message(b->run->prepared, key, start, limbs);
  b->last_hang_key = key;
  return b->last_hang;
}

const char *hangs_keep_message(prepared_design *prepared, const char *message) {
  digest key = {0};
  digest_add(&key, message);
  if (hmgeti(prepared->hang_messages, key) < 0)
    hmput(prepared->hang_messages, key, arena_strdup(&prepared->arena, message));
  return hmget(prepared->hang_messages, key);
}
