/* A design: its netlist and where it came from. This is what design.json stores. */
#ifndef TARO_NETLIST_FILE_DESIGN_H
#define TARO_NETLIST_FILE_DESIGN_H

#include "sim/base/error.h"
#include "sim/netlist/host/harness.h"
#include "sim/netlist/variation/mutant.h"
#include "sim/netlist/variation/room.h"

typedef struct {
  const char *path;
  const char *hash; /* XXH3-128 of its bytes, in hex */
} design_source;

/* A copy of a file that the design reads by a constant name. */
typedef struct {
  const char *name;
  const char *text;
} design_file;

/* The user's C and C++, as Verilator would be given it. Arrays are stb_ds arrays. */
typedef struct {
  const char **files;                          /* sources, objects and libraries */
  const char **compiler_flags, **linker_flags; /* each as the text after -CFLAGS or -LDFLAGS */
  const char *prefix;                          /* of the header's name; NULL for V and the top's */
  const char *build_folder;                    /* of --Mdir; may be NULL */
  const char **headers;                        /* of the model, that a harness includes */
} design_code;

void design_code_free(design_code *code);

/* How an import departs from the sources, for a campaign or its replay. It has at most one of the
 * first three parts. Arrays are stb_ds arrays. */
typedef struct {
  /* Paths of signals. Whatever reads one of them reads `signal & ~low | high`, where {high, low} is
   * a state of ORIGIN_TAP that has the path as its name. */
  const char **tapped;

  /* The design has all of these mutants at once, and acts as the one whose id is in its state of
   * ORIGIN_MUTANT. Its cover point i is hit where design.mutants[i] could have an effect. */
  bool has_mutants;
  const char **mutated_files; /* paths, as in design.sources; NULL for all files */
  uint64_t sample, seed;      /* the sample is 0 for all */

  uint32_t mutant; /* if not 0, the sources are read with that one edit made */

  struct room *rooms; /* the least sizes that these are to have */

  bool leaves_trail; /* see sim/netlist/variation/trail.h */
} design_variation;

/* Under --init random, these bits of a state are those that `name` draws from its bit `first` up.
 */
typedef struct {
  uint32_t state, lsb, width;
  const char *name;
  uint64_t first;
} drawn_bits;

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
  dpi_function *dpi_functions;
  const char **dpi_scopes;   /* as %m prints them */
  harness_member *members;   /* of the model that a harness drives; the ports come first */
  struct room *rooms;        /* those that a lane can outgrow */
  struct room *wished_rooms; /* design_variation.rooms */
  design_code code;          /* from the command line; no file holds it */
  const char *library;       /* what has been built of that, or NULL; likewise */
  const char **defaults;     /* run options given at import, as command-line words */
  const char *opened;        /* the file that the user named for it; NULL if that was sources */
  bool is_from_yosys;        /* that file is Yosys's */
  const char *stored_folder; /* `folder` as a design.json has it, if the design is from one */
  const char *hash;          /* what design_hash gives, if that is known; else NULL */

  /* Of a design from frontend_vary. No design.json holds these. */
  mutant *mutants;            /* by rising id */
  uint64_t mutant_population; /* before the sample was taken */
  drawn_bits *plain_draws;    /* for bits that the plain design holds elsewhere */
  uint32_t applied_mutant;    /* design_variation.mutant */
  bool leaves_trail;          /* it was imported with that variation. No file holds this */
} design;

/* With an empty netlist. */
design *design_create(void);
void design_destroy(design *d);

/* A copy of the path as the design records it: relative to its folder. */
const char *design_path(const design *d, const char *path);

/* These take and give a room as effect.room has it, where 0 stands for none. */
static inline bool design_can_grow(const design *d, uint32_t outgrown) {
  return outgrown && d->rooms[outgrown - 1].size < room_limit(d->rooms[outgrown - 1].kind);
}

uint32_t design_room_of_strings(const design *d);

/* The characters that a string holds, if the host may give it any. */
static inline uint32_t design_string_bytes(const design *d) {
  uint32_t strings = design_room_of_strings(d);
  return strings ? (uint32_t)d->rooms[strings - 1].size : USUAL_STRING_ROOM;
}

/* The first DPI import that it calls, or NULL. */
const dpi_function *design_first_import(const design *d);

/* The index of one that harness.h names, or NO_INDEX. */
uint32_t design_harness_function(const design *d, const char *name);

static inline bool design_has_harness(const design *d) {
  return design_harness_function(d, HARNESS_MAIN) != NO_INDEX;
}

/* Reads and verifies a design.json, plain or gzip. */
design *design_read(const char *path, taro_error *error);

/* As design_read, from what json_read gave for `path`. Takes the members out of `root`. */
struct cJSON;
design *design_from_json(struct cJSON *root, const char *path, taro_error *error);

/* The cache keeps a packed copy of a large design, which is much faster to read than its JSON. This
 * gives the copy's path for that text, or NULL if there should be none. */
const char *design_pack_path(arena *a, const char *json, size_t size);

/* NULL if there is no whole copy. `json_path` is where the JSON lies. */
design *design_unpack(const char *path, const char *json_path);

/* For a design from design_from_json. It is no error if the copy cannot be written. */
void design_pack(design *d, const char *path);

/* The same design gives the same bytes. A path that ends in .gz is compressed. */
bool design_write(const design *d, const char *path, taro_error *error);

/* The text of a design.json that lies in the folder `home`. The caller frees it. */
char *design_to_json(const design *d, const char *home);

/* 32 hex digits that identify the netlist and its files, wherever the design lies. */
void design_hash(const design *d, char hex[33]);

#endif
