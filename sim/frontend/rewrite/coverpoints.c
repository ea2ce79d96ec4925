/* The rules for the values of a coverpoint's bins. */
#include <string.h>

#include "sim/frontend/rewrite/interval.h"

enum { USUAL_BINS_WIDTH = 6 }; /* up to which each value has an automatic bin */

static token_id keyword_of_bin(const rewriter *r, const ast *a) {
  return rewriter_is(a, "COVERBIN") ? rewriter_token(r, a) - 1 : NO_TOKEN;
}

static bool has_automatic_bins(const rewriter *r, const ast *point) {
  return !ast_any_child(bin, point, listing_is(r->text, keyword_of_bin(r, bin), "bins"));
}

static const ast *enum_of(rewriter *r, const ast *point) {
  const ast *definition = rewriter_type(r, point->child)->definition;
  return definition && definition->kind == AST_ENUMDTYPE ? definition : NULL;
}

/* A bin for each name, or NULL where Verilator makes the same. Where it has one for each value,
 * they keep its names. */
static const char *list_names(rewriter *r, const site *x) {
  const ast *definition = has_automatic_bins(r, x->node) ? enum_of(r, x->node) : NULL;
  uint64_t width = rewriter_type(r, x->node->child)->width;
  bool is_narrow = width <= USUAL_BINS_WIDTH;
  if (!definition || (is_narrow && ast_count(definition, LIST_itemsp) == 1U << width &&
                      !strstr(r->text->text, "auto_bin_max")))
    return NULL;
  const char *bins = "";
  uint32_t index = 0;
  ast_each (item, definition, LIST_itemsp) {
    const ast *value = ast_child(item, LIST_valuep);
    uint32_t number = is_narrow ? (uint32_t)interval_of(r, value).least % (1U << width) : index++;
    bins = arena_printf(r->arena, "%s bins auto_%u = {%s};", bins, number, value->name);
  }
  return bins;
}

/* Verilator divides an enum's width into bins, so that most cannot be hit. */
void rewrite_enum_bins(rewriter *r) {
  listing *s = r->text;
  const char **given = arena_new(r->arena, const char *, array_count(s->tokens));
  array_each (x, r->sites) {
    if (!x->token || !rewriter_is(x->node, "COVERPOINT"))
      continue;
    const char *bins = list_names(r, x) ?: "";
    if (given[x->token] && strcmp(given[x->token], bins) != 0)
      rewriter_refuse(r, x->token, "automatic bins of an enum that differs among instances");
    token_id t = listing_seek(s, x->token, "; {");
    if (*bins && !given[x->token] && listing_is(s, t, ";"))
      listing_replace(s, t, t, arena_printf(r->arena, "{%s }", bins));
    else if (*bins && !given[x->token])
      listing_insert_after(s, t, bins);
    given[x->token] = bins;
  }
}

/* Whether a constant among the bin's values lies outside the type. A lone one does no harm in a bin
 * that is no goal. */
static bool exceeds(rewriter *r, const ast *a, const type *t, bool is_cut) {
  if (a->kind != AST_CONST)
    return ast_any_child(child, a, exceeds(r, child, t, is_cut || a->kind == AST_INSIDERANGE));
  __int128 value = interval_of(r, a).least, count = (__int128)1 << t->width;
  return is_cut && interval_of(r, a).most == value &&
         (value >= (t->is_signed ? count / 2 : count) || value < (t->is_signed ? -count / 2 : 0));
}

const char *find_cut_bin(rewriter *r, const site *x) {
  if (rewriter_is(x->node, "COVERPOINT"))
    return has_automatic_bins(r, x->node) && !enum_of(r, x->node) &&
                   rewriter_type(r, x->node->child)->width > 32
               ? "Verilator cuts the automatic bins of a value of more than 32 bits: list the bins"
               : NULL;
  const type *t = rewriter_is(x->node, "COVERBIN") && rewriter_is(x->parent, "COVERPOINT")
                      ? rewriter_type(r, x->parent->child)
                      : NULL;
  return t && t->width < 32 && exceeds(r, x->node, t, listing_is(r->text, x->token - 1, "bins"))
             ? "Verilator cuts or keeps a bin's value that its coverpoint cannot have: leave it out"
             : NULL;
}
