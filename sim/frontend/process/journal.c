#include "sim/frontend/process/journal.h"

enum { FEWEST_ENTRIES = 1 << 10, MOST_ENTRIES = 1 << 22 };

/* Each entry has an address above a mask above data. */
typedef struct journal {
  uint32_t memory, index_width, address_width;
  variable *noted, *released, *made; /* counts of writes, in 32 bits */
} journal;

void journal_require(lowering *l, variable *v) {
  if (v->journal)
    return;
  uint64_t depth = l->draft->memories[v->memory].depth;
  uint64_t entries = depth < MOST_ENTRIES / 2 ? 2 * depth : MOST_ENTRIES;
  journal *j = v->journal = arena_new(&l->arena, journal, 1);
  j->index_width = width_for((entries > FEWEST_ENTRIES ? entries : FEWEST_ENTRIES) - 1);
  j->address_width = width_for(depth - 1);
  j->memory = variable_add_memory(l, v, "$journal", 2 * v->width + j->address_width,
                                  UINT64_C(1) << j->index_width);
  j->noted = variable_create(l, "$noted", 32, v->declaration);
  j->released = variable_create(l, "$released", 32, v->declaration);
  j->made = variable_create(l, "$made", 32, v->declaration);
  l->run->retry = true;
}

void journal_add(lowering *l, const variable *v, memory_write write) {
  const journal *j = v->journal;
  node_id noted = read_variable(l, j->noted);
  node_id inside = netlist_add_below(l->draft, write.address, l->draft->memories[v->memory].depth);
  node_id enable = both(l, write.enable, inside);
  fail_if(l, both(l, enable, any(l, apply_number(l, OP_SHR, noted, j->index_width))),
          v->declaration,
          arena_printf(&l->scratch, "too many non-blocking assignments to %s are pending at once",
                       v->name));
  put_word_if(l, enable, j->memory, noted,
              join(l, resize(l, write.address, j->address_width), join(l, write.mask, write.data)));
  write_variable(l, j->noted, apply(l, OP_ADD, noted, resize(l, enable, 32)));
}

static void lower_journal(lowering *l, const variable *v) {
  const journal *j = v->journal;
  node_id pending = any(l, j->noted->placeholder);
  node_id none = number(l, 32, 0);
  variable_drive(l, j->noted, DRIVER_NONBLOCKING, pending, none);
  variable_drive(l, j->made, DRIVER_NONBLOCKING, pending, none);
  variable_drive(l, j->released, DRIVER_NONBLOCKING, pending, j->noted->placeholder);
  l->busy = either(l, l->busy, pending);
  node_id made = j->made->placeholder;
  node_id goes = differs(l, made, j->released->placeholder);
  node_id entry = netlist_add_read(l->draft, j->memory, made);
  variable_drive(l, j->made, DRIVER_SETTLE, goes, apply_number(l, OP_ADD, made, 1));
  memory_write write = {.region = REGION_SETTLE,
                        .memory = v->memory,
                        .enable = goes,
                        .address = slice(l, entry, 2 * v->width, j->address_width),
                        .data = slice(l, entry, 0, v->width),
                        .mask = slice(l, entry, v->width, v->width)};
  arrput(l->draft->writes, write);
}

void journal_lower_all(lowering *l) {
  array_each (v, l->variables)
    if ((*v)->journal)
      lower_journal(l, *v);
}
