/* Converts arguments between the design's limbs and C, for imports and exports. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

enum { STACK_BYTES = 1 << 16 };

runtime_state runtime = {.scope = CODE_NO_SCOPE};

void runtime_fail(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  runtime.services->end(runtime.host, 1, message);
  __builtin_trap();
}

static size_t limbs_in(size_t bits) {
  return (bits + 31) / 32;
}

static size_t count_of(const parameter *p) {
  size_t count = 1;
  for (uint32_t i = 0; i < p->rank; i++)
    count *= (size_t)labs((long)p->ranges[i][0] - p->ranges[i][1]) + 1;
  return count;
}

static size_t string_bytes(void) {
  static uint32_t known;
  return known = known ?: runtime.services->string_bytes(runtime.host);
}

static size_t rows_of(const parameter *p) {
  return limbs_in(count_of(p) * (p->form == FORM_STRING ? 8 * string_bytes() : p->width));
}

static size_t element_bytes(const parameter *p) {
  if (p->form == FORM_STRING)
    return sizeof(char *);
  if (p->form == FORM_BITS || p->form == FORM_LOGICS)
    if (!p->is_open || p->width > 16)
      return 4 * limbs_in(p->width) * (p->form == FORM_LOGICS && !p->is_open ? 2 : 1);
  return (p->width + 7) / 8;
}

static size_t aligned(size_t bytes) {
  return (bytes + 7) / 8 * 8;
}

/* With its handle, and the characters of its strings. */
static size_t bytes_of(const parameter *p) {
  size_t each = element_bytes(p) + (p->form == FORM_STRING ? string_bytes() + 1 : 0);
  return aligned(count_of(p) * each) + (p->is_open ? sizeof(open_array) : 0);
}

/* Up to 32 bits, from any place. */
static uint32_t get_bits(const uint32_t *limbs, size_t lsb, uint32_t width) {
  uint64_t bits = limbs[lsb / 32];
  if (lsb % 32 + width > 32)
    bits |= (uint64_t)limbs[lsb / 32 + 1] << 32;
  return (uint32_t)(bits >> lsb % 32 & ((UINT64_C(1) << width) - 1));
}

static void put_bits(uint32_t *limbs, size_t lsb, uint32_t width, uint32_t value) {
  uint64_t bits = (value & ((UINT64_C(1) << width) - 1)) << lsb % 32;
  limbs[lsb / 32] |= (uint32_t)bits;
  if (bits >> 32)
    limbs[lsb / 32 + 1] |= (uint32_t)(bits >> 32);
}

static const char *unpack_string(const uint32_t *limbs, char *text) {
  const char *bytes = (const char *)limbs;
  char *end = text;
  for (size_t i = string_bytes(); i-- > 0;)
    if (bytes[i])
      *end++ = bytes[i];
  *end = '\0';
  return text;
}

static void pack_string(uint32_t *limbs, const char *text) {
  size_t length = text ? strlen(text) : 0;
  if (length > string_bytes()) {
    runtime.services->tell(runtime.host, TOPIC_LONG_STRING, "");
    runtime_fail("a string from C has %zu characters", length);
  }
  for (size_t i = 0; i < length; i++)
    ((char *)limbs)[i] = text[length - 1 - i];
}

/* `text` has room for the characters of its strings. */
static void to_c(const parameter *p, const uint32_t *limbs, char *to, char *text) {
  size_t size = element_bytes(p), step = p->form == FORM_LOGICS && !p->is_open ? 8 : 4;
  for (size_t i = 0, count = count_of(p); i < count; i++, to += size) {
    if (p->form == FORM_STRING) {
      *(const char **)to =
          unpack_string(limbs + i * string_bytes() / 4, text + i * (string_bytes() + 1));
      continue;
    }
    for (uint32_t bit = 0; bit < p->width; bit += 32) {
      uint64_t part =
          get_bits(limbs, i * p->width + bit, p->width - bit < 32 ? p->width - bit : 32);
      memcpy(to + bit / 32 * step, &part, size < step ? size : step);
    }
  }
}

/* The unknown half of a four-state value is left out, as in Verilator. */
static void from_c(const parameter *p, const char *from, uint32_t *limbs) {
  size_t size = element_bytes(p), step = p->form == FORM_LOGICS && !p->is_open ? 8 : 4;
  for (size_t i = 0, count = count_of(p); i < count; i++, from += size) {
    if (p->form == FORM_STRING) {
      pack_string(limbs + i * string_bytes() / 4, *(const char *const *)from);
      continue;
    }
    for (uint32_t bit = 0; bit < p->width; bit += 32) {
      uint32_t part = 0;
      memcpy(&part, from + bit / 32 * step, size < 4 ? size : 4);
      put_bits(limbs, i * p->width + bit, p->width - bit < 32 ? p->width - bit : 32, part);
    }
  }
}

static void *data_of(const parameter *p, void *value) {
  return p->is_open ? ((open_array *)value)->data : value;
}

