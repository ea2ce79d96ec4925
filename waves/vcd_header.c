#include "waves/vcd_header.h"

#include <math.h>
#include <stdlib.h>

#include "sim/base/array.h"

enum { MOST_WIDTH = 1 << 24, MOST_DEPTH = 1000, LONGEST_NAME = 1 << 16, LONGEST_CODE = 63 };
enum { CODE_DIGITS = '~' - '!' + 1, SHORT_CODE = 3 };

typedef struct {
  vcd_header *header;
  vcd_tokens *tokens;
  struct vcd_name *paths;
  uint32_t scope, depth;
  char *words; /* an stb_ds array */
  taro_error *error;
} parser;

/* Writers count their codes up, least significant digit first, so most are small numbers. */
static uint32_t code_number(vcd_token code) {
  uint32_t number = 0;
  for (size_t i = code.size; i-- > 0;) {
    uint32_t digit = (uint32_t)(code.text[i] - '!');
    if (code.size > SHORT_CODE || digit >= CODE_DIGITS)
      return VCD_NO_CODE;
    number = number * CODE_DIGITS + digit + 1;
  }
  return number;
}

uint32_t vcd_header_find(vcd_header *h, vcd_token code) {
  uint32_t number = code_number(code);
  if (number != VCD_NO_CODE)
    return number < array_count(h->short_codes) ? h->short_codes[number] - 1 : VCD_NO_CODE;
  char key[LONGEST_CODE + 1];
  if (code.size > LONGEST_CODE)
    return VCD_NO_CODE;
  *(char *)mempcpy(key, code.text, code.size) = '\0';
  ptrdiff_t found = shgeti(h->long_codes, key);
  return found < 0 ? VCD_NO_CODE : h->long_codes[found].value;
}

static uint32_t add_code(vcd_header *h, vcd_token code, vcd_code facts) {
  uint32_t number = code_number(code), index = array_count(h->codes);
  arrput(h->codes, facts);
  if (number == VCD_NO_CODE) {
    char *key = arena_copy(&h->arena, code.text, code.size);
    shput(h->long_codes, key, index);
    return index;
  }
  while (array_count(h->short_codes) <= number)
    arrput(h->short_codes, 0);
  h->short_codes[number] = index + 1;
  return index;
}

/* The section's remaining words, run together. If it `may_lack_end`, it also ends at the next
 * declaration. */
static char *read_words(parser *p, const char *what, bool may_lack_end) {
  array_clear(p->words);
  for (vcd_tokens *t = p->tokens; vcd_tokens_need(t, what, p->error);) {
    bool is_next = vcd_token_starts_declaration(t->token);
    if (is_next && may_lack_end)
      vcd_tokens_put_back(t);
    if (is_next ? may_lack_end : vcd_token_is(t->token, "$end")) {
      arrput(p->words, '\0');
      return p->words;
    }
    if (arrlenu(p->words) > LONGEST_NAME || is_next) {
      vcd_tokens_fail(t, p->error, "%s before this has no $end", what);
      return NULL;
    }
    size_t escape = !arrlenu(p->words) && t->token.size > 1 && *t->token.text == '\\';
    array_append(&p->words, t->token.text + escape, t->token.size - escape);
  }
  return NULL;
}

static bool read_timescale(parser *p) {
  static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
  char *text = read_words(p, "the $timescale", true), *unit = NULL;
  if (!text)
    return false;
  double femtoseconds = strtod(text, &unit);
  for (size_t i = 0; i < sizeof units / sizeof *units; i++, femtoseconds *= 1000)
    if (strcasecmp(unit, units[i]) == 0 && femtoseconds >= 1 && femtoseconds <= 1e18) {
      p->header->femtoseconds = (uint64_t)llround(femtoseconds);
      return true;
    }
  return vcd_tokens_fail(p->tokens, p->error, "expected a timescale such as 1ns, and not '%s'",
                         vcd_token_show((vcd_token){text, strlen(text)}, (char[48]){0}));
}

static bool read_scope(parser *p) {
  vcd_header *h = p->header;
  uint64_t line = p->tokens->line;
  if (!vcd_tokens_need(p->tokens, "a $scope", p->error))
    return false;
  if (vcd_token_is(p->tokens->token, "$end") || vcd_token_starts_declaration(p->tokens->token))
    return vcd_tokens_fail(p->tokens, p->error, "expected $scope KIND NAME $end");
  const char *name = read_words(p, "a $scope", true);
  if (!name)
    return false;
  if (++p->depth > MOST_DEPTH)
    return vcd_tokens_fail(p->tokens, p->error, "scopes nest more than %d deep", MOST_DEPTH);
  const char *above = h->scopes[p->scope].path;
  char *path = arena_printf(&h->arena, "%s%s%s", above, *above ? "." : "", name);
  if (shgeti(p->paths, path) < 0 || h->scopes[shget(p->paths, path)].parent != p->scope) {
    shput(p->paths, path, array_count(h->scopes));
    arrput(h->scopes, ((vcd_scope){path + strlen(path) - strlen(name), path, p->scope, line}));
  }
  p->scope = shget(p->paths, path);
  return true;
}

/* An $upscope too many is ignored. */
static bool read_upscope(parser *p) {
  if (p->depth > 0) {
    p->depth--;
    p->scope = p->header->scopes[p->scope].parent;
  }
  return vcd_tokens_skip(p->tokens, p->error);
}

