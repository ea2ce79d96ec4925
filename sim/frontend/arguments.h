/* From the user's words to those that Verilator is given. */
#ifndef TARO_FRONTEND_ARGUMENTS_H
#define TARO_FRONTEND_ARGUMENTS_H

#include "sim/dpi/survey.h"
#include "sim/frontend/frontend.h"

/* Arrays are stb_ds arrays, and strings lie in the arena. */
typedef struct {
  arena arena;
  const char **words;    /* without lists, variables, the top module and what is dropped */
  const char *top;       /* may be NULL */
  design_source *lists;  /* each -f and -F list that was read */
  const char **plusargs; /* the +verilator+ words, which are for the run */
  design_code code;
  harness_survey *survey; /* NULL unless that code is a harness */

  /* What `words` say about Verilator's search for files. */
  const char **files;      /* that they name */
  const char **folders;    /* of -I, +incdir+ and -y, and "." */
  const char **extensions; /* of +libext+, and Verilator's own */
  bool relative_includes;
  bool filtered; /* --pipe-filter puts an executable between the files and Verilator */
} import_words;

/* Writes its notes to the request's. Call import_words_free either way. */
bool import_words_read(const frontend_request *request, import_words *out, taro_error *error);
void import_words_free(import_words *out);

#endif
