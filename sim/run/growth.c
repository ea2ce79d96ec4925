#include "sim/run/growth.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/frontend/frontend.h"
#include "sim/run/room_memory.h"

/* ---- Designs ---- */

static int compare_rooms(const void *a, const void *b) {
  const struct room *x = a, *y = b;
  return (int)x->kind - (int)y->kind ?: strcmp(x->name, y->name);
}

static bool is_granted(const struct room *wishes, const struct room *wish) {
  return room_wished(wishes, &(struct room){wish->kind, wish->name, 0}) >= wish->size;
}

static void add_wish(struct room **wishes, struct room wish) {
  array_each (known, *wishes)
    if (compare_rooms(known, &wish) == 0) {
      known->size = wish.size > known->size ? wish.size : known->size;
      return;
    }
  arrput(*wishes, wish);
}

/* They are sorted, so that the import's cache knows them whichever lane came first. NULL if the
 * design has been given those sizes before, and so a further import would change nothing. */
static struct room *wish_for_more(const design *ran, const outgrowth *account, taro_error *error) {
  struct room *wishes = NULL;
  bool is_more = false;
  array_each (wish, ran->wished_rooms)
    arrput(wishes, *wish);
  array_each (index, account->rooms) {
    struct room wish = ran->rooms[*index - 1];
    wish.size = room_grown(&wish);
    is_more |= !is_granted(wishes, &wish);
    add_wish(&wishes, wish);
  }
  if (is_more) {
    qsort(wishes, arrlenu(wishes), sizeof *wishes, compare_rooms);
    return wishes;
  }
  arrfree(wishes);
  error_set(error, TARO_BAD_INPUT, "the import does not heed the size that it is given");
  return NULL;
}

/* Results, testbenches, choices of signals and sums of coverage are laid out by these. */
static bool check_alike(const netlist *plain, netlist *grown, taro_error *error) {
  bool is_alike = arrlenu(plain->outputs) == arrlenu(grown->outputs) &&
                  arrlenu(plain->signals) == arrlenu(grown->signals) &&
                  arrlenu(plain->cover_points) == arrlenu(grown->cover_points);
  for (size_t i = 0; is_alike && i < arrlenu(plain->outputs); i++)
    is_alike = netlist_width(plain, plain->outputs[i].value) ==
               netlist_width(grown, grown->outputs[i].value);
  for (size_t i = 0; is_alike && i < arrlenu(plain->cover_points); i++)
    is_alike = netlist_width(plain, plain->cover_points[i].value) ==
               netlist_width(grown, grown->cover_points[i].value);
  if (!varied_keep_inputs(plain, grown, error))
    return false;
  for (size_t i = 0; is_alike && i < arrlenu(plain->inputs); i++)
    is_alike = plain->inputs[i].width == grown->inputs[i].width;
  return is_alike ||
         error_set(error, TARO_BAD_INPUT, "its ports, signals or coverage points would change");
}

static design *import_with(const design *plain, struct room *wishes, taro_error *error) {
  design *grown = frontend_vary(plain, &(design_variation){.rooms = wishes}, error);
  if (!grown || check_alike(plain->netlist, grown->netlist, error))
    return grown;
  design_destroy(grown);
  return NULL;
}

design *growth_import(const design *plain, const design *ran, const outgrowth *account,
                      taro_error *error) {
  struct room *wishes = wish_for_more(ran, account, error);
  design *grown = wishes ? import_with(plain, wishes, error) : NULL;
  arrfree(wishes);
  return grown;
}

const char *growth_options(arena *a, const design *plain, const design *grown) {
  const char *text = "";
  array_each (wish, grown->wished_rooms)
    if (!is_granted(plain->wished_rooms, wish))
      text = arena_printf(a, "%s %s", text, room_option(a, wish));
  return text;
}

/* ---- Simulations ---- */

bool growth_is_possible(const taro_sim *sim) {
  const design *d = sim->bound.design;
  return d->rooms && d->sources && !design_has_harness(d) && !sim->cannot_grow;
}

static taro_sim *find_roomier(const taro_sim *first, const struct room *wishes) {
  array_each (sim, first->roomier) {
    bool suits = true;
    array_each (wish, wishes)
      suits &= is_granted((*sim)->bound.design->wished_rooms, wish);
    if (suits)
      return *sim;
  }
  return NULL;
}

