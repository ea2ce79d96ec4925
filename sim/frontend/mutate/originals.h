/* From the listing back to the user's files, which have comments, macros and directives. */
#ifndef TARO_FRONTEND_MUTATE_ORIGINALS_H
#define TARO_FRONTEND_MUTATE_ORIGINALS_H

#include "sim/frontend/mutate/change.h"

typedef struct {
  const char *path;      /* as design.sources has it */
  const char *real_path; /* the same for all names of the file */
  const char *text;
  listing tokens;        /* of the text, with its comments blanked */
  bool *in_macro;        /* by token: a directive, or the use of a macro with its arguments */
  uint32_t *first_token; /* by line, from 0 */
  uint32_t *inclusions;  /* by token: how many of the listing's stand for it */
} original_file;

typedef struct {
  const listing *listing;
  original_file *files; /* stb_ds */
  struct token_origin {
    uint32_t file;
    token_id token; /* NO_TOKEN if a macro has made it, or may have */
  } * origins;      /* by the listing's token */
} originals;

/* `folder` is absolute. */
originals originals_find(const listing *s, const char *folder);
void originals_free(originals *o);

/* Fills all of the mutant but its id. False if the change cannot be made in the file. `inclusions`
 * gets the number of places in the listing that the edit of the file would change. */
bool originals_describe(const originals *o, const change *c, mutant *m, uint32_t *inclusions);

#endif
