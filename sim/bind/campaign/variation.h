/* What a campaign, or the replay of one of its lanes, has bind add to a design. */
#ifndef TARO_BIND_CAMPAIGN_VARIATION_H
#define TARO_BIND_CAMPAIGN_VARIATION_H

#include "sim/backend/backend.h"
#include "sim/bind/campaign/choice.h"

/* The limbs of a lane's parameter. If all are zero it has no fault and no mutant. */
enum {
  LIMB_ROW,     /* of the fault's piece; or the mutant's id */
  LIMB_COLUMN,  /* a one in the fault's column; in a memory, the number of the bit in its word */
  LIMB_WHEN,    /* the cycle of a flip; or LIMB_COLUMN again, if the bit is stuck at 1 */
  LIMB_ADDRESS, /* in a memory; two limbs */
  LIMB_TRACE = LIMB_ADDRESS + 2, /* where its reference's cycles start in the monitors' traces */
};

/* One fault in each lane. */
typedef struct {
  site_choice choice;
  bool is_fixed; /* all lanes have `limbs`, in place of their own parameter */
  uint32_t limbs[PARAMETER_LIMBS];
} strike;

/* The outer monitor watches what is observed, and the inner one where a mutant first shows. */
typedef enum { MONITOR_OUTER, MONITOR_INNER, MONITOR_COUNT } monitor_kind;

typedef struct {
  const char **names; /* stb_ds: outputs, or the paths of signals */
  uint64_t *trace;    /* stb_ds: its samples in each cycle of all references, once they have run */
} monitor;

typedef enum {
  PURPOSE_REPLAY,    /* an ordinary run, with fixed strikes or a mutated design */
  PURPOSE_REFERENCE, /* it has probes: see monitor_probes */
  PURPOSE_CAMPAIGN,  /* it has a parameter, and watched values: see WATCHED_CYCLE */
} variation_purpose;

/* Arrays are stb_ds arrays. */
typedef struct {
  variation_purpose purpose;
  const netlist *plain; /* the design before frontend_vary, whose clocks count */
  strike *strikes;
  monitor monitors[MONITOR_COUNT];
  const char **alarms; /* as in a monitor */
  const uint32_t *
      *alarm_values; /* of each: the limbs at which it is raised, or NULL for any but zero */
  bool observes_text;
} bind_variation;

/* The limbs for a fault in that piece. */
void strike_encode(const site_choice *choice, const site_piece *piece, const fault *f,
                   uint32_t limbs[LIMB_TRACE]);

/* A reference's probes, as rows of their record. */
typedef struct {
  uint32_t cycle;
  uint32_t samples[MONITOR_COUNT][2];
  uint32_t alarm; /* one more than the index of the first that is not zero, or 0 */
} monitor_probes;

/* A campaign's watched values, as rows of the report. All but the first are one more than the cycle
 * in which something first happened, or 0. */
enum { WATCHED_CYCLE, WATCHED_DIFFERS, WATCHED_ALARM = WATCHED_DIFFERS + MONITOR_COUNT };

#endif
