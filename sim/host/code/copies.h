/* Loaded copies of the user's library. A lane stays with one, since its variables may point into
 * it. Neighbouring lanes, which one worker serves in turn, share a copy, and each has its variables
 * swapped in while it runs. Where those are large, each lane has a copy to itself instead.
 *
 * The *cold* variables are left where they are, and are made inaccessible. A lane that faults on
 * them gets its own. For a while they are then swapped with the rest, as other lanes may do the
 * same. */
#ifndef TARO_HOST_CODE_COPIES_H
#define TARO_HOST_CODE_COPIES_H

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "sim/dpi/code_image.h"
#include "sim/dpi/runtime/abi.h"
#include "sim/host/code/places.h"

typedef struct copy_tenant copy_tenant;

/* For watchdog.h. A turn is one stretch of one tenant's code. */
typedef struct {
  _Atomic uint64_t turn;         /* from 1; the holder of the copy's lock writes it, relaxed */
  _Atomic clockid_t runner;      /* its CPU time, or 0; it writes this too, with release */
  _Atomic uint64_t stopped_turn; /* the watchdog sets it, and the fault clears it; seq_cst */
  uint64_t seen_turn;            /* the rest is the watchdog's own */
  clockid_t seen_runner;
  double seen_seconds;
} copy_watch;

typedef struct {
  pthread_mutex_t lock; /* is held while a lane runs, and guards the next nine */
  copy_tenant *resident;
  copy_tenant *cold_resident;
  uint32_t open_turns; /* until the cold variables are made inaccessible; 0 while they are */
  struct code_stack *spare;
  struct import_visit *visit; /* under way, or NULL: see imports.c */
  void *streams[2];
  code_places places; /* by the index of a tenant */
  char *data, *hot;
  const code_image *image;

  const code_entry *entry;
  char *code; /* its instructions */
  void *handle;
  char *pristine;    /* from malloc: the variables as they were loaded, up to the zeroed ones */
  const void *group; /* the rest is under code_copies.lock */
  uint32_t tenants, made; /* that it has, and has ever had at once */
  /* Its tenants lie together, since one worker serves them in turn, whenever they started. */
  arena arena, cold_arena;
  copy_tenant **vacant; /* stb_ds */
  copy_watch watch;
} code_copy;

struct copy_tenant {
  code_copy *copy;
  uint32_t index;     /* among the copy's */
  char *saved, *cold; /* its variables, while another is resident */
};

typedef struct {
  const code_image *image;
  bool are_shared;
  size_t swapped_bytes; /* for each turn of a lane */
  pthread_mutex_t lock;
  code_copy **all, **idle; /* stb_ds */
  struct {
    const void *key;
    code_copy *value;
  } * by_group;
} code_copies;

void copies_begin(code_copies *copies, const code_image *code);
void copies_end(code_copies *copies);

/* How many lanes can have one at once; 0 for any number. */
uint64_t copies_most_lanes(const code_copies *copies);

/* Gives a tenant with fresh variables, in the copy of its group; with a NULL group it shares none.
 * It starts a zeroed structure of so many bytes, which are always the same. */
copy_tenant *copies_join(code_copies *copies, size_t bytes, const void *group, taro_error *error);

/* Takes the copy's lock, and puts the tenant's variables in place. */
void copies_enter(const code_copies *copies, copy_tenant *tenant);

void copies_swap_cold(code_copy *copy);

/* For a signal handler, on the thread of a tenant that has entered. Returns whether the address is
 * that of a cold variable, which the code may now use. */
bool copies_take_fault(code_copy *copy, const void *address);

static inline void copies_count_turn(code_copy *copy) {
  uint64_t turn = atomic_load_explicit(&copy->watch.turn, memory_order_relaxed);
  atomic_store_explicit(&copy->watch.turn, turn + 1, memory_order_relaxed);
}

/* Puts another tenant of the same copy in the place of one that has entered. */
static inline void copies_swap(const code_copies *copies, copy_tenant *tenant) {
  code_copy *copy = tenant->copy;
  copies_count_turn(copy);
  if (copy->resident == tenant)
    return;
  if (copy->resident)
    memcpy(copy->resident->saved, copy->hot, copies->swapped_bytes);
  memcpy(copy->hot, tenant->saved, copies->swapped_bytes);
  copy->resident = tenant;
  if (copy->open_turns)
    copies_swap_cold(copy);
}

/* For a tenant that has entered. */
void copies_pause(copy_tenant *tenant);
void copies_leave(code_copies *copies, copy_tenant *tenant); /* frees it */

#endif
