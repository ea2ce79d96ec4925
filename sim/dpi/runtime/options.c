/* getopt and its kin, in a library. The C library's keep their place in variables that all lanes
 * would share. These act as GNU's do, with the same messages. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

int __posix_getopt(int count, char *const *words,
                   const char *letters); /* NOLINT(*-reserved-*, cert-*) */

WRAPPED(optarg);
WRAPPED(optind);
WRAPPED(opterr);
WRAPPED(optopt);
WRAPPED(getopt);
WRAPPED(__posix_getopt); /* NOLINT(*-reserved-identifier, cert-dcl*) */
WRAPPED(getopt_long);
WRAPPED(getopt_long_only);

char *wrap_optarg;
int wrap_optind = 1, wrap_opterr = 1, wrap_optopt = '?';

static char *rest;               /* of a word of letters */
static int skipped, skipped_end; /* the operands that have been passed over */
static char order;               /* '+' or '-' as the letters start; ' ' to permute; 0 at first */

typedef struct {
  int count;
  char **words;
  const char *letters;
  const struct option *names;
  int *name_index;
  bool has_one_dash; /* it may start a name */
} syntax;

#define COMPLAIN(s, format, ...)                                                                   \
  (wrap_opterr && *(s)->letters != ':'                                                             \
       ? fprintf(stderr, "%s: " format "\n", *(s)->words, __VA_ARGS__)                             \
       : 0)

static bool is_operand(const char *word) {
  return word[0] != '-' || !word[1];
}

/* Moves the options since the skipped operands ahead of those. */
static void permute(char **words) {
  for (; skipped < skipped_end && skipped_end < wrap_optind; skipped++, skipped_end++) {
    char *word = words[skipped_end];
    memmove(words + skipped + 1, words + skipped, (size_t)(skipped_end - skipped) * sizeof *words);
    words[skipped] = word;
  }
  if (skipped == skipped_end)
    skipped = skipped_end = wrap_optind;
}

/* Returns false at the end of the options. */
static bool find_word(const syntax *s) {
  skipped_end = skipped_end < wrap_optind ? skipped_end : wrap_optind;
  skipped = skipped < wrap_optind ? skipped : wrap_optind;
  if (order == ' ') {
    permute(s->words);
    while (wrap_optind < s->count && is_operand(s->words[wrap_optind]))
      skipped_end = ++wrap_optind;
  }
  if (wrap_optind < s->count && strcmp(s->words[wrap_optind], "--") == 0) {
    wrap_optind++;
    permute(s->words);
    wrap_optind = skipped_end = s->count;
  }
  if (wrap_optind < s->count)
    return true;
  wrap_optind = skipped < skipped_end ? skipped : wrap_optind;
  return false;
}

static bool act_alike(const struct option *a, const struct option *b) {
  return a->has_arg == b->has_arg && a->flag == b->flag && a->val == b->val;
}

static const struct option *find_name(const syntax *s, const char *name, bool *is_ambiguous) {
  size_t length = strcspn(name, "=");
  const struct option *found = NULL;
  for (const struct option *o = s->names; o->name; o++) {
    if (strncmp(o->name, name, length) != 0)
      continue;
    *is_ambiguous =
        o->name[length] && (*is_ambiguous || (found && (s->has_one_dash || !act_alike(o, found))));
    if (!o->name[length])
      return o;
    found = found ?: o;
  }
  return found;
}

static int take_name(const syntax *s, const struct option *o, const char *dashes, char *name) {
  char *equals = strchr(name, '=');
  if (equals && !o->has_arg) {
    COMPLAIN(s, "option '%s%s' doesn't allow an argument", dashes, o->name);
    wrap_optopt = o->val;
    return '?';
  }
  if (!equals && o->has_arg == required_argument && wrap_optind >= s->count) {
    COMPLAIN(s, "option '%s%s' requires an argument", dashes, o->name);
    wrap_optopt = o->val;
    return *s->letters == ':' ? ':' : '?';
  }
  wrap_optarg = equals                            ? equals + 1
                : o->has_arg == required_argument ? s->words[wrap_optind++]
                                                  : NULL;
  if (s->name_index)
    *s->name_index = (int)(o - s->names);
  if (o->flag)
    *o->flag = o->val;
  return o->flag ? 0 : o->val;
}

static int take_letter(const syntax *s) {
  char letter = *rest++;
  const char *rule = letter == ':' || letter == ';' ? NULL : strchr(s->letters, letter);
  wrap_optind += !*rest;
  if (!rule) {
    COMPLAIN(s, "invalid option -- '%c'", letter);
    wrap_optopt = (unsigned char)letter;
    return '?';
  }
  if (rule[1] != ':')
    return letter;
  bool is_joined = *rest, is_needed = rule[2] != ':';
  wrap_optarg = is_joined                             ? rest
                : is_needed && wrap_optind < s->count ? s->words[wrap_optind]
                                                      : NULL;
  wrap_optind += wrap_optarg != NULL;
  rest = NULL;
  if (wrap_optarg || !is_needed)
    return letter;
  COMPLAIN(s, "option requires an argument -- '%c'", letter);
  wrap_optopt = (unsigned char)letter;
  return *s->letters == ':' ? ':' : '?';
}

static int take_word(const syntax *s, char *word) {
  bool has_two = word[1] == '-', may_be_letter = !has_two && strchr(s->letters, word[1]);
  bool is_name = s->names && (has_two || (s->has_one_dash && (word[2] || !may_be_letter)));
  bool is_ambiguous = false;
  const struct option *o = is_name ? find_name(s, word + 1 + has_two, &is_ambiguous) : NULL;
  rest = !is_name || (!o && may_be_letter) ? word + 1 : NULL;
  if (rest)
    return take_letter(s);
  wrap_optind++;
  if (o && !is_ambiguous)
    return take_name(s, o, has_two ? "--" : "-", word + 1 + has_two);
  COMPLAIN(s, "%soption '%s'%s", o ? "" : "unrecognized ", word, o ? " is ambiguous" : "");
  wrap_optopt = 0;
  return '?';
}

static int next_option(syntax s, char usual_order) {
  bool is_ordered = *s.letters == '+' || *s.letters == '-';
  wrap_optarg = NULL;
  if (!wrap_optind || !order) {
    skipped = skipped_end = wrap_optind = wrap_optind ?: 1;
    rest = NULL;
    order = (char)(is_ordered ? *s.letters : usual_order);
  }
  s.letters += is_ordered;
  if (rest && *rest)
    return take_letter(&s);
  if (!find_word(&s) || (order == '+' && is_operand(s.words[wrap_optind])))
    return -1;
  if (!is_operand(s.words[wrap_optind]))
    return take_word(&s, s.words[wrap_optind]);
  wrap_optarg = s.words[wrap_optind++];
  return 1;
}

int wrap_getopt(int count, char *const *words, const char *letters) {
  return next_option((syntax){count, (char **)words, .letters = letters}, ' ');
}

int wrap___posix_getopt(int count, char *const *words, const char *letters) {
  return next_option((syntax){count, (char **)words, .letters = letters}, '+');
}

int wrap_getopt_long(int count, char *const *words, const char *letters, const struct option *names,
                     int *index) {
  return next_option((syntax){count, (char **)words, letters, names, index, false}, ' ');
}

int wrap_getopt_long_only(int count, char *const *words, const char *letters,
                          const struct option *names, int *index) {
  return next_option((syntax){count, (char **)words, letters, names, index, true}, ' ');
}
