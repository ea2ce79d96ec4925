/* A lane's *trail* tells what taro-sim has chosen where IEEE 1800 allows any choice: the solution
 * of each `randomize`, seeded draws, and the order in which threads take their turns. Only a design
 * that is imported for `compare` leaves one.
 *
 * Each record is a line that starts with TRAIL_MARK, anywhere in the lane's text. Then come a
 * letter and numbers in hex:
 *
 *     S TICK THREAD PARENT SITE   a thread's turn from its start. PARENT has forked it, or is 0
 *     T TICK THREAD               a later turn
 *     R TICK SITE SOLVED          a call of randomize. If it has a solution, its values follow
 *     V TICK VALUE                a random vector, or the size of a queue or a dynamic array
 *     D TICK SITE COUNT VALUE     a draw of mix.h that a generator has made after $urandom(seed)
 *
 * Values go by member: a parent class's first, static ones last, and an array's from its lowest
 * index or key. Those whose rand_mode is off are left out. */
#ifndef TARO_NETLIST_VARIATION_TRAIL_H
#define TARO_NETLIST_VARIATION_TRAIL_H

#include <string.h>

#include "sim/netlist/mix.h"

#define TRAIL_MARK "\036tr\036"

static inline uint32_t trail_site(const char *file, uint32_t line) {
  return mix_site(file ? basename(file) : "", line);
}

#endif
