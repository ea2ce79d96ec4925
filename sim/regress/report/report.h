/* A report: what results.json, JUnit XML and the HTML page say of a run, or of several that are
 * merged. */
#ifndef TARO_REGRESS_REPORT_REPORT_H
#define TARO_REGRESS_REPORT_REPORT_H

#include "sim/base/arena.h"
#include "sim/base/error.h"
#include "sim/base/fingerprint.h"
#include "sim/bind/hang.h"

/* How to run one lane again. */
typedef struct {
  /* From the program's name on, without --test, --seed and --lanes, and up to a NULL. NULL if they
   * are not known. */
  const char **words;
  bool lists_tests; /* so it needs --test */
  bool compares;    /* `compare` takes the same words */
} report_replay;

typedef struct report {
  const char *top, *design_hash;
  const char *run_hash; /* of all that decides the lanes and their results, whatever the shard */
  const char *backend;
  const char *form; /* NULL on the interpreter, and in a merged report */
  uint64_t shard, shards;
  const char **tests;   /* of all shards, in order: an stb_ds array, or NULL for one shard */
  const char *cut;      /* why some lanes have no result, or NULL */
  const char *coverage; /* the path of its coverage file, or NULL */
  const char *coverage_hash, *cover_set_hash; /* of the files as they were written, or NULL */
  limit_rule limit_rule;
  report_replay replay;
  const report_file *files; /* an stb_ds array */
  double compile_seconds, simulate_seconds, rate;
  const char *more_seconds, *more_members; /* JSON, with its leading comma; either may be NULL */
  const taro_port *outputs;
  const taro_cause *causes; /* an stb_ds array */
  bool has_tails;           /* its failed lanes keep the end of their text */
  uint64_t planned;
  uint64_t count; /* of lanes to ask for; those that have not ended are left out */
  report_lane (*lane)(const void *source, uint64_t index);
  const void *source;
} report;

/* Each replaces an older file only once it is whole. A NULL path writes nothing. */
bool report_write_json(const report *r, const char *path, taro_error *error);
bool report_write_junit(const report *r, const char *path, taro_error *error);
/* This reads the file of coverage, so that must be written first. */
bool report_write_html(const report *r, const char *path, taro_error *error);

/* As a JSON object. It must have words. */
void report_put_replay(FILE *stream, const report_replay *replay);

/* Takes the long lists of a results.json as they are read, before the rest is known. What the
 * functions are given lasts only for the call. */
typedef struct {
  bool whole; /* if not, a file that only lists lanes, by "test" and "seed", will do */
  bool wants_tails;
  /* Each lane at its limit that has no message comes as unfinished, whatever the limit_rule. */
  void (*take_lane)(void *context, const report_lane *lane, uint32_t output_limbs);
  void (*take_file)(void *context, const report_file *file); /* may be NULL */
  void *context;
} report_taker;

/* Gives all but `causes`, `files` and `lane`, in the arena, where `tests` ends with NULL. */
bool report_read(arena *a, const char *path, const report_taker *taker, report *r,
                 taro_error *error);

/* The name of a rule in results.json, or NULL for LIMIT_SETTLED. */
const char *report_rule_name(limit_rule rule);

#endif
