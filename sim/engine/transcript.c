#include "sim/engine/transcript.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/names.h"
#include "sim/engine/calls.h"

void transcript_fail(transcript *t, const char *message, size_t size) {
  if (t->verdict == TARO_FAIL)
    return;
  while (size > 0 && isspace((unsigned char)message[size - 1]))
    size--;
  t->verdict = TARO_FAIL;
  t->message = size ? strndup(message, size) : NULL;
}

/* Every lane that prints keeps a tail, which may grow to twice its size before it is trimmed. */
enum { REPORTED_TAIL_BYTES = 1024, SHOWN_TAIL_BYTES = 400 };

enum { LONGEST_MESSAGE = 4096 };

static size_t tail_bytes(const transcript *t) {
  return t->rules->reports_tail ? REPORTED_TAIL_BYTES : SHOWN_TAIL_BYTES;
}

void transcript_add_tail(transcript *t, const char *text, size_t size) {
  size_t most = tail_bytes(t);
  size_t skipped = size > most ? size - most : 0;
  if (arrlenu(t->tail) + size - skipped > 2 * most)
    arrdeln(t->tail, 0, arrlenu(t->tail) - most);
  array_append(&t->tail, text + skipped, size - skipped);
}

static bool has_clue(const line_pattern *pattern, const char *line) {
  array_each (clue, pattern->clues)
    if (strstr(line, *clue))
      return true;
  return !pattern->clues;
}

static bool any_matches(const line_pattern **patterns, const char *line) {
  array_each (pattern, patterns)
    if (has_clue(*pattern, line) && regexec(&(*pattern)->regex, line, 0, NULL, 0) == 0)
      return true;
  return false;
}

/* As a string, with "\x00" for each zero byte. */
static char *spell_out(const char *text, size_t size) {
  char *spelt = malloc(4 * size + 1);
  if (!spelt)
    memory_exhausted();
  char *out = spelt;
  for (size_t i = 0; i < size; i++)
    out = text[i] ? mempcpy(out, text + i, 1) : stpcpy(out, "\\x00");
  *out = '\0';
  return spelt;
}

/* Leaves the middle out of a line that is too long for a message. Returns its length. */
static size_t abridge(char *line) {
  static const char gap[] = " ... ";
  size_t length = strlen(line);
  size_t half = LONGEST_MESSAGE / 2;
  if (length > LONGEST_MESSAGE + strlen(gap))
    memmove(mempcpy(line + half, gap, strlen(gap)), line + length - half, half + 1);
  return strlen(line);
}

void transcript_end_line(transcript *t) {
  size_t size = arrlenu(t->line);
  size -= size && t->line[size - 1] == '\r';
  arrsetlen(t->line, size + 1);
  t->line[size] = '\0';
  char *spelt = strlen(t->line) < size ? spell_out(t->line, size) : NULL;
  char *line = spelt ?: t->line;
  t->has_passed |= any_matches(t->rules->passes, line);
  if (any_matches(t->rules->fails, line))
    transcript_fail(t, line, abridge(line));
  free(spelt);
  array_clear(t->line);
}

static void watch_text(transcript *t, const char *text, size_t size) {
  while (size) {
    const char *end = memchr(text, '\n', size);
    size_t length = end ? (size_t)(end - text) : size;
    array_append(&t->line, text, length);
    if (!end)
      break;
    transcript_end_line(t);
    text += length + 1;
    size -= length + 1;
  }
}

char *transcript_tail(const transcript *t) {
  if (!arrlenu(t->tail))
    return NULL;
  size_t size = arrlenu(t->tail) < tail_bytes(t) ? arrlenu(t->tail) : tail_bytes(t);
  return spell_out(t->tail + arrlenu(t->tail) - size, size);
}

void transcript_continue(transcript *t, const transcript *shared) {
  t->text_hash = shared->text_hash;
  t->verdict = shared->verdict;
  t->outgrown = shared->outgrown;
  t->has_passed = shared->has_passed;
  t->message = shared->message ? strdup(shared->message) : NULL;
  t->files = lane_files_copy(&shared->files);
  t->stopped = shared->stopped;
  t->awaited = shared->awaited;
  t->loaded = shared->loaded;
  array_append(&t->line, shared->line, arrlenu(shared->line));
  t->host = shared->host ? shared->host->copy(shared->host) : NULL;
  t->code = shared->code ? shared->code->copy(shared->code) : NULL;
  t->problem = shared->problem ? shared->problem->copy(shared->problem) : NULL;
  t->has_exited = shared->has_exited;
  array_each (file, shared->unread)
    transcript_add_unread(&t->unread, *file);
}