static void send(const function *f, void **values, bool outputs) {
  size_t rows = 0;
  for (const parameter *p = f->parameters; p < f->parameters + f->count; p++)
    rows += (outputs ? p->is_output : p->is_input) ? rows_of(p) : 0;
  uint32_t *limbs =
      rows || !outputs ? runtime.services->message(runtime.host, (uint32_t)rows) : NULL;
  if (rows)
    memset(limbs, 0, rows * sizeof *limbs);
  for (const parameter *p = f->parameters; rows && p < f->parameters + f->count; p++, values++)
    if (outputs ? p->is_output : p->is_input) {
      from_c(p, data_of(p, *values), limbs);
      limbs += rows_of(p);
    }
}

/* Makes the value of each parameter in `room`. */
static void receive(const function *f, const uint32_t *limbs, char *room, void **values) {
  for (const parameter *p = f->parameters; p < f->parameters + f->count; p++) {
    *values++ = room;
    memset(room, 0, bytes_of(p));
    char *data = room + (p->is_open ? sizeof(open_array) : 0);
    if (p->is_open)
      *(open_array *)room = (open_array){p, data, element_bytes(p), count_of(p)};
    if (p->is_input)
      to_c(p, limbs, data, data + count_of(p) * element_bytes(p));
    limbs += p->is_input ? rows_of(p) : 0;
    room += bytes_of(p);
  }
}

static size_t room_for(const function *f) {
  size_t bytes = 0;
  for (const parameter *p = f->parameters; p < f->parameters + f->count; p++)
    bytes += bytes_of(p);
  return bytes;
}

static void convert_and_call(const function *f, const uint32_t *limbs) {
  size_t bytes = room_for(f);
  uint64_t near[bytes <= STACK_BYTES ? bytes / 8 + 1 : 1];
  char *far = bytes <= STACK_BYTES ? NULL : heap_allocate(bytes);
  void *values[f->count + 1];
  if (bytes > STACK_BYTES && !far)
    runtime_fail("there is no memory for the arguments of %s", f->name);
  receive(f, limbs, far ?: (char *)near, values);
  f->call(values);
  send(f, values, true);
  if (far)
    free(far);
}

void runtime_call(const code_call *call) {
  const function *f = &runtime_design.functions[call->function];
  const code_call *outer = runtime.call;
  runtime.call = call;
  runtime.scope = call->scope == CODE_NO_SCOPE ? runtime.scope : call->scope;
  if (f->direct)
    f->direct(call->limbs, NULL);
  else
    convert_and_call(f, call->limbs);
  runtime.call = outer;
}

/* That of the present scope, else of the nearest around it, else the only one of its name. */
static const function *find_export(uint32_t first) {
  const function *all = runtime_design.functions, *named = &all[first];
  if (runtime.call ? runtime.call->scope == CODE_NO_SCOPE : !harness_main)
    runtime_fail("the export %s is called outside an import that is declared `context`",
                 named->name);
  const char *present = svGetNameFromScope(svGetScope());
  const function *around = NULL;
  size_t count = 0, longest = 0;
  for (const function *f = named; f < all + runtime_design.function_count; f++) {
    if (f->scope == CODE_NO_SCOPE || strcmp(f->name, named->name) != 0)
      continue;
    if (f->scope == runtime.scope)
      return f;
    size_t length = strlen(runtime_design.scopes[f->scope]);
    count++;
    if (present && length > longest &&
        strncmp(present, runtime_design.scopes[f->scope], length) == 0 && present[length] == '.') {
      around = f;
      longest = length;
    }
  }
  if (!around && count != 1)
    runtime_fail("%s does not export %s", present ?: "a null scope", named->name);
  return around ?: named;
}

/* The strings that an export gives last until its next call. */
static char *room_for_strings(const function *f) {
  static char **rooms;
  rooms = rooms ?: calloc(runtime_design.function_count, sizeof *rooms);
  char **room = rooms ? &rooms[f - runtime_design.functions] : NULL;
  if (!room || !(*room = *room ?: malloc(room_for(f))))
    runtime_fail("there is no memory for the results of %s", f->name);
  return *room;
}

void runtime_export(uint32_t first, void **values) {
  const function *f = find_export(first);
  uint32_t scope = runtime.scope;
  size_t rows = 0, used = 0;
  for (const parameter *p = f->parameters; p < f->parameters + f->count; p++)
    rows += p->is_output ? rows_of(p) : 0;
  bool is_from_main = !runtime.call;
  if (is_from_main)
    harness_before_export((uint32_t)(f - runtime_design.functions));
  send(f, values, false);
  const uint32_t *limbs = runtime.services->call_export(
      runtime.host, (uint32_t)(f - runtime_design.functions), (uint32_t)rows);
  runtime.scope = scope;
  for (const parameter *p = f->parameters; p < f->parameters + f->count; p++, values++) {
    if (!p->is_output)
      continue;
    to_c(p, limbs, *values, p->form == FORM_STRING ? room_for_strings(f) + used : NULL);
    used += p->form == FORM_STRING ? bytes_of(p) : 0;
    limbs += rows_of(p);
  }
  if (is_from_main)
    harness_after_export();
}
