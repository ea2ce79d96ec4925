#include "sim/frontend/objects/shapes.h"

shape_id shape_add(shape_table *table) {
  if (!table->shapes)
    arrput(table->shapes, (shape){0});
  arrput(table->shapes, (shape){0});
  return array_count(table->shapes) - 1;
}

static void free_shape(shape *s) {
  arrfree(s->parts);
  arrfree(s->allocations);
  arrfree(s->classes);
  arrfree(s->instances);
}

void shapes_free(shape_table *table) {
  array_each (s, table->shapes)
    free_shape(s);
  arrfree(table->shapes);
  arrfree(table->allocations);
}

static shape_id root_of(shape_table *table, shape_id id) {
  shape_id root = id;
  while (table->shapes[root].merged)
    root = table->shapes[root].merged;
  if (root != id)
    table->shapes[id].merged = root;
  return root;
}

shape *shape_find(shape_table *table, shape_id id) {
  return &table->shapes[root_of(table, id)];
}

static shape_part *find_part(shape_table *table, shape_id id, shape_part wanted) {
  array_each (part, shape_find(table, id)->parts)
    if (part->declaration == wanted.declaration && !strcmp(part->name, wanted.name))
      return part;
  wanted.shape = wanted.shape ?: shape_add(table);
  shape *s = shape_find(table, id);
  arrput(s->parts, wanted);
  return &arrlast(s->parts);
}

shape_part *shape_member(shape_table *table, shape_id id, const ast *declaration, const type *t) {
  return find_part(table, id, (shape_part){declaration->name, declaration, .type = t});
}

shape_id shape_of_part(shape_table *table, shape_id id, const char *name) {
  return id ? find_part(table, id, (shape_part){.name = name})->shape : NO_SHAPE;
}

static void add_class(shape_table *table, shape_id id, const class_info *c) {
  shape *s = shape_find(table, id);
  array_each (known, s->classes)
    if (*known == c)
      return;
  arrput(s->classes, c);
  table->changes++;
}

uint32_t shape_add_allocation(shape_table *table, shape_id id, allocation made) {
  shape *s = shape_find(table, id);
  arrput(s->allocations, array_count(table->allocations));
  arrput(table->allocations, made);
  if (made.of)
    add_class(table, id, made.of);
  return array_count(table->allocations) - 1;
}

void shape_add_instance(shape_table *table, shape_id id, uint32_t instance) {
  shape *s = shape_find(table, id);
  array_each (known, s->instances)
    if (*known == instance)
      return;
  arrput(s->instances, instance);
  table->changes++;
}

shape_id shape_merge(shape_table *table, shape_id a, shape_id b) {
  if (!a || !b || root_of(table, a) == root_of(table, b))
    return a ?: b;
  /* The older one stays, so that the order of its classes and parts does. */
  shape_id kept = min_u32(root_of(table, a), root_of(table, b));
  shape_id lost = max_u32(root_of(table, a), root_of(table, b));
  shape old = table->shapes[lost];
  table->shapes[lost] = (shape){.merged = kept};
  table->shapes[kept].is_pinned |= old.is_pinned;
  table->changes++;
  array_each (index, old.allocations)
    arrput(table->shapes[kept].allocations, *index);
  array_each (c, old.classes)
    add_class(table, kept, *c);
  array_each (instance, old.instances)
    shape_add_instance(table, kept, *instance);
  array_each (part, old.parts)
    shape_merge(table, find_part(table, kept, *part)->shape, part->shape);
  free_shape(&old);
  return kept;
}
