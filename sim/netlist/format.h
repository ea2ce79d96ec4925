/* The text of an effect, as Verilator prints it, but that a '-' holds only for its own conversion,
 * and that zeros follow a sign, as in -0004.
 *
 * A conversion is '%', an optional '-', an optional width and precision, and one of the letters
 * b c d e f g h o p s t u v x z in either case, and takes one argument. "%%" is a per cent sign.
 *
 * Two forms are our own. A space after the '%' makes a conversion exact, as Yosys's are: it has no
 * width but the one given, a number has a sign in any base, and H gives capitals. These flags may
 * follow the space, in this order:
 *     'C      fill with the character C, and not with spaces
 *     - or =  fill on the right, or between the sign or base and the digits
 *     + or !  a number that is not negative starts with a plus, or with a space
 *     #       show the base: 0b, 0o, 0d or 0x
 *     _       group the digits: decimal ones in threes, and others in fours
 * So "% '0=#_8h" prints -31 as -0x0_001f.
 *
 * "%@" prints nothing: it takes the four arguments of $timeformat (unit, digits, suffix and width),
 * which hold for the rest of the format. Until then %t counts ticks, in a field of 20. */
#ifndef TARO_NETLIST_FORMAT_H
#define TARO_NETLIST_FORMAT_H

#include "sim/netlist/netlist.h"

enum { TIME_FORMAT_ARGUMENTS = 4 };

typedef struct {
  char letter; /* in lower case; zero if the conversion is malformed */
  bool upper, left, zeros, has_width;
  int width, precision; /* the precision is -1 if there is none */
  bool is_exact;        /* the rest are for this form only */
  bool fills_after_sign, shows_base, groups;
  char fill, plus; /* `plus` is what a number that is not negative starts with, or 0 */
} format_conversion;

/* Reads what follows a '%'. */
format_conversion format_parse_conversion(const char **format);

static inline uint32_t format_conversion_arguments(char letter) {
  return letter == '@' ? TIME_FORMAT_ARGUMENTS : letter != '%';
}

bool format_has_conversion(const char *format, char letter);

/* The field of a plain %d: room for the largest value of the type. */
uint32_t format_decimal_width(uint32_t bits, bool is_signed);

/* How many arguments the format takes, or NO_INDEX if it holds an unknown conversion. */
uint32_t format_argument_count(const char *format);

/* Appends to `*text`, an stb_ds array. No zero byte ends it, and it may hold some. `limbs` has the
 * limbs of each argument in turn, as a record does after its tag. */
void format_effect(char **text, const netlist *n, const effect *e, const uint32_t *limbs);

/* Appends the characters of a value, most significant first, without its zero bytes. */
void format_characters(char **text, const uint32_t *limbs, uint32_t width);

/* Those of a constant, as a string; NULL for any other node. */
const char *format_constant_text(arena *a, const netlist *n, node_id id);

#endif
