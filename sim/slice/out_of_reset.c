/* Makes a network for the steps in which no reset is active.
 *
 * An asynchronous reset masks each of its flops before the clock's edge and again after it, which
 * is two LUTs in every three that a plain flop takes. A reset is recognised by what it does: it
 * masks a large share of all flops. A wrong guess costs only time, since the network checks it. */
#include "sim/slice/network.h"

enum { LEAST_FLOPS = 256, ENOUGH_FLOPS = 2000, LEAST_SHARE = 16 };

/* For each literal, how many flops' present or next values are ANDed with it. */
static uint32_t *count_masks(const network *w, uint32_t *flops, arena *a) {
  const uint32_t *reads = network_count_reads(w, a);
  uint32_t *masks = arena_new(a, uint32_t, 2 * arrlenu(w->gates));
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    bool is_update = w->gates[id].kind == GATE_UPDATE;
    uint32_t mask = is_update ? network_args(w, id)[0] >> 1 : id;
    const literal *args = network_args(w, mask);
    *flops += is_update;
    for (int i = 0; w->gates[mask].kind == GATE_AND && i < 2; i++)
      masks[args[i]] +=
          is_update || (w->gates[args[!i] >> 1].kind == GATE_FLOP && reads[args[!i] >> 1] == 1);
  }
  return masks;
}

static literal rebuild(network *to, const network *w, uint32_t id, const literal *moved) {
  literal args[3] = {0};
  for (uint32_t i = 0; i < w->gates[id].reads && i < 3; i++)
    args[i] = literal_moved(moved, network_args(w, id)[i]);
  switch (w->gates[id].kind) {
  case GATE_AND:
    return network_and(to, args[0], args[1]);
  case GATE_XOR:
    return network_xor(to, args[0], args[1]);
  case GATE_MUX:
    return network_mux(to, args[0], args[1], args[2]);
  default:
    return network_copy(to, w, id, moved);
  }
}

/* A word task does not run in a lane whose guesses have failed, since one of them may be the test
 * that keeps its address in bounds. */
static literal rebuild_task(network *to, const network *w, uint32_t id, const literal *moved,
                            literal fails) {
  literal enable = network_and(to, literal_moved(moved, network_args(w, id)[0]), fails ^ 1);
  literal task = network_copy(to, w, id, moved);
  to->args[to->gates[task >> 1].first] = enable;
  return task;
}

static void add_sinks(network *to, const network *w, literal fails, literal *moved) {
  literal check =
      network_add(to, (gate){GATE_CHECK, .is_sink = true, .count = 1, .reads = 1}, &fails);
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    if (!w->gates[id].is_sink)
      continue;
    moved[id] = network_copy(to, w, id, moved);
    if (w->gates[id].kind == GATE_WORD_TASK) {
      arrput(to->args, check);
      arrlast(to->gates).count++;
    }
  }
}

bool network_out_of_reset(const network *w, network *to) {
  arena scratch = {0};
  uint32_t flops = 0;
  const uint32_t *masks = count_masks(w, &flops, &scratch);
  uint32_t least = flops / LEAST_SHARE > LEAST_FLOPS ? flops / LEAST_SHARE : LEAST_FLOPS;
  least = least < ENOUGH_FLOPS ? least : ENOUGH_FLOPS;
  literal *moved = arena_new(&scratch, literal, array_count(w->gates));
  literal fails = LITERAL_ZERO;
  literal *doubts = NULL; /* guesses that wait to join `fails`: a task's bits must follow it */
  *to = network_create();
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    while (array_count(doubts) && w->gates[id].kind != GATE_GIVEN)
      fails = network_or(to, fails, arrpop(doubts));
    if (w->gates[id].is_sink)
      continue;
    moved[id] = w->gates[id].kind == GATE_WORD_TASK ? rebuild_task(to, w, id, moved, fails)
                                                    : rebuild(to, w, id, moved);
    literal level = masks[2 * id] > masks[2 * id + 1];
    if (masks[2 * id + !level] >= least) {
      arrput(doubts, moved[id] ^ level);
      moved[id] = level;
    }
  }
  arrfree(doubts); /* it is empty, since the last gate is a sink */
  if (fails > LITERAL_ONE) {
    add_sinks(to, w, fails, moved);
    network_sweep(to);
  }
  uint32_t count = array_count(w->gates);
  bool pays = fails > LITERAL_ONE && array_count(to->gates) < count - count / LEAST_SHARE;
  if (!pays)
    network_destroy(to);
  arena_free(&scratch);
  return pays;
}
