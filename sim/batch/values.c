/* Gets and sets the signals and memories of a batch's lanes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/batch/steered.h"
#include "sim/bind/expose.h"

/* A caller's array, and what it is for. */
typedef struct {
  taro_batch *handle;
  exposure of;
  uint32_t *values;
  size_t stride; /* from one lane's limbs to the next's; 0 if all lanes take the same */
} exchange;

static bool find(exchange *x, const char *name, bool is_memory, taro_access access,
                 taro_error *error) {
  if (!steered_check(x->handle, error) || !expose_find(&x->handle->sim->bound, name, &x->of, error))
    return false;
  if (is_memory != (x->of.extent.depth > 0))
    return error_set(error, TARO_BAD_INPUT, "%s is a %s", name,
                     is_memory ? "signal: use taro_batch_get or taro_batch_set"
                               : "memory: use taro_batch_read or taro_batch_write");
  return x->of.access >= access ||
         error_set(error, TARO_BAD_INPUT, "%s was not exposed with TARO_GET_AND_SET", name);
}

static bool check_count(exchange *x, uint64_t words, size_t count, bool may_share,
                        taro_error *error) {
  uint64_t lanes = taro_batch_lanes(x->handle);
  bool is_vast = __builtin_mul_overflow(words, x->of.extent.limbs, &x->stride);
  if (!is_vast && count % lanes == 0 && count / lanes == x->stride)
    return true;
  if (!is_vast && may_share && count == x->stride) {
    x->stride = 0;
    return true;
  }
  return error_set(error, TARO_BAD_INPUT,
                   "the array for %s has %zu limbs, and not %" PRIu64 " lanes x %" PRIu64
                   " words x %u limbs",
                   x->of.name, count, lanes, words, x->of.extent.limbs);
}

static bool check_width(const exchange *x, size_t count, taro_error *error) {
  taro_extent extent = x->of.extent;
  for (size_t i = extent.limbs - 1; extent.width % 32 && i < count; i += extent.limbs)
    if (x->values[i] >> extent.width % 32)
      return error_set(error, TARO_BAD_INPUT, "a value for lane %zu does not fit the %u bits of %s",
                       x->stride ? i / x->stride : 0, extent.width, x->of.name);
  return true;
}

/* Takes an access for all lanes, without their number. */
static bool access_batches(taro_batch *handle, lane_access a, taro_error *error) {
  each_batch (b, handle) {
    a.lanes = b->count;
    if (!steering(handle)->access(b->storage, &a, error)) {
      handle->spoiled = a.kind == ACCESS_WRITE;
      return false;
    }
    a.values += a.lanes * a.stride;
  }
  return true;
}

static void copy_bits(uint32_t *to, uint32_t to_bit, const uint32_t *from, uint32_t from_bit,
                      uint32_t width) {
  for (uint32_t done = 0, some = 0; done < width; done += some, to_bit += some, from_bit += some) {
    uint32_t room = 32 - (to_bit % 32 > from_bit % 32 ? to_bit % 32 : from_bit % 32);
    some = room < width - done ? room : width - done;
    uint32_t mask = (uint32_t)((UINT64_C(1) << some) - 1) << to_bit % 32;
    uint32_t bits = from[from_bit / 32] >> from_bit % 32 << to_bit % 32;
    to[to_bit / 32] = (to[to_bit / 32] & ~mask) | (bits & mask);
  }
}

static bool exchange_field(const exchange *x, const register_field *p, bool sets,
                           taro_error *error) {
  uint64_t lanes = taro_batch_lanes(x->handle);
  uint32_t limbs = limb_count(x->handle->sim->bound.netlist->states[p->state].width);
  lane_access a = {ACCESS_READ, .index = p->state, .limbs = limbs, .words = 1, .stride = limbs};
  a.values = malloc(lanes * limbs * sizeof *a.values);
  if (!a.values)
    return error_set(error, TARO_MACHINE, "out of memory for the values of %s", x->of.name);
  bool ok = access_batches(x->handle, a, error);
  for (uint64_t lane = 0; ok && lane < lanes; lane++) {
    uint32_t *value = x->values + lane * x->stride;
    if (sets)
      copy_bits(steer_word(&a, lane, 0), p->lsb, value, p->at, p->width);
    else
      copy_bits(value, p->at, steer_word(&a, lane, 0), p->lsb, p->width);
  }
  a.kind = ACCESS_WRITE;
  ok = ok && (!sets || access_batches(x->handle, a, error));
  free(a.values);
  return ok;
}

