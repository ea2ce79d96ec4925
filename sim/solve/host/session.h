/* A lane's problem, from the message that begins it until the next that does. It holds only the
 * messages and the last solution, so it is small and easily copied. */
#ifndef TARO_SOLVE_HOST_SESSION_H
#define TARO_SOLVE_HOST_SESSION_H

#include "sim/solve/host/solver.h"
#include "sim/solve/parsed.h"

enum { SESSION_MOST_ROUNDS = 1000 }; /* of other sizes to try */

/* A named value, whose limbs lie in an array beside it. */
typedef struct {
  digest name;
  uint32_t width, first;
} named_value;

/* A zeroed one is empty. Its arrays are stb_ds arrays. The messages must outlive it. */
typedef struct {
  uint64_t seed, solves;
  struct logged_message {
    const parsed_message *message;
    uint32_t first; /* in `arguments` */
  } * log;
  uint32_t *arguments;
  uint64_t size; /* of the messages so far, in limbs of their values */

  /* Each ORDER_KEEP that follows a solution starts a tier: here, how much came before it. */
  struct keep_tier {
    uint32_t messages, sizes;
    uint64_t size;
  } * tiers;
  bool is_keeping; /* nothing has been solved since the last began */
  named_value *kept;
  named_value *refused; /* lists of sizes that have no solution, each ended by a width of 0 */
  uint32_t *size_limbs; /* of both */
  uint32_t rounds;

  bool has_solution;
  named_value *solution; /* sorted by name */
  uint32_t *solution_limbs;
} solver_session;

void session_copy(solver_session *to, const solver_session *from);
void session_free(solver_session *s);

typedef enum { STATUS_NO_SOLUTION, STATUS_SOLVED, STATUS_OTHER_SIZES } session_status;

typedef struct {
  session_status status; /* without ORDER_SOLVE: whether the last one found a solution */
  const char *failure;   /* why the solver cannot tell, or NULL. Only ORDER_SOLVE sets it */
  bool warns;
  const char **conflict; /* stb_ds, for the caller to free: the names for that warning */
} session_reply;

/* Whether taking the message needs a solver. */
static inline bool session_solves(const parsed_message *m) {
  return m->order == ORDER_SOLVE || m->order == ORDER_EXPLAIN;
}

session_reply session_take(solver_session *s, constraint_solver *solver, const parsed_message *m,
                           const uint32_t *arguments);

/* Sets the limbs of one of a message's unknowns to its value in the last solution. One that no
 * clause has named is as random as any other. */
void session_value(const solver_session *s, const parsed_message *m, node_id unknown_value,
                   const uint32_t *arguments, uint32_t *limbs);

#endif
