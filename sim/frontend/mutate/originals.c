/* A line of the listing and the line of the file agree up to the first macro, and again after the
 * last. In `y = a + `STEP + b;` that leaves only the tokens of STEP without an origin. */
#include "sim/frontend/mutate/originals.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"

typedef struct token_origin token_origin;

/* The listing's reader knows block comments, but no others. */
static const char *without_line_comments(arena *a, const char *text) {
  char *copy = arena_strdup(a, text);
  for (char *at = copy; *at;) {
    if (starts_with(at, "//")) {
      at = (char *)memset(at, ' ', strcspn(at, "\n")) + 1;
    } else if (starts_with(at, "/*")) {
      char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : strchr(at, 0);
    } else if (*at == '"') {
      char *opening = at++;
      while (*at && *at != '"' && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
      if (*at != '"') /* in a macro's body, or in code that is left out */
        *opening = ' ';
      at += *at == '"';
    } else {
      at += *at == '\\' ? strcspn(at, " \t\r\n") : 1;
    }
  }
  return copy;
}

static void index_tokens(arena *a, original_file *f) {
  const listing *s = &f->tokens;
  uint32_t count = array_count(s->tokens);
  f->in_macro = arena_new(a, bool, count);
  f->inclusions = arena_new(a, uint32_t, count);
  f->first_token = arena_new(a, uint32_t, array_count(s->lines));
  token_id macro_end = NO_TOKEN;
  uint32_t line = 0;
  for (token_id t = 1; t < count; t++) {
    while (line <= s->tokens[t].line)
      f->first_token[line++] = t;
    if (t > macro_end && s->text[s->tokens[t].start] == '`') {
      bool has_arguments = listing_is(s, t + 1, "(") && !listing_is(s, t, "`else `endif");
      macro_end = has_arguments && s->tokens[t + 1].partner ? s->tokens[t + 1].partner : t;
    }
    f->in_macro[t] = t <= macro_end;
  }
}

/* The file's index, or NO_INDEX. */
static uint32_t open_file(originals *o, const char *folder, const char *name) {
  arena *a = o->listing->arena;
  char real[PATH_MAX];
  if (!realpath(path_join(a, folder, name), real) || !file_is_plain(real))
    return NO_INDEX;
  array_each (f, o->files)
    if (!strcmp(f->real_path, real))
      return (uint32_t)(f - o->files);
  original_file f = {*name == '/' ? path_relative(a, folder, name) : name, arena_strdup(a, real),
                     .text = file_read(a, real, NULL, &(taro_error){0})};
  if (!f.text)
    return NO_INDEX;
  /* After a `line directive of the user's, the listing's lines are not those of the file. */
  const char *code = without_line_comments(a, f.text);
  f.tokens = listing_read(a, strstr(code, "`line ") ? "" : code);
  index_tokens(a, &f);
  arrput(o->files, f);
  return array_count(o->files) - 1;
}

static bool match(originals *o, token_id t, token_origin origin) {
  original_file *f = &o->files[origin.file];
  const token *x = &o->listing->tokens[t], *y = &f->tokens.tokens[origin.token];
  if (f->in_macro[origin.token] || x->length != y->length ||
      memcmp(o->listing->text + x->start, f->text + y->start, x->length) != 0)
    return false;
  o->origins[t] = origin;
  f->inclusions[origin.token]++;
  return true;
}

/* Whether an `ifdef or the like lies among the tokens from `first` up to `end`. */
static bool has_directive(const original_file *f, token_id first, token_id end) {
  for (token_id t = first; t < end; t++)
    if (f->in_macro[t] &&
        listing_is(&f->tokens, t, "`ifdef `ifndef `elsif `else `endif `include `define `undef"))
      return true;
  return false;
}

/* The listing's tokens from `first` up to `end` have their place at this line of the file. */
static void align_line(originals *o, token_id first, token_id end, uint32_t file, uint32_t line) {
  const original_file *f = &o->files[file];
  if (line == 0 || line >= array_count(f->tokens.lines))
    return;
  token_id own = f->first_token[line - 1], own_end = f->first_token[line];
  if (has_directive(f, own, own_end)) /* what agrees might be the text that is left out */
    return;
  while (first < end && own < own_end && match(o, first, (token_origin){file, own}))
    first++, own++;
  while (first < end && own < own_end && match(o, end - 1, (token_origin){file, own_end - 1}))
    end--, own_end--;
}

static bool is_same_place(location a, location b) {
  return a.line == b.line && !strcmp(a.file, b.file);
}

originals originals_find(const listing *s, const char *folder) {
  uint32_t count = array_count(s->tokens);
  originals o = {s, .origins = arena_new(s->arena, token_origin, count)};
  struct {
    const char *key;
    uint32_t value;
  } *entered = NULL; /* a `line directive of the user's may name a file that is never read */
  sh_new_arena(entered);
  shdefault(entered, NO_INDEX);
  for (uint32_t i = 0; i + 1 < array_count(s->lines); i++) {
    const char *line = s->text + s->lines[i].start, *name = s->lines[i].at.file;
    if (starts_with(line, "`line 1 ") && strchrnul(line, '\n')[-1] == '1' &&
        shgeti(entered, name) < 0) {
      uint32_t file = open_file(&o, folder, name);
      shput(entered, name, file);
    }
  }
  for (token_id first = 1, end = 1; first + 1 < count; first = end) {
    location at = listing_locate(s, first);
    while (end + 1 < count && is_same_place(listing_locate(s, end), at))
      end++;
    uint32_t file = shget(entered, at.file);
    if (file < array_count(o.files))
      align_line(&o, first, end, file, at.line);
  }
  shfree(entered);
  return o;
}

void originals_free(originals *o) {
  array_each (f, o->files)
    listing_free(&f->tokens);
  arrfree(o->files);
}

typedef struct {
  const char *from, *to;
} excerpt;

static bool find_excerpt(const originals *o, uint32_t file, passage p, excerpt *found) {
  token_origin first = o->origins[p.from / 2], last = o->origins[p.to / 2];
  if (!first.token || !last.token || first.file != file || last.file != file ||
      first.token > last.token)
    return false;
  const original_file *f = &o->files[file];
  const token *x = &f->tokens.tokens[first.token], *y = &f->tokens.tokens[last.token];
  *found = (excerpt){f->text + x->start + (p.from % 2 ? x->length : 0),
                     f->text + y->start + (p.to % 2 ? y->length : 0)};
  /* An edit must not move or remove a part of an `ifdef. */
  return !has_directive(f, first.token, last.token);
}

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || (c && strchr("_$'", c));
}

