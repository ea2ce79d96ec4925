#include "sim/host/host.h"

#include <stdlib.h>

#include "sim/host/serving.h"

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
};

static void serve(call_server *server, host_call *call) {
  (void)server;
  services[calls_signature(call)->kind](call);
}

call_server *host_open(const bound_design *bound, bool has_terminal) {
  host_server *server = memory_checked(malloc(sizeof *server));
  *server = (host_server){{serve}, bound, has_terminal, .lock = PTHREAD_MUTEX_INITIALIZER};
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
  hmfree(server->lists);
  pthread_mutex_destroy(&server->lock);
  free(server);
}
