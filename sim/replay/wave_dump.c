#include "sim/replay/wave_dump.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/bind/names.h"

/* How many scopes lie between `name` and the signal, counting both ends: 1 if it is directly in
 * that scope, or is that signal. Else 0. `name` must start at one of the first `starts` parts. */
static uint64_t level_below(const char *name, const char *path, uint32_t starts) {
  for (const char *at = path; at && starts-- > 0; at = strchr(at, '.'), at += at != NULL) {
    const char *rest = text_after(at, name);
    if (!rest || !strchr(".[", *rest))
      continue;
    uint64_t level = *rest != '.';
    for (; *rest; rest++)
      level += *rest == '.';
    return level;
  }
  return 0;
}

/* Flattening has lost the scope of the call, so a name is tried from the top, then from within the
 * top module, and then from any scope. */
static bool choose(dump_state *dump, const netlist *n, const char *name, uint64_t levels) {
  static const uint32_t starts[] = {1, 2, UINT32_MAX};
  arena scratch = {0};
  bool any = false;
  for (size_t i = 0; !any && i < sizeof starts / sizeof *starts; i++)
    array_each (signal, n->signals) {
      uint64_t level =
          level_below(name, names_path(&scratch, n, signal->scope, signal->name), starts[i]);
      any |= level > 0;
      dump->chosen[signal - n->signals] |= level > 0 && (levels == 0 || level <= levels);
    }
  arena_free(&scratch);
  return any;
}

static void take_vars(dump_state *dump, const netlist *n, const char *arguments) {
  uint32_t count = array_count(n->signals);
  if (!dump->chosen)
    dump->chosen = calloc(count + 1, sizeof(bool));
  char *copy = strdup(arguments), *names = copy;
  if (!copy || !dump->chosen)
    memory_exhausted();
  uint64_t levels = strtoull(strsep(&names, " "), NULL, 10);
  if (!names && levels && n->scopes)
    choose(dump, n, n->scopes[0].name, levels);
  else if (!names)
    memset(dump->chosen, true, count);
  while (names) {
    const char *name = strsep(&names, " ");
    if (choose(dump, n, name, levels))
      continue;
    memset(dump->chosen, true, count);
    dump->unknown = dump->unknown ?: strdup(name);
  }
  free(copy);
}

bool dump_opens_trace(const char *command) {
  return starts_with(command, "vcd ") || starts_with(command, "fst ");
}

void dump_take_one(dump_state *dump, const netlist *n, const char *command) {
  if (dump_opens_trace(command)) {
    dump_free(dump);
    char *name = NULL;
    dump->precision = (int)strtol(strchr(command, ' '), &name, 10);
    dump->name = strdup(name + (*name != '\0'));
    dump->is_traced = true;
    dump->is_fst = *command == 'f';
    take_vars(dump, n, "0");
  } else if (dump->is_traced) {
    return;
  } else if (text_after(command, "file ")) {
    free(dump->name);
    dump->name = strdup(text_after(command, "file "));
  } else if (text_after(command, "vars ")) {
    take_vars(dump, n, text_after(command, "vars "));
  } else if (text_after(command, "limit ")) {
    dump->limit = strtoull(text_after(command, "limit "), NULL, 10);
  }
  dump->off = text_after(command, "off") || (dump->off && !text_after(command, "on"));
  dump->all |= text_after(command, "all") != NULL;
  dump->flush |= text_after(command, "flush") != NULL;
}

void dump_take(dump_state *dump, const netlist *n, const char *commands) {
  dump_each_command(command, commands) {
    dump_take_one(dump, n, command);
  }
}

bool dump_begins(const char *commands) {
  dump_each_command(command, commands) {
    if (text_after(command, "vars ") || dump_opens_trace(command))
      return true;
  }
  return false;
}

void dump_free(dump_state *dump) {
  free(dump->name);
  free(dump->chosen);
  free(dump->unknown);
  memset(dump, 0, sizeof *dump);
}
