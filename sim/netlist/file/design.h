/* A design: its netlist and where it came from. This is what design.json stores. */
#ifndef TARO_NETLIST_FILE_DESIGN_H
#define TARO_NETLIST_FILE_DESIGN_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

typedef struct {
  const char *path;
  const char *hash; /* XXH3-128 of its bytes, in hex */
} design_source;

/* A copy of a file that the design reads by a constant name. */
typedef struct {
  const char *name;
  const char *text;
} design_file;

/* Arrays are stb_ds arrays, and strings lie in the netlist's arena. */
typedef struct {
  netlist *netlist;
  const char *top;
  const char *folder; /* where Verilator ran: the base of every relative path in the design.
                         Absolute in memory; in design.json, relative to that file */
  const char **verilator_arguments; /* sources and options that elaborate it again in `folder` */
  design_source *sources;           /* every file of the user's that Verilator read */
  design_source *lists;             /* the -f and -F lists that gave `verilator_arguments` */
  design_file *files;
  const char **defaults; /* run options given at import, as command-line words */
  const char *opened;    /* the file that the user named for it; NULL if that was sources */
} design;

/* With an empty netlist. */
design *design_create(void);
void design_destroy(design *d);

/* A copy of the path as the design records it: relative to its folder. */
const char *design_path(const design *d, const char *path);

/* Reads and verifies a design.json, plain or gzip. */
design *design_read(const char *path, taro_error *error);

/* As design_read, from what json_read gave for `path`. Takes the members out of `root`. */
struct cJSON;
design *design_from_json(struct cJSON *root, const char *path, taro_error *error);

/* The same design gives the same bytes. A path that ends in .gz is compressed. */
bool design_write(const design *d, const char *path, taro_error *error);

/* The text of a design.json that lies in the folder `home`. The caller frees it. */
char *design_to_json(const design *d, const char *home);

/* 32 hex digits that identify the netlist and its files, wherever the design lies. */
void design_hash(const design *d, char hex[33]);

#endif
