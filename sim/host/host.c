#include "sim/host/host.h"

#include <stdlib.h>

#include "sim/host/code/code.h"
#include "sim/host/constraints.h"
#include "sim/host/lending.h"

static void (*const services[CALL_KIND_COUNT])(host_call *call) = {
    [CALL_FOPEN] = serve_fopen,
    [CALL_FGETC] = serve_fgetc,
    [CALL_UNGETC] = serve_ungetc,
    [CALL_FGETS] = serve_fgets,
    [CALL_FSCANF] = serve_fscanf,
    [CALL_SSCANF] = serve_sscanf,
    [CALL_FREAD] = serve_fread,
    [CALL_FEOF] = serve_feof,
    [CALL_FTELL] = serve_ftell,
    [CALL_FSEEK] = serve_fseek,
    [CALL_FERROR] = serve_ferror,
    [CALL_SYSTEM] = serve_system,
    [CALL_FREAD_WORDS] = serve_fread_words,
    [CALL_READMEMH] = serve_readmem,
    [CALL_READMEMB] = serve_readmem,
    [CALL_CONSTRAIN] = serve_constraints,
    [CALL_SOLVE] = serve_constraints,
    [CALL_START] = serve_start,
    [CALL_IMPORT] = serve_import,
    [CALL_RETURN] = serve_return,
};

static void serve(host_call *call) {
  call_kind kind = calls_signature(call)->kind;
  bool uses_readers = !call_runs_code(kind) && !call_is_solvers(kind);
  if (uses_readers)
    lending_recall(call);
  services[kind](call);
  if (uses_readers)
    lending_lend(call);
}

call_server *host_open(const bound_design *bound, bool has_terminal, call_server *first,
                       taro_error *error) {
  constraint_host *constraints = constraints_open(bound, error);
  if (!constraints)
    return NULL;
  code_host *code = bound->host.code ? code_open(bound, error) : NULL;
  if (bound->host.code && !code) {
    constraints_close(constraints);
    return NULL;
  }
  host_server *server = memory_checked(malloc(sizeof *server));
  *server = (host_server){{serve, code_end_lane, code_share, code ? code->most_lanes : 0,
                           code && code->lacks_files, code ? code->way->take_imports : NULL,
                           code_importer, code_harness_options},
                          first ? (host_server *)first : server,
                          has_terminal,
                          code,
                          constraints,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
  return &server->base;
}

void host_close(call_server *base) {
  host_server *server = (host_server *)base;
  if (!server)
    return;
  for (ptrdiff_t i = 0; i < hmlen(server->lists); i++) {
    uint32_t *entries = (uint32_t *)server->lists[i].value;
    arrfree(entries);
  }
  hmfree(server->outcomes);
  arena_free(&server->arena);
  arrfree(server->typed);
  code_close(server->code);
  constraints_close(server->constraints);
  hmfree(server->lists);
  pthread_mutex_destroy(&server->lock);
  free(server);
}
