/* Gives the model the same $random and $urandom draws as taro-sim. A call's site comes from its
 * file, line and column after preprocessing, as in sim/frontend/builtin/random.c. */
#include <string.h>

#include "sim/netlist/mix.h"
#include "sim/verilator/rules/rules.h"

/* The last token of a call without arguments, or NO_TOKEN if it has some. */
static token_id end_of_bare_call(const listing *s, token_id t) {
  if (!listing_is(s, t + 1, "("))
    return t;
  return listing_is(s, t + 2, ")") ? t + 2 : NO_TOKEN;
}

static bool is_in_concatenation(const listing *s, token_id t) {
  if (!listing_is(s, t - 1, "{ ,"))
    return false;
  token_id close = listing_seek(s, t, "} ) ] ;");
  return listing_is(s, close, "}") && !listing_is(s, s->tokens[close].partner - 1, "'");
}

/* Verilator folds `{$urandom, $urandom}` into one wide call, at the first one's place. Returns how
 * many neighbouring items, from this one on, are the same call without arguments. */
static uint32_t count_run(const listing *s, token_id t) {
  const char *name = listing_is(s, t, "$random") ? "$random" : "$urandom";
  uint32_t count = 0;
  for (bool goes_on = is_in_concatenation(s, t); goes_on && listing_is(s, t, name); t += 2) {
    t = end_of_bare_call(s, t);
    count += t && listing_is(s, t + 1, ", }");
    goes_on = t && listing_is(s, t + 1, ",");
  }
  return count;
}

/* `$name(a, b)` becomes `open a comma b close`. */
static void replace_call(listing *s, token_id t, const char *open, const char *comma,
                         const char *close) {
  token_id end = s->tokens[t + 1].partner;
  listing_replace(s, t, t + 1, open);
  for (t = listing_seek(s, t + 2, ", )"); t < end; t = listing_seek(s, t + 1, ", )"))
    listing_replace(s, t, t, comma);
  listing_replace(s, end, end, close);
}

static void rewrite_call(const model_rules *m, token_id t, uint32_t draw_site) {
  listing *s = m->text;
  bool is_signed = listing_is(s, t, "$random");
  if (end_of_bare_call(s, t)) {
    listing_replace(s, t, end_of_bare_call(s, t),
                    arena_printf(s->arena, "%s($c32(\"taro_draw(%uU)\"))",
                                 is_signed ? "$signed" : "$unsigned", draw_site));
  } else if (listing_is(s, t, "$urandom_range")) {
    replace_call(s, t, arena_printf(s->arena, "$c32(\"taro_draw_range(%uU,\", 32'(", draw_site),
                 "), \",\", 32'(", "), \")\")");
  } else if (is_signed) {
    /* IEEE 1800 defines it so, and Verilator's own has another generator. Without the $c, Verilator
     * would join two $display statements, and leave the order of their draws to g++. */
    replace_call(s, t, "$signed($dist_uniform(", ",", ", $c32(\"0x80000000U\"), 32'sh7fffffff))");
  } else {
    replace_call(s, t, "$c32(\"taro_draw_seeded(\", 32'(", ",", "), \")\")");
    rules_name(m, t, "$urandom(seed), which does not seed the process's later draws in Verilator");
  }
}

void rules_share_draws(const model_rules *m) {
  const listing *s = m->text;
  const char *place = NULL;
  uint32_t limbs = 0; /* of the run at `place`, that are still to come */
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    const token *x = &s->tokens[t];
    if (s->text[x->start] != '$' || !listing_is(s, t, "$random $urandom $urandom_range"))
      continue;
    if (!limbs) {
      location at = listing_locate(s, t);
      place = arena_printf(s->arena, "%s:%u:%u", basename(at.file), at.line,
                           x->start - s->lines[x->line].start + 1);
      limbs = count_run(s, t) ?: 1;
    }
    rewrite_call(m, t, mix_site(place, --limbs));
  }
}
