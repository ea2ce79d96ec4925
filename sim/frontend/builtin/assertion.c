/* Assertion control. Verilator guards each assertion with C++ text that asks its run time whether
 * it is on, and turns $assertoff and the like into C++ too. This file reads both. It also adds what
 * Verilator leaves out of concurrent assertions: action blocks after the NBAs, and `disable iff`
 * between clock edges. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/execute/execution.h"

/* $assertcontrol acts on groups: each is one assertion type with one directive type. */
enum { TYPES = 8, DIRECTIVES = 3, GROUPS = TYPES * DIRECTIVES, KILL_WIDTH = 8 };

/* $assertcontrol's first argument. */
enum {
  LOCK = 1,
  UNLOCK,
  ON,
  OFF,
  KILL,
  PASS_ON,
  PASS_OFF,
  FAIL_ON,
  FAIL_OFF,
  NONVACUOUS_ON,
  VACUOUS_OFF
};

/* GLOBAL_ASSERT_FLAGS has GROUPS bits for each of these. */
typedef enum {
  IS_LOCKED,
  IS_OFF,
  FAILS_QUIETLY,
  PASSES_QUIETLY,
  VACUOUS_QUIETLY,
  FLAG_COUNT
} group_flag;

static node_id group_mask(lowering *l, node_id types, node_id directives) {
  node_id parts[TYPES];
  for (uint32_t i = 0; i < TYPES; i++)
    parts[i] = choose(l, slice(l, resize(l, types, TYPES), i, 1), resize(l, directives, DIRECTIVES),
                      number(l, DIRECTIVES, 0));
  return join_all(l, parts, TYPES);
}

static node_id flags_of(lowering *l, group_flag flag) {
  if (!l->has_assert_control)
    return number(l, GROUPS, 0);
  return slice(l, read_variable(l, variable_global(l, GLOBAL_ASSERT_FLAGS)), flag * GROUPS, GROUPS);
}

static node_id kill_count(lowering *l, node_id mask) {
  uint64_t group = 0;
  if (!l->has_assert_control || !netlist_as_u64(l->draft, mask, &group) || !group)
    return l->zero;
  return slice(l, read_variable(l, variable_global(l, GLOBAL_ASSERT_KILLS)),
               (uint32_t)__builtin_ctzll(group) * KILL_WIDTH, KILL_WIDTH);
}

/* "ASSERT_CTL_ON, 1, 1)" */
static node_id query(lowering *l, const char *text) {
  char *end;
  uint64_t types = strtoull(text + strcspn(text, "0123456789"), &end, 10);
  node_id mask = group_mask(l, number(l, TYPES, types),
                            number(l, DIRECTIVES, strtoull(end + (*end == ','), NULL, 10)));
  if (strstr(text, "_KILL,"))
    return kill_count(l, mask);
  group_flag flag = strstr(text, "_FAIL_ON,")      ? FAILS_QUIETLY
                    : strstr(text, "_NONVACUOUS,") ? PASSES_QUIETLY
                    : strstr(text, "_VACUOUS,")    ? VACUOUS_QUIETLY
                                                   : IS_OFF;
  return any(l, both(l, mask, invert(l, flags_of(l, flag))));
}

node_id evaluate_guard(lowering *l, ast *a) {
  const ast *text = ast_child(a, LIST_nodesp);
  const char *code = text && !text->next ? ast_text(text, FIELD_text) : "";
  const char *asked = strstr(code, "::ASSERT_CTL_");
  /* "(A || (B && query))" has constants that say whether the assertion is Verilator's own. */
  if (asked && (!strncmp(code, "(1 ||", 5) || strstr(code, "(0 &&")))
    return number(l, 1, code[1] == '1');
  if (asked)
    return query(l, asked);
  if (strstr(code, "->assertOn()"))
    return any(l, invert(l, flags_of(l, IS_OFF)));
  if (strstr(code, "->executingFinal()"))
    return number(l, 1, l->in_final);
  lowering_refuse(l, a, "a construct that Verilator turns into C++ text");
  return l->zero;
}

bool is_assert_control(const ast *s) {
  return s->kind == AST_CSTMT && strstr(ast_text(s->child, FIELD_text), "->assertCtl(");
}

