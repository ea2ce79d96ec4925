/* Finds out, before the design is imported, whether the user's C++ is a harness, and which of the
 * design's names it may use. Each such name costs time in every eval, so a model has no others. */
#ifndef TARO_DPI_SURVEY_H
#define TARO_DPI_SURVEY_H

#include "sim/base/digest.h"
#include "sim/netlist/file/design.h"

typedef struct {
  const design_code *code; /* with a prefix */
  const char *macros;      /* flags that come before its own */
  bool is_announced;       /* by --exe */
  const char *model;       /* the name that the user has given it, or NULL */
} survey_request;

/* Strings lie in the caller's arena. */
typedef struct {
  const char *prefix;
  const char *model;    /* its name, with which %m starts; may be empty */
  const char *init;     /* the --init that a call of randReset stands for, or NULL */
  const char **headers; /* stb_ds: the model's, as the harness includes them */
  /* For the compiler, or NULL. It finds a header of Verilator's beside the source before ours, so
   * ours is then included first, with the same guard. */
  const char *flags;
  const char *findings; /* all of it, as lines */
  struct {
    char *key;
    bool value;
  } * uses;
} harness_survey;

/* `*survey` is NULL if it is no harness. Paths count from the working folder. */
bool survey_harness(arena *a, const survey_request *request, harness_survey **survey,
                    taro_error *error);
void survey_free(harness_survey *s);

/* Whether the harness may have `instance->name`; with NULL for the first, `anything->name`. */
bool survey_has_member(const harness_survey *s, const char *instance, const char *name);

/* Whether it may assign a member of that name, or lend or keep a pointer into one: see handling.h.
 */
#define SURVEY_ASSIGNS "="
#define SURVEY_LENDS "&"
#define SURVEY_KEEPS "&&"
bool survey_has_marked(const harness_survey *s, const char *name, const char *mark);

/* Whether it has `Vtop_module::name`. */
bool survey_has_static(const harness_survey *s, const char *module, const char *name);

/* Adds all that an import depends on. */
void survey_digest(const harness_survey *s, digest *sum);

#endif
