/* What the functions that serve calls share: the server, a lane's state, arguments and replies. */
#ifndef TARO_HOST_SERVING_H
#define TARO_HOST_SERVING_H

#include "sim/engine/lane_disk.h"
#include "sim/host/reader.h"

/* What a command did, for a replay to recall. */
typedef struct {
  struct command_key {
    uint64_t test, seed;
    uint64_t index; /* among the lane's commands */
  } key;
  int status;
  const char *output, *folder;
} command_outcome;

typedef struct host_server {
  call_server base;
  struct host_server *keeper; /* itself, or the one whose `typed` and `outcomes` serve it */
  bool has_terminal;
  struct code_host *code; /* NULL unless there is C code */
  struct constraint_host *constraints;

  pthread_mutex_t lock; /* guards the rest */
  arena arena;
  char *typed;               /* stb_ds: the standard input so far, which a replay reads again */
  command_outcome *outcomes; /* an stb_ds map */
  struct word_list {
    digest key;
    const uint32_t *value; /* stb_ds: entries, as in a reply */
    bool is_cut;
  } * lists; /* an stb_ds map: the data files that $readmem has parsed */
} host_server;

typedef struct {
  host_state base;
  reader *readers;      /* stb_ds */
  int open_error;       /* the errno of the latest $fopen that failed */
  uint32_t commands;    /* that it has run */
  const uint32_t *list; /* stb_ds: the entries of the $readmem under way */
  uint32_t *own_list;   /* the same, if they are from a file of its own */
} host_lane;

static inline host_server *serving_server(const host_call *call) {
  return (host_server *)call->prepared->server;
}

/* It is made when it is first needed. */
host_lane *serving_lane(host_call *call);

uint32_t serving_width(const host_call *call, uint32_t argument);
const uint32_t *serving_limbs(const host_call *call, uint32_t argument);

/* The low 64 bits. */
uint64_t serving_number(const host_call *call, uint32_t argument);

/* Its characters, without zero bytes. */
const char *serving_text(const host_call *call, arena *a, uint32_t argument);

/* Sets the call's value. */
void serving_return(host_call *call, int64_t value);

/* files.c */
void serve_fopen(host_call *call);
void serve_fgetc(host_call *call);
void serve_ungetc(host_call *call);
void serve_fgets(host_call *call);
void serve_fscanf(host_call *call);
void serve_sscanf(host_call *call);
void serve_fread(host_call *call);
void serve_fread_words(host_call *call);
void serve_feof(host_call *call);
void serve_ftell(host_call *call);
void serve_fseek(host_call *call);
void serve_ferror(host_call *call);

/* memory_files.c and command.c */
void serve_readmem(host_call *call);
void serve_system(host_call *call);
int command_run(host_call *call, const char *command); /* gives its exit status */

/* code/code.c */
void serve_start(host_call *call);
void serve_import(host_call *call);
void serve_return(host_call *call);

#endif
