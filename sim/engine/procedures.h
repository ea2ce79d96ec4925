/* Runs a lane's set-up (its initial blocks, as far as they do not wait) and its final blocks, on
 * the host. The folder of the same name holds the parts. */
#ifndef TARO_ENGINE_PROCEDURES_H
#define TARO_ENGINE_PROCEDURES_H

#include "sim/backend/backend.h"
#include "sim/bind/data_files.h"
#include "sim/engine/transcript.h"

/* What the set-up of a test leaves. */
typedef struct {
  const struct setup_script *script; /* that each lane plays; NULL if its lanes all start alike */
  bool is_thorough;                  /* see loading.is_thorough */
  bool reads_files;                  /* a lane may read some that the first did not */
  digest files_read; /* its programs, and the files that the set-up of its first seed read */
  uint32_t outgrown; /* as in that set-up's transcript */

  /* Without a script. */
  const image *image;
  image_changes changes; /* to that image, which other tests share */
  transcript transcript;
  bool halts;       /* set-up ends its lanes */
  bool is_borrowed; /* all of this is an earlier test's */
} shared_setup;

/* A bound design, with what all runs of its lanes share on the host. */
typedef struct {
  const bound_design *bound;
  data_files *files;
  struct call_server *server;
  shared_setup *setups;          /* one for each test */
  struct setup_script **scripts; /* these two are stb_ds arrays, of what the setups point to */
  image **images;

  /* Where the host's work for each lane comes from. A file is NULL if there is no such work, or if
   * --init random or a test's own program is all that causes it. */
  location lane_setup_at; /* the first statement of set-up that each lane runs for itself */
  location final_at;      /* the first statement of the final blocks */

  pthread_mutex_t lock; /* guards the rest, and the two arrays while set-up is shared */
  arena arena;
  struct {
    digest key;
    const char *value;
  } * hang_messages;
} prepared_design;

void procedures_begin(prepared_design *prepared, const bound_design *bound, data_files *files,
                      struct call_server *server);
void procedures_end(prepared_design *prepared);

static inline const shared_setup *procedures_shared(const prepared_design *prepared,
                                                    const test *t) {
  return &prepared->setups[t - prepared->bound->tests];
}

/* What the lanes of the test start from, but for their own changes. */
const image *procedures_base(const shared_setup *shared);

/* Runs what lanes and tests have in common of set-up, on up to so many threads, and sets
 * memory.varies in the netlist. */
bool procedures_share_setup(prepared_design *prepared, unsigned threads, taro_error *error);

/* Whether some test's lanes each have set-up of their own. */
static inline bool procedures_run_for_each_lane(const prepared_design *prepared) {
  array_each (shared, prepared->setups)
    if (!shared->image)
      return true;
  return false;
}

/* Whether set-up may end some lane. */
bool procedures_may_halt(const prepared_design *prepared);

/* A lane, as a procedure sees it. */
typedef struct {
  const test *test;
  uint64_t seed;
  uint64_t cycles;          /* that it has run */
  const uint32_t *stimulus; /* the first cycle's first row at this lane, or NULL for zeros */
  uint32_t *cursors;        /* the first row of window.cursors at this lane, or NULL */
  size_t stride;            /* between the rows of those */
  const file_home *home;    /* NULL if its set-up is only tried, and the lane does not really run */
  const void *group; /* the same for lanes that one worker mostly serves in turn; may be NULL */
  bool is_first;     /* of its run: only its files are remembered, so memory does not grow */
  const lane_parameter *parameter; /* NULL for zeros */
} lane_context;

/* What one thread at a time needs to run procedures. It is kept from lane to lane. */
typedef struct workbench workbench;
workbench *procedures_create_workbench(prepared_design *prepared);
void procedures_destroy_workbench(workbench *w);

/* Those below append what is printed to the transcript's text. */

/* Fills in the base and the changes of a lane whose test has a script. They last until
 * procedures_release_starts. */
bool procedures_start(workbench *w, const lane_context *lane, transcript *t, lane_start *start,
                      taro_error *error);

/* Whether those lanes hold so much memory that they should be loaded now. */
bool procedures_has_many_starts(const workbench *w);
void procedures_release_starts(workbench *w);

/* Runs all of a lane's set-up, with nothing shared. Returns a new image, or NULL. */
image *procedures_set_up(workbench *w, const lane_context *lane, transcript *t, taro_error *error);

typedef struct {
  uint32_t lane; /* its place in the batch */
  lane_context context;
  transcript *transcript;
} ending_lane;

/* The most lanes that procedures_finish should now be given. */
uint32_t procedures_finish_at_once(const workbench *w);

/* Runs the final blocks. Returns how many lanes, from the first, are through them. If that is not
 * all, it sets the error. */
uint32_t procedures_finish(workbench *w, const backend *b, backend_batch *storage,
                           const ending_lane *lanes, uint32_t count, struct taro_task *task,
                           taro_error *error);

#endif
