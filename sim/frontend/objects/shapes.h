/* Which objects each handle may refer to. Every value that holds handles has a *shape*, and an
 * assignment makes the shapes of its two sides one (Steensgaard's analysis). The objects of one
 * shape then share their storage, and no others do.
 *
 * So if the only `new` that reaches `drv` runs once, `drv.count` is a plain variable, its virtual
 * calls are direct, and `drv.bus.valid` is one instance's signal. */
#ifndef TARO_FRONTEND_OBJECTS_SHAPES_H
#define TARO_FRONTEND_OBJECTS_SHAPES_H

#include "sim/frontend/objects/classes.h"

/* An index into shape_table.shapes. A value without handles has NO_SHAPE, and so has `null`. */
typedef uint32_t shape_id;
enum { NO_SHAPE = 0 };

/* The names of the parts of an array or a container. */
#define PART_ELEMENT "[]"
#define PART_KEY "[key]"

/* A member of the objects, or a part of the struct or the array. */
typedef struct {
  const char *name;
  const ast *declaration; /* a member's VAR, which tells it from another class's; else NULL */
  const type *type;       /* of a member */
  shape_id shape;
  variable *storage; /* of a member, once the shapes are final */
} shape_part;

/* How often a place in the program may run, if there is no small bound. */
#define MANY_PASSES UINT32_MAX

/* A `new`, in one inlined copy of its method. */
typedef struct {
  const class_info *of; /* NULL for a copy of an object, and for a box */
  uint32_t passes;
  const struct inlined *call; /* in which it lies, or NULL */
  uint32_t first;             /* the handle of its first object, unless they come from a pool */
  variable *count;            /* of its objects so far, if it then makes several */
} allocation;

/* Arrays are stb_ds arrays. */
typedef struct {
  shape_id merged; /* into which, or NO_SHAPE */
  shape_part *parts;
  uint32_t *allocations; /* indexes into shape_table.allocations */
  const class_info **classes;
  uint32_t *instances;
  bool is_pinned; /* a pending assignment may hold a handle, so no object is reclaimed */
  struct pool *pool;
} shape;

typedef struct {
  shape *shapes;
  allocation *allocations;
  uint64_t changes; /* counts what could give a handle a further class or instance */
} shape_table;

shape_id shape_add(shape_table *table);
void shapes_free(shape_table *table);

/* Valid until the next is added. */
shape *shape_find(shape_table *table, shape_id id);

/* Either may be NO_SHAPE. Returns the one that they now are. */
shape_id shape_merge(shape_table *table, shape_id a, shape_id b);

/* Adds the part if it is new. Valid until the table changes. */
shape_part *shape_member(shape_table *table, shape_id id, const ast *declaration, const type *t);
shape_id shape_of_part(shape_table *table, shape_id id, const char *name);

/* Returns the allocation's index. */
uint32_t shape_add_allocation(shape_table *table, shape_id id, allocation made);
void shape_add_instance(shape_table *table, shape_id id, uint32_t instance);

#endif