static bool exchange_fields(const exchange *x, bool sets, taro_error *error) {
  for (uint32_t i = 0; i < x->of.field_count; i++)
    if (!exchange_field(x, &x->of.fields[i], sets, error))
      return false;
  return true;
}

static bool get_sampled(const exchange *x, taro_error *error) {
  uint32_t *value = x->values;
  each_batch (b, x->handle)
    for (uint32_t lane = 0; lane < b->count; lane++) {
      if (!batch_reported_end(b, lane).cycles && !b->is_closed[lane])
        return error_set(error, TARO_BAD_INPUT,
                         "%s is sampled as a cycle ends, and lane %" PRIu64 " has not run one",
                         x->of.name, b->orders[lane].index);
      for (uint32_t limb = 0; limb < x->of.extent.limbs; limb++)
        *value++ = *steered_report(b, x->of.row + limb, lane);
    }
  return true;
}

bool taro_batch_get(taro_batch *handle, const char *name, uint32_t *values, size_t count,
                    taro_error *error) {
  exchange x = {handle, .values = values};
  if (!find(&x, name, false, TARO_GET, error) || !check_count(&x, 1, count, false, error))
    return false;
  if (x.of.row)
    return get_sampled(&x, error);
  memset(values, 0, count * sizeof *values);
  return exchange_fields(&x, false, error);
}

static bool override(const exchange *x, uint32_t on, taro_error *error) {
  lane_access a = {ACCESS_WRITE, .index = x->of.override_state, .limbs = 1, .words = 1,
                   .values = &on};
  return access_batches(x->handle, a, error);
}

bool taro_batch_set(taro_batch *handle, const char *name, const uint32_t *values, size_t count,
                    taro_error *error) {
  exchange x = {handle, .values = (uint32_t *)values};
  return find(&x, name, false, TARO_GET_AND_SET, error) && check_count(&x, 1, count, true, error) &&
         check_width(&x, count, error) && exchange_fields(&x, true, error) &&
         (x.of.override_state == NO_INDEX || override(&x, 1, error));
}

bool taro_batch_release(taro_batch *handle, const char *input, taro_error *error) {
  exchange x = {.handle = handle};
  if (!find(&x, input, false, TARO_GET_AND_SET, error))
    return false;
  if (x.of.override_state == NO_INDEX)
    return error_set(error, TARO_BAD_INPUT, "%s is a register, and only an input is released",
                     input);
  return override(&x, 0, error);
}

static bool check_range(const exchange *x, uint64_t address, uint64_t words, taro_error *error) {
  uint64_t depth = x->of.extent.depth;
  return (address <= depth && words <= depth - address) ||
         error_set(error, TARO_BAD_INPUT,
                   "%s has %" PRIu64 " words, and %" PRIu64 " from address %" PRIu64
                   " would pass its end",
                   x->of.name, depth, words, address);
}

static bool access_memory(const exchange *x, access_kind kind, uint64_t address, uint64_t words,
                          taro_error *error) {
  lane_access a = {kind,    true,  x->of.memory,        x->of.extent.limbs,
                   address, words, .values = x->values, .stride = x->stride};
  return !words || access_batches(x->handle, a, error);
}

bool taro_batch_read(taro_batch *handle, const char *name, uint64_t address, uint64_t words,
                     uint32_t *values, size_t count, taro_error *error) {
  exchange x = {handle, .values = values};
  return find(&x, name, true, TARO_GET, error) && check_range(&x, address, words, error) &&
         check_count(&x, words, count, false, error) &&
         access_memory(&x, ACCESS_READ, address, words, error);
}

bool taro_batch_write(taro_batch *handle, const char *name, uint64_t address, uint64_t words,
                      const uint32_t *values, size_t count, taro_error *error) {
  exchange x = {handle, .values = (uint32_t *)values};
  return find(&x, name, true, TARO_GET_AND_SET, error) && check_range(&x, address, words, error) &&
         check_count(&x, words, count, true, error) && check_width(&x, count, error) &&
         access_memory(&x, ACCESS_TRY, address, words, error) &&
         access_memory(&x, ACCESS_WRITE, address, words, error);
}
