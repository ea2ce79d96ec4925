/* Reads the C++ text in which Verilator calls its library. */
#include <stdarg.h>
#include <stdlib.h>

#include "sim/frontend/covergroup/group.h"

library_call library_call_of(lowering *l, const ast *s) {
  library_call call = {.text = ""};
  ast_each (part, s, LIST_nodesp) {
    bool is_text = part->kind == AST_TEXT;
    call.text =
        arena_printf(&l->arena, "%s%s", call.text, is_text ? ast_text(part, FIELD_text) : "@");
    call.last = is_text ? call.last : part;
  }
  return call;
}

bool library_call_is(lowering *l, const char *text, const char *pattern, ...) {
  va_list results;
  va_start(results, pattern);
  for (; text && *pattern; pattern++) {
    if (*pattern != '%') {
      text = *text == *pattern ? text + 1 : NULL;
    } else if (*++pattern == 'u') {
      char *end;
      *va_arg(results, uint32_t *) = (uint32_t)strtoll(text, &end, 10);
      text = end > text ? end : NULL;
    } else {
      const char *end = strchrnul(text, pattern[1]);
      *va_arg(results, const char **) = arena_copy(&l->arena, text, (size_t)(end - text));
      text = end;
    }
  }
  va_end(results);
  return text && !*text;
}

group_item *group_item_of(lowering *l, const covergroup *g, const ast *reference) {
  const variable *v = variable_named(l, reference);
  array_each (item, v ? g->items : NULL)
    if ((*item)->member == v->declaration)
      return *item;
  return NULL;
}

group_bin *group_bin_hit_by(lowering *l, const covergroup *g, const ast *s, group_item **item) {
  library_call call = library_call_of(l, s);
  uint32_t index;
  *item = group_item_of(l, g, call.last);
  return *item &&
                 (library_call_is(l, call.text, "@.incrementBin(%u);", &index) ||
                  library_call_is(l, call.text, "@.recordHit(%u);", &index)) &&
                 index < array_count((*item)->bins)
             ? &(*item)->bins[index]
             : NULL;
}

void group_refuse_call(lowering *l, const ast *s) {
  lowering_refuse(l, s, "this part of a covergroup, for which Verilator has the C++ text `%.200s`",
                  library_call_of(l, s).text);
}
