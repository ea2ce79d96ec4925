/* The text of a call to the solver. What the reader takes must not upset the solver. */
#include <stdlib.h>
#include <string.h>

#include "sim/solve/host/session.h"
#include "tests/fuzz/support.h"

/* Wide arithmetic would only be slow. */
enum { MOST_BITS = 1024 };

static void take_thrice(arena *a, const parsed_message *m) {
  constraint_solver *solver = solver_create((solver_effort){1 << 12, 1 << 14});
  solver_session session = {0};
  uint32_t *arguments = arena_new(a, uint32_t, m->argument_limbs + 1);
  uint32_t value[MOST_BITS / 32];
  const parsed_message *solve = parsed_read(a, "solve", &(taro_error){0});
  for (uint32_t round = 0; round < 3; round++) {
    for (uint32_t i = 0; i < m->argument_count; i++)
      arguments[m->values[m->arguments[i]].index] = (round + i) % 2;
    for (int is_own = 1; is_own >= 0; is_own--) {
      session_reply reply = session_take(&session, solver, is_own ? m : solve, arguments);
      arrfree(reply.conflict);
    }
    for (uint32_t i = 0; i < m->listed_count; i++)
      session_value(&session, m, m->listed[i], arguments, value);
  }
  session_free(&session);
  solver_destroy(solver);
}

bool fuzz_read(const uint8_t *data, size_t size, taro_error *error) {
  arena a = {0};
  const parsed_message *m = parsed_read(&a, arena_copy(&a, data, size), error);
  uint64_t bits = 0;
  for (node_id id = 1; m && id < m->value_count; id++)
    bits += m->values[id].width;
  if (m && bits <= MOST_BITS)
    take_thrice(&a, m);
  arena_free(&a);
  return m;
}
