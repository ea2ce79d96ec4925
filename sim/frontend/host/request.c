#include "sim/frontend/host/request.h"

#include "sim/frontend/draft/room.h"
#include "sim/frontend/process/machine.h"

uint32_t request_add_target(request *r, target_kind kind, uint32_t width) {
  arrput(r->targets, ((call_target){kind, width, 1 + r->rows}));
  r->rows += limb_count(width);
  return array_count(r->targets) - 1;
}

uint32_t request_add_target_for(lowering *l, request *r, const ast *a) {
  const type *t = lowering_type(l, a);
  if (t->kind != TYPE_BITS && t->kind != TYPE_REAL && t->kind != TYPE_STRING)
    lowering_refuse(l, a, "%s into anything but a vector, a real or a string", call_name(r->kind));
  room strings = room_of_strings(l);
  if (t->kind == TYPE_STRING)
    room_declare(l, &strings);
  return request_add_target(r,
                            t->kind == TYPE_REAL     ? TARGET_REAL
                            : t->kind == TYPE_STRING ? TARGET_STRING
                                                     : TARGET_BITS,
                            width_of(l, a));
}

void request_add_argument(request *r, node_id value) {
  arrput(r->arguments, ((effect_argument){.value = value}));
}

void request_free(request *r) {
  arrfree(r->targets);
  arrfree(r->arguments);
}

static call_signature signature_of(const request *r) {
  return (call_signature){r->kind, r->targets, .target_count = array_count(r->targets)};
}

/* The memory of replies, made deep enough for this one. */
static uint32_t replies_for(lowering *l, const request *r) {
  call_signature signature = signature_of(r);
  uint32_t rows = !call_gives_words(r->kind) ? 1 + r->rows
                                             : r->targets[2].row + call_most_entries(&signature) *
                                                                       call_entry_rows(&signature);
  if (rows > REPLY_MOST_ROWS)
    lowering_refuse(l, r->at, "a call that gives more than %d bytes", 4 * REPLY_MOST_ROWS);
  if (!l->replies) {
    l->replies = variable_create(l, "$replies", 1, NULL);
    l->reply_memory = variable_add_memory(l, l->replies, "", 32, 1);
  }
  memory *m = &l->draft->memories[l->reply_memory];
  m->origin = ORIGIN_REPLY;
  m->two_state = true;
  m->depth = max_u32((uint32_t)m->depth, min_u32(rows, REPLY_MOST_ROWS));
  return l->reply_memory;
}

static const char *format_of(lowering *l, const request *r) {
  const char *format = call_name(r->kind);
  array_each (target, r->targets)
    format = arena_printf(&l->scratch, "%s %c%u", format, target->kind, target->width);
  return arena_printf(&l->result->arena, r->text ? "%s:%s" : "%s", format, r->text);
}

static void add_effect(lowering *l, const request *r, effect_kind kind) {
  node_id enable = both(l, l->run->flow.condition, invert(l, l->run->finished ?: l->zero));
  effect e = {.kind = kind,
              .enable = enable,
              .format = format_of(l, r),
              .argument_count = array_count(r->arguments),
              .time_unit = r->time_unit,
              .at = lowering_locate(l, r->at)};
  if (r->arguments)
    e.arguments =
        arena_copy(&l->result->arena, r->arguments, e.argument_count * sizeof *e.arguments);
  if (enable != l->zero)
    arrput(l->run->effects, e);
}

void request_send(lowering *l, const request *r) {
  uint32_t replies = replies_for(l, r);
  add_effect(l, r, EFFECT_REQUEST);
  if (l->run->mode != MODE_PROCEDURE)
    put_word(l, replies, l->zero, number(l, 32, REPLY_NONE));
}

void request_notify(lowering *l, const request *r) {
  add_effect(l, r, EFFECT_CALL);
}

/* No write of this delta cycle matters, since a flow reads no reply after it has made a request. */
static node_id read_row(lowering *l, const request *r, node_id row) {
  return netlist_add_read(l->draft, replies_for(l, r), row);
}

node_id request_status(lowering *l, const request *r) {
  return read_row(l, r, number(l, 32, 0));
}

