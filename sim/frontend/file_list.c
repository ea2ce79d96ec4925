#include "sim/frontend/file_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/base/text.h"

#define BLANKS " \t\r\f\v"

static bool is_space(char c) {
  return isspace((unsigned char)c);
}

/* `// verilator fargs -DX` holds words, so that a source can serve as its own list. */
static void take_marked_words(const char *comment, const char *end, char **marked) {
  static const char *const marks[] = {"verilator", "fargs"};
  for (size_t i = 0; i < 2; i++) {
    comment += strspn(comment, BLANKS);
    if (!starts_with(comment, marks[i]))
      return;
    comment += strlen(marks[i]);
    if (comment >= end || !is_space(*comment))
      return;
  }
  array_append(marked, comment, (size_t)(end - comment));
}

/* Comments go first, even from inside quotes. `//` needs a blank before it, since a path may hold
 * it, and `#` must come first on its line. Each line's end becomes a space. */
static bool strip_comments(const char *text, char **plain, char **marked, taro_error *error) {
  bool line_is_blank = true;
  for (const char *at = text; *at;) {
    const char *line_end = NULL;
    if (at[0] == '/' && at[1] == '*') {
      const char *close = strstr(at + 2, "*/");
      if (!close)
        return error_set(error, TARO_BAD_INPUT,
                         "/* opens a comment that does not end; a list has no wildcards");
      take_marked_words(at + 2, close, marked);
      line_is_blank = memchr(at, '\n', (size_t)(close - at));
      array_append(plain, " ", line_is_blank);
      at = close + 2;
    } else if (at[0] == '/' && at[1] == '/' && (at == text || is_space(at[-1]))) {
      line_end = strchrnul(at, '\n');
      take_marked_words(at + 2, line_end, marked);
    } else if (*at == '#' && line_is_blank) {
      line_end = strchrnul(at, '\n');
    } else {
      line_is_blank = *at == '\n' || (line_is_blank && is_space(*at));
      arrput(*plain, *at == '\n' ? ' ' : *at);
      at++;
    }
    at = line_end ?: at;
  }
  return true;
}

/* Returns what follows the word. An apostrophe opens a quotation only before a double quote, as in
 * -GNAME='"text"'; otherwise it is part of a number, as in -GN=8'hff. */
static const char *read_word(const char *at, char **word) {
  for (bool quoted = false; *at && (quoted || !is_space(*at));) {
    const char *start = at;
    if (*at == '"') {
      quoted = !quoted;
      at++;
    } else if (*at == '\\') {
      array_append(word, at + 1, at[1] != 0);
      at += 1 + (at[1] != 0);
    } else if (*at == '\'' && !quoted && at[1] == '"') {
      at = strchrnul(++start, '\'');
      array_append(word, start, (size_t)(at - start));
      at += *at != 0;
    } else {
      at += 1 + (*at == '\'' && !quoted && at[1]);
      array_append(word, start, (size_t)(at - start));
    }
  }
  return at;
}

bool file_list_split(arena *a, const char *text, const char ***words, taro_error *error) {
  char *plain = NULL, *marked = NULL, *word = NULL;
  text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3; /* a byte order mark */
  bool ok = strip_comments(text, &plain, &marked, error);
  const char *at = arena_copy(a, marked ?: plain, arrlenu(marked ?: plain));
  while (ok && *(at += strspn(at, BLANKS "\n"))) {
    array_clear(word);
    at = read_word(at, &word);
    if (arrlenu(word))
      arrput(*words, arena_copy(a, word, arrlenu(word)));
  }
  arrfree(plain);
  arrfree(marked);
  arrfree(word);
  return ok;
}

/* The name of the variable that starts at a dollar sign, or NULL if none does. */
static const char *variable_at(arena *a, const char *dollar, const char **after) {
  int close = dollar[1] == '{' ? '}' : dollar[1] == '(' ? ')' : 0;
  const char *name = dollar + 1 + (close != 0), *end = name;
  while (close ? *end && *end != close : isalnum((unsigned char)*end) || *end == '_')
    end++;
  if (end == name || (close && !*end))
    return NULL;
  *after = end + (close != 0);
  return arena_copy(a, name, (size_t)(end - name));
}

const char *file_list_substitute(arena *a, const char *path, const char **unset) {
  char *text = NULL;
  *unset = NULL;
  for (const char *after; *path; path = after) {
    after = path + 1;
    const char *name = *path == '$' ? variable_at(a, path, &after) : NULL;
    const char *value = name ? getenv(name) : NULL;
    if (value && *value) {
      array_append(&text, value, strlen(value));
    } else {
      array_append(&text, path, (size_t)(after - path));
      *unset = *unset ?: name;
    }
  }
  const char *result = arena_copy(a, text, arrlenu(text));
  arrfree(text);
  return result;
}
