/* Queues, dynamic arrays and associative arrays, as memories. */
#ifndef TARO_FRONTEND_BUILTIN_CONTAINER_H
#define TARO_FRONTEND_BUILTIN_CONTAINER_H

#include "sim/frontend/execute/place.h"

/* The JSON does not give their elements' types, so the survey takes those from their uses. */
void container_survey(lowering *l, const ast *a);
void container_allocate(lowering *l, variable *v);

/* For a copy of a fork's branch. */
void container_allocate_copy(lowering *l, variable *v, const variable *original);

/* A method of our own: key number n of an associative array, in no particular order. */
#define METHOD_KEY_AT "keyAt"

/* Another: sets the size of a queue or a dynamic array, all of whose elements are then assigned. */
#define METHOD_RESIZE "setSize"

bool container_is_element(const ast *a);
place container_element(lowering *l, ast *a);

/* A method that needs no built-in loop, such as push_back. NO_NODE if it is not supported. */
node_id container_call(lowering *l, ast *a);

/* An assignment that needs no built-in loop, such as `q = {1, 2}`. */
void container_assign(lowering *l, ast *target, ast *source, layer which);

/* The memory of an associative array that $readmem can fill directly, or NO_INDEX. */
uint32_t container_plain_memory(const variable *v);

#endif
