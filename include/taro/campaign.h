/* Campaigns: one test run again many times, with a fault or a mutant in each lane. See
 * docs/faults.md and docs/mutants.md. */
#ifndef TARO_CAMPAIGN_H
#define TARO_CAMPAIGN_H

#include "taro/merge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_findings taro_findings;

/* Any member may be NULL. */
typedef struct {
  /* For the commands in reports: the program, and the words that name the design, up to a NULL. */
  const char *program;
  const char *const *design_words;
  /* Takes each warning and note, such as which clock was found, as soon as it is known. */
  void (*note)(void *context, const char *text);
  void (*progress)(void *context, const taro_progress *progress); /* these two as in taro_run */
  const volatile int *signal;
  void *context;
} taro_campaign;

/* Each runs a whole campaign and writes its reports. The options are those of the command, and
 * `request` may be NULL. For mutants and stuck wires the sources are imported again, and meanwhile
 * the process works in the folder where they first were. */
taro_findings *taro_run_faults(const taro_design *from, const taro_options *options,
                               const taro_campaign *request, taro_error *error);
taro_findings *taro_run_mutants(const taro_design *from, const taro_options *options,
                                const taro_campaign *request, taro_error *error);

/* Writes the mutant's edit as a unified diff, with a path from the working folder or one above it.
 */
bool taro_write_patch(const taro_design *from, uint32_t id, FILE *stream, taro_error *error);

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
