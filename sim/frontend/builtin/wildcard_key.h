/* The keys of `int w[*]`. Verilator makes a string of each, and a string has no zero bytes, so in
 * its tree `w[256]` and `w[1]` are the same. */
#ifndef TARO_FRONTEND_BUILTIN_WILDCARD_KEY_H
#define TARO_FRONTEND_BUILTIN_WILDCARD_KEY_H

#include "sim/frontend/execute/execution.h"

/* The key as it was before it became a string. */
static inline ast *wildcard_key(ast *key) {
  return key && key->kind == AST_CVTPACKSTRING ? ast_child(key, LIST_lhsp) : key;
}

/* Gives a constant key the value that the source shows, or refuses it. `use` is the selection, the
 * method or the pattern that has the key. Returns the key's width. */
uint64_t wildcard_key_restore(lowering *l, const ast *use, ast *key);

#endif
