/* Verilator warns of most that it leaves out of a covergroup. Its parser drops these without a
 * word, so only the tokens show them. */
#include "sim/frontend/rewrite/rules.h"

/* `t` is the keyword that starts the bin. */
static const char *find_in_bin(const listing *s, token_id t) {
  token_id end = listing_seek(s, t, "iff ;");
  if (listing_is(s, t, "illegal_bins") && listing_is(s, end - 1, "default"))
    return "Verilator never hits an illegal bin of `default`: list its values";
  if (listing_is(s, end, "iff"))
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
  if (listing_is(s, t + 2, "weight goal"))
    return "Verilator ignores a covergroup's `weight` and `goal`";
  if (listing_is(s, t + 2, "strobe"))
    return "Verilator ignores `strobe`, and samples at each event";
  return NULL;
}

static bool sets_option_later(const listing *s, token_id t) {
  return listing_is(s, t, "option") && listing_is(s, t - 1, ".") && listing_is(s, t + 1, ".") &&
         listing_is(s, t + 2, "at_least auto_bin_max weight goal") && listing_is(s, t + 3, "=");
}

static const char *add_warning(const rewriter *r, const char *lines, token_id t, const char *text) {
  if (!text)
    return lines;
  location at = listing_locate(r->text, t);
  return arena_printf(r->arena, "%swarning: %s:%u: %s\n", lines, at.file, at.line, text);
}

/* In Verilog-2005 `covergroup` is a plain name, so a group is known only by its end. */
const char *warn_of_covergroups(const rewriter *r) {
  const listing *s = r->text;
  const char *lines = "";
  token_id start = NO_TOKEN;
  bool has_any = false;
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    start = listing_is(s, t, "covergroup") ? t : start;
    if (has_any && sets_option_later(s, t))
      lines = add_warning(r, lines, t, "Verilator ignores an option that a statement sets");
    if (!start || !listing_is(s, t, "endgroup"))
      continue;
    for (uint32_t depth = 0; start < t; start++) {
      depth = depth + listing_is(s, start, "{") - listing_is(s, start, "}");
      lines = add_warning(r, lines, start, find_ignored(s, start, depth));
    }
    start = NO_TOKEN;
    has_any = true;
  }
  return lines;
}
