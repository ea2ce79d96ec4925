/* Shares set-up among lanes, statement by statement.
 *
 *     salt = $urandom;
 *     for (i = 0; i < 32768; i++) ram[i] = i;
 *     ram[4] = ram[3] + salt;
 *
 * Set-up runs once, with all that may differ between lanes taken as unknown. A statement that needs
 * nothing unknown is *shared*: it is done then, and is part of the base that all lanes start from.
 * Any other is the lane's *own*, and makes its target unknown. A **script** lists the own
 * statements, and the shared values that they read. Here a lane runs two statements on an overlay,
 * and the loop is shared.
 *
 * Calls that only read files are shared too, up to the first call that is the lane's own.
 *
 * Where the condition of a jump is unknown, the whole `if` or loop is the lane's own. A write to an
 * unknown address makes all of that memory unknown, until shared statements write it again. */
#ifndef TARO_INTERP_SCRIPT_H
#define TARO_INTERP_SCRIPT_H

#include "sim/interp/procedure.h"
#include "sim/interp/program.h"

/* The shared run at one moment. A lane needs one before it reads at an unknown address. */
typedef struct {
  image *values, *drawn; /* as in image_base */
  image *flips;          /* a one for each bit of a memory that is unknown; see `is_scattered` */
  struct script_rewritten {
    uint32_t memory;
    bool is_scattered; /* `flips` has a one for each bit that is known instead */
  } * rewritten;       /* stb_ds: the memories that shared statements wrote since the last view */
} script_view;

typedef enum {
  SCRIPT_RUN,    /* from statement `index`, until it leaves those from `first` to before `end` */
  SCRIPT_STATE,  /* state `index` takes the limbs */
  SCRIPT_WORD,   /* a word of memory `index` keeps the bits of a mask, and takes the others */
  SCRIPT_VIEW,   /* the overlay moves on to views[index] */
  SCRIPT_EFFECT, /* a shared statement makes effect `index`, with the limbs as its arguments */
  SCRIPT_FILE,   /* a shared statement has read a file */
  SCRIPT_CALLS,  /* the lane takes over the files that shared calls have left open */
} script_action;

typedef struct {
  script_action action;
  uint32_t index;
  uint32_t limbs; /* where its own start in script.limbs */
  union {
    struct {
      uint32_t first, end;
    };
    uint64_t address;
  };
} script_line;

/* Arrays are stb_ds arrays. Any number of threads may play one script. */
typedef struct {
  script_line *lines;
  uint32_t *limbs;
  script_view *views;         /* the first is from before set-up, and the last is the lanes' base */
  bool *varies;               /* for each memory: lanes may be left with different contents */
  bool loads_programs;        /* the programs are in the base, so a lane need not load them */
  bool reads_files;           /* a lane may run a $readmem of its own */
  const statement *first_own; /* or NULL */
} script;

typedef enum { SHARE_DECLINED, SHARE_DONE, SHARE_READ_FILE } share_outcome;

/* What differs between the lanes. The seed always does. */
typedef struct {
  const bool *inputs, *states; /* a flag for each; the states are those before set-up */
  const image *drawn;          /* may be NULL */
  /* For a $readmem or a plusarg whose arguments are known: `text` is the name or the pattern. */
  bool (*differs)(void *context, const statement *s, const char *text);
  /* Makes a call to the host for all lanes, if it can, and writes any reply to the image. It is
   * also given each EFFECT_CLOSE. */
  share_outcome (*share_call)(void *context, uint32_t effect, const uint32_t *limbs, image *im);
  /* Loads `programs` after set-up. It is NULL if lanes have different ones. */
  bool (*load_programs)(void *context, image *im);
  const program *programs;
  void *context;
  bool code_runs_commands; /* so an import may change any file */
} script_variation;

/* `p` is at the start of set-up, with any one lane's image and host. Its effects go into the
 * script, and not to the host. If a shared statement fails, the script leaves it to the lanes. */
script script_record(machine *m, procedure *p, const script_variation *variation);
void script_free(script *s);

static inline image_base script_base(const script *s) {
  return (image_base){arrlast(s->views).values, arrlast(s->views).drawn};
}

/* Gives an overlay what all lanes have before set-up. */
void script_start(const script *s, image *overlay, uint64_t seed);

/* Leaves the overlay as set-up would, on script_base. If one of the lane's own statements makes an
 * EFFECT_FAIL, it stops with outcome.failed. The overlay is then of no use, since the base holds
 * the work of later statements. */
bool script_play(const script *s, machine *m, procedure *p, taro_error *error);

/* A limb of the mask of a word's unknown bits. `flips` is the word in script_view.flips, or NULL.
 */
static inline uint32_t script_unknown_bits(const memory *m, const uint32_t *flips,
                                           bool is_scattered, uint32_t limb) {
  uint32_t all = 32 * (limb + 1) > m->width ? (1U << m->width % 32) - 1 : UINT32_MAX;
  return (flips ? flips[limb] : 0) ^ (is_scattered ? all : 0);
}

#endif
