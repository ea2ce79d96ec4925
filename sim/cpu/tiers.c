/* A cached kernel is used at once. So is a new one, if the lanes are many or interpreting is known
 * to take longer than compiling. Any other run is interpreted, and the compiler starts beside it
 * once it has cost half of what compiling will. If the run ends first, the next one compiles at
 * once, or else a run that is repeated would begin that work each time and never finish it. */
#include "sim/cpu/tiers.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/base/process.h"

/* In seconds of one core, from VeeR-EH1 on an EPYC. */
#define COMPILE_START 0.1
#define COMPILE_BYTE 5e-6
#define INTERPRETED_OPERATION 1e-9

/* Pieces compile side by side, and then take less time than they cost. This lies between the two,
 * so that neither a run's time nor its load on a shared machine is far from the least. */
static double compile_seconds(const tiers *t) {
  const kernel_source *source = &t->recipe.source;
  return (COMPILE_START + COMPILE_BYTE * (double)strlen(source->text)) /
         sqrt(fmin(t->threads, pieces_count(source)));
}

static bool compiles_at_once(const tiers *t, const backend_request *request) {
  if (t->choice != TIER_CHEAPER)
    return t->choice != TIER_INTERPRETED;
  double interpreting = request->lane_cycles * t->recipe.flat.operations * INTERPRETED_OPERATION;
  return t->compiler.entry.code || t->wanted.code || request->lanes > BACKEND_FEW_LANES ||
         interpreting > compile_seconds(t);
}

static bool load(tiers *t, pieces_options options, taro_error *error) {
  t->library = cpu_compiler_load(&t->compiler, &t->recipe.source, options, error);
  if (!t->library)
    return false;
  if (*(const unsigned *)dlsym(t->library, "taro_tile_lanes") != t->machine.tile_lanes)
    return error_set(error, TARO_MACHINE, "cc compiled for other vectors than its macros name");
  t->entry = (cpu_entry *)dlsym(t->library, "taro_evaluate");
  return true;
}

static bool look_in_cache(tiers *t, taro_error *error) {
  const kernel_source *source = &t->recipe.source;
  return cpu_compiler_find(&t->compiler, source, error) &&
         cache_find(&t->compiler.arena, "a wanted kernel", t->compiler.entry.path, &t->wanted,
                    error);
}

bool tiers_open(tiers *t, backend *owner, const backend_request *request, taro_error *error) {
  t->owner = owner;
  t->choice = request->tier;
  t->threads = request->compiling.threads ?: process_cores();
  t->patience = INFINITY;
  bool has_compiler = cpu_compiler_open(&t->compiler, error);
  if (!has_compiler && !(t->compiler.is_missing && t->choice == TIER_CHEAPER))
    return false;
  bool is_scalar = request->scalar || !has_compiler;
  if (!recipe_find(request, is_scalar ? TARGET_SCALAR : TARGET_CPU, &t->recipe, error) ||
      (has_compiler && !look_in_cache(t, error)))
    return false;
  t->machine = (flat_machine){&t->recipe, is_scalar ? 1 : t->compiler.vector_lanes,
                              window_stimulus_rows(request->netlist, request->binding)};
  const char *description = "interpreted, since there is no C compiler";
  if (has_compiler && compiles_at_once(t, request)) {
    owner->cached = t->compiler.entry.code != NULL;
    if (!load(t, request->compiling, error))
      return false;
    description = dlsym(t->library, "taro_instructions");
  } else if (has_compiler) {
    t->patience = t->choice == TIER_CHEAPER ? compile_seconds(t) / 2 : INFINITY;
    description = "interpreted until compiling pays";
  }
  snprintf(owner->description, sizeof owner->description, "%s", description);
  return true;
}

static void *compile_beside(void *argument) {
  tiers *t = argument;
  t->compiler.stop = &t->stops;
  if (!load(t, (pieces_options){.threads = t->threads}, &t->failure)) {
    error_prefix(&t->failure, "the run was interpreted, which is slow, since it has no kernel: ");
    t->owner->warning = t->failure.message;
  }
  return NULL;
}

void tiers_evaluate(tiers *t, uint32_t **slots, const kernel_window *launch) {
  cpu_entry *entry = t->entry;
  if (entry && (t->choice != TIER_ALTERNATE || t->launches++ % 2)) {
    entry(launch);
    return;
  }
  const uint32_t *first = t->recipe.flat.slots;
  if (!*slots)
    memcpy(arraddnptr(*slots, arrlenu(first)), first, arrlenu(first) * sizeof *first);
  double start = clock_seconds();
  flat_evaluate(&t->machine, *slots, launch);
  atomic_fetch_add(&t->interpreted_nanoseconds, (uint64_t)((clock_seconds() - start) * 1e9));
  if ((double)t->interpreted_nanoseconds * 1e-9 > t->patience &&
      !atomic_exchange(&t->has_begun, true))
    t->has_thread = pthread_create(&t->thread, NULL, compile_beside, t) == 0;
}

void tiers_close(tiers *t) {
  bool is_compiling = t->has_thread && !t->entry && !t->owner->warning;
  t->stops = true;
  if (t->has_thread)
    pthread_join(t->thread, NULL);
  if (is_compiling)
    cache_store(&t->wanted, "wanted", strlen("wanted"), &(taro_error){0});
  if (t->library)
    dlclose(t->library);
  cpu_compiler_close(&t->compiler);
  recipe_free(&t->recipe);
}
