/* Campaigns: one test run again many times, with a fault or a mutant in each lane. See
 * docs/faults.md and docs/mutants.md. */
#ifndef TARO_CAMPAIGN_H
#define TARO_CAMPAIGN_H

#include "taro/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_findings taro_findings;

/* Writes the summary that the commands print. */
void taro_findings_print(const taro_findings *findings, bool verbose, FILE *stream);

/* Why some faults or mutants have no finding, or NULL if all have one. */
const char *taro_findings_gaps(const taro_findings *findings);

void taro_findings_destroy(taro_findings *findings);

#ifdef __cplusplus
}
#endif

#endif
