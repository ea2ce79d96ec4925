/* Campaigns: one test run again many times, with a fault or a mutant in each lane. See
 * docs/faults.md and docs/mutants.md. */
#ifndef TARO_CAMPAIGN_H
#define TARO_CAMPAIGN_H

#include "taro/merge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_findings taro_findings;

/* Whether a file holds a campaign's results, by its first members. A pipe is left unread, and
 * counts as holding none. */
bool taro_findings_are_in(const char *path);

/* As taro_merge, for the shards of a campaign. It writes `results` and `html`, and refuses the
 * request's other options. */
taro_findings *taro_findings_merge(const taro_merge_request *request, taro_error *error);

/* Writes the summary that the commands print. */
void taro_findings_print(const taro_findings *findings, bool verbose, FILE *stream);

/* Why some faults or mutants have no finding, or NULL if all have one. */
const char *taro_findings_gaps(const taro_findings *findings);

void taro_findings_destroy(taro_findings *findings);

#ifdef __cplusplus
}
#endif

#endif
