#include "sim/base/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/base/array.h"

void notes_begin(note_list *notes, const char *const **shown) {
  *notes = (note_list){.shown = shown};
  arrput(notes->lines, NULL);
  *shown = notes->lines;
}

void notes_end(note_list *notes) {
  arrfree(notes->lines);
  arena_free(&notes->arena);
}

void notes_add(note_list *notes, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  array_each (line, notes->lines)
    if (*line && strcmp(*line, text) == 0)
      return;
  arrlast(notes->lines) = arena_strdup(&notes->arena, text);
  arrput(notes->lines, NULL);
  *notes->shown = notes->lines;
}
