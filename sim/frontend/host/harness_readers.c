/* After `top->d = 5;` and no eval, an export that reads `d` gets 5 in Verilator. One that reads
 * `wire w = d + 1;` gets 6 or the old value, as the optimiser has inlined `w` or not. Such a call
 * must be refused, so each input lists the exports that may see it through logic. */
#include "sim/frontend/host/harness_readers.h"

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/process/classify.h"

typedef struct {
  uint32_t *sources; /* stb_ds: the variables that are assigned to it by logic */
  uint32_t reader;   /* one more than the latest export that has reached it */
} net;

static void list_reads(const use *uses, uint32_t **reads) {
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    if (uses[i].value & USE_READ)
      arrput(*reads, uses[i].key);
}

static void add_sources(lowering *l, const ast *process, net *nets) {
  use *uses = find_uses(l, process);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    if (uses[i].value & USE_WRITTEN)
      list_reads(uses, &nets[uses[i].key].sources);
  hmfree(uses);
}

static void follow_export(lowering *l, const export_body *x, net *nets) {
  use *uses = find_uses(l, x->function);
  uint32_t *due = NULL;
  list_reads(uses, &due);
  hmfree(uses);
  while (arrlenu(due)) {
    net *next = &nets[arrpop(due)];
    array_each (source, next->reader == x->index + 1 ? NULL : next->sources)
      arrput(due, *source);
    next->reader = x->index + 1;
  }
  arrfree(due);
  array_each (m, l->design->members)
    if (m->kind == MEMBER_INPUT &&
        nets[l->harness->members[m - l->design->members]->index].reader == x->index + 1)
      m->readers = arena_printf(&l->result->arena, "%s%s%u", m->readers ?: "",
                                m->readers ? " " : "", x->index);
}

void harness_readers_find(const dpi_preparer *p, ast **processes) {
  lowering *l = p->l;
  bool has_bodies = false;
  array_each (x, p->exports)
    has_bodies |= x->function->child != NULL;
  if (!has_bodies)
    return;
  net *nets = arena_new(&l->arena, net, arrlenu(l->variables));
  array_each (process, processes)
    if ((*process)->kind == AST_ALWAYS && level_is_sensitive(*process))
      add_sources(l, *process, nets);
  array_each (x, p->exports)
    follow_export(l, x, nets);
  for (size_t i = 0; i < arrlenu(l->variables); i++)
    arrfree(nets[i].sources);
}
