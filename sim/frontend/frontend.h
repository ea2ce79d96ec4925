/* From Verilog sources, or from Verilator's tree, to a design.
 *
 * What is not supported is a TARO_BAD_INPUT error that lists every place. The caller owns the
 * design that a function returns, and frees it with design_destroy. */
#ifndef TARO_FRONTEND_FRONTEND_H
#define TARO_FRONTEND_FRONTEND_H

#include <stdio.h>

#include "sim/netlist/file/design.h"

/* The release whose tree the front end reads. */
#define FRONTEND_VERILATOR_VERSION "5.052"

/* The path of Verilator: TARO_VERILATOR, else the first of the right release on PATH, in the
 * installation, or in .deps/verilator/bin beside the executable's build folder. Another release is
 * a TARO_MACHINE error, unless `any_version` is set. */
const char *frontend_find_verilator(arena *a, bool any_version, taro_error *error);

/* How many command-line words, from `word` on, make up one of Verilator's options: 2 for "-f", 1
 * for "-DX=1", "+incdir+a" or "-j", whose number is optional. 0 for any other word, such as a file
 * or a plusarg. */
int frontend_option_words(const char *word);

/* A copy of an stb_ds array of sources and options, with or without those that ask for coverage. */
const char **frontend_copy_words(const char **words, bool with_coverage);

/* A line of a control file, for the variables of that name in every module. A wildcard stands for
 * whatever could end the quotation. */
const char *frontend_control_line(arena *a, const char *command, const char *name, size_t length);

/* Whether this option could make Verilator start an executable, or put text into C++ or a makefile.
 */
bool frontend_option_can_run(const char *word);

/* Whether the name ends as Verilog or a Verilator control file does: .v, .sv, .vlt and so on. */
bool frontend_is_source(const char *path);

/* Whether Verilator would hand the file to the C++ compiler or the linker. */
bool frontend_is_cpp(const char *path);

/* Whether the name ends in .tree.json. */
bool frontend_is_tree(const char *path);

typedef struct {
  const char *const *arguments; /* sources, source options and --verilator-arg words, in order */
  uint32_t argument_count;
  const char *top;  /* NULL lets Verilator choose, if only one module can be it */
  bool any_version; /* try a Verilator of another release */
  FILE *notes;      /* gets Verilator's warnings and our notes; may be NULL */
  design_variation variation;
} frontend_request;

/* Runs Verilator in the working folder and lowers its tree, unless the user's cache has the
 * outcome. design.verilator_arguments has the file lists expanded and build-only flags removed, and
 * ends with --top-module and the top. design.defaults has the +verilator+ words, as plusargs. */
design *frontend_import(const frontend_request *request, taro_error *error);

/* Imports the sources of `d` again, with a variation. The outcome has the defaults, data files and
 * C code of `d`, which must outlive it, and its rooms if the variation has none. Meanwhile the
 * process works in the design's folder. */
design *frontend_vary(const design *d, const design_variation *variation, taro_error *error);

/* Gives a variation that was read from a file what frontend_vary would have. */
void frontend_lend(const design *d, design *varied);

/* Whether the design's sources are there as they were imported, and its options are safe to give to
 * Verilator. */
bool frontend_check_sources(const design *d, taro_error *error);

/* Writes a warning if a source, a list or a data file differs from what the design at `path` was
 * made of. A file that is not on this machine is no reason for one. */
void frontend_warn_if_stale(const design *d, const char *path, FILE *notes);

/* Lowers the output of `verilator --json-only --flatten --timing`. Locations come from the
 * .tree.meta.json beside it. The design names no sources. */
design *frontend_import_tree(const char *path, taro_error *error);

#endif
