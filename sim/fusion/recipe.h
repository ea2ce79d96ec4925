/* A recipe: all that a back end needs of a plan. Planning a large design takes many seconds, so
 * recipes are cached beside the kernels. */
#ifndef TARO_FUSION_RECIPE_H
#define TARO_FUSION_RECIPE_H

#include "sim/backend/backend.h"
#include "sim/backend/lane_layout.h"
#include "sim/backend/profile.h"
#include "sim/base/digest.h"
#include "sim/fusion/flat.h"

/* Of the sliced form; zero in word form. See `tiling`. */
typedef struct {
  uint32_t parts, warps, slots, blocks;
  uint32_t tiles_at_once; /* on a multiprocessor */
  uint64_t scratch;       /* see bytecode_scratch */
} recipe_tile;

/* Arrays are stb_ds arrays. */
typedef struct {
  lane_layout layout;
  kernel_source source;
  uint32_t *bytecode; /* NULL in word form */
  recipe_tile tile;
  flat_program flat; /* empty for the GPU */
  profile_key profile;
  uint32_t parked_bytes; /* the shared memory of a warp in word form: see park.c */
  uint32_t nodes;        /* of the step */
  bool is_bounded;       /* a cycle takes one step, which has no wide operation */
  char why[128];         /* see plan.why */
} recipe;

bool recipe_find(const backend_request *request, kernel_target target, recipe *r,
                 taro_error *error);
void recipe_free(recipe *r);

/* Of everything that the plan depends on, this build included. */
digest recipe_key(const backend_request *request, kernel_target target);

#endif
