#include "sim/frontend/process/write_log.h"

enum { FEWEST_ENTRIES = 1 << 10, MOST_ENTRIES = 1 << 22 };

/* Each entry has an address above a mask above data. */
typedef struct write_log {
  uint32_t memory, index_width, address_width;
  variable *noted, *released, *made; /* counts of writes, in 32 bits */
} write_log;

void write_log_require(lowering *l, variable *v) {
  if (v->write_log)
    return;
  uint64_t depth = l->draft->memories[v->memory].depth;
  uint64_t entries = depth < MOST_ENTRIES / 2 ? 2 * depth : MOST_ENTRIES;
  write_log *log = v->write_log = arena_new(&l->arena, write_log, 1);
  log->index_width = width_for((entries > FEWEST_ENTRIES ? entries : FEWEST_ENTRIES) - 1);
  log->address_width = width_for(depth - 1);
  log->memory = variable_add_memory(l, v, "$journal", 2 * v->width + log->address_width,
                                    UINT64_C(1) << log->index_width);
  log->noted = variable_create(l, "$noted", 32, v->declaration);
  log->released = variable_create(l, "$released", 32, v->declaration);
  log->made = variable_create(l, "$made", 32, v->declaration);
  l->run->retry = true;
}

void write_log_add(lowering *l, const variable *v, memory_write write) {
  const write_log *log = v->write_log;
  node_id noted = read_variable(l, log->noted);
  node_id inside = netlist_add_below(l->draft, write.address, l->draft->memories[v->memory].depth);
  node_id enable = both(l, write.enable, inside);
  fail_if(l, both(l, enable, any(l, apply_number(l, OP_SHR, noted, log->index_width))),
          v->declaration,
          arena_printf(&l->scratch, "too many non-blocking assignments to %s are pending at once",
                       v->name));
  put_word_if(
      l, enable, log->memory, noted,
      join(l, resize(l, write.address, log->address_width), join(l, write.mask, write.data)));
  write_variable(l, log->noted, apply(l, OP_ADD, noted, resize(l, enable, 32)));
}

static void lower_write_log(lowering *l, const variable *v) {
  const write_log *log = v->write_log;
  node_id pending = any(l, log->noted->placeholder);
  node_id none = number(l, 32, 0);
  variable_drive(l, log->noted, DRIVER_NONBLOCKING, pending, none);
  variable_drive(l, log->made, DRIVER_NONBLOCKING, pending, none);
  variable_drive(l, log->released, DRIVER_NONBLOCKING, pending, log->noted->placeholder);
  l->busy = either(l, l->busy, pending);
  node_id made = log->made->placeholder;
  node_id goes = differs(l, made, log->released->placeholder);
  node_id entry = netlist_add_read(l->draft, log->memory, made);
  variable_drive(l, log->made, DRIVER_SETTLE, goes, apply_number(l, OP_ADD, made, 1));
  memory_write write = {.region = REGION_SETTLE,
                        .memory = v->memory,
                        .enable = goes,
                        .address = slice(l, entry, 2 * v->width, log->address_width),
                        .data = slice(l, entry, 0, v->width),
                        .mask = slice(l, entry, v->width, v->width)};
  arrput(l->draft->writes, write);
}

void write_log_lower_all(lowering *l) {
  array_each (v, l->variables)
    if ((*v)->write_log)
      lower_write_log(l, *v);
}