static void forget_unread(transcript *t, size_t index) {
  free(t->unread[index].text);
  free(t->unread[index].description);
  arrdel(t->unread, index);
}

void transcript_add_unread(unread_file **unread, unread_file file) {
  file.text = memory_checked(strdup(file.text));
  file.description = memory_checked(strdup(file.description));
  arrput(*unread, file);
}

static bool is_named(const char *name, void *wanted) {
  return strcmp(name, wanted) == 0;
}

const unread_file *transcript_find_unread(const transcript *t) {
  array_each (file, t->unread)
    if (file->kind != UNREAD_MISSING || !lane_files_find(&t->files, is_named, file->text))
      return file;
  return NULL;
}

void transcript_note_read(transcript *t, const char *name, bool is_in_folder) {
  for (size_t i = arrlenu(t->unread); i-- > 0;) {
    const unread_file *file = &t->unread[i];
    if (file->kind == UNREAD_FOLDER         ? is_in_folder
        : file->kind == UNREAD_PART_OF_NAME ? strstr(name, file->text) != NULL
                                            : strcmp(name, file->text) == 0)
      forget_unread(t, i);
  }
}

static void take_printed(transcript *t, const char *text, size_t size) {
  t->text_hash = signature_text(t->text_hash, text, size);
  if (t->rules->passes || t->rules->fails)
    watch_text(t, text, size);
}

/* A line that fails the lane is its last, however the text was cut into pieces. */
void transcript_print(transcript *t, char **text, const char *more, size_t size) {
  while (size && t->verdict != TARO_FAIL) {
    const char *end = t->rules->fails ? memchr(more, '\n', size) : NULL;
    size_t length = end ? (size_t)(end - more) + 1 : size;
    array_append(text, more, length);
    take_printed(t, more, length);
    more += length;
    size -= length;
  }
}

static const char WARNING[] = "%Warning: ";

void transcript_warn(transcript *t, char **text, const char *message) {
  uint64_t hash = t->text_hash;
  transcript_print(t, text, WARNING, strlen(WARNING));
  transcript_print(t, text, message, strlen(message));
  transcript_print(t, text, "\n", 1);
  t->text_hash = hash;
}

size_t transcript_strip_warnings(char *text, size_t size) {
  static const char words[] = TRANSCRIPT_NO_SOLUTION;
  size_t kept = 0;
  for (size_t at = 0, length; at < size; at += length) {
    const char *line = text + at, *end = memchr(line, '\n', size - at);
    length = end ? (size_t)(end - line) + 1 : size - at;
    const char *start = memmem(line, length, WARNING, strlen(WARNING));
    size_t own =
        start && memmem(line, length, words, strlen(words)) ? (size_t)(start - line) : length;
    memmove(text + kept, line, own);
    kept += own;
  }
  return kept;
}

void transcript_take(transcript *t, char **text, const printer *p, const uint32_t *limbs) {
  const effect *e = &p->effect;
  if (!transcript_goes_on(t))
    return;
  t->stopped = t->rules->stop_passes && effect_is_stop(e);
  if (e->kind == EFFECT_FINISH || t->stopped) {
    t->verdict = TARO_PASS;
    return;
  }
  if (e->kind == EFFECT_LOADED) {
    t->loaded |= limbs[0];
    return;
  }
  if (e->kind == EFFECT_TRAIL) {
    printer_append(p, text, limbs);
    return;
  }
  if (e->kind == EFFECT_DUMP) {
    printer_append(p, &t->dumps, limbs);
    arrput(t->dumps, '\0');
    return;
  }
  if (e->kind == EFFECT_CLOSE && t->host)
    t->host->close_file(t->host, limbs[0]);
  size_t before = arrlenu(*text);
  if (effect_takes_descriptor(e->kind))
    lane_files_take(&t->files, text, p, limbs);
  else
    printer_append(p, text, limbs);
  size_t size = arrlenu(*text) - before;
  const char *added = size ? *text + before : "";
  if (e->kind == EFFECT_FAIL) {
    transcript_fail(t, added, size);
    t->outgrown = e->room;
    arrsetlen(*text, before);
    return;
  }
  take_printed(t, added, size);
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
  if (t->code)
    t->code->release(t->code);
  if (t->host)
    t->host->release(t->host);
  if (t->problem)
    t->problem->release(t->problem);
  while (arrlenu(t->unread))
    forget_unread(t, 0);
  arrfree(t->unread);
  lane_files_free(&t->files);
  arrfree(t->line);
  arrfree(t->tail);
  free(t->covered);
  free(t->counts);
  free(t->message);
  *t = TRANSCRIPT_EMPTY;
}
