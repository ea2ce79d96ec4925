#include "sim/step/events/path.h"

static node_id *next_value(path *p, uint32_t state_index) {
  return &p->logic->updates[state_index * p->plan.variant_count + p->design->variant].value;
}

const node_id *path_save(path *p) {
  node_id *saved = arena_new(&p->arena, node_id, array_count(p->logic->states));
  shell_flush(&p->shell);
  shell_set_next(&p->shell, p->ending, p->design->ending);
  shell_set_next(&p->shell, p->failed, p->design->failed);
  for (uint32_t i = 0; i < array_count(p->logic->states); i++)
    saved[i] = *next_value(p, i);
  return saved;
}

void path_restore(path *p, const node_id *saved) {
  for (uint32_t i = 0; i < array_count(p->logic->states); i++)
    *next_value(p, i) = saved[i];
}

void path_start(path *p, uint32_t variant) {
  bool is_main = p->plan.variants[variant].kind == VARIANT_CYCLE;
  size_t bytes = array_count(p->logic->states) * sizeof(node_id);
  arena_free(&p->arena);
  shell_start_variant(&p->shell, variant);
  p->design->ending = p->ending;
  p->design->failed = p->failed;
  p->committed = arena_copy(&p->arena, path_save(p), bytes);
  p->results = arena_copy(&p->arena, p->committed, bytes);
  p->committed_writes = array_count(p->logic->writes);
  p->on_path = is_main ? path_bit(p, true) : p->wants[variant];
  p->is_gliding = p->is_leading = false;
  for (uint32_t i = 0; i < p->plan.variant_count; i++)
    p->next_wants[i] = is_main || i == variant || i > p->whole ? path_bit(p, false) : p->wants[i];
  memset(p->snapshots, 0, sizeof p->snapshots);
}

void path_commit(path *p) {
  netlist *n = p->logic;
  const node_id *values = path_save(p);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (values[i] != p->committed[i]) {
      p->results[i] = netlist_add_mux(n, p->on_path, values[i], p->results[i]);
      p->committed[i] = values[i];
    }
  for (; p->committed_writes < array_count(n->writes); p->committed_writes++) {
    node_id enable = netlist_add_and(n, n->writes[p->committed_writes].enable, p->on_path);
    n->writes[p->committed_writes].enable = enable;
  }
}

void path_leave(path *p, uint32_t variant, node_id condition) {
  netlist *n = p->logic;
  if (netlist_is_zero(n, condition))
    return;
  if (p->is_tentative) {
    p->cancels = netlist_add_or(n, p->cancels, condition);
    return;
  }
  path_commit(p);
  p->next_wants[variant] =
      netlist_add_or(n, p->next_wants[variant], netlist_add_and(n, p->on_path, condition));
  p->on_path = path_unless(p, p->on_path, condition);
}

void path_try(path *p) {
  p->is_tentative = true;
  p->cancels = path_bit(p, false);
}

void path_confirm(path *p) {
  netlist *n = p->logic;
  p->is_tentative = false;
  p->next_wants[0] =
      netlist_add_or(n, p->next_wants[0], netlist_add_and(n, p->on_path, p->cancels));
  p->on_path = path_unless(p, p->on_path, p->cancels);
  path_commit(p);
}

void path_end(path *p) {
  path_leave(p, 0, path_bit(p, true));
  path_restore(p, p->results);
  for (uint32_t i = 0; i <= p->whole; i++)
    shell_set_next(&p->shell, p->wants[i], p->next_wants[i]);
}
