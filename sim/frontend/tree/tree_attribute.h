/* What the readers of the tree share. */
#ifndef TARO_FRONTEND_TREE_TREE_ATTRIBUTE_H
#define TARO_FRONTEND_TREE_TREE_ATTRIBUTE_H

#include "sim/frontend/tree/tree.h"

struct ast_attribute {
  struct ast_attribute *next;
  uint8_t field;
  char text[];
};

void ast_add_attribute(tree *t, ast *a, uint8_t field, const char *text, size_t length);

struct delay_unit {
  uint64_t key; /* the place */
  int value;
};

#endif
