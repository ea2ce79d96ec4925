#include "sim/campaign/more_room.h"

#include <string.h>

#include "sim/campaign/shortcuts.h"
#include "sim/run/growth.h"

static bool has_bit(const site_choice *choice, const site_piece *piece, const fault_site *site,
                    uint64_t bit) {
  const fault_site *own = &choice->table->sites[piece->site].site;
  return bit - piece->first < piece->count && strcmp(own->name, site->name) == 0 &&
         strcmp(own->instance, site->instance) == 0;
}

/* The import may lay out its states in another way, and an array of strings has wider words. */
static bool aim_again(campaign *c, const site_choice *choice, trial *t, taro_error *error) {
  fault f = c->findings->faults[t->subject].fault;
  const fault_site *site = &c->findings->sites[f.site];
  array_each (piece, choice->pieces) {
    const fault_site *own = &choice->table->sites[piece->site].site;
    fault moved = f;
    moved.bit = f.bit / site->width * own->width + f.bit % site->width;
    if (has_bit(choice, piece, site, moved.bit)) {
      strike_encode(choice, piece, &moved, t->limbs);
      return true;
    }
  }
  return error_set(error, TARO_BAD_INPUT, "it would have no site %s.%s", site->instance,
                   site->name);
}

static bool vary_again(campaign *c, varied_design *v, taro_error *error) {
  if (!(c->of_mutants ? mutants_import(c, v, error)
                      : varied_add_faults(v, &c->settings, c->flips, error)))
    return false;
  array_each (t, v->variation.strikes ? c->trials : NULL)
    if (c->outcomes[t - c->trials].kind == OUTCOME_OPEN && t->subject != NO_INDEX &&
        !aim_again(c, &v->variation.strikes->choice, t, error))
      return false;
  return true;
}

bool more_room_for_trials(campaign *c, taro_error *error) {
  design *grown = growth_import(c->varied.plain, c->sim->bound.design, &c->outgrown, error);
  outgrowth_free(&c->outgrown);
  if (!grown)
    return false;
  shortcuts_free(c);
  c->window = 0;
  taro_sim_destroy(c->sim);
  c->sim = NULL;
  more_room_free(c);
  c->grown = grown;
  c->roomier = varied_begin(grown, PURPOSE_CAMPAIGN);
  return vary_again(c, &c->roomier, error) &&
         (c->sim = campaign_create_sim(c, &c->roomier, PURPOSE_CAMPAIGN, error));
}

void more_room_free(campaign *c) {
  varied_end(&c->roomier);
  design_destroy(c->grown);
}
