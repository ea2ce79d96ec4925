/* A lane's side of a script. */
#include "sim/interp/script.h"

static image_base base_of(const script_view *view) {
  return (image_base){view->values, view->drawn};
}

void script_start(const script *s, image *overlay, uint64_t seed) {
  image_restart(overlay, base_of(s->views), seed);
  image_assign_states(overlay, s->views->values);
}

/* Shared statements may have written over a word that the overlay holds. */
static void refresh_word(image *overlay, const script_view *view, struct script_rewritten where,
                         uint64_t address) {
  const memory *m = &image_netlist(overlay)->memories[where.memory];
  const uint32_t *flips = image_peek(view->flips, where.memory, address);
  const uint32_t *shared = image_peek(view->values, where.memory, address);
  uint32_t *word = image_word(overlay, where.memory, address), any = 0;
  for (uint32_t i = 0; i < limb_count(m->width); i++) {
    uint32_t own = script_unknown_bits(m, flips, where.is_scattered, i);
    word[i] = (word[i] & own) | ((shared ? shared[i] : 0) & ~own);
    any |= own;
  }
  if (!any)
    image_drop(overlay, where.memory, address);
}

static void take_view(image *overlay, const script_view *view) {
  image_extent *held = NULL;
  image_rebase(overlay, base_of(view));
  array_each (where, view->rewritten) {
    array_clear(held);
    image_list(overlay, where->memory, &held);
    array_each (e, held)
      for (uint64_t i = 0; i < e->words; i++)
        refresh_word(overlay, view, *where, e->address + i);
  }
  arrfree(held);
}

static void take_word(image *overlay, const script_line *line, const uint32_t *limbs) {
  uint32_t *word = image_word(overlay, line->index, line->address);
  for (size_t i = 0; i < limb_count(image_netlist(overlay)->memories[line->index].width); i++)
    word[i] = (word[i] & limbs[2 * i]) | limbs[2 * i + 1];
}

bool script_play(const script *s, machine *m, procedure *p, taro_error *error) {
  const netlist *n = image_netlist(p->image);
  array_each (line, s->lines) {
    const uint32_t *limbs = s->limbs + line->limbs;
    switch (line->action) {
    case SCRIPT_RUN:
      p->next = line->index;
      if (!procedure_run(m, p, line->first, line->end, error))
        return false;
      if (p->outcome.failed)
        return true;
      break;
    case SCRIPT_STATE:
      memcpy(image_state(p->image, line->index), limbs,
             limb_count(n->states[line->index].width) * sizeof *limbs);
      break;
    case SCRIPT_WORD:
      take_word(p->image, line, limbs);
      break;
    case SCRIPT_VIEW:
      take_view(p->image, &s->views[line->index]);
      break;
    case SCRIPT_EFFECT:
      p->host->take_effect(p->host->context, line->index, limbs);
      break;
    case SCRIPT_FILE:
      p->outcome.failed = !p->host->take_shared_file(p->host->context);
      if (p->outcome.failed)
        return true;
      break;
    case SCRIPT_CALLS:
      p->host->take_shared_calls(p->host->context);
      break;
    }
  }
  return true;
}
