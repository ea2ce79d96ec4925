/* The layout of design.json, as tables that its reader and its writer share. */
#ifndef TARO_NETLIST_FILE_DESIGN_SCHEMA_H
#define TARO_NETLIST_FILE_DESIGN_SCHEMA_H

#include "sim/netlist/file/design.h"

#define DESIGN_KIND "taro-sim design"
/* Each format only adds to the one before it, so one reader takes them all. */
enum { DESIGN_FORMAT = 3, FIRST_FORMAT_WITH_ORIGINS = 3 };

/* Larger numbers are written as strings, since many readers of JSON would round them. */
#define DESIGN_MAX_NUMBER ((INT64_C(1) << 53) - 1)

typedef enum {
  FIELD_TEXT,
  FIELD_BOOL,
  FIELD_U32,
  FIELD_I32,
  FIELD_U64,
  FIELD_I64,
  FIELD_INDEX,     /* as FIELD_U32, but NO_INDEX where it is left out */
  FIELD_WORD,      /* an enumeration */
  FIELD_LOCATION,  /* [index into "paths", line] */
  FIELD_ARGUMENTS, /* of the effect that holds the field */
} field_type;

typedef struct {
  const char *key; /* NULL ends a list of fields */
  field_type type;
  size_t offset;
  bool optional; /* left out where it is zero */
  const char *const *words;
  bool unhashed; /* no part of design_hash */
} field;

/* A list in the file, and an stb_ds array in the design or in its netlist. */
typedef struct {
  const char *key; /* NULL ends the list of sections */
  bool in_netlist;
  bool hashed;
  size_t offset, item_size;
  const field *fields; /* NULL if each item is a text */
  bool optional;       /* left out where it is empty */
} section;

extern const field netlist_fields[];
extern const field argument_fields[];
extern const section design_sections[];

/* Whether a node of this operator ends with its index. */
static inline bool design_writes_index(op_code op) {
  return op == OP_INPUT || op == OP_STATE || op == OP_READ || op == OP_SLICE;
}

/* Where the section's array is kept. */
void **section_array(const section *s, const design *d);

/* Gives a verified netlist from an earlier file its origins. */
void design_infer_origins(netlist *n);

/* The real folder of the file at `path`, which need not exist yet. For a pipe or a device, the
 * working folder. */
char *design_file_folder(arena *a, const char *path, taro_error *error);

/* Sets the folder from the stored one, for a design.json at `path`. */
bool design_place_folder(design *d, const char *path, taro_error *error);

#endif
