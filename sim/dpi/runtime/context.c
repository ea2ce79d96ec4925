/* What code may ask about its simulation: scopes, time and plusargs. */
#include <stdlib.h>
#include <string.h>

#include "../include/vpi_user.h"
#include "runtime.h"

typedef struct user_datum {
  struct user_datum *next;
  svScope scope;
  void *key, *value;
} user_datum;

static user_datum *user_data;

const char *svDpiVersion(void) {
  return "1800-2005";
}

/* A scope is its place in the design's list. */
svScope svGetScope(void) {
  return runtime.scope == CODE_NO_SCOPE ? NULL : (svScope)&runtime_design.scopes[runtime.scope];
}

svScope svSetScope(svScope scope) {
  svScope before = svGetScope();
  runtime.scope =
      scope ? (uint32_t)((const char *const *)scope - runtime_design.scopes) : CODE_NO_SCOPE;
  return before;
}

const char *svGetNameFromScope(svScope scope) {
  return scope ? *(const char *const *)scope : NULL;
}

/* For verilated.h. */
PUBLIC svScope taro_scope_at(unsigned index) {
  return index < runtime_design.scope_count ? (svScope)&runtime_design.scopes[index] : NULL;
}

static svScope find_scope(const char *name) {
  for (uint32_t i = 0; i < runtime_design.scope_count; i++)
    if (strcmp(runtime_design.scopes[i], name) == 0)
      return (svScope)&runtime_design.scopes[i];
  return NULL;
}

/* Code for Verilator puts the model's name first. Under a harness the scopes have that too, though
 * the harness may turn out to choose another. */
svScope svGetScopeFromName(const char *name) {
  if (harness_main)
    return find_scope(name) ?: find_scope(harness_scope_name(name));
  return find_scope(name) ?: strncasecmp(name, "TOP.", 4) == 0 ? find_scope(name + 4) : NULL;
}

static user_datum *find_datum(svScope scope, const void *key) {
  user_datum *datum = user_data;
  while (datum && (datum->scope != scope || datum->key != key))
    datum = datum->next;
  return datum;
}

int svPutUserData(svScope scope, void *key, void *value) {
  user_datum *known = find_datum(scope, key), *datum = !scope ? NULL : known ?: malloc(sizeof *datum);
  if (!datum)
    return -1;
  *datum = (user_datum){known ? known->next : user_data, scope, key, value};
  user_data = known ? user_data : datum;
  return 0;
}

void *svGetUserData(svScope scope, void *key) {
  const user_datum *datum = find_datum(scope, key);
  return datum ? datum->value : NULL;
}

int svGetCallerInfo(const char **file, int *line) {
  if (!runtime.call || runtime.call->scope == CODE_NO_SCOPE)
    return 0;
  if (file)
    *file = runtime.call->file;
  if (line)
    *line = (int)runtime.call->line;
  return 1;
}

/* No import waits, so none can be disabled. */
int svIsDisabledState(void) {
  return 0;
}

void svAckDisabledState(void) {}

/* The builder looks for this name, to see whether calls need the time. */
__attribute__((noinline)) uint64_t runtime_tick(void) {
  return harness_time ? harness_time() : runtime.call ? runtime.call->tick : 0;
}

int svGetTime(svScope scope, svTimeVal *time) {
  (void)scope;
  if (!time)
    return -1;
  time->high = (uint32_t)(runtime_tick() >> 32);
  time->low = (uint32_t)runtime_tick();
  time->real = (double)runtime_tick();
  return 0;
}

int svGetTimeUnit(svScope scope, int32_t *unit) {
  (void)scope;
  if (unit)
    *unit = runtime_design.time_unit;
  return unit ? 0 : -1;
}

int svGetTimePrecision(svScope scope, int32_t *precision) {
  (void)scope;
  if (precision)
    *precision = runtime_design.time_precision;
  return precision ? 0 : -1;
}

void vpi_get_time(vpiHandle object, p_vpi_time time) {
  svGetTime(object, time);
}

PLI_INT32 vpi_get_vlog_info(p_vpi_vlog_info info) {
  static char **words;
  static int count;
  for (const char *word = words ? NULL : "taro-sim"; word;
       word = runtime.services->plusarg(runtime.host, (uint32_t)count - 1)) {
    char **more = realloc(words, (count + 2) * sizeof *words);
    if (!more || !(more[count++] = strdup(word)))
      runtime_fail("there is no memory for the plusargs");
    more[count] = NULL;
    words = more;
  }
  *info = (s_vpi_vlog_info){count, words, "taro-sim", ""};
  return 1;
}

PLI_INT32 vpi_vprintf(const PLI_BYTE8 *format, va_list arguments) {
  return vfprintf(stdout, format, arguments);
}

PLI_INT32 vpi_printf(const PLI_BYTE8 *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = vfprintf(stdout, format, arguments);
  va_end(arguments);
  return count;
}

/* None of the functions here can fail. */
PLI_INT32 vpi_chk_error(p_vpi_error_info info) {
  (void)info;
  return 0;
}

PLI_INT32 vpi_flush(void) {
  return 0;
}