static taro_sim *provide(taro_sim *first, struct room *wishes, taro_error *error) {
  taro_sim *sim = find_roomier(first, wishes);
  if (sim)
    return sim;
  double start = clock_seconds();
  design *grown = import_with(simulation_plain(first), wishes, error);
  sim = grown ? simulation_create_roomier(first, grown, error) : NULL;
  if (sim && simulation_check_code(sim, error) && simulation_prepare(sim, error)) {
    arrput(first->roomier, sim);
  } else {
    taro_sim_destroy(sim);
    sim = NULL;
  }
  first->facts.compile_seconds += clock_seconds() - start;
  return sim;
}

taro_sim *growth_widen(taro_sim *from, const outgrowth *account) {
  taro_error why;
  struct room *wishes = wish_for_more(from->bound.design, account, &why);
  taro_sim *to = wishes ? provide(from->first, wishes, &why) : NULL;
  arrfree(wishes);
  if (to)
    return to;
  notes_add(&from->first->notes, "warning: the design cannot be given more room: %s", why.message);
  from->cannot_grow = true;
  return from;
}

void growth_move(taro_results *results, const taro_sim *to) {
  const test *old = simulation_of(to->first, results)->bound.tests;
  array_each (span, results->spans)
    span->test = to->bound.tests + (span->test - old);
}

/* It only saves time, so whatever goes wrong, the lanes can start in the first. */
static taro_sim *recall(taro_sim *first, const taro_results *results) {
  if (first->preferred || !growth_is_possible(first))
    return first->preferred ?: first;
  arena scratch = {0};
  struct room *wishes = room_memory_recall(&scratch, first, results);
  first->preferred = wishes ? provide(first, wishes, &(taro_error){0}) : NULL;
  arrfree(wishes);
  arena_free(&scratch);
  return first->preferred ?: first;
}

void growth_remember(taro_sim *roomier, const taro_results *results) {
  if (roomier == roomier->first || roomier == roomier->first->preferred)
    return;
  roomier->first->preferred = roomier;
  room_memory_keep(roomier->first, results, roomier->bound.design->wished_rooms);
}

/* A set-up that is cut short has not read all of its files, and those identify the run. */
taro_sim *growth_start(taro_sim *first, taro_results *results, taro_error *error) {
  taro_sim *sim = recall(first, results);
  if (!simulation_prepare(sim, error))
    return NULL;
  while (growth_is_possible(sim)) {
    outgrowth account = {0};
    array_each (shared, sim->compiled.prepared.setups)
      if (design_can_grow(sim->bound.design, shared->outgrown))
        outgrowth_add_room(&account, shared->outgrown);
    if (!account.rooms)
      break;
    sim = growth_widen(sim, &account);
    outgrowth_free(&account);
  }
  growth_remember(sim, results);
  growth_move(results, sim);
  return sim;
}

/* A caller that compiles ahead may mean to run many sizes, so the others do as the first has. */
bool growth_compile(taro_sim *sim, uint64_t lanes, taro_error *error) {
  taro_sim *first = sim->first;
  bool is_ahead = first->compiled.scheduler && !first->compiled.is_on_demand;
  double before = sim->facts.compile_seconds;
  if (!sim->compiled.scheduler) {
    sim->compiled.lanes = is_ahead ? first->compiled.lanes : lanes;
    sim->compiled.is_on_demand = !is_ahead;
  }
  if (!taro_sim_compile(sim, error))
    return false;
  if (sim == first)
    return true;
  taro_sim_facts shown = sim->facts;
  shown.notes = first->facts.notes;
  shown.compile_seconds += first->facts.compile_seconds - before;
  shown.start_seconds = first->facts.start_seconds ?: shown.start_seconds;
  first->facts = shown;
  return true;
}

bool growth_replay(taro_sim *first, const taro_run *run, taro_results *results,
                   bool (*replay)(taro_sim *sim, const regression *of, void *context,
                                  taro_error *error),
                   void *context, taro_error *error) {
  for (taro_sim *sim = simulation_of(first, results);;) {
    outgrowth account = {0};
    regression of = simulation_regression(sim, run, results);
    of.outgrown = growth_is_possible(sim) ? &account : NULL;
    bool ok = replay(sim, &of, context, error);
    if (ok || !account.rooms) {
      outgrowth_free(&account);
      return ok;
    }
    sim = growth_widen(sim, &account);
    growth_move(results, sim);
    outgrowth_free(&account);
  }
}
