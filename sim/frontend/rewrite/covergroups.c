/* What Verilator leaves out of a covergroup. It warns of most of that, but its parser drops some
 * without a word, so only the tokens show it. */
#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/rules.h"

/* `t` is the keyword that starts the bin. */
static const char *find_in_bin(const listing *s, token_id t) {
  if (listing_is(s, listing_seek(s, t, "iff ;"), "iff"))
    return "Verilator ignores the `iff` of a bin: give it to the coverpoint";
  if (listing_is(s, t - 1, "wildcard") && listing_is(s, t + 2, "["))
    return "Verilator makes one bin of an array of wildcard bins";
  return NULL;
}

/* `depth` counts the braces around the token. Verilator itself warns of the options inside those.
 */
static const char *find_ignored(const listing *s, token_id t, uint32_t depth) {
  if (listing_is(s, t, "bins ignore_bins illegal_bins"))
    return find_in_bin(s, t);
  if (depth || !listing_is(s, t, "option type_option") || !listing_is(s, t + 1, "."))
    return NULL;
  if (listing_is(s, t + 2, "at_least"))
    return "Verilator ignores a covergroup's `at_least`: give it to each coverpoint";
  if (listing_is(s, t + 2, "weight"))
    return "Verilator ignores a covergroup's `weight`";
  if (listing_is(s, t + 2, "strobe"))
    return "Verilator ignores `strobe`, and samples at each event";
  return NULL;
}

static bool sets_option_later(const listing *s, token_id t) {
  return listing_is(s, t, "option") && listing_is(s, t - 1, ".") && listing_is(s, t + 1, ".") &&
         listing_is(s, t + 2, "at_least auto_bin_max weight") && listing_is(s, t + 3, "=");
}

bool bin_is_illegal_default(const listing *s, token_id t) {
  return listing_is(s, t, "illegal_bins") &&
         listing_is(s, listing_seek(s, t, "iff ;") - 1, "default");
}

/* Whether Verilator checks less than the illegal bin at `t` says, or something else. */
static bool loses_check(const listing *s, token_id t, bool in_cross) {
  token_id end = listing_seek(s, t, ";"), first = t;
  if (bin_is_illegal_default(s, t)) { /* it has what the other bins leave */
    end = listing_seek(s, t, "}");
    first = s->tokens[end].partner;
  }
  for (token_id u = first; u < end; u++)
    if (listing_is(s, u, "with iff sequence") ||
        (listing_is(s, u, "[") && listing_is(s, u + 1, "* =")) ||
        (listing_is(s, u, "[") && listing_is(s, u + 1, "-") && listing_is(s, u + 2, ">")) ||
        (listing_is(s, u, "=") && listing_is(s, u + 1, ">") && listing_is(s, t - 1, "wildcard")))
      return true;
  return in_cross;
}

static const char *file_at(const listing *s, const char *at) {
  const listing_line *line = s->lines;
  while (s->text + line[1].start <= at)
    line++;
  return line->at.file;
}

/* Whether a control file, or a comment before the token in its own file, turns the warning off. */
static bool is_waived(const listing *s, token_id t) {
  bool is_off = false;
  for (const char *at = s->text; (at = strstr(at, "lint_o")); at++) {
    size_t length = strcspn(at, "*\n");
    if (!memmem(at, length, "COVERIGN", strlen("COVERIGN")))
      continue;
    if (starts_with(at, "lint_off -rule"))
      return true;
    if (at < s->text + s->tokens[t].start && !strcmp(file_at(s, at), listing_locate(s, t).file))
      is_off = starts_with(at, "lint_off");
  }
  return is_off;
}

static void add_line(const rewriter *r, const char **lines, token_id t, const char *text) {
  location at = listing_locate(r->text, t);
  if (text && !is_waived(r->text, t))
    *lines = arena_printf(r->arena, "%s%s:%u: %s\n", *lines, at.file, at.line, text);
}

static void survey_group(rewriter *r, token_id start, token_id end, ignored_bins *found) {
  const listing *s = r->text;
  bool in_cross = false;
  for (uint32_t depth = 0, t = start; t < end; t++) {
    depth = depth + listing_is(s, t, "{") - listing_is(s, t, "}");
    in_cross = listing_is(s, t, "cross coverpoint") ? listing_is(s, t, "cross") : in_cross;
    add_line(r, &found->unwarned, t, find_ignored(s, t, depth));
    if (listing_is(s, t, "illegal_bins") && loses_check(s, t, in_cross))
      rewriter_refuse(r, t, "an illegal bin that Verilator does not elaborate");
  }
}

/* In Verilog-2005 `covergroup` is a plain name, so a group is known only by its end. */
ignored_bins find_ignored_bins(rewriter *r) {
  const listing *s = r->text;
  ignored_bins found = {"", false};
  bool *is_used = arena_new(r->arena, bool, array_count(s->tokens));
  array_each (x, r->sites) {
    const char *cut = x->token ? find_cut_bin(r, x) : NULL;
    if (cut && listing_is(s, x->token - 1, "illegal_bins"))
      rewriter_refuse(r, x->token, "an illegal bin with a bound that its coverpoint cannot have");
    else if (cut && rewriter_claim(r, x->token))
      add_line(r, &found.unwarned, x->token, cut);
    is_used[x->token] = true;
    found.are_read |= rewriter_builtin(r, x->node, "get_coverage get_inst_coverage") != NULL;
  }
  token_id start = NO_TOKEN;
  bool has_any = false;
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    start = listing_is(s, t, "covergroup") ? t : start;
    if (has_any && sets_option_later(s, t))
      add_line(r, &found.unwarned, t, "Verilator ignores an option that a statement sets");
    if (!start || !listing_is(s, t, "endgroup"))
      continue;
    if (memchr(is_used + start, true, t - start))
      survey_group(r, start, t, &found);
    start = NO_TOKEN;
    has_any = true;
  }
  return found;
}

/* Verilator keeps `illegal_bins others = default`, but never hits it. Its name tells it apart. */
void mark_illegal_defaults(rewriter *r) {
  listing *s = r->text;
  for (token_id t = 1; t + 4 < array_count(s->tokens); t++) {
    if (!bin_is_illegal_default(s, t))
      continue;
    const char *name = listing_copy(s, t + 1, t + 1);
    listing_replace(s, t + 1, t + 1,
                    arena_printf(r->arena, "%.*s" MARK_DEFAULT " ", (int)strcspn(name, " "), name));
  }
}