/* Cuts a final [LEFT:RIGHT] from the name. VHDL's final (INDEX) becomes [INDEX]. */
static void take_range(vcd_variable *v, char *name) {
  char *open = strrchr(name, '('), *end = NULL;
  if (open && open > name && (strtoll(open + 1, &end, 10), end > open + 1) && !strcmp(end, ")")) {
    *open = '[';
    *end = ']';
  }
  open = strrchr(name, '[');
  if (!open || open == name)
    return;
  v->left = strtoll(open + 1, &end, 10);
  if (*end != ':')
    return;
  v->right = strtoll(end + 1, &end, 10);
  v->has_range = strcmp(end, "]") == 0;
  if (v->has_range)
    *open = '\0';
}

static bool read_type_and_size(parser *p, vcd_code *facts) {
  vcd_tokens *t = p->tokens;
  if (!vcd_tokens_need(t, "a $var", p->error))
    return false;
  if (vcd_token_is(t->token, "port"))
    return vcd_tokens_fail(t, p->error, "this is an extended VCD: record with $dumpvars instead");
  bool is_real = memmem(t->token.text, t->token.size, "real", strlen("real"));
  facts->type = is_real ? WAVE_REAL : vcd_token_is(t->token, "event") ? WAVE_EVENT : WAVE_BITS;
  if (!vcd_tokens_need(t, "a $var", p->error))
    return false;
  char *end = NULL;
  unsigned long width = strtoul(t->token.text, &end, 10);
  facts->width = is_real ? 64 : (uint32_t)width;
  return (end == t->token.text + t->token.size && width <= MOST_WIDTH) ||
         vcd_tokens_fail(t, p->error, "expected a width up to %d, and not '%s'", MOST_WIDTH,
                         vcd_token_show(t->token, (char[48]){0}));
}

static bool read_variable(parser *p) {
  vcd_header *h = p->header;
  vcd_tokens *t = p->tokens;
  vcd_variable v = {.scope = p->scope, .line = t->line};
  vcd_code facts = {0};
  if (!read_type_and_size(p, &facts) || !vcd_tokens_need(t, "a $var", p->error))
    return false;
  if (t->token.size > LONGEST_CODE)
    return vcd_tokens_fail(t, p->error, "this identifier code is too long");
  v.code = vcd_header_find(h, t->token);
  if (v.code == VCD_NO_CODE)
    v.code = add_code(h, t->token, facts);
  if (h->codes[v.code].width != facts.width)
    return vcd_tokens_fail(t, p->error, "the code '%s' has %u bits here, but %u before",
                           vcd_token_show(t->token, (char[48]){0}), facts.width,
                           h->codes[v.code].width);
  char *name = read_words(p, "a $var", false);
  if (!name)
    return false;
  if (!*name)
    return vcd_tokens_fail(t, p->error, "expected $var TYPE WIDTH CODE NAME $end");
  take_range(&v, name);
  v.name = arena_strdup(&h->arena, name);
  arrput(h->variables, v);
  return true;
}

static bool read_section(parser *p) {
  vcd_token word = p->tokens->token;
  if (vcd_token_is(word, "$var"))
    return read_variable(p);
  if (vcd_token_is(word, "$scope"))
    return read_scope(p);
  if (vcd_token_is(word, "$upscope"))
    return read_upscope(p);
  if (vcd_token_is(word, "$timescale"))
    return read_timescale(p);
  if (*word.text == '$' && !vcd_token_is(word, "$end"))
    return vcd_tokens_skip(p->tokens, p->error);
  return vcd_tokens_fail(p->tokens, p->error, "expected a declaration such as $var, and not '%s'",
                         vcd_token_show(word, (char[48]){0}));
}

static bool starts_header(vcd_token word) {
  return vcd_token_starts_declaration(word) || vcd_token_is(word, "$date") ||
         vcd_token_is(word, "$version") || vcd_token_is(word, "$comment");
}

/* A VCD that was written to standard output may follow a simulator's banner. */
static bool find_header(vcd_tokens *t, taro_error *error) {
  if (!vcd_tokens_need(t, "its header, before $enddefinitions", error))
    return false;
  uint64_t line = t->line;
  char first[48];
  vcd_token_show(t->token, first);
  while (t->token.size && !starts_header(t->token))
    if (!vcd_tokens_next(t, error))
      return false;
  if (t->token.size) {
    vcd_tokens_put_back(t);
    return true;
  }
  t->line = line;
  return vcd_tokens_fail(t, error, "expected a declaration such as $var, and not '%s'", first);
}

bool vcd_header_read(vcd_header *h, vcd_tokens *t, taro_error *error) {
  if (t->end && memchr(t->buffer, 0, t->end < 16 ? t->end : 16))
    return vcd_tokens_fail(t, error, "this is not the text of a VCD; fst2vcd converts an FST");
  parser p = {h, t, .error = error};
  arrput(h->scopes, ((vcd_scope){"", "", WAVE_NO_SCOPE, 1}));
  bool ok = find_header(t, error);
  for (bool is_last = false; ok && !is_last;) {
    ok = vcd_tokens_need(t, "its header, before $enddefinitions", error);
    is_last = vcd_token_is(t->token, "$enddefinitions");
    ok = ok && read_section(&p);
  }
  h->last_line = t->line;
  shfree(p.paths);
  arrfree(p.words);
  return ok;
}

void vcd_header_free(vcd_header *h) {
  arrfree(h->scopes);
  arrfree(h->variables);
  arrfree(h->codes);
  shfree(h->long_codes);
  arrfree(h->short_codes);
  arena_free(&h->arena);
}
