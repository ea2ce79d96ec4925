/* The design's classes and the instances of its interfaces. */
#ifndef TARO_FRONTEND_OBJECTS_CLASSES_H
#define TARO_FRONTEND_OBJECTS_CLASSES_H

#include "sim/frontend/objects/make.h"

typedef struct {
  const char *name; /* as in the sources */
  ast *function;
} class_method;

/* Arrays are stb_ds arrays. */
typedef struct class_info {
  const ast *node;
  const char *name;
  uint32_t tag;              /* from 1 */
  struct class_info *parent; /* NULL if it extends none */
  struct class_info **bases; /* that, and the interface classes that it implements */
  ast **members;             /* the VARs of its own that each object has */
  ast **statics;
  const ast *home;       /* of a subclass that the front end adds: see homes.h */
  class_method *methods; /* its own, static ones included */
} class_info;

typedef struct {
  class_info **classes;
  const ast **instances; /* SCOPEs. A virtual interface holds a position here, from 1 */
  struct {
    const ast *key;    /* a CLASS, or a VAR or a CFUNC that needs an object */
    class_info *value; /* that class */
  } * owners;
} class_table;

void classes_collect(lowering *l, class_table *table);
void classes_free(class_table *table);

/* NULL for any other node than those of class_table.owners. */
class_info *class_of(const class_table *table, const ast *a);

/* One without members or methods of its own. */
class_info *class_add_subclass(lowering *l, class_table *table, class_info *parent);

bool class_derives(const class_info *c, const class_info *base);

/* The class's own method of this name, or else the one that it inherits; or NULL. */
ast *class_find_method(const class_info *c, const char *name);
ast *class_own_method(const class_info *c, const char *name);
void class_add_method(class_table *table, class_info *c, const char *name, ast *function);

const char *method_name(const ast *function);
bool method_is_virtual(const class_table *table, const ast *function);

/* The number of the instance that a variable of an interface's type stands for, or 0 if it is a
 * virtual interface. */
uint32_t instance_named(lowering *l, const class_table *table, const variable *v);

/* An instance's variable for this VAR, or NULL. */
variable *instance_variable(lowering *l, const class_table *table, uint32_t instance,
                            const ast *declaration);

#endif
