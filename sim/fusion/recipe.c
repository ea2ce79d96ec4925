/* In the cache, a recipe is its own bytes and then each of its arrays, after that array's size. */
#include "sim/fusion/recipe.h"

#include <stdlib.h>

#include "sim/fusion/bytecode.h"
#include "sim/fusion/cache.h"
#include "sim/fusion/source.h"

/* A smaller design is planned in a few hundredths of a second. */
enum { FEWEST_NODES = 4096 };

#define RECIPE_ARRAYS(X)                                                                           \
  X(layout.states)                                                                                 \
  X(layout.memories)                                                                               \
  X(source.starts) X(bytecode) X(flat.code) X(flat.slots) X(profile.domains) X(profile.texts)

static uint32_t add_text(profile_key *key, const char *text) {
  uint32_t offset = array_count(key->texts);
  array_append(&key->texts, text, strlen(text) + 1);
  return offset;
}

static profile_key describe_domains(const plan *p) {
  const step *s = p->step;
  profile_key key = {.variant_count = step_is_by_trigger(s) ? s->variant_count : 0,
                     .busiest = s->busiest};
  for (uint32_t i = 0; i < key.variant_count; i++) {
    key.variants[i] = s->variants[i];
    key.costs[i] = form_step_cost(p, i);
  }
  array_each (d, s->domains) {
    uint32_t name = add_text(&key, d->name);
    uint32_t file = add_text(&key, d->at.file ?: "");
    arrput(key.domains,
           ((profile_domain){name, file, d->at.line, d->size, d->variant, d->cause, d->is_clock}));
  }
  return key;
}

static bool make(const backend_request *request, kernel_target target, recipe *r,
                 taro_error *error) {
  plan *p = source_plan(request, target, error);
  if (!p)
    return false;
  const tiling *t = p->tiling;
  *r = (recipe){lane_layout_of(p),
                source_generate(p, target),
                bytecode_encode(p),
                .nodes = array_count(p->step->logic->nodes),
                .is_bounded = !step_is_by_trigger(p->step),
                .parked_bytes = p->parked_words * GPU_TILE_LANES * sizeof(uint32_t)};
  if (t)
    r->tile = (recipe_tile){t->limits.parts,
                            t->warps,
                            t->slots,
                            t->limits.blocks,
                            t->limits.parts ? tiling_tiles_at_once(t) : 1,
                            bytecode_scratch(p)};
  if (target != TARGET_GPU)
    r->flat = flat_encode(p);
  array_each (x, p->step->logic->nodes)
    r->is_bounded &= !step_is_wide_op(x);
  r->profile = describe_domains(p);
  snprintf(r->why, sizeof r->why, "%s", p->why);
  plan_destroy(p);
  return true;
}

static void append(char **bytes, const void *array, size_t size) {
  array_append(bytes, &size, sizeof size);
  array_append(bytes, array, size);
}

static bool store(const recipe *r, cache_entry *entry, taro_error *error) {
  char *bytes = NULL;
  array_append(&bytes, r, sizeof *r);
#define X(field) append(&bytes, r->field, arrlenu(r->field) * sizeof *r->field);
  RECIPE_ARRAYS(X)
#undef X
  array_append(&bytes, r->source.text, strlen(r->source.text) + 1);
  bool ok = cache_store(entry, bytes, arrlenu(bytes), error);
  arrfree(bytes);
  return ok;
}

/* The entry has passed its checksum, and its key names this build. */
static void load(recipe *r, const char *at) {
  memcpy(r, at, sizeof *r);
  at += sizeof *r;
  size_t size = 0;
#define X(field)                                                                                   \
  memcpy(&size, at, sizeof size);                                                                  \
  r->field = NULL;                                                                                 \
  if (size)                                                                                        \
    memcpy(arraddnptr(r->field, size / sizeof *r->field), at + sizeof size, size);                 \
  at += sizeof size + size;
  RECIPE_ARRAYS(X)
#undef X
  r->source.text = memory_checked(strdup(at));
}

static bool find(const backend_request *request, kernel_target target, recipe *r,
                 taro_error *error) {
  if (array_count(request->netlist->nodes) < FEWEST_NODES)
    return make(request, target, r, error);
  arena scratch = {0};
  digest key = recipe_key(request, target);
  cache_entry entry;
  bool ok = cache_find(&scratch, "a recipe", digest_text(&scratch, &key), &entry, error);
  if (ok && entry.code)
    load(r, entry.code);
  else if (ok)
    ok = make(request, target, r, error) && store(r, &entry, error);
  arena_free(&scratch);
  return ok;
}

bool recipe_find(const backend_request *request, kernel_target target, recipe *r,
                 taro_error *error) {
  if (!find(request, target, r, error))
    return false;
  array_each (x, r->layout.states)
    if (x->role.kind == ROLE_PROBED) {
      x->has_initial = true;
      x->initial = (uint32_t)(request->binding->probed_cycles >> 32 * x->role.limb);
    }
  return true;
}

void recipe_free(recipe *r) {
  lane_layout_free(&r->layout);
  pieces_free(&r->source);
  arrfree(r->bytecode);
  flat_free(&r->flat);
  arrfree(r->profile.domains);
  arrfree(r->profile.texts);
}
