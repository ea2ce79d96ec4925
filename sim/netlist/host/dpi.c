#include "sim/netlist/host/dpi.h"

#include <ctype.h>
#include <stdlib.h>

#include "sim/base/text.h"

#define X(name, word, width, in_c) {word, width, in_c},
static const struct {
  const char *word;
  uint32_t width;
  const char *in_c;
} types[] = {DPI_TYPES(X)};
#undef X

static const char *const directions[] = {"", "input ", "output ", "inout "};

const char *dpi_type_word(dpi_type type) {
  return types[type].word;
}

const char *dpi_type_in_c(dpi_type type) {
  return types[type].in_c;
}

uint64_t dpi_width(const dpi_argument *argument) {
  uint64_t width = argument->width;
  for (uint32_t i = 0; i < argument->rank && width <= NETLIST_MAX_WIDTH; i++)
    width *= (uint64_t)llabs((long long)argument->ranges[i].left - argument->ranges[i].right) + 1;
  return width;
}

uint32_t dpi_rows(const dpi_signature *signature, bool of_outputs) {
  uint32_t rows = of_outputs ? limb_count(signature->result.width) : 0;
  for (const dpi_argument *x = signature->arguments; x < signature->arguments + signature->count;
       x++)
    rows += (of_outputs ? x->is_output : x->is_input) ? limb_count((uint32_t)dpi_width(x)) : 0;
  return rows;
}

static bool take(const char **at, const char *text) {
  bool is_there = starts_with(*at, text);
  *at += is_there ? strlen(text) : 0;
  return is_there;
}

static bool take_number(const char **at, int32_t *number) {
  char *end;
  long value = strtol(*at, &end, 10);
  bool fits = end > *at && value == (int32_t)value;
  *number = (int32_t)value;
  *at = end;
  return fits;
}

/* After its opening bracket. */
static bool take_range(const char **at, dpi_range *range) {
  return take_number(at, &range->left) && take(at, ":") && take_number(at, &range->right) &&
         take(at, "]");
}

static bool take_type(const char **at, dpi_argument *x) {
  size_t length = strcspn(*at, " ,");
  while (x->type < DPI_TYPE_COUNT &&
         (strlen(types[x->type].word) != length || !take(at, types[x->type].word)))
    x->type++;
  if (x->type == DPI_TYPE_COUNT)
    return false;
  int32_t width = (int32_t)types[x->type].width;
  bool has_width = x->type >= DPI_BITS ||
                   (x->type == DPI_STRING && (*at)[0] == ' ' && isdigit((unsigned char)(*at)[1]));
  if (has_width && (!take_number(at, &width) || width < 1))
    return false;
  x->width = (uint32_t)width;
  for (; x->rank < DPI_MOST_DIMENSIONS && take(at, " ["); x->rank++)
    if (!take_range(at, &x->ranges[x->rank]))
      return false;
  x->is_open = take(at, " open [");
  return (!x->is_open || take_range(at, &x->packed)) && dpi_width(x) <= NETLIST_MAX_WIDTH;
}

static bool take_argument(const char **at, dpi_argument *x) {
  int direction = 3;
  while (!take(at, directions[direction]))
    direction--;
  x->is_input = direction & 1;
  x->is_output = direction & 2;
  return direction && take_type(at, x) && x->width;
}

/* The name goes into C, so it must be no more than a name. */
static bool is_identifier(const char *name) {
  for (const char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at) && *at != '_' && *at != '$')
      return false;
  return *name && !isdigit((unsigned char)*name);
}

bool dpi_parse(arena *a, const dpi_function *function, dpi_signature *signature) {
  const char *at = function->signature;
  size_t most = 0;
  for (const char *c = at; *c; c++)
    most += *c == ',';
  *signature = (dpi_signature){0};
  if (most > DPI_MOST_ARGUMENTS || !is_identifier(function->name) ||
      !take_type(&at, &signature->result))
    return false;
  signature->arguments = arena_new(a, dpi_argument, most + 1);
  signature->result.is_output = signature->result.width > 0;
  while (take(&at, ", ")) {
    dpi_argument *x = &signature->arguments[signature->count++];
    if (!take_argument(&at, x) || (x->is_open && function->scope != NO_INDEX))
      return false;
  }
  const dpi_argument *result = &signature->result;
  return !*at && !result->rank && result->type != DPI_LOGICS &&
         (result->type != DPI_BITS || result->width <= 32);
}

static const char *print_argument(arena *a, const char *before, const dpi_argument *x) {
  const char *text = arena_printf(a, "%s%s", before, types[x->type].word);
  if (x->type >= DPI_BITS || (x->type == DPI_STRING && x->width != types[DPI_STRING].width))
    text = arena_printf(a, "%s %u", text, x->width);
  for (uint32_t i = 0; i < x->rank; i++)
    text = arena_printf(a, "%s [%d:%d]", text, x->ranges[i].left, x->ranges[i].right);
  return x->is_open ? arena_printf(a, "%s open [%d:%d]", text, x->packed.left, x->packed.right)
                    : text;
}

const char *dpi_print_for_c(arena *a, dpi_signature signature) {
  signature.arguments =
      arena_copy(a, signature.arguments, signature.count * sizeof *signature.arguments);
  for (uint32_t i = 0; i <= signature.count; i++) {
    dpi_argument *x = i < signature.count ? &signature.arguments[i] : &signature.result;
    x->width = x->type == DPI_STRING ? types[DPI_STRING].width : x->width;
  }
  return dpi_print(a, &signature);
}

const char *dpi_print(arena *a, const dpi_signature *signature) {
  const char *text = print_argument(a, "", &signature->result);
  for (const dpi_argument *x = signature->arguments; x < signature->arguments + signature->count;
       x++)
    text = print_argument(
        a, arena_printf(a, "%s, %s", text, directions[x->is_input + 2 * x->is_output]), x);
  return text;
}
