/* Verilator keeps one copy of a class that a module declares, and of an interface's method. That
 * copy names the variables of one instance, its *origin*. Each inlined call names those of the
 * instance that it is for, its *home*. Both are SCOPEs. */
#ifndef TARO_FRONTEND_OBJECTS_HOMES_H
#define TARO_FRONTEND_OBJECTS_HOMES_H

#include "sim/frontend/objects/expansion.h"

bool scope_is_class(const lowering *l, const ast *scope_node);

/* What follows the instance's own name, with its dot, or NULL if the name lies elsewhere. */
const char *name_within(const ast *scope_node, const char *name);

/* The instance of a module or an interface in which a SCOPE lies. */
const ast *home_of_scope(const lowering *l, const ast *scope_node);

/* The instance in which a VARSCOPE or a CFUNC lies, if its module has others too; else NULL. */
const ast *origin_of(const lowering *l, const ast *a);

/* `home` if that is an instance of the origin's module, and otherwise NULL. */
const ast *home_for(const lowering *l, const ast *origin, const ast *home);

/* The class of the objects that are made in this instance: `c`, or a subclass that knows it. */
const class_info *class_at_home(expansion *x, class_info *c, const ast *constructor);

typedef struct {
  const ast *origin;
  const ast *home;  /* NULL if it is unknown */
  bool names_any;   /* the code names the variables of any one instance, not only the origin's */
  const char *what; /* for a refusal, as in "a method" */
} rehoming;

/* Moves one node, but not its children. It leaves the static variables of classes. */
void home_move(expansion *x, const rehoming *r, ast *a);

/* ---- statics.c ---- */

/* As origin_of for a static variable of a class, and NULL for any other. */
const ast *static_origin(const lowering *l, const variable *v);

/* If the node names such a variable, makes it name that of this instance. */
void static_move(expansion *x, ast *reference, const ast *home);

/* Appends those of the other instances to an stb_ds array. */
void statics_add_initializers(expansion *x, ast ***processes);

#endif
