/* Constructs that Verilator accepts and gives another meaning, where no edit brings theirs back. */
#include "sim/frontend/rewrite/rules.h"

void refuse_lost_meanings(rewriter *r) {
  array_each (x, r->sites)
    if (listing_is(r->text, x->token, "$shortrealtobits $bitstoshortreal"))
      rewriter_refuse(r, x->token, "$shortrealtobits and $bitstoshortreal");
}
