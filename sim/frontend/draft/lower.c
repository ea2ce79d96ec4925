/* Runs the phases of the lowering in order, on a stack that the deepest tree fits. */
#include "sim/frontend/draft/lower.h"

#include <pthread.h>
#include <string.h>

#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/clock/drives.h"
#include "sim/frontend/covergroup/covergroup.h"
#include "sim/frontend/draft/prove.h"
#include "sim/frontend/draft/resolve.h"
#include "sim/frontend/draft/restore.h"
#include "sim/frontend/draft/room.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/mutate/selector.h"
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/tabulate/tabulate.h"
#include "sim/frontend/tree/source.h"
#include "sim/netlist/verify.h"

/* Only the pages that are touched cost anything. */
enum { STACK_PER_LEVEL = 4096, SPARE_LEVELS = 2048 };

typedef struct {
  lowering lowering;
  tree *tree;
  design *design;
  taro_error *error;
  bool ok;
} worker_context;

static void collect(lowering *l, const ast *a, ast ***processes) {
  if (a->kind != AST_SCOPE) {
    ast_each_child (child, a)
      collect(l, child, processes);
    return;
  }
  variable_collect(l, a);
  ast_each_child (block, a)
    if (block->kind != AST_VARSCOPE && block->kind != AST_CFUNC && block->kind != AST_COVERTOGGLE)
      arrput(*processes, block);
}

static void free_lowering(lowering *l) {
  array_each (v, l->variables) {
    arrfree((*v)->drivers);
    arrfree((*v)->forces);
  }
  arrfree(l->variables);
  if (l->harness)
    arrfree(l->harness->members);
  arrfree(l->states);
  hmfree(l->memos);
  arrfree(l->paths);
  arrfree(l->refusals);
  arrfree(l->threads);
  arrfree(l->postings);
  arrfree(l->flop_groups);
  arrfree(l->signal_homes);
  hmfree(l->gated_edges);
  arrfree(l->clocks);
  arrfree(l->postponed);
  arrfree(l->arrivals);
  arrfree(l->wakes);
  arrfree(l->memory_owners);
  arrfree(l->earlier_writes);
  arrfree(l->later_writes);
  arrfree(l->input_starts);
  objects_free(l);
  source_free(l);
  prove_free(l);
  type_table_free(&l->types);
  netlist_destroy(l->draft);
  arena_free(&l->arena);
  arena_free(&l->scratch);
}

static bool check_nodes(const netlist *n, taro_error *error) {
  return !n->fault ||
         (netlist_check_size(n, error) &&
          error_set(error, TARO_BAD_INPUT,
                    "a node cannot be made, since %s: the tree is damaged, or taro-sim is at fault",
                    n->fault));
}

static bool lower(lowering *l, tree *t, design *d, taro_error *error) {
  const ast *root = l->tree->root;
  if (!ast_contains(root, AST_TOPSCOPE))
    return error_set(
        error, TARO_BAD_INPUT,
        "the tree has no scopes: make it with verilator --json-only --flatten --timing");
  l->zero = l->looping = l->rearranging = l->stops_at_head = l->defers = l->busy = number(l, 1, 0);
  l->one = number(l, 1, 1);
  l->types.string_width = 8 * (uint32_t)room_of_strings(l).size;
  l->draft->time_unit = parse_time_unit(ast_text(root, FIELD_timeunit));
  l->draft->time_precision = parse_time_unit(ast_text(root, FIELD_timeprecision));
  array_each (file, t->files)
    arrput(l->paths, file->path ? design_path(d, file->path) : NULL);
  objects_find(l, t);
  restore_tree(l, t);
  dpi_preparer calls = dpi_tree_prepare(l, t);
  if (t->specify_delay.file)
    l->result->ignored_delay =
        (location){design_path(d, t->specify_delay.file), t->specify_delay.line};
  ast **processes = NULL;
  ast_each (module, root, LIST_modulesp)
    collect(l, module, &processes);
  if (!d->top)
    d->top = signals_find_top(l) ?: "top";
  if (l->survey)
    harness_tree_add(&calls, &processes);
  arrfree(calls.exports);
  cover_declare(l);
  selector_declare(l);
  objects_expand(l, &processes);
  drives_mend(l, t, processes);
  process_lower_all(l, processes);
  arrfree(processes);
  signals_add_all(l, d->top);
  cover_add_toggles(l);
  covergroups_add_points(l);
  if (!lowering_report(l, error) || !check_nodes(l->draft, error))
    return false;
  resolve_draft(l);
  selector_complete(l);
  if (tabulate(l->result, tabulate_most_plain_arms(t->node_count)))
    netlist_compact(l->result);
  return lowering_report(l, error) && check_nodes(l->draft, error) &&
         check_nodes(l->result, error) && netlist_check_size(l->result, error);
}

static void *work(void *context) {
  worker_context *c = context;
  c->lowering.draft->is_lenient = c->lowering.result->is_lenient = true;
  c->ok = lower(&c->lowering, c->tree, c->design, c->error);
  c->lowering.result->is_lenient = false;
  return NULL;
}

bool lower_tree(tree *t, design *d, const harness_survey *survey, FILE *notes, taro_error *error) {
  worker_context c = {.tree = t, .design = d, .error = error};
  c.lowering = (lowering){.tree = t,
                          .notes = notes,
                          .survey = survey,
                          .types = {.tree = t},
                          .design = d,
                          .draft = netlist_create(),
                          .result = d->netlist};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t levels = (t->node_count < TREE_MAX_DEPTH ? t->node_count : TREE_MAX_DEPTH) + SPARE_LEVELS;
  pthread_attr_setstacksize(&attributes, levels * STACK_PER_LEVEL);
  pthread_t worker;
  int fault = pthread_create(&worker, &attributes, work, &c);
  if (fault)
    error_set(error, TARO_MACHINE, "cannot start a thread: %s", strerror(fault));
  else
    pthread_join(worker, NULL);
  pthread_attr_destroy(&attributes);
  free_lowering(&c.lowering);
  return c.ok;
}
