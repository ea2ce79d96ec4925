#include "sim/bind/names.h"

#include <ctype.h>
#include <string.h>

enum { LIST_LIMIT = 400 };

const char *names_append(arena *a, const char *list, const char *name) {
  if (!list)
    return name;
  size_t length = strlen(list);
  if (length < LIST_LIMIT)
    return arena_printf(a, "%s, %s", list, name);
  return strcmp(list + length - 3, "...") == 0 ? list : arena_printf(a, "%s, ...", list);
}

void names_offer(name_search *search, const char *name) {
  taro_guess_offer(&search->guess, name);
  search->list = names_append(&search->arena, search->list, name);
}

bool names_suggest(name_search *search, taro_error *error) {
  taro_error cause = *error;
  if (search->guess.best)
    error_set(error, cause.status, "%s; did you mean '%s'?", cause.message, search->guess.best);
  arena_free(&search->arena);
  return false;
}

bool names_suggest_signal(const netlist *n, const char *word, taro_error *error) {
  name_search search = {.guess.word = word};
  array_each (output, n->outputs)
    taro_guess_offer(&search.guess, output->name);
  array_each (signal, n->signals)
    taro_guess_offer(&search.guess, names_path(&search.arena, n, signal->scope, signal->name));
  for (uint32_t i = 0; i < array_count(n->scopes); i++)
    taro_guess_offer(&search.guess,
                     names_path(&search.arena, n, n->scopes[i].parent, n->scopes[i].name));
  return names_suggest(&search, error);
}

static uint32_t report_missing(name_search *search, const char *kind, taro_error *error) {
  const char *name = search->guess.word;
  if (search->list)
    error_set(error, TARO_BAD_INPUT, "the design has no %s named '%s'; its %ss are %s", kind, name,
              kind, search->list);
  else
    error_set(error, TARO_BAD_INPUT, "the design has no %s named '%s', nor any other", kind, name);
  names_suggest(search, error);
  return NO_INDEX;
}

uint32_t names_find_input(const netlist *n, const char *name, taro_error *error) {
  array_each (input, n->inputs) {
    if (!input->generated && strcmp(input->name, name) == 0)
      return (uint32_t)(input - n->inputs);
  }
  name_search search = {.guess.word = name};
  array_each (input, n->inputs) {
    if (!input->generated)
      names_offer(&search, input->name);
  }
  return report_missing(&search, "input", error);
}

uint32_t names_find_output(const netlist *n, const char *name, taro_error *error) {
  array_each (output, n->outputs) {
    if (strcmp(output->name, name) == 0)
      return (uint32_t)(output - n->outputs);
  }
  name_search search = {.guess.word = name};
  array_each (output, n->outputs) {
    names_offer(&search, output->name);
  }
  return report_missing(&search, "output", error);
}

uint32_t names_find_memory(const netlist *n, const char *path, taro_error *error) {
  array_each (m, n->memories)
    if (strcmp(m->name, path) == 0)
      return (uint32_t)(m - n->memories);
  array_each (m, n->memories) {
    const char *dot = strchr(m->name, '.');
    if (dot && strcmp(dot + 1, path) == 0)
      return (uint32_t)(m - n->memories);
  }
  name_search search = {.guess.word = path};
  array_each (m, n->memories)
    if (m->origin == ORIGIN_USER || m->origin == ORIGIN_CONTAINER)
      names_offer(&search, m->name);
  return report_missing(&search, "memory array", error);
}

const char *names_path(arena *a, const netlist *n, uint32_t scope_index, const char *name) {
  for (uint32_t at = scope_index; at != NO_INDEX; at = n->scopes[at].parent)
    name = arena_printf(a, "%s.%s", n->scopes[at].name, name);
  return name;
}

static bool has_path(const netlist *n, const named_signal *signal, const char *path) {
  size_t length = strlen(path);
  const char *name = signal->name;
  for (uint32_t at = signal->scope;; name = n->scopes[at].name, at = n->scopes[at].parent) {
    size_t size = strlen(name);
    if (size > length || memcmp(path + length - size, name, size) != 0)
      return false;
    length -= size;
    if (length == 0)
      return at == NO_INDEX || n->scopes[at].parent == NO_INDEX;
    if (at == NO_INDEX || path[--length] != '.')
      return false;
  }
}

const named_signal *names_find_signal(const netlist *n, const char *path) {
  array_each (signal, n->signals) {
    if (has_path(n, signal, path))
      return signal;
  }
  return NULL;
}

node_id names_find_value(const netlist *n, const char *name) {
  array_each (output, n->outputs)
    if (strcmp(output->name, name) == 0)
      return output->value;
  const named_signal *signal = names_find_signal(n, name);
  return signal ? signal->value : NO_NODE;
}

bool names_is_reset(const char *name) {
  /* Not "first", "burst" or "worst". */
  for (const char *at = name; (at = strcasestr(at, "rst")); at++)
    if (at == name || !strchr("iuo", tolower((unsigned char)at[-1])) || at == name + 1)
      return true;
  return strcasestr(name, "reset") != NULL;
}

bool names_is_clock(const char *name) {
  return (strcasestr(name, "clk") || strcasestr(name, "clock")) && !names_is_reset(name);
}
