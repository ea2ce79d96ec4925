/* Fills a lane's memories from files, and sees to it that the lane runs what its test gave it.
 *
 * With `--programs '+fw=isa/bad.hex'` and a design that looks for +firmware, every test would run
 * the default program, and pass. So set-up notes which files and plusargs the design takes. */
#ifndef TARO_ENGINE_PROCEDURES_LOADING_H
#define TARO_ENGINE_PROCEDURES_LOADING_H

#include "sim/bind/bound.h"
#include "sim/bind/data_files.h"
#include "sim/engine/procedures/program_words.h"
#include "sim/engine/transcript.h"
#include "sim/interp/readmem.h"

/* One run of set-up or of the final blocks. Arrays are stb_ds arrays. */
typedef struct loading {
  const bound_design *bound;
  data_files *files;
  const test *test;
  const char *const *plusargs; /* the test's, with the lane's seed */
  digest *files_read;          /* takes each file that is read; if NULL, files->reads does */
  arena *arena;
  /* The rest starts at zero, but for the netlist of `words`. */
  /* Look at all of the first time step for a lost program, and not only at set-up. That takes
   * milliseconds, so a test's first lane does it for all, unless it finds one. */
  bool is_thorough, has_lost;
  const struct loading *shared; /* see loading_continue */
  uint32_t shared_files;        /* how many of those this lane has come past */
  struct opened_file *opened;
  uint64_t bytes_read;
  struct read_plusarg *read_plusargs;
  const char **read_names;
  bool used_folder;
  struct missing_file *missing;
  image_extent *filled;
  struct given_file *given;
  const statement **late_reads; /* each has listed a file that the test did not give */
  program_words words;
} loading;

/* Takes over what the shared statements of a script have noted, which must outlive `l`. */
void loading_continue(loading *l, const loading *shared);

/* For a call of the host that reads a file. */
const data_file *loading_open(loading *l, const char *name);
void loading_note_name(loading *l, const char *name);

/* Those that it has opened. The second keeps only so many, as a script must if it gives up a call.
 */
size_t loading_count_files(const loading *l);
void loading_forget_files(loading *l, size_t kept);

void loading_digest_files(const loading *l, digest *sum);

/* For procedure_host. The first returns the file's name, or NULL if it is only read ahead. */
const char *loading_take_shared_file(loading *l);
bool loading_read_file(loading *l, const statement *s, readmem_source *source, image *im,
                       taro_error *error);
void loading_take_plusarg(loading *l, uint32_t index, const char *value, const char *kept);

/* Whether set-up may read a file that the test gave. */
bool loading_has_programs(const loading *l);

/* Loads the programs that the test has for memories, after the design's set-up. */
bool loading_add_programs(loading *l, image *im, taro_error *error);

/* It is an error if a file was missing, and no other has filled its part of the memory. */
bool loading_check_missing(const loading *l, taro_error *error);

/* Why the lane whose set-up has left this image must not pass, or NULL. `has_ended` says that
 * set-up has given it a verdict. What the lane may yet read is added to `unread`. */
const char *loading_find_fault(loading *l, const image *im, bool has_ended, uint64_t seed,
                               const uint32_t *const *inputs, unread_file **unread);

/* The tags of the programs that set-up has only listed. The lane passes only once an EFFECT_LOADED
 * has reported each. */
uint32_t loading_awaited(const loading *l);

void loading_end(loading *l);

#endif