static bool is_in_operator(char c) {
  return c && strchr("+-*/%&|^~!<>=?:", c);
}

/* Whether text that starts with `next` would join the token that ends at `end`: as `a- -b` would
 * without its space, or `1'b1 ?`, or anything after an escaped name. */
static bool would_join(const char *start, const char *end, char next) {
  if (end == start || !next || isspace((unsigned char)next))
    return false;
  for (const char *at = end; at > start && !isspace((unsigned char)at[-1]); at--)
    if (at[-1] == '\\')
      return true;
  return is_in_word(end[-1]) ? is_in_word(next) || next == '?'
                             : is_in_operator(end[-1]) && is_in_operator(next);
}

static void append(char **text, excerpt e) {
  if (*text && e.from < e.to && would_join(*text, *text + arrlen(*text), *e.from))
    arrput(*text, ' ');
  array_append(text, e.from, (size_t)(e.to - e.from));
}

static const char *replacement(const originals *o, uint32_t file, const change *c, excerpt old) {
  char *text = NULL;
  const char *rest = c->text;
  const passage *kept = c->kept;
  bool ok = true;
  for (const char *at; ok && (at = strchr(rest, '@')); rest = at + 1) {
    excerpt part;
    append(&text, (excerpt){rest, at});
    if ((ok = find_excerpt(o, file, *kept++, &part)))
      append(&text, part);
  }
  append(&text, (excerpt){rest, strchr(rest, 0)});
  const char *whole =
      ok && text ? arena_printf(o->listing->arena, "%s%.*s%s",
                                would_join(o->files[file].text, old.from, *text) ? " " : "",
                                (int)arrlen(text), text,
                                would_join(text, text + arrlen(text), *old.to) ? " " : "")
                 : NULL;
  arrfree(text);
  return whole;
}

static source_place place_of(const original_file *f, token_id t, const char *at) {
  uint32_t line = f->tokens.tokens[t].line;
  return (source_place){line + 1, (uint32_t)(at - f->text) - f->tokens.lines[line].start + 1};
}

bool originals_describe(const originals *o, const change *c, mutant *m, uint32_t *inclusions) {
  token_origin first = o->origins[c->replaced.first];
  excerpt old;
  if (!find_excerpt(o, first.file, passage_of(c->replaced), &old))
    return false;
  const original_file *f = &o->files[first.file];
  *m = (mutant){.mutator = c->mutator,
                .file = f->path,
                .start = place_of(f, first.token, old.from),
                .end = place_of(f, o->origins[c->replaced.last].token, old.to),
                .original = arena_copy(o->listing->arena, old.from, (size_t)(old.to - old.from)),
                .replacement = replacement(o, first.file, c, old)};
  *inclusions = f->inclusions[first.token];
  return m->replacement != NULL;
}
