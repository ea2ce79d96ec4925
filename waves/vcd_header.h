/* The declarations of a VCD. */
#ifndef TARO_WAVES_VCD_HEADER_H
#define TARO_WAVES_VCD_HEADER_H

#include "sim/base/arena.h"
#include "waves/layout.h"
#include "waves/vcd_tokens.h"

/* The first is the root, whose name and path are empty. A scope that is opened twice is one. */
typedef struct {
  const char *name, *path; /* the path has dots between the names */
  uint32_t parent;
  uint64_t line;
} vcd_scope;

typedef struct {
  const char *name; /* without an escape's backslash or a range, but with any index, as "a[3]" */
  uint32_t scope, code;
  bool has_range;
  int64_t left, right;
  uint64_t line;
} vcd_variable;

typedef struct {
  wave_type type;
  uint32_t width;
} vcd_code;

/* The arrays are stb_ds arrays. A zeroed one is empty. */
typedef struct {
  uint64_t femtoseconds; /* of a unit of time; 0 if the file does not say */
  vcd_scope *scopes;
  vcd_variable *variables;
  vcd_code *codes;
  uint64_t last_line;

  arena arena;
  struct vcd_name {
    char *key;
    uint32_t value;
  } * long_codes;
  uint32_t *short_codes; /* by the code's number: one more than its index, or 0 */
} vcd_header;

/* Reads up to and including $enddefinitions. Call vcd_header_free even if it fails. */
bool vcd_header_read(vcd_header *h, vcd_tokens *t, taro_error *error);
void vcd_header_free(vcd_header *h);

#define VCD_NO_CODE UINT32_MAX

/* The index of an identifier code, or VCD_NO_CODE. */
uint32_t vcd_header_find(vcd_header *h, vcd_token code);

#endif
