/* The back-end interface: what a run needs of the GPU, the CPU or the interpreter.
 *
 * Different batches may be used from different threads at once; one batch, from one at a time.
 * A function that takes a task may suspend it, and so must be called from a coroutine task. */
#ifndef TARO_BACKEND_BACKEND_H
#define TARO_BACKEND_BACKEND_H

#include "sim/backend/abi.h"
#include "sim/backend/pieces.h"
#include "sim/base/error.h"
#include "sim/interp/changes.h"
#include "sim/netlist/window.h"
#include "sim/partition/target.h"

struct taro_task;
typedef struct backend backend;
typedef struct backend_batch backend_batch;
typedef struct lane_copy lane_copy;

/* How the CPU back end runs a step: see tiers.h. */
typedef enum {
  TIER_COMPILED,
  TIER_CHEAPER,     /* for the run that the request describes; interpreted if there is no `cc` */
  TIER_INTERPRETED, /* this and the next are for tests */
  TIER_ALTERNATE,   /* the other one at each launch */
} tier_choice;

enum { BACKEND_FEW_LANES = 32 }; /* the most that may be interpreted to spare a compile */

/* The netlist and the binding must outlive the back end. */
typedef struct {
  const netlist *netlist;
  const binding *binding;
  uint32_t partition_size; /* the most operations in a partition; 0 lets the planner choose */
  uint32_t dense_words;    /* a memory with more 32-bit words is paged; 0 lets the planner choose */
  size_t page_bytes;       /* of the pool with which each lane starts; 0 lets the back end choose */
  size_t page_limit;       /* on the bytes of all pools that have grown; 0 likewise */
  int device;
  bool blocking; /* wait for the GPU on the worker, as a scheduler without coroutines must */
  bool scalar;   /* of the CPU: it uses no vectors, which is faster for a single lane */
  kernel_form form;
  /* These guide the planner, as form_request says, and each may be 0. */
  uint64_t lanes;
  uint32_t tile_lanes, tile_spread, processors, slot_bytes;
  uint32_t small_size; /* see step_limits */
  pieces_options compiling;
  tier_choice tier;
  double lane_cycles; /* for TIER_CHEAPER: the least that are expected; may be infinite */
} backend_request;

typedef struct {
  uint32_t lanes;       /* any number from 1 */
  uint32_t cycles;      /* the most in a window */
  uint32_t record_rows; /* at least backend.record_rows */
} batch_shape;

enum { PARAMETER_LIMBS = 6 };

/* What tells a lane of a campaign from the others: the first values of `count` consecutive states,
 * of 32 bits each. */
typedef struct {
  uint32_t state, count;
  uint32_t limbs[PARAMETER_LIMBS];
} lane_parameter;

static inline void parameter_store(const lane_parameter *p, image *im) {
  for (uint32_t i = 0; p && i < p->count; i++)
    *image_state(im, p->state + i) = p->limbs[i];
}

/* A lane at time zero, after set-up. */
typedef struct {
  uint32_t lane;
  uint64_t seed;
  uint64_t limit;  /* it ends after this many cycles, at least 1; UINT64_MAX for no limit */
  image_base base; /* neighbours that share one are loaded together */
  bool base_lasts; /* it, or the copy, outlives the batch unchanged, so the batch may keep what it
                      makes of it */
  const image_changes *changes; /* may be NULL */
  /* If not NULL, the lane goes on from here instead, with this seed. It is from steer_ops.copy, on
   * any batch of the back end, and the lane then has no base. */
  const lane_copy *copy;
  /* With a copy, for a batch that may not have had a base yet: any base of the run. */
  const image *shared;
  const lane_parameter *parameter; /* goes over the rest; may be NULL */
} lane_start;

/* Something of a lane that netlist.final reads. */
typedef struct {
  uint32_t lane;
  image *states; /* gets those states, and `tick` the limbs of the time; or NULL, to read words */
  uint32_t tick[2];
  image_extent words;
  uint32_t *limbs; /* gets the words */
} lane_reading;

/* What one evaluation took, by the device's own clock where it has one. */
typedef struct {
  double upload, kernel, download; /* seconds */
} window_times;

