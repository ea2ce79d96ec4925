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
    m->options->follows_trail |= !m->options->has_harness;
    if (m->options->has_harness)
      rules_name(m, t,
                 "$urandom(seed), which does not seed the process's later draws in Verilator");
  }
}

static const char *place_of(const listing *s, token_id t) {
  const token *x = &s->tokens[t];
  location at = listing_locate(s, t);
  return arena_printf(s->arena, "%s:%u:%u", basename(at.file), at.line,
                      x->start - s->lines[x->line].start + 1);
}

/* As in sim/frontend/objects/locators.c, each element changes places with one up to itself. */
static void rewrite_shuffle(const model_rules *m, const site *x) {
  listing *s = m->text;
  token_id first = rewriter_name_start(m->r, x->token);
  const char *array = listing_copy(s, first, x->token - 2);
  bool is_fixed = type_is_fixed_array(rewriter_type(m->r, x->node->child));
  const char *low = is_fixed ? arena_printf(s->arena, "$low(%s)", array) : "0";
  listing_replace(
      s, listing_is(s, first - 3, "void") && listing_is(s, first - 1, "(") ? first - 3 : first,
      listing_seek(s, x->token, ";"),
      arena_printf(
          s->arena,
          "for (int taro$i = 0; taro$i < $size(%1$s); taro$i++) begin automatic int taro$j; "
          "automatic type(%1$s[%2$s]) taro$kept; "
          "taro$j = $c32(\"taro_draw_range(%3$uU,\", taro$i, \")\"); taro$kept = %1$s[%2$s + "
          "taro$i]; "
          "%1$s[%2$s + taro$i] = %1$s[%2$s + taro$j]; %1$s[%2$s + taro$j] = taro$kept; end",
          array, low, mix_site(place_of(s, x->token), 0)));
}

void rules_share_draws(const model_rules *m) {
  array_each (x, m->r->sites)
    if (x->node->kind == AST_CMETHODHARD && listing_is(m->text, x->token, "shuffle") &&
        rewriter_claim(m->r, x->token))
      rewrite_shuffle(m, x);
  const listing *s = m->text;
  const char *place = NULL;
  uint32_t limbs = 0; /* of the run at `place`, that are still to come */
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    const token *x = &s->tokens[t];
    if (s->text[x->start] != '$' || !listing_is(s, t, "$random $urandom $urandom_range"))
      continue;
    if (!limbs) {
      place = place_of(s, t);
      limbs = count_run(s, t) ?: 1;
    }
    rewrite_call(m, t, mix_site(place, --limbs));
  }
}