/* Each argument is an expression, or a number inside the text. */
static uint32_t read_arguments(lowering *l, const ast *s, node_id arguments[3]) {
  uint32_t count = 0;
  for (ast *part = s->child->next; part && count < 3; part = part->next) {
    if (part->kind != AST_TEXT)
      arguments[count++] = resize(l, evaluate(l, part), 32);
    char *at = arena_strdup(&l->scratch, ast_text(part, FIELD_text));
    while (count < 3 && *(at += strcspn(at, "0123456789")))
      arguments[count++] = number(l, 32, strtoull(at, &at, 10));
  }
  return count;
}

static node_id is_among(lowering *l, node_id control, uint32_t set) {
  return slice(l, apply(l, OP_SHR, number(l, 32, set), control), 0, 1);
}

void execute_assert_control(lowering *l, ast *s) {
  static const uint32_t sets[FLAG_COUNT] = {1 << LOCK, 1 << OFF | 1 << KILL, 1 << FAIL_OFF,
                                            1 << PASS_OFF, 1 << PASS_OFF | 1 << VACUOUS_OFF};
  static const uint32_t clears[FLAG_COUNT] = {1 << UNLOCK, 1 << ON, 1 << FAIL_ON,
                                              1 << PASS_ON | 1 << NONVACUOUS_ON, 1 << PASS_ON};
  node_id arguments[3];
  if (!is_assert_control(s) || read_arguments(l, s, arguments) != 3) {
    lowering_refuse(l, s, "a construct that Verilator turns into C++ text");
    return;
  }
  node_id named = group_mask(l, arguments[1], arguments[2]);
  node_id unlocked = both(l, named, invert(l, flags_of(l, IS_LOCKED)));
  node_id flags[FLAG_COUNT];
  for (group_flag f = 0; f < FLAG_COUNT; f++) {
    node_id mask = f == IS_LOCKED ? named : unlocked;
    node_id old = flags_of(l, f);
    flags[f] =
        choose(l, is_among(l, arguments[0], sets[f]), either(l, old, mask),
               choose(l, is_among(l, arguments[0], clears[f]), both(l, old, invert(l, mask)), old));
  }
  write_variable(l, variable_global(l, GLOBAL_ASSERT_FLAGS), join_all(l, flags, FLAG_COUNT));
  variable *kills = variable_global(l, GLOBAL_ASSERT_KILLS);
  node_id counts[GROUPS];
  for (uint32_t i = 0; i < GROUPS; i++) {
    node_id killed = both(l, is_among(l, arguments[0], 1 << KILL), slice(l, unlocked, i, 1));
    counts[i] = apply(l, OP_ADD, slice(l, read_variable(l, kills), i * KILL_WIDTH, KILL_WIDTH),
                      resize(l, killed, KILL_WIDTH));
  }
  write_variable(l, kills, join_all(l, counts, GROUPS));
}

variable *action_count(lowering *l, const ast *a) {
  uint32_t width = ast_has(a, FLAG_REPEATS) ? 16 : 1;
  return variable_once(l, MEMO_ACTION, a->variable_id, "$actions", width, a);
}

void execute_action(lowering *l, const ast *s) {
  variable *count = action_count(l, s);
  write_variable(l, count,
                 count->width == 1 ? l->one : apply_number(l, OP_ADD, read_variable(l, count), 1));
}

static void clear_attempts(lowering *l, const ast *a, node_id disabled) {
  variable *v = a->kind == AST_ASSIGNDLY ? variable_under(l, ast_child(a, LIST_lhsp)) : NULL;
  if (v && v->placeholder && (strstr(v->name, "__Vnfa") || strstr(v->name, "_Vpast_")))
    variable_drive(l, v, DRIVER_NONBLOCKING, disabled, number(l, v->width, 0));
  ast_each_child (child, a)
    clear_attempts(l, child, disabled);
}

/* Verilator keeps the attempts in registers, and looks at the condition only at the clock's edge.
 */
void assertion_cancel_attempts(lowering *l, const ast *process) {
  ast *condition = ast_find(process, AST_DISABLING);
  if (!condition)
    return;
  l->unsampled = true;
  node_id disabled = any(l, settled_value(l, condition));
  l->unsampled = false;
  clear_attempts(l, process, disabled);
}