/* Why a lane's pool of pages could not grow. */
typedef struct {
  const memory *memory; /* the design's, that it was writing; NULL if there is no shortage */
  size_t bytes;         /* that the pool had */
  bool is_crowded;      /* it might grow with fewer lanes beside it */
} page_shortage;

typedef struct {
  void (*close)(backend *b);

  /* Memory for a window's buffers: pinned, if a device copies it. */
  void *(*buffer_create)(backend *b, size_t bytes, taro_error *error);
  void (*buffer_destroy)(backend *b, void *buffer);

  /* A new batch's lanes have all ended. */
  backend_batch *(*batch_create)(backend *b, batch_shape shape, taro_error *error);
  void (*batch_destroy)(backend_batch *batch);

  /* Starts the given lanes afresh, between windows, and leaves the others as they are. */
  bool (*load)(backend_batch *batch, const lane_start *starts, uint32_t count,
               struct taro_task *task, taro_error *error);

  /* Returns once the window's outputs are in its buffers. Pools of pages grow meanwhile. A lane
   * whose pool cannot is abandoned midway, and reported as ended. */
  bool (*evaluate)(backend_batch *batch, const window *w, window_times *times,
                   struct taro_task *task, taro_error *error);

  /* Between windows. It costs about as much for many readings as for one. */
  bool (*read)(backend_batch *batch, lane_reading *readings, uint32_t count, struct taro_task *task,
               taro_error *error);

  /* For a lane that has ended: why it was abandoned, or NULL. This may be called while the batch
   * evaluates. A back end without pools leaves it out. */
  const page_shortage *(*shortage)(const backend_batch *batch, uint32_t lane);

  /* Between windows, under binding.incidental_states. Two lanes of one seed with the same digest,
   * in any batches, go on alike, but for the chance of one in 2^64. */
  bool (*digest)(backend_batch *batch, const uint32_t *lanes, uint32_t count, uint64_t *digests,
                 struct taro_task *task, taro_error *error);

  /* Where lanes can read these bytes, which must outlast the back end unchanged; 0 if there is no
   * room for them. Any thread may call it. A back end without cursors leaves it out. */
  uint64_t (*lend)(backend *b, const char *bytes, size_t size);
} backend_ops;

struct backend {
  const backend_ops *ops;
  const struct steer_ops *steer;
  const char *name;      /* "gpu", "cpu" or "interp" */
  const char *form;      /* "word" or "sliced"; NULL for the interpreter */
  const char *form_why;  /* lasts as long as the back end */
  char description[128]; /* such as the GPU's name, or the vector instructions */
  uint32_t tile_lanes;   /* lanes that are computed together; a batch is best a multiple */
  uint32_t full_lanes;   /* lanes that keep the GPU, or one CPU worker, busy */
  uint32_t record_rows;  /* the fewest with which a lane can advance; 0 if it makes no records */
  size_t lane_bytes;     /* of state and memories, without the window's buffers */
  size_t free_bytes;     /* for all batches together */
  bool cached;           /* whether its kernel came from the cache */
  double start_seconds;  /* of opening it, the part that the GPU's driver took to start */
  double cycle_seconds;  /* of the GPU: a high guess for a cycle of full_lanes; may be infinite */
  const struct profile_key *profile; /* NULL for the interpreter */
  kernel_tally tally;                /* of the batches that have been destroyed */
  /* Why it has been slower than it could be, or NULL. Any thread may set this, once. */
  _Atomic(const char *) warning;
};

/* Each compiles what it needs, which takes a thread's full stack: do not call it on a coroutine. */
backend *gpu_backend_open(const backend_request *request, taro_error *error);
backend *cpu_backend_open(const backend_request *request, taro_error *error);
backend *interp_backend_open(const backend_request *request, taro_error *error);

/* Whether the machine has a GPU, working or not. */
bool gpu_backend_present(void);

/* Whether the driver, that device and an NVRTC for it are all there; if not, the error says why. */
bool gpu_backend_usable(int device, taro_error *error);

/* The device's name, without opening a back end on it. */
bool gpu_backend_name(int device, char *name, int size, taro_error *error);

#endif
