/* What the writers and readers of a campaign's results file share. docs/reports.md has its members.
 * write.c and read.c do what both kinds have, and fault_*.c and mutant_*.c the rest. */
#ifndef TARO_CAMPAIGN_REPORT_RESULTS_FILE_H
#define TARO_CAMPAIGN_REPORT_RESULTS_FILE_H

#include "sim/base/json.h"
#include "sim/campaign/report/sums.h"

/* ---- Writing. Each function writes members of an open object, with a comma before them. ---- */

/* `, "KEY": FRACTION`, or null for 0/0; and of a sample, `, "KEY_interval": [LOW, HIGH]`. */
void results_put_share(FILE *stream, const taro_findings *f, const char *key, share s);

void faults_put_sums(FILE *stream, const taro_findings *f);
void faults_put_rows(FILE *stream, const taro_findings *f);
void mutants_put(FILE *stream, const taro_findings *f);

/* ---- Reading ---- */

typedef struct {
  const char *key;
  uint32_t value;
} name_index;

/* The file's members may come in any order, so a fault keeps names until all has been read. */
typedef struct {
  char *bit;
  const char *reference; /* from findings_reference_key */
} fault_names;

typedef struct {
  taro_findings *findings;
  taro_error *error;
  arena scratch;
  fault_names *names; /* stb_ds, one for each fault */
} results_reader;

/* Each of these fills the error if the member is missing or wrong. Text goes into the findings. */
bool results_lacks(const results_reader *r, const char *key);
bool results_read_text(const results_reader *r, const cJSON *object, const char *key,
                       const char **text);
bool results_read_count(const results_reader *r, const cJSON *object, const char *key,
                        uint64_t *count);
bool results_read_32(const results_reader *r, const cJSON *object, const char *key, uint32_t least,
                     uint32_t *number);
/* A member that is null or absent gives NEVER. */
bool results_read_optional(const results_reader *r, const cJSON *object, const char *key,
                           uint64_t *count);
/* Which of `names` it is. */
bool results_read_choice(const results_reader *r, const cJSON *object, const char *key,
                         const char *const *names, unsigned count, unsigned *choice);

/* These take a results_reader, as a json_stream's context. */
bool faults_take_site(void *reader, const cJSON *object);
bool faults_take_row(void *reader, const cJSON *object);
bool mutants_take_file(void *reader, const cJSON *object);

/* Once the whole file is read. */
bool faults_resolve(results_reader *r);
bool mutants_resolve(results_reader *r);

#endif
