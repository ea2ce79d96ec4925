/* System tasks: printing, files, plusargs and the end of a lane. */
#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/host/file_call.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/tree/source.h"
#include "sim/netlist/format.h"
#include "sim/netlist/variation/trail.h"

/* Descriptors 0 to 2 and channel 0 are the standard streams. */
#define FILE_DESCRIPTOR 0x80000000U
enum { FIRST_FILE = 3, MOST_PRINTED = 4096 };

/* An effect's text while it is put together. */
typedef struct {
  char *format;
  effect_argument *arguments;
  int time_unit;
} draft_text;

static void append_format(draft_text *t, const char *text) {
  array_append(&t->format, text, strlen(text));
}

static void append_literal(draft_text *t, const char *text) {
  for (; *text; text++)
    array_append(&t->format, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

static void append_value(draft_text *t, const char *conversion, node_id value) {
  append_format(t, conversion);
  arrput(t->arguments, ((effect_argument){.value = value}));
}

static void append_time_format(lowering *l, draft_text *t) {
  append_format(t, "%@");
  for (global_name g = GLOBAL_TIME_UNIT; g <= GLOBAL_TIME_WIDTH; g++)
    arrput(t->arguments,
           ((effect_argument){read_variable(l, variable_global(l, g)), .is_signed = true}));
}

static void append_formatted(lowering *l, draft_text *t, ast *format);

/* %p, as Verilator prints it. `*next` walks the innermost elements of an array. */
static void append_members(lowering *l, draft_text *t, const type *kind, node_id value,
                           const node_id **next) {
  if (kind->kind != TYPE_ARRAY && next)
    value = *(*next)++;
  if (kind->kind != TYPE_ARRAY && kind->kind != TYPE_STRUCT) {
    append_format(t, kind->kind == TYPE_STRING ? "\"%s\""
                     : kind->kind == TYPE_REAL ? "%g"
                                               : "'h%0h");
    arrput(t->arguments, ((effect_argument){value, .is_real = kind->kind == TYPE_REAL,
                                            .is_string = kind->kind == TYPE_STRING}));
    return;
  }
  append_format(t, "'{");
  for (uint32_t i = 0; i < kind->count; i++) {
    type_member m = type_part(kind, i);
    append_literal(t, arena_printf(&l->scratch, m.name ? "%s%s:" : "%s", i ? ", " : "", m.name));
    node_id part = value ? slice(l, value, m.lsb, (uint32_t)m.type->width) : NO_NODE;
    append_members(l, t, m.type, part, m.name ? NULL : next);
  }
  append_format(t, "}");
}

static void append_pattern(lowering *l, draft_text *t, ast *a) {
  const type *kind = lowering_type(l, a);
  if (type_leaf_count(kind) > MOST_PRINTED || type_leaf(kind)->width > NETLIST_MAX_WIDTH) {
    lowering_refuse(l, a, "%%p of an array of more than 4,096 elements");
    return;
  }
  node_id *elements = NULL;
  aggregate_elements(l, a, kind, &elements);
  const node_id *next = elements;
  append_members(l, t, kind, NO_NODE, &next);
  arrfree(elements);
}

static void append_argument(lowering *l, draft_text *t, const char *conversion, size_t length,
                            const ast *format, ast *a) {
  ast *inner = a->kind == AST_SFORMATARG ? ast_child(a, LIST_exprp) : a;
  const type *kind = lowering_type(l, inner);
  char letter = (char)(conversion[length - 1] | ' ');
  bool plain = length == 2 || (length == 3 && conversion[1] == '0');
  if (inner && inner->kind == AST_TOSTRINGN && !ast_has(inner, FLAG_ITERATES)) {
    append_pattern(l, t, ast_child(inner, LIST_lhsp));
    return;
  }
  if (letter == 'p' && ast_text_is(a, FIELD_formatAttr, "!")) { /* it is already the text */
    conversion = "%s";
    length = 2;
  }
  if (inner && inner->kind == AST_SFORMATF && letter == 's' && plain) {
    append_formatted(l, t, inner);
    return;
  }
  if (letter == 't' && l->time_format)
    append_time_format(l, t);
  if (letter == 't')
    t->time_unit = inner && *ast_text(inner, FIELD_timeunit)
                       ? parse_time_unit(ast_text(inner, FIELD_timeunit))
                       : source_time_unit(l, format);
  if (kind->kind == TYPE_ARRAY || kind->kind == TYPE_STRUCT || type_is_container(kind))
    lowering_refuse(l, a, "printing an unpacked array or struct");
  array_append(&t->format, conversion, length);
  effect_argument argument = {.value = evaluate(l, inner),
                              .is_signed = ast_text_is(a, FIELD_formatAttr, "~"),
                              .is_real = kind->kind == TYPE_REAL,
                              .is_string = kind->kind == TYPE_STRING};
  arrput(t->arguments, argument);
}

static bool is_failure_message(const ast *format) {
  return starts_with(format->name, "[%0t] %%Error") || starts_with(format->name, "[%0t] %%Fatal");
}

static void append_scope(lowering *l, draft_text *t, const ast *format) {
  if (l->harness)
    l->harness->shows_name |= !is_failure_message(format);
  if (l->harness && *l->survey->model)
    append_literal(t, arena_printf(&l->scratch, "%s.", l->survey->model));
  append_literal(t, scope_name(l, ast_child(format, LIST_scopeNamep)));
}

static void append_formatted(lowering *l, draft_text *t, ast *format) {
  ast *argument = ast_child(format, LIST_exprsp);
  const char *at = format->name;
  if (ast_has(format, FLAG_exprFormat)) {
    at = argument ? text_as_constant(l, evaluate(l, argument)) : NULL;
    if (!at) {
      lowering_refuse(l, format, "a format that is not a constant");
      return;
    }
    argument = ast_next(argument);
  }
  while (*at) {
    size_t length = *at == '%' ? 2 + strspn(at + 1, "-0123456789.") : strcspn(at, "%");
    char letter = (char)(*at == '%' ? at[length - 1] : '%');
    if (letter == '%') {
      array_append(&t->format, *at == '%' ? "%%" : at, *at == '%' ? 2 : length);
    } else if ((letter | ' ') == 'm') {
      append_scope(l, t, format);
    } else if (letter && argument) {
      append_argument(l, t, at, length, format, argument);
      argument = ast_next(argument);
    } else {
      lowering_refuse(l, format, "a format with more conversions than arguments");
      return;
    }
    at += length;
  }
}

static effect finish_text(lowering *l, draft_text *t, effect_kind kind, const ast *at) {
  arena *home = &l->result->arena;
  effect e = {.kind = kind,
              .enable = l->run->flow.condition,
              .format = arena_copy(home, t->format ? t->format : "", arrlenu(t->format)),
              .argument_count = array_count(t->arguments),
              .time_unit = t->time_unit,
              .at = lowering_locate(l, at)};
  if (t->arguments)
    e.arguments = arena_copy(home, t->arguments, e.argument_count * sizeof *e.arguments);
  if (format_argument_count(e.format) != e.argument_count)
    lowering_refuse(l, at, "a conversion in the format \"%.100s\"", e.format);
  arrfree(t->format);
  arrfree(t->arguments);
  return e;
}

static draft_text start_text(lowering *l) {
  return (draft_text){.time_unit = l->draft->time_unit};
}

static void emit(lowering *l, draft_text *t, effect_kind kind, const ast *at) {
  effect e = finish_text(l, t, kind, at);
  if (l->run->finished)
    e.enable = both(l, e.enable, invert(l, l->run->finished));
  if (e.enable != l->zero)
    arrput(l->run->effects, e);
}

effect effect_from_format(lowering *l, ast *format) {
  draft_text t = start_text(l);
  append_formatted(l, &t, format);
  return finish_text(l, &t, EFFECT_PRINT, format);
}

effect effect_from_value(lowering *l, const type *kind, node_id value, const ast *at) {
  draft_text t = start_text(l);
  append_members(l, &t, kind, value, NULL);
  return finish_text(l, &t, EFFECT_PRINT, at);
}

static void fail(lowering *l, const ast *at, const char *message) {
  draft_text t = start_text(l);
  location place_at = lowering_locate(l, at);
  if (place_at.file)
    append_literal(&t,
                   arena_printf(&l->scratch, "%s:%u: ", basename(place_at.file), place_at.line));
  append_literal(&t, message);
  emit(l, &t, EFFECT_FAIL, at);
}

void fail_if(lowering *l, node_id condition, const ast *at, const char *message) {
  node_id reached = l->run->flow.condition;
  l->run->flow.condition = both(l, reached, condition);
  if (is_reached(l))
    fail(l, at, message);
  l->run->failed = either(l, l->run->failed ?: l->zero, l->run->flow.condition);
  l->run->flow.condition = reached;
}

void leave_trail(lowering *l, const ast *at, const char *kind, const node_id *numbers,
                 uint32_t count) {
  draft_text t = start_text(l);
  append_value(&t, arena_printf(&l->scratch, TRAIL_MARK "%s %%0h", kind), now(l));
  for (uint32_t i = 0; i < count; i++)
    append_value(&t, " %0h", numbers[i]);
  append_format(&t, "\n");
  emit(l, &t, EFFECT_TRAIL, at);
}

void execute_trail(lowering *l, ast *s) {
  node_id *numbers = NULL;
  ast_each (value, s, LIST_exprsp) {
    node_id number = evaluate(l, value);
    arrput(numbers, number);
  }
  leave_trail(l, s, s->name, numbers, array_count(numbers));
  arrfree(numbers);
}

/* $error, $fatal and a failed assertion arrive as a message and then a $stop. */
static bool announces_failure(const ast *s) {
  const ast *format = ast_child(s, LIST_fmtp);
  const ast *next = ast_next(s);
  return next && next->kind == AST_STOP && !ast_child(s, LIST_filep) && is_failure_message(format);
}

static void execute_display(lowering *l, ast *s) {
  ast *file = ast_child(s, LIST_filep);
  ast *format = ast_child(s, LIST_fmtp);
  if (!format) {
    lowering_refuse_node(l, s);
    return;
  }
  draft_text t = start_text(l);
  if (file)
    append_value(&t, "%u", resize(l, evaluate(l, file), 32));
  append_formatted(l, &t, format);
  if (!ast_text_is(s, FIELD_displayType, "write"))
    append_format(&t, "\n");
  if (announces_failure(s)) {
    if (arrlen(t.format) && arrlast(t.format) == '\n')
      (void)arrpop(t.format);
    ast_set(ast_next(s), FLAG_REPORTED, true);
    emit(l, &t, EFFECT_FAIL, s);
  } else {
    emit(l, &t, file ? EFFECT_WRITE : EFFECT_PRINT, s);
  }
}

node_id next_descriptor(lowering *l) {
  variable *count = variable_global(l, GLOBAL_FILE_COUNT);
  node_id index = read_variable(l, count);
  write_variable(l, count, apply_number(l, OP_ADD, index, 1));
  return apply_number(l, OP_ADD, index, FILE_DESCRIPTOR + FIRST_FILE);
}

/* The bits of the channels that are in use, from channel 1. */
static node_id used_channels(lowering *l) {
  return read_variable(l, variable_global(l, GLOBAL_CHANNELS));
}

static node_id next_channel(lowering *l) {
  node_id used = used_channels(l), next = apply_number(l, OP_ADD, used, 1);
  write_variable(l, variable_global(l, GLOBAL_CHANNELS), either(l, used, next));
  node_id lowest = netlist_add_unary(l->draft, OP_POPCOUNT, both(l, used, invert(l, next)));
  return apply(l, OP_SHL, number(l, 32, 2), resize(l, lowest, 32));
}

node_id open_file(lowering *l, const ast *at, node_id name, char mode, bool channel) {
  node_id descriptor = channel ? next_channel(l) : next_descriptor(l);
  draft_text t = start_text(l);
  append_value(&t, mode == 'a' ? "%ua" : "%uw", descriptor);
  append_format(&t, "%0s");
  arrput(t.arguments, ((effect_argument){name, .is_string = true}));
  emit(l, &t, EFFECT_OPEN, at);
  return descriptor;
}

void close_file(lowering *l, const ast *at, node_id descriptor) {
  draft_text t = start_text(l);
  descriptor = resize(l, descriptor, 32);
  append_value(&t, "%u", descriptor);
  emit(l, &t, EFFECT_CLOSE, at);
  if (!l->has_channels)
    return;
  node_id used = used_channels(l), closed = slice(l, descriptor, 1, bits(l, used));
  write_variable(l, variable_global(l, GLOBAL_CHANNELS),
                 choose(l, top_bit(l, descriptor), used, both(l, used, invert(l, closed))));
}

void report_loaded(lowering *l, const ast *at, node_id tag) {
  branch b = branch_begin(l, any(l, tag));
  draft_text t = start_text(l);
  append_value(&t, "%u", tag);
  emit(l, &t, EFFECT_LOADED, at);
  branch_end(l, &b);
}

void write_memory_address(lowering *l, const ast *s, node_id descriptor, node_id address) {
  draft_text t = start_text(l);
  append_value(&t, "%u", descriptor);
  append_value(&t, "@%0h\n", address);
  emit(l, &t, EFFECT_WRITE, s);
}

void write_memory_word(lowering *l, const ast *s, node_id descriptor, node_id word) {
  draft_text t = start_text(l);
  append_value(&t, "%u", descriptor);
  append_value(&t, ast_has(s, FLAG_isHex) ? "%h\n" : "%b\n", word);
  emit(l, &t, EFFECT_WRITE, s);
}

node_id time_format_argument(lowering *l, const ast *s, uint32_t index) {
  static const ast_list lists[] = {LIST_unitsp, LIST_precisionp, LIST_suffixp, LIST_widthp};
  const node_id defaults[] = {number(l, 32, (uint32_t)l->draft->time_precision), l->zero, l->zero,
                              number(l, 32, 20)};
  ast *given = ast_child(s, lists[index]);
  return given ? evaluate(l, given) : defaults[index];
}

static void execute_time_format(lowering *l, ast *s) {
  for (uint32_t i = 0; i < 4; i++) {
    variable *v = variable_global(l, GLOBAL_TIME_UNIT + i);
    node_id value = time_format_argument(l, s, i);
    if (bits(l, value) > v->width)
      fail_if(l, any(l, apply_number(l, OP_SHR, value, v->width)), s,
              "an argument of $timeformat is too long");
    write_variable(l, v, value);
  }
}

static void print_timescale(lowering *l, ast *s) {
  draft_text t = start_text(l);
  append_literal(&t, arena_printf(&l->scratch, "Time scale of %s is %s / %s\n", s->name,
                                  ast_text(s, FIELD_timeunit),
                                  ast_text(l->tree->root, FIELD_timeprecision)));
  emit(l, &t, EFFECT_PRINT, s);
}

/* Verilator makes a string of the first argument, which loses its zero bytes, and drops the rest.
 */
static void execute_dump(lowering *l, ast *s) {
  const char *task = ast_text(s, FIELD_ctlType);
  if (!starts_with(task, "$dump")) {
    lowering_refuse(l, s, "the task '%s' for waves", task);
    return;
  }
  task += strlen("$dump");
  bool is_limit = !strcmp(task, "limit");
  const char *words = source_arguments(l, s, !is_limit);
  if (is_limit && (!*words || words[strspn(words, " 0123456789")])) {
    lowering_note(l, s, "a $dumplimit that is not a plain number is ignored");
    return;
  }
  draft_text t = start_text(l);
  append_literal(&t, task);
  if (!strcmp(task, "file")) {
    append_format(&t, " %0s");
    arrput(t.arguments, ((effect_argument){evaluate_child(l, s, LIST_exprp), .is_string = true}));
  } else if (!strcmp(task, "vars")) {
    append_value(&t, " %0d", resize(l, evaluate_child(l, s, LIST_exprp), 32));
  }
  append_literal(&t, is_limit || !strcmp(task, "vars") ? words : "");
  emit(l, &t, EFFECT_DUMP, s);
}

/* $finish ends its process. Combinational logic cannot stop half way, or what it assigns later
 * would become latches, so it only loses its later effects. In set-up and final blocks, procedure.c
 * jumps to the end after this step. Under a harness, which sees what follows, it ends only a branch
 * of a fork, as in Verilator. */
static void stop_process(lowering *l, const ast *s) {
  execution *run = l->run;
  if (l->harness && s->kind == AST_FINISH)
    return;
  exit_target *whole = run->targets;
  while (whole && whole->outer)
    whole = whole->outer;
  if (run->thread)
    thread_stop(l, s);
  else if (run->mode == MODE_TRIGGERED && whole && whole->block == run->process)
    target_arrive(l, whole, flow_take(l));
  else
    run->finished = either(l, run->finished ?: l->zero, run->flow.condition);
}

static void keep_ending(lowering *l, bool is_stop) {
  bool *kept = is_stop ? &l->keeps_stop : &l->keeps_finish;
  effect e = {.region = REGION_NBA,
              .kind = is_stop ? EFFECT_FAIL : EFFECT_FINISH,
              .enable = l->zero,
              .format = is_stop ? "?:0: $stop" : "",
              .time_unit = l->draft->time_unit};
  if (!*kept)
    arrput(l->draft->effects, e);
  *kept = true;
}

void effect_keep_endings(lowering *l, const ast *a) {
  if (a->kind == AST_DISPLAY && ast_child(a, LIST_fmtp) && announces_failure(a))
    ast_set(ast_next(a), FLAG_REPORTED, true);
  if (a->kind == AST_FINISH || a->kind == AST_FINISHFORK)
    keep_ending(l, false);
  if (a->kind == AST_STOP && !ast_has(a, FLAG_isFatal) && !ast_has(a, FLAG_REPORTED))
    keep_ending(l, true);
  ast_each_child (child, a)
    effect_keep_endings(l, child);
}

void effect_keep_folded_endings(lowering *l) {
  if (l->tree->endings.finishes)
    keep_ending(l, false);
  if (l->tree->endings.stops)
    keep_ending(l, true);
}

void execute_system_task(lowering *l, ast *s) {
  draft_text nothing = start_text(l);
  switch (s->kind) {
  case AST_DISPLAY:
    execute_display(l, s);
    break;
  case AST_STOP:
    if (!ast_has(s, FLAG_REPORTED))
      fail(l, s, ast_has(s, FLAG_isFatal) ? "$fatal" : "$stop");
    break;
  case AST_FINISH:
  case AST_FINISHFORK:
    emit(l, &nothing, EFFECT_FINISH, s);
    stop_process(l, s);
    break;
  case AST_SFORMAT:
    assign_expression(l, ast_child(s, LIST_lhsp), ast_child(s, LIST_fmtp));
    break;
  case AST_FCLOSE:
    close_file(l, s, evaluate_child(l, s, LIST_filep));
    break;
  case AST_FFLUSH: /* a lane's files are whole when it ends */
    break;
  case AST_DUMPCTL:
    execute_dump(l, s);
    break;
  case AST_TIMEFORMAT:
    execute_time_format(l, s);
    break;
  case AST_PRINTTIMESCALE:
    print_timescale(l, s);
    break;
  case AST_CSTMT:
    execute_assert_control(l, s);
    break;
  default:
    lowering_refuse_node(l, s);
  }
}

/* Only the host can tell whether $fopen succeeds, and it is asked at time zero. A name that has
 * changed since then is assumed to work. */
static node_id can_open(lowering *l, const ast *a, node_id name) {
  const ast *source = ast_child(a, LIST_filenamep);
  if (l->run->mode == MODE_PROCEDURE || is_constant(l, name))
    return procedure_can_open(l, a, name);
  variable *v =
      variable_under(l, source && source->kind == AST_CVTPACKSTRING ? source->child : source);
  if (!v || !v->placeholder || !v->in_setup)
    return l->one;
  node_id first = procedure_keep(l, a, v->placeholder)->placeholder;
  return either(l, differs(l, read_variable(l, v), first), procedure_can_open(l, a, first));
}

static node_id evaluate_open(lowering *l, ast *a) {
  node_id name = evaluate_child(l, a, LIST_filenamep);
  const char *mode = a->kind == AST_FOPEN ? file_call_constant(l, ast_child(a, LIST_modep)) : "w";
  node_id opens = can_open(l, a, name);
  if (a->kind == AST_FOPENMCD)
    opens = both(l, opens, any(l, invert(l, used_channels(l))));
  branch b = branch_begin(l, opens);
  node_id descriptor = open_file(l, a, name, *mode, a->kind == AST_FOPENMCD);
  branch_end(l, &b);
  return choose(l, opens, descriptor, number(l, 32, 0));
}

static node_id evaluate_plusarg(lowering *l, ast *a) {
  const plusarg_result *found = procedure_look_up_plusarg(l, a);
  if (!found)
    return l->zero;
  node_id present = read_variable(l, found->present);
  if (found->value) {
    branch b = branch_begin(l, present);
    ast *out = ast_child(a, LIST_outp);
    node_id value = read_variable(l, found->value);
    assign_value(l, out,
                 lowering_type(l, out)->kind == TYPE_STRING ? text_fit(l, value, a) : value);
    branch_end(l, &b);
  }
  return present;
}

node_id evaluate_system_function(lowering *l, ast *a) {
  if (a->kind == AST_TIMEPRECISION)
    return number(l, 32, (uint32_t)l->draft->time_precision);
  return a->kind == AST_FOPEN || a->kind == AST_FOPENMCD ? evaluate_open(l, a)
                                                         : evaluate_plusarg(l, a);
}
