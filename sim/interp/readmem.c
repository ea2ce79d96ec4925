#include "sim/interp/readmem.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
  const readmem_source *source;
  const memory *memory;
  const char *at, *end;
  uint32_t line;
  int64_t lowest, highest; /* the indices that may be loaded */
  int64_t index;           /* of the next word, unless the load is `past` its range */
  bool past;
  uint32_t listed; /* words so far, in a list */
  bool stops;      /* as in IEEE 1800, words after a stated last index are ignored */
  taro_error *error;
} reader;

#define reject(r, format, ...)                                                                     \
  error_set((r)->error, TARO_BAD_INPUT, "%s:%u: " format, (r)->source->name, (r)->line,            \
            ##__VA_ARGS__)

static bool sees(const reader *r, const char *text) {
  return (size_t)(r->end - r->at) >= strlen(text) && memcmp(r->at, text, strlen(text)) == 0;
}

static void advance(reader *r) {
  r->line += *r->at == '\n' || (*r->at == '\r' && !sees(r, "\r\n"));
  r->at++;
}

static bool skip_block_comment(reader *r) {
  const char *close = memmem(r->at + 2, (size_t)(r->end - r->at - 2), "*/", 2);
  if (!close)
    return reject(r, "this comment never ends");
  while (r->at < close + 2)
    advance(r);
  return true;
}

static bool is_unknown(char c) {
  return c == 'x' || c == 'X' || c == 'z' || c == 'Z';
}

static bool is_digit(char c) {
  return isxdigit((unsigned char)c) || is_unknown(c) || c == '_';
}

static uint32_t digit_value(char c) {
  if (is_unknown(c))
    return 0;
  return (uint32_t)(c <= '9' ? c - '0' : tolower(c) - 'a' + 10);
}

/* Passes a run of digits, and returns its start. */
static const char *take_digits(reader *r) {
  const char *start = r->at;
  while (r->at < r->end && is_digit(*r->at))
    r->at++;
  return start;
}

static bool read_address(reader *r) {
  r->at++;
  uint64_t address = 0;
  bool any = false;
  for (const char *c = take_digits(r); c < r->at; c++) {
    if (*c == '_')
      continue;
    if (is_unknown(*c))
      return reject(r, "an address cannot hold '%c': write plain hex digits after '@'", *c);
    if (address >> 60)
      return reject(r, "the address has more than 64 bits");
    address = address << 4 | digit_value(*c);
    any = true;
  }
  if (!any)
    return reject(r, "no hex address follows '@'");
  r->index = (int64_t)address;
  r->past = false;
  if (r->index < r->lowest || r->index > r->highest)
    return reject(r, "address @%" PRIx64 " is outside %s[%" PRId64 ":%" PRId64 "]", address,
                  r->memory->name, r->lowest, r->highest);
  return true;
}

static void store_digits(uint32_t *word, uint32_t width, const char *start, const char *end,
                         const readmem_source *s) {
  uint32_t digit_bits = s->binary ? 1 : 4,
           unknown = s->unknown_is_ones ? (1U << digit_bits) - 1 : 0;
  memset(word, 0, limb_count(width) * sizeof *word);
  for (uint32_t bit = 0; end > start && bit < width;) {
    if (*--end == '_')
      continue;
    word[bit / 32] |= (is_unknown(*end) ? unknown : digit_value(*end)) << bit % 32;
    bit += digit_bits;
  }
  if (width % 32)
    word[width / 32] &= (1U << width % 32) - 1;
}

static bool read_word(reader *r, image *im, uint32_t memory_index) {
  const readmem_source *s = r->source;
  const char *start = take_digits(r);
  for (const char *c = start; s->binary && c < r->at; c++)
    if (*c != '_' && digit_value(*c) > 1)
      return reject(r, "'%c' is not a binary digit, and $readmemb reads this file", *c);
  for (const char *c = start; r->past && s->is_cut && c < r->at; c++)
    *s->is_cut |= *c != '_' && digit_value(*c) != 0;
  if (r->past)
    return r->stops || reject(r, "more words than %s[%" PRId64 ":%" PRId64 "] holds",
                              r->memory->name, r->lowest, r->highest);
  bool lists = r->memory->is_list;
  if (lists && ++r->listed >= r->memory->depth)
    return reject(r, "too many words for %s", r->memory->name);
  uint64_t address = lists ? r->listed : (uint64_t)r->index - (uint64_t)r->memory->base;
  uint32_t *word = image_word(im, memory_index, address);
  image_extend(s->placed, memory_index, address);
  if (lists)
    memcpy(word, &r->index, sizeof r->index);
  store_digits(lists ? word + 2 : word, r->memory->width - 64 * lists, start, r->at, s);
  bool down = s->has_first && s->has_last && s->last < s->first;
  r->past = r->index == (down ? r->lowest : r->highest);
  if (!r->past)
    r->index += down ? -1 : 1;
  return true;
}

static bool read_item(reader *r, image *im, uint32_t memory_index) {
  unsigned char c = (unsigned char)*r->at;
  if (isspace(c) || c == '_') {
    advance(r);
    return true;
  }
  if (c == '#' || sees(r, "//")) {
    while (r->at < r->end && *r->at != '\n' && *r->at != '\r')
      r->at++;
    return true;
  }
  if (sees(r, "/*"))
    return skip_block_comment(r);
  if (c == '@')
    return read_address(r);
  if (is_digit((char)c))
    return read_word(r, im, memory_index);
  if (isgraph(c))
    return reject(r, "'%c' is not a digit, an @address or a comment", c);
  return reject(r, "byte 0x%02x is not a digit, an @address or a comment: the file must be ASCII",
                c);
}

static bool set_range(reader *r) {
  const readmem_source *s = r->source;
  int64_t base = r->memory->is_list ? INT64_MIN : r->memory->base;
  int64_t top = (int64_t)((uint64_t)base + r->memory->depth - 1);
  if (top < base || r->memory->is_list)
    top = INT64_MAX;
  int64_t first = s->has_first ? s->first : base;
  int64_t last = s->has_last ? s->last : top;
  r->index = first;
  r->lowest = first < last ? first : last;
  r->highest = first < last ? last : first;
  /* A range that overhangs the memory is harmless until a word falls there. */
  if (first < base || first > top)
    return error_set(r->error, TARO_BAD_INPUT,
                     "%s: the first index, %" PRId64 ", is outside %s[%" PRId64 ":%" PRId64 "]",
                     s->name, first, r->memory->name, base, top);
  r->stops = s->has_last && last >= base && last <= top;
  r->lowest = r->lowest < base ? base : r->lowest;
  r->highest = r->highest > top ? top : r->highest;
  return true;
}

bool readmem_fill(image *im, const memory *m, uint32_t memory_index, const readmem_source *source,
                  taro_error *error) {
  if (!source->text) {
    *image_word(im, memory_index, 0) = UINT32_MAX;
    return true;
  }
  reader r = {.source = source,
              .memory = m,
              .at = source->text,
              .end = source->text + source->size,
              .line = 1,
              .error = error};
  if (sees(&r, "\xef\xbb\xbf")) /* a byte order mark */
    r.at += 3;
  bool ok = set_range(&r);
  while (ok && r.at < r.end)
    ok = read_item(&r, im, memory_index);
  if (r.memory->is_list)
    *image_word(im, memory_index, 0) = r.listed;
  return ok;
}

bool readmem_load(image *im, const netlist *n, uint32_t memory_index, const readmem_source *source,
                  taro_error *error) {
  return readmem_fill(im, &n->memories[memory_index], memory_index, source, error);
}
