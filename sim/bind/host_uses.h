/* What a design asks of the host, as far as the rest of a run must know. */
#ifndef TARO_BIND_HOST_USES_H
#define TARO_BIND_HOST_USES_H

#include "sim/dpi/code_image.h"
#include "sim/netlist/host/calls.h"

typedef struct {
  call_signature *calls; /* for each effect; zeroed unless it calls the host */
  uint32_t replies;      /* see call_reply_memory */
  bool waits;            /* see call_any_waits */
  bool waits_for_more;   /* than the solver, whose problems do not outlast a time step */
  bool opens_files;      /* it has a $fopen that may read */
  bool reads_later;      /* it may open a file for reading after set-up */
  /* After set-up, it may read a file that it has written, or ask about one. So its writes are
   * needed even where the files are not kept. */
  bool reads_back;
  bool writes;          /* it may make files */
  bool may_name_output; /* the design itself may, so a plusarg may name a file to write */
  bool runs_commands;   /* with $system, or in C */

  const code_image *code; /* NULL if the design calls none, or the run has not been given it */
  bool calls_code_later;  /* after set-up */
  unsigned time_limit;    /* a harness's seconds of CPU time from eval to eval; 0 for any */
  const char *witnesses;  /* for `compare`: a template for the file of each lane's; or NULL */
} host_uses;

host_uses host_uses_find(arena *a, const netlist *n, const code_image *code);

#endif
