#include "sim/run/transcript.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/format.h"
#include "sim/run/names.h"

void transcript_fail(transcript *t, const char *message, size_t size) {
  if (t->verdict == TARO_FAIL)
    return;
  while (size > 0 && isspace((unsigned char)message[size - 1]))
    size--;
  t->verdict = TARO_FAIL;
  t->message = size ? strndup(message, size) : NULL;
}

void transcript_take(transcript *t, char **text, const netlist *n, const effect *e,
                     const uint32_t *limbs) {
  if (t->verdict == TARO_FAIL)
    return;
  if (e->kind == EFFECT_FINISH) {
    t->verdict = TARO_PASS;
    return;
  }
  if (e->kind == EFFECT_DUMP) {
    format_effect(&t->dumps, n, e, limbs);
    arrput(t->dumps, '\0');
    return;
  }
  size_t before = arrlenu(*text);
  if (effect_takes_descriptor(e->kind))
    lane_files_take(&t->files, text, n, e, limbs);
  else
    format_effect(text, n, e, limbs);
  size_t size = arrlenu(*text) - before;
  const char *added = size ? *text + before : "";
  if (e->kind != EFFECT_FAIL) {
    t->text_hash = signature_text(t->text_hash, added, size);
  } else {
    transcript_fail(t, added, size);
    arrsetlen(*text, before);
  }
}

void transcript_fail_unsettled(transcript *t, const netlist *n, const uint32_t *changing) {
  arena scratch = {0};
  const char *list = NULL;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (changing[i / 32] >> i % 32 & 1)
      list = names_append(&scratch, list, n->states[i].name);
  const char *message =
      arena_printf(&scratch, "the logic does not settle in %u steps%s%s", n->settle_limit,
                   list ? "; still changing: " : "", list ? list : "");
  transcript_fail(t, message, strlen(message));
  arena_free(&scratch);
}

void transcript_free(transcript *t) {
  arrfree(t->text);
  arrfree(t->dumps);
  lane_files_free(&t->files);
  free(t->message);
  *t = TRANSCRIPT_EMPTY;
}
