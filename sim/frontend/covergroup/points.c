/* Makes a coverage point of each bin. As in Verilator, a group without objects has none. */
#include "sim/frontend/covergroup/group.h"

static void add_point(lowering *l, cover_point point, const ast *at, const char *name) {
  point.name = arena_strdup(&l->result->arena, name);
  point.at = lowering_locate(l, at);
  point.column = at->column;
  arrput(l->draft->cover_points, point);
}

/* `name` and `point.address` are those among the combinations of the coverpoints before `depth`. */
static void add_cross(lowering *l, const group_item *cross, cover_point point, uint32_t depth,
                      const char *name) {
  if (depth == array_count(cross->crossed)) {
    add_point(l, point, cross->at, name);
    return;
  }
  uint32_t first = point.address * cross->crossed[depth]->goals;
  array_each (bin, cross->crossed[depth]->bins) {
    point.address = first + bin->address;
    if (bin_is_goal(bin->kind))
      add_cross(l, cross, point, depth + 1,
                arena_printf(&l->arena, "%s%s%s", name, depth ? "," : "", bin->name));
  }
}

static void add_item(lowering *l, const group_item *item) {
  cover_point point = {COVER_BIN,
                       .module =
                           arena_copy(&l->result->arena, item->path, strcspn(item->path, ".")),
                       .scope = arena_strdup(&l->result->arena, item->path),
                       .lines = "",
                       .memory = item->counts->memory,
                       .bin = BIN_CROSS};
  if (item->crossed)
    add_cross(l, item, point, 0, "");
  array_each (bin, item->bins) {
    point.address = bin->address;
    point.bin = bin->kind;
    add_point(l, point, bin->at, bin->name);
  }
}

void covergroups_add_points(lowering *l) {
  const covergroups *all = l->objects ? l->objects->covergroups : NULL;
  array_each (g, all && !l->refusals ? all->groups : NULL)
    array_each (item, g->is_made ? g->items : NULL)
      if ((*item)->counts)
        add_item(l, *item);
}
