/* Splits the preprocessed text into lines and tokens. */
#include "sim/frontend/rewrite/listing.h"

#include "sim/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"

/* `line NUMBER "FILE" LEVEL gives the place of the next line. Level 1 enters a file. */
static void read_lines(listing *s) {
  location at = {"", 1};
  for (const char *line = s->text; *line;) {
    const char *end = strchrnul(line, '\n');
    bool starts_file = false;
    const char *name = starts_with(line, "`line ") ? memchr(line, '"', (size_t)(end - line)) : NULL;
    if (name && end - name > 3) {
      size_t length = (size_t)(end - name) - strlen("\"\" 0");
      if (strlen(at.file) != length || strncmp(at.file, name + 1, length) != 0)
        at.file = arena_copy(s->arena, name + 1, length);
      at.line = (uint32_t)strtoul(line + strlen("`line "), NULL, 10) - 1;
      /* Verilator states each file's language on the line before it enters the file. */
      starts_file = end[-1] == '1' && s->lines &&
                    starts_with(s->text + arrlast(s->lines).start, "`begin_keywords");
    }
    if (starts_file)
      arrlast(s->lines) = (listing_line){arrlast(s->lines).start, at, true};
    arrput(s->lines, ((listing_line){(uint32_t)(line - s->text), at, false}));
    at.line++;
    line = end + (*end == '\n');
  }
  arrput(s->lines, ((listing_line){(uint32_t)strlen(s->text), at, false}));
}

/* Past `end`, which a backslash may escape. */
static const char *pass(const char *at, const char *end, bool escapes) {
  while (*at && !starts_with(at, end))
    at += escapes && at[0] == '\\' && at[1] ? 2 : 1;
  return *at ? at + strlen(end) : at;
}

static const char *pass_blanks(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n\f");
    if (starts_with(at, "/*"))
      at = pass(at + 2, "*/", false);
    else if (starts_with(at, "`line "))
      at = strchrnul(at, '\n');
    else
      return at;
  }
}

/* 'hff or 'sb 1?0, which may follow a size. NULL for any other apostrophe. */
static const char *pass_based_number(const char *at) {
  const char *base = at + 1 + (tolower(at[1]) == 's');
  if (at[0] != '\'' || !*base || !strchr("bodh", tolower(*base)))
    return NULL;
  const char *digits = base + 1 + strspn(base + 1, " \t");
  return digits + strspn(digits, "0123456789abcdefABCDEFxXzZ?_");
}

/* 8'hff, 2.5e-3 or 10ns. */
static const char *pass_number(const char *at) {
  at += strspn(at, "0123456789_.");
  if (tolower(*at) == 'e' && (at[1] == '-' || at[1] == '+'))
    at += 2;
  at += strspn(at, WORD_CHARACTERS);
  return pass_based_number(at + strspn(at, " \t")) ?: at;
}

static const char *pass_token(const char *at, token_kind *kind) {
  *kind = TOKEN_STRING;
  if (*at == '"')
    return starts_with(at, "\"\"\"") ? pass(at + 3, "\"\"\"", true) : pass(at + 1, "\"", true);
  *kind = TOKEN_NUMBER;
  if (isdigit((unsigned char)*at))
    return pass_number(at);
  if (pass_based_number(at))
    return pass_based_number(at);
  if (*at == '\'' && at[1] && strchr("01xXzZ", at[1]))
    return at + 2;
  *kind = TOKEN_WORD;
  if (*at == '\\')
    return at + strcspn(at, " \t\r\n");
  if (*at == '`' || strchr(WORD_CHARACTERS, *at))
    return at + 1 + strspn(at + 1, WORD_CHARACTERS);
  *kind = TOKEN_MARK;
  return at + (is_one_of(at, 2, ":: +: -: ** && || ~^ ^~") ? 2 : 1);
}

listing listing_read(arena *a, const char *text) {
  listing s = {.arena = a, .text = text};
  read_lines(&s);
  token_id *open = NULL;
  uint32_t line = 0;
  arrput(s.tokens, (token){0});
  for (const char *at = pass_blanks(text); *at; at = pass_blanks(at)) {
    token t = {.start = (uint32_t)(at - text)};
    char first = *at;
    at = pass_token(at, &t.kind);
    t.length = (uint32_t)(at - text) - t.start;
    while (s.lines[line + 1].start <= t.start)
      line++;
    t.line = line;
    if (strchr("([{", first)) {
      arrput(open, array_count(s.tokens));
    } else if (strchr(")]}", first) && arrlen(open)) {
      t.partner = arrpop(open);
      s.tokens[t.partner].partner = array_count(s.tokens);
    }
    arrput(s.tokens, t);
  }
  arrput(s.tokens, ((token){.start = arrlast(s.lines).start, .line = array_count(s.lines) - 1}));
  arrfree(open);
  return s;
}

void listing_free(listing *s) {
  arrfree(s->tokens);
  arrfree(s->lines);
  arrfree(s->edits);
}

token_id listing_find(const listing *s, uint32_t line, uint32_t column) {
  if (line == 0 || line >= array_count(s->lines) || column == 0)
    return NO_TOKEN;
  uint32_t start = s->lines[line - 1].start + column - 1;
  token_id low = NO_TOKEN;
  for (token_id high = array_count(s->tokens) - 1; low + 1 < high;) {
    token_id middle = (low + high) / 2;
    *(s->tokens[middle].start <= start ? &low : &high) = middle;
  }
  return s->tokens[low].start == start ? low : NO_TOKEN;
}

location listing_locate(const listing *s, token_id t) {
  return s->lines[s->tokens[t].line].at;
}

bool listing_is(const listing *s, token_id t, const char *words) {
  const token *x = t < array_count(s->tokens) ? &s->tokens[t] : s->tokens;
  return is_one_of(s->text + x->start, x->length, words);
}

bool listing_same_word(const listing *s, token_id a, token_id b) {
  const token *x = &s->tokens[a], *y = &s->tokens[b];
  return x->length == y->length && !memcmp(s->text + x->start, s->text + y->start, x->length);
}

token_id listing_seek(const listing *s, token_id t, const char *words) {
  token_id last = array_count(s->tokens) - 1;
  while (t < last && !listing_is(s, t, words))
    t = (s->tokens[t].partner > t ? s->tokens[t].partner : t) + 1;
  return t < last ? t : last;
}

/* The space after each token also ends an escaped name. */
const char *listing_copy(const listing *s, token_id first, token_id last) {
  char *text = arena_alloc(s->arena, s->tokens[last].start + s->tokens[last].length -
                                         s->tokens[first].start + 2);
  char *end = text;
  for (token_id t = first; t <= last; t++) {
    const token *x = &s->tokens[t];
    end = mempcpy(end, s->text + x->start, x->length);
    if (t == last || x[1].start > x->start + x->length)
      *end++ = ' ';
  }
  return text;
}
