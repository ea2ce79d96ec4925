#include "sim/host/constraints.h"

#include <stdlib.h>

#include "sim/host/serving.h"
#include "sim/solve/host/session.h"

struct constraint_host {
  arena arena;
  const parsed_message **messages; /* for each effect; NULL unless it calls the solver */
  pthread_mutex_t lock;            /* guards `idle` */
  constraint_solver **idle;        /* stb_ds. There are as many as have been at work at once */
};

typedef struct {
  host_state base;
  solver_session session;
} lane_problem;

/* ---- Messages ---- */

/* Bind may have added arguments after the message's own. */
static const char *find_misfit(const netlist *n, const effect *e, const call_signature *signature,
                               const parsed_message *m) {
  bool arguments_fit = m->argument_count <= e->argument_count;
  for (uint32_t i = 0; arguments_fit && i < m->argument_count; i++)
    arguments_fit = m->values[m->arguments[i]].width == netlist_width(n, e->arguments[i].value);
  if (!arguments_fit)
    return "its arguments do not fit its constraints";
  uint32_t values = m->order == ORDER_KEEP ? 0 : m->listed_count;
  if (signature->kind == CALL_CONSTRAIN)
    return values || m->order == ORDER_SOLVE ? "its constraints need a reply" : NULL;
  bool targets_fit = signature->target_count == 1 + values && signature->targets->width == 32;
  for (uint32_t i = 0; targets_fit && i < values; i++)
    targets_fit = m->values[m->listed[i]].width == signature->targets[1 + i].width;
  return targets_fit ? NULL : "its targets do not fit its constraints";
}

static bool read_message(constraint_host *host, const bound_design *bound, size_t index,
                         taro_error *error) {
  const effect *e = &bound->printers[index].effect;
  if (!effect_calls_host(e->kind) || !call_is_solvers(bound->host.calls[index].kind))
    return true;
  const call_signature *signature = &bound->host.calls[index];
  const parsed_message *m = host->messages[index] =
      parsed_read(&host->arena, signature->text, error);
  const char *misfit = m ? find_misfit(bound->netlist, e, signature, m) : NULL;
  if (misfit)
    error_set(error, TARO_BAD_INPUT, "%s", misfit);
  return (m && !misfit) ||
         error_prefix(error, "%s:%u: effect %zu: ", e->at.file ?: "design", e->at.line, index);
}

constraint_host *constraints_open(const bound_design *bound, taro_error *error) {
  constraint_host *host = memory_checked(malloc(sizeof *host));
  *host = (constraint_host){.lock = PTHREAD_MUTEX_INITIALIZER};
  host->messages = arena_new(&host->arena, const parsed_message *, arrlenu(bound->printers));
  for (size_t i = 0; i < arrlenu(bound->printers); i++)
    if (!read_message(host, bound, i, error)) {
      constraints_close(host);
      return NULL;
    }
  return host;
}

void constraints_close(constraint_host *host) {
  array_each (solver, host->idle)
    solver_destroy(*solver);
  arrfree(host->idle);
  arena_free(&host->arena);
  pthread_mutex_destroy(&host->lock);
  free(host);
}

/* ---- Lanes ---- */

static void release(host_state *kept) {
  session_free(&((lane_problem *)kept)->session);
  free(kept);
}

static host_state *copy(const host_state *kept) {
  lane_problem *lane = memory_checked(malloc(sizeof *lane));
  lane->base = *kept;
  session_copy(&lane->session, &((const lane_problem *)kept)->session);
  return &lane->base;
}

static solver_session *session_of(transcript *t) {
  static const lane_problem fresh = {.base = {copy, .release = release}};
  t->problem = t->problem ?: copy(&fresh.base);
  return &((lane_problem *)t->problem)->session;
}

static session_reply take(constraint_host *host, solver_session *session, const parsed_message *m,
                          const uint32_t *arguments) {
  if (!session_solves(m))
    return session_take(session, NULL, m, arguments);
  pthread_mutex_lock(&host->lock);
  constraint_solver *solver = arrlenu(host->idle) ? arrpop(host->idle) : NULL;
  pthread_mutex_unlock(&host->lock);
  solver = solver ?: solver_create(SOLVER_USUAL_EFFORT);
  session_reply reply = session_take(session, solver, m, arguments);
  pthread_mutex_lock(&host->lock);
  arrput(host->idle, solver);
  pthread_mutex_unlock(&host->lock);
  return reply;
}

static void warn(host_call *call, const char **names) {
  arena scratch = {0};
  location at = calls_effect(call)->at;
  const char *line = arena_printf(&scratch, "%s:%u: " TRANSCRIPT_NO_SOLUTION,
                                  at.file ? basename(at.file) : "design", at.line);
  array_each (name, names)
    line = arena_printf(&scratch, "%s%s %s", line,
                        name == names ? ": these constraints conflict:" : ",", *name);
  transcript_warn(call->transcript, call->text, line);
  arena_free(&scratch);
}

void serve_constraints(host_call *call) {
  call->is_declined = call->differs != NULL; /* a script does not record a lane's problem */
  if (call->is_declined)
    return;
  constraint_host *host = serving_server(call)->constraints;
  const parsed_message *m = host->messages[call->effect];
  solver_session *session = session_of(call->transcript);
  session_reply reply = take(host, session, m, call->arguments);
  if (reply.failure)
    calls_fail(call, "randomize has given up: %s", reply.failure);
  else if (reply.warns)
    warn(call, reply.conflict);
  arrfree(reply.conflict);
  const call_signature *signature = calls_signature(call);
  if (signature->target_count)
    serving_return(call, reply.status);
  for (uint32_t i = 1; i < signature->target_count && reply.status != STATUS_NO_SOLUTION; i++)
    session_value(session, m, m->listed[i - 1], call->arguments,
                  call->reply + signature->targets[i].row);
}
