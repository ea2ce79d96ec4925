/* Strings. A value of any width holds its characters at the bottom, with only zeros above. */
#ifndef TARO_FRONTEND_BUILTIN_TEXT_H
#define TARO_FRONTEND_BUILTIN_TEXT_H

#include "sim/frontend/execute/execution.h"

node_id evaluate_text(lowering *l, ast *a);

node_id text_constant(lowering *l, const char *text, size_t length);

/* The characters of a constant, valid for this process. NULL for any other node. */
const char *text_as_constant(lowering *l, node_id value);

/* At most as wide as a string variable. A longer string outgrows their room. */
node_id text_fit(lowering *l, node_id value, const ast *at);

/* The value of `a`, for a variable of a's own type to hold. A string goes through text_fit. */
node_id evaluate_to_keep(lowering *l, ast *a);

/* 32 bits. */
node_id text_length(lowering *l, node_id text);
node_id text_concat(lowering *l, node_id a, node_id b, const ast *at);

node_id text_less(lowering *l, node_id a, node_id b);

/* A vector's bytes, without those that are zero. */
node_id text_from_bits(lowering *l, node_id value);

/* The value of an SFORMATF. */
node_id text_format(lowering *l, ast *format);

/* What the effect would print. */
node_id text_of_effect(lowering *l, effect e, const ast *format);

/* The string with one character replaced, as putc does it. */
node_id text_put(lowering *l, node_id text, node_id index, node_id character);

#endif
