/* A covergroup's constructor tells Verilator's library of each coverpoint, bin and cross. */
#include <sys/param.h>

#include "sim/base/text.h"
#include "sim/frontend/covergroup/group.h"
#include "sim/frontend/draft/restore.h"

static group_item *add_item(lowering *l, covergroup *g, const ast *s, const variable *member,
                            const char *path) {
  group_item *item = arena_new(&l->arena, group_item, 1);
  *item = (group_item){member->declaration, s, path, .at_least = 1};
  arrput(g->items, item);
  return item;
}

static bool add_bin(group_item *item, const ast *s, const char *kind, const char *name) {
  static const char *const kinds[] = {[BIN_PLAIN] = "NORMAL",
                                      [BIN_DEFAULT] = "DEFAULT",
                                      [BIN_IGNORE] = "IGNORE",
                                      [BIN_ILLEGAL] = "ILLEGAL"};
  for (bin_kind k = 0; k <= BIN_ILLEGAL; k++)
    if (kinds[k] && !strcmp(kinds[k], kind)) {
      arrput(item->bins, ((group_bin){name, s, .kind = k}));
      item->size++;
      return true;
    }
  return false;
}

static bool read_bins(lowering *l, group_item *item, const ast *s, const char *text) {
  const char *kind, *name, *file;
  uint32_t count, line, column;
  if (library_call_is(l, text, "@.addSingleNamer(VlCovBinKind::KIND_%s, \"%s\", \"%s\", %u, %u);",
                      &kind, &name, &file, &line, &column)) {
    if (ends_with(name, strlen(name), MARK_DEFAULT)) {
      item->illegal_default = item->size + 1;
      name = arena_copy(&l->arena, name, strlen(name) - strlen(MARK_DEFAULT));
    }
    return add_bin(item, s, kind, name);
  }
  bool ok = library_call_is(l, text,
                            "@.addArrayNamer(VlCovBinKind::KIND_%s, %u, \"%s\", \"%s\", %u, %u);",
                            &kind, &count, &name, &file, &line, &column) &&
            count <= NETLIST_MAX_BINS;
  for (uint32_t i = 0; ok && i < count; i++)
    ok = add_bin(item, s, kind, arena_printf(&l->arena, "%s[%u]", name, i));
  return ok;
}

static bool read_cross(lowering *l, covergroup *g, const ast *s, library_call call) {
  const char *list, *path, *file;
  uint32_t count, line, column;
  if (!library_call_is(
          l, call.text,
          "{ VlCoverpoint* __Vcx_cps[] = {%s}; @.init(\"%s\", %u, __Vcx_cps, \"%s\", %u, %u); }",
          &list, &path, &count, &file, &line, &column))
    return false;
  group_item *cross = add_item(l, g, s, variable_named(l, call.last), path);
  ast_each (part, s, LIST_nodesp) {
    group_item *item = group_item_of(l, g, part);
    if (!item || item->crossed || item == cross)
      continue;
    arrput(cross->crossed, item);
  }
  return count && array_count(cross->crossed) == count;
}

static bool read_call(lowering *l, covergroup *g, const ast *s) {
  library_call call = library_call_of(l, s);
  group_item *item = group_item_of(l, g, call.last);
  const char *path;
  uint32_t at_least, size;
  if (item && starts_with(call.text, "@.registerBins(")) {
    g->is_recorded = !l->tree->skips_bins;
    return true;
  }
  if (item || !variable_named(l, call.last))
    return item && !item->crossed && read_bins(l, item, s, call.text);
  if (!library_call_is(l, call.text, "@.init(\"%s\", %u, %u);", &path, &at_least, &size))
    return read_cross(l, g, s, call);
  add_item(l, g, s, variable_named(l, call.last), path)->at_least = at_least;
  return true;
}

static bool read_reference(lowering *l, covergroup *g, const ast *a) {
  library_call call = library_call_of(l, a);
  const variable *member = variable_named(l, a->child), *formal = variable_named(l, call.last);
  if (!member || !formal || strcmp(call.text, "@ = &@") != 0)
    return false;
  arrput(g->references, ((group_reference){member->declaration, formal->declaration}));
  return true;
}

/* A cross comes after its coverpoints. */
static void count_goals(group_item *item) {
  uint64_t combinations = 1;
  array_each (crossed, item->crossed)
    combinations = MIN(combinations * (*crossed)->goals, NETLIST_MAX_BINS + 1);
  if (item->crossed)
    item->size = item->goals = (uint32_t)combinations;
  array_each (bin, item->bins)
    item->goals += bin_is_goal(bin->kind);
  uint32_t goal = 0, other = item->goals;
  array_each (bin, item->bins)
    bin->address = bin_is_goal(bin->kind) ? goal++ : other++;
}

void group_read_constructor(expansion *x, covergroup *g) {
  ast_each (s, g->constructor, LIST_stmtsp) {
    bool binds = s->kind == AST_STMTEXPR && s->child && s->child->kind == AST_CEXPR;
    if (!binds && (s->kind != AST_CSTMT || ast_text_is(s, FIELD_stmtType, "ctor_var_reset_call")))
      continue;
    if (!(binds ? read_reference(x->l, g, s->child) : read_call(x->l, g, s)))
      group_refuse_call(x->l, binds ? s->child : s);
    make_displace(&x->maker, s, AST_COMMENT);
  }
  group_exclude_values(x, g);
  array_each (item, g->items)
    count_goals(*item);
}
