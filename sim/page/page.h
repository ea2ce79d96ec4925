/* Writes one self-contained HTML page: the files of web/, and the data that their scripts draw.
 *
 * All data goes in as named sections, deflated and in base64, so no text of a user's is ever
 * markup. web/data.js reads them back. */
#ifndef TARO_PAGE_PAGE_H
#define TARO_PAGE_PAGE_H

#include "sim/base/file.h"

typedef enum { PAGE_REGRESSION, PAGE_FAULTS, PAGE_MUTANTS } page_kind;

enum { PAGE_MOST_COLUMNS = 8, PAGE_COLUMN_BYTES = 8 };

typedef struct {
  FILE *json; /* for the caller to fill with one object */

  page_kind kind;
  file_draft draft;
  char *json_text;
  size_t json_size;
  const char *const *columns;
  uint64_t rows, most_rows;
  /* Byte i of each value in a column, or NULL while all of those are zero. Such planes deflate
   * better than whole values do. */
  uint8_t *planes[PAGE_MOST_COLUMNS][PAGE_COLUMN_BYTES];
  bool lacks_memory;
} page;

/* If this succeeds, call page_commit once. The page must not move in between. */
bool page_begin(page *p, page_kind kind, const char *path, taro_error *error);
bool page_commit(page *p, taro_error *error);

void page_add_section(page *p, const char *name, const void *bytes, size_t size);

/* A page has at most one long table, of whole numbers below 2^53. Its columns' names end with NULL,
 * and a row has a value for each. */
void page_begin_table(page *p, const char *const *columns, uint64_t most_rows);
void page_add_row(page *p, const uint64_t *values);

#endif
