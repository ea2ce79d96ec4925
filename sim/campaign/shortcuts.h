/* The shortcuts of a fault campaign, which change no finding.
 *
 * A control leaves a checkpoint after each window. A flip starts from the last copy before its
 * cycle. Its windows then end where the control's did, and it is over once its digest is the
 * checkpoint's, or another trial's there (joins.h). Any fault is over once nothing that follows can
 * change its finding. */
#ifndef TARO_CAMPAIGN_SHORTCUTS_H
#define TARO_CAMPAIGN_SHORTCUTS_H

#include "sim/campaign/campaign.h"

/* Whether lanes can be reviewed: the host keeps nothing for them that a digest would miss. */
bool shortcuts_suit(const campaign *c);

/* Sets the campaign's window. */
void shortcuts_choose_window(campaign *c);

/* Once the simulation is compiled: says which checkpoints the open trials want copies of. */
void shortcuts_plan(campaign *c);

/* For judge_attach: of the controls, and of the other trials. */
bool shortcuts_take_checkpoints(lane_sink *sink, frame *f);
bool shortcuts_end_early(lane_sink *sink, frame *f);

/* Before the simulation is destroyed. */
void shortcuts_free(campaign *c);

#endif
