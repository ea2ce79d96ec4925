/* The functions that a design imports from C, or exports to it. Their signatures are text:
 *
 *     import "DPI-C" function int f(input bit [69:0] a[2:4], output string s, inout byte b[]);
 *
 * is "int, input bits 70 [2:4], output string, inout byte [0:7] open [7:0]" where it is called with
 * an array of 8 bytes, whose packed range comes last. In a call or a reply, each argument takes
 * whole limbs, in order, and the result comes last. An array's elements lie side by side, from the
 * lowest index. */
#ifndef TARO_NETLIST_HOST_DPI_H
#define TARO_NETLIST_HOST_DPI_H

#include "sim/netlist/netlist.h"

/* X(NAME, its word in a signature, its width or 0, its type in C) */
#define DPI_TYPES(X)                                                                               \
  X(VOID, "void", 0, "void")                                                                       \
  X(TASK, "task", 0, "int")                                                                        \
  X(BYTE, "byte", 8, "char")                                                                       \
  X(UBYTE, "ubyte", 8, "unsigned char")                                                            \
  X(SHORTINT, "shortint", 16, "short")                                                             \
  X(USHORTINT, "ushortint", 16, "unsigned short")                                                  \
  X(INT, "int", 32, "int")                                                                         \
  X(UINT, "uint", 32, "unsigned int")                                                              \
  X(LONGINT, "longint", 64, "long long")                                                           \
  X(ULONGINT, "ulongint", 64, "unsigned long long")                                                \
  X(REAL, "real", 64, "double")                                                                    \
  X(CHANDLE, "chandle", 64, "void *")                                                              \
  X(STRING, "string", 2048, "const char *")                                                        \
  X(BIT, "bit", 1, "svBit")                                                                        \
  X(LOGIC, "logic", 1, "svLogic")                                                                  \
  X(BITS, "bits", 0, "svBitVecVal")                                                                \
  X(LOGICS, "logics", 0, "svLogicVecVal")

#define X(name, word, width, in_c) DPI_##name,
typedef enum { DPI_TYPES(X) DPI_TYPE_COUNT } dpi_type;
#undef X

enum { DPI_MOST_DIMENSIONS = 8, DPI_MOST_ARGUMENTS = 1024 };

typedef struct {
  int32_t left, right;
} dpi_range;

typedef struct {
  dpi_type type;
  uint32_t width; /* of an element */
  bool is_input, is_output, is_open;
  uint32_t rank;
  dpi_range ranges[DPI_MOST_DIMENSIONS];
  dpi_range packed; /* of an open array's element */
} dpi_argument;

typedef struct {
  dpi_argument result; /* an output, unless it is DPI_VOID or DPI_TASK */
  dpi_argument *arguments;
  uint32_t count;
} dpi_signature;

typedef struct {
  const char *name; /* in C */
  const char *signature;
  uint32_t scope; /* of an export's instance, in design.dpi_scopes; NO_INDEX for an import */
  bool is_called; /* an import that the design calls */
  location at;
  const char *prototype; /* in C, if the sources give one for the generated header; else NULL */
  bool is_harness;       /* it is none of the user's: see harness.h */
} dpi_function;

/* False if the name or the signature is malformed. */
bool dpi_parse(arena *a, const dpi_function *function, dpi_signature *signature);

const char *dpi_print(arena *a, const dpi_signature *signature);

/* Without the widths of strings, which the C code learns as it runs. */
const char *dpi_print_for_c(arena *a, dpi_signature signature);

const char *dpi_type_word(dpi_type type);
const char *dpi_type_in_c(dpi_type type);

/* Of all its elements; more than NETLIST_MAX_WIDTH if it is too wide. */
uint64_t dpi_width(const dpi_argument *argument);

/* The limbs of the inputs, or of the outputs and the result. */
uint32_t dpi_rows(const dpi_signature *signature, bool of_outputs);

#endif
