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
#include <string.h>

#include "sim/dpi/code_image.h"
#include "sim/dpi/runtime/abi.h"

typedef struct copy_tenant copy_tenant;

typedef struct {
  pthread_mutex_t lock; /* is held while a lane runs, and guards the next eight */
  copy_tenant *resident;
  copy_tenant *cold_resident;
  uint32_t open_turns; /* until the cold variables are made inaccessible; 0 while they are */
  struct code_stack *spare;
  struct import_visit *visit; /* under way, or NULL: see imports.c */
  void *streams[2];
  char *data, *hot;
  const code_image *image;

  const code_entry *entry;
  void *handle;
  char *pristine;    /* from malloc: the variables as they were loaded, up to the zeroed ones */
  const void *group; /* the rest is under code_copies.lock */
  uint32_t tenants, made; /* that it has, and has ever had at once */
  /* Its tenants lie together, since one worker serves them in turn, whenever they started. */
  arena arena, cold_arena;
  copy_tenant **vacant; /* stb_ds */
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
bool copies_take_fault(void *copy, const void *address);

/* Puts another tenant of the same copy in the place of one that has entered. */
static inline void copies_swap(const code_copies *copies, copy_tenant *tenant) {
  code_copy *copy = tenant->copy;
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