void request_give_up(lowering *l, const ast *at, const char *message) {
  fail_if(l, l->one, at, message);
  if (l->run->thread)
    machine_suspend(l, POINT_IDLE);
}

node_id request_is_answered(lowering *l, const request *r) {
  node_id status = request_status(l, r);
  branch b = branch_begin(l, apply_number(l, OP_EQ, status, REPLY_ENDED));
  request_give_up(l, r->at, "the host has ended the lane");
  branch_end(l, &b);
  return l->run->thread ? any(l, status) : l->one;
}

node_id request_read(lowering *l, const request *r, uint32_t target, node_id offset,
                     uint32_t width) {
  node_id *limbs = arena_new(&l->scratch, node_id, limb_count(width));
  for (uint32_t i = 0; i < limb_count(width); i++)
    limbs[i] = read_row(
        l, r, apply_number(l, OP_ADD, offset ?: number(l, 32, 0), r->targets[target].row + i));
  return slice(l, join_all(l, limbs, limb_count(width)), 0, width);
}

node_id request_target(lowering *l, const request *r, uint32_t target) {
  return request_read(l, r, target, NO_NODE, r->targets[target].width);
}

/* A statement has its reply at once, so it asks as the loop begins. */
node_id request_loop(lowering *l, builtin_loop *op, request *r,
                     void (*ask)(lowering *l, request *r, ast *a),
                     void (*take)(lowering *l, builtin_loop *op, const request *r, ast *a),
                     ast *a) {
  node_id asks = !l->run->thread ? number(l, 1, op->begins)
                 : op->begins    ? l->zero
                                 : invert(l, any(l, op->round));
  branch b = branch_begin(l, asks);
  if (is_reached(l)) {
    ask(l, r, a);
    request_send(l, r);
  }
  branch_else(l, &b);
  node_id is_answered = op->begins ? l->zero : request_is_answered(l, r);
  branch answered = branch_begin(l, is_answered);
  if (is_reached(l))
    take(l, op, r, a);
  branch_end(l, &answered);
  branch_end(l, &b);
  request_free(r);
  return both(l, invert(l, asks), is_answered);
}

request_words request_next_word(lowering *l, builtin_loop *op, request *r) {
  call_signature signature = signature_of(r);
  variable *asks = builtin_variable(l, op, 1, l->one);
  variable *taken = builtin_variable(l, op, 32, l->zero);  /* from this reply */
  variable *before = builtin_variable(l, op, 32, l->zero); /* from the earlier ones */
  variable *sum = builtin_variable(l, op, 32, l->zero);
  if (op->begins)
    return (request_words){0};
  node_id is_asking = read_variable(l, asks), at = read_variable(l, taken);
  node_id count = request_target(l, r, 1), earlier = read_variable(l, before);
  node_id offset = apply_number(l, OP_MUL, at, call_entry_rows(&signature));
  request_words words = {
      .index = request_read(l, r, 2, offset, 64),
      .word = request_read(l, r, 2, apply_number(l, OP_ADD, offset, 2), r->targets[2].width),
      .value = apply(l, OP_ADD, read_variable(l, sum), request_target(l, r, 0))};
  branch b = branch_begin(l, is_asking);
  arrins(r->arguments, 0, ((effect_argument){.value = earlier}));
  request_send(l, r);
  branch_else(l, &b);
  node_id has_reply = both(l, invert(l, is_asking), request_is_answered(l, r));
  branch_end(l, &b);
  words.has_word = both(l, has_reply, apply(l, OP_LTU, at, count));
  node_id is_used_up = both(l, has_reply, invert(l, words.has_word));
  node_id again = both(l, is_used_up, apply_number(l, OP_EQ, count, call_most_entries(&signature)));
  words.is_over = both(l, is_used_up, invert(l, again));
  write_variable(l, asks, again);
  write_variable(l, taken,
                 choose(l, words.has_word, apply_number(l, OP_ADD, at, 1), number(l, 32, 0)));
  write_variable(l, before, choose(l, again, apply(l, OP_ADD, earlier, count), earlier));
  write_variable(l, sum, choose(l, again, words.value, read_variable(l, sum)));
  return words;
}
