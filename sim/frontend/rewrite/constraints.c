/* The blocks of constraints, the calls that concern them, and the names in both. */
#include "sim/frontend/rewrite/constraints.h"

#include "sim/base/text.h"
#include "sim/frontend/constraint/marks.h"
#include "sim/frontend/verilator.h"

#define RESTORE " /*verilator lint_restore*/"
#define METHODS "randomize rand_mode constraint_mode srandom get_randstate set_randstate"

bool constraints_may_occur(const listing *s) {
  for (token_id t = 1; t < array_count(s->tokens); t++)
    if (s->tokens[t].kind == TOKEN_WORD && strchr("crsg", s->text[s->tokens[t].start]) &&
        listing_is(s, t, "constraint " METHODS))
      return true;
  return false;
}

const ast *class_parent(rewriter *r, const ast *c) {
  ast_each (extends, c, LIST_extendsp) {
    const ast *reference = ast_find(extends, AST_CLASSREFDTYPE);
    if (!ast_has(extends, FLAG_isImplements))
      return reference ? tree_follow(r->tree, reference, FIELD_classp)
                       : rewriter_type(r, extends)->definition;
  }
  return NULL;
}

static const ast *enclosing_class(const rewriter *r, const site *x) {
  while (x->parent && x->node->kind != AST_CLASS)
    x = &r->sites[x->above];
  return x->node->kind == AST_CLASS ? x->node : NULL;
}

bool random_call_at(rewriter *r, const site *x, const char *methods, random_call *call) {
  const listing *s = r->text;
  token_id t = x->token;
  if (!t || !rewriter_is(x->node, "METHODCALL FUNCREF TASKREF") ||
      !is_among(x->node->name, methods)) {
    if (!t || x->node->kind != AST_CMETHODHARD || !strstr(x->node->name, "_randstate"))
      return false;
  }
  if (!listing_is(s, t, methods))
    return false;
  const ast *from = ast_child(x->node, LIST_fromp);
  const ast *home = tree_follow(r->tree, x->node, FIELD_classOrPackagep);
  *call = (random_call){rewriter_name_start(r, t), t, t,
                        .of = from ? rewriter_type(r, from)->definition : enclosing_class(r, x)};
  call->is_std = listing_is(s, t - 1, "::")
                     ? listing_is(s, t - 2, "std")
                     : !from && home && home->kind == AST_PACKAGE && !call->of;
  call->of = call->is_std || (call->of && call->of->kind != AST_CLASS) ? NULL : call->of;
  if (listing_is(s, t + 1, "(")) {
    call->arguments = t + 1;
    call->last = s->tokens[t + 1].partner;
  }
  if (listing_is(s, call->last + 1, "with")) {
    call->names = listing_is(s, call->last + 2, "(") ? call->last + 2 : NO_TOKEN;
    call->block = call->names ? s->tokens[call->names].partner + 1 : call->last + 2;
    call->last = s->tokens[call->block].partner;
  }
  return !call->of || strcmp(call->of->name, "process") != 0;
}

static bool is_named(const listing *s, token_id t, const char *name) {
  return strlen(name) == s->tokens[t].length &&
         !strncmp(name, s->text + s->tokens[t].start, s->tokens[t].length);
}

static bool declares(rewriter *r, const ast *c, token_id t) {
  ast_each (member, c, LIST_stmtsp) {
    if ((member->kind == AST_VAR || rewriter_is(member, "FUNC TASK")) &&
        is_named(r->text, t, member->name))
      return true;
    const type *declared = rewriter_type(r, member);
    bool has_items = declared->definition && declared->definition->kind == AST_ENUMDTYPE &&
                     declared->definition->line >= c->line &&
                     declared->definition->line <= member->line;
    ast_each (item, has_items ? declared->definition : NULL, LIST_itemsp)
      if (is_named(r->text, t, item->name))
        return true;
  }
  return c && declares(r, class_parent(r, c), t);
}

/* Whether it is the `item` of an array method's `with`, or the `x` of `sum(x) with`. */
static bool is_iterator(const listing *s, token_id t, token_id first) {
  if (listing_is(s, t - 1, "(") && listing_is(s, t + 1, ")") && listing_is(s, t + 2, "with"))
    return !listing_is(s, t - 2, "randomize");
  for (token_id with = t - 1; with > first; with--)
    if (listing_is(s, with, "with") && s->tokens[with + 1].partner > t &&
        (listing_is(s, with - 1, ")") && listing_is(s, with - 3, "(")
             ? listing_same_word(s, t, with - 2)
             : listing_is(s, t, "item")))
      return true;
  return false;
}

/* `with (a, b) {...}` looks up only those names in the object. */
static bool is_member(const constraint_rewriter *c, token_id t) {
  const listing *s = c->text;
  const random_call *call = c->call;
  bool is_listed = !call->names || t < call->names;
  for (token_id name = call->names + 1; !is_listed && name < call->block; name += 2)
    is_listed = listing_same_word(s, t, name);
  return is_listed && !(call->block && t > call->block && is_iterator(s, t, call->block)) &&
         declares(c->r, call->of, t);
}

bool object_may_repeat(const char *object) {
  return !strchr(object, '(') && !strstr(object, "++") && !strstr(object, "--");
}

const char *constraint_name(constraint_rewriter *c, token_id t) {
  const listing *s = c->text;
  if ((listing_is(s, t, "local") && listing_is(s, t + 1, "::")) ||
      (listing_is(s, t, "::") && listing_is(s, t - 1, "local")))
    return "";
  if (s->tokens[t].kind != TOKEN_WORD || listing_is(s, t - 1, ". ::") || listing_is(s, t + 1, "::"))
    return NULL;
  for (const loop_index *index = c->indices; index; index = index->outer)
    if (listing_same_word(s, t, index->name))
      return arena_printf(c->r->arena, MARK_INDEX "%u", index->name);
  if (!c->call || c->call->first == c->call->name)
    return NULL;
  bool is_object = listing_is(s, t, "this super");
  if (!is_object && !is_member(c, t))
    return NULL;
  if (!object_may_repeat(c->object))
    rewriter_refuse(
        c->r, c->call->name,
        "inline constraints on an object that a call gives: assign it to a variable first");
  return is_object ? c->object
                   : arena_printf(c->r->arena, "%s.%s", c->object, listing_copy(s, t, t));
}

void rewrite_constraint_names(constraint_rewriter *c, token_id first, token_id end) {
  for (token_id t = first; t < end; t++) {
    const char *meaning = constraint_name(c, t);
    if (meaning)
      listing_replace(c->text, t, t, meaning);
  }
}

/* Opens the mark, with the object as its first operand. `name` is the first token after that. */
static void open_call(constraint_rewriter *c, const random_call *call, token_id name,
                      const char *mark) {
  const char *opening = arena_printf(c->r->arena, "$c32(\"%s\", ", mark);
  if (call->first == name || listing_is(c->text, name - 1, "::") ||
      (call->first + 2 == name && listing_is(c->text, call->first, "super"))) {
    listing_replace(c->text, call->first, call->name,
                    arena_printf(c->r->arena, "%s%s", opening, call->is_std ? "0" : "this"));
    return;
  }
  listing_insert_before(c->text, call->first, opening);
  listing_replace(c->text, name - 1, call->name, "");
}

static void rewrite_randomize(constraint_rewriter *c, const random_call *call) {
  listing *s = c->text;
  token_id close = call->arguments ? s->tokens[call->arguments].partner : call->name;
  bool has_list = close > call->arguments + 1 && call->arguments;
  c->call = call->is_std ? NULL : call;
  c->object = call->first < call->name ? listing_copy(s, call->first, call->name - 2) : "this";
  open_call(c, call, call->name, call->is_std ? MARK_STD_RANDOMIZE : MARK_RANDOMIZE);
  if (has_list && !listing_is(s, call->arguments + 1, "null")) {
    listing_replace(s, call->arguments, call->arguments, ", $c32(\"" MARK_ONLY "\", ");
    rewrite_constraint_names(c, call->arguments + 1, close);
  } else if (call->arguments) {
    listing_replace(s, call->arguments, close, has_list ? ", $c32(\"" MARK_ONLY "\")" : "");
  }
  if (call->block) {
    listing_replace(s, close + 1, call->block - 1, ", ");
    rewrite_constraint_set(c, call->block);
  }
  listing_insert_after(s, call->last, ")");
  c->call = NULL;
}

/* The other methods have at most one argument. */
static void rewrite_control(constraint_rewriter *c, const ast *from, const random_call *call) {
  listing *s = c->text;
  token_id name = call->name;
  const char *mark = arena_printf(c->r->arena, MARK_PREFIX "%s", listing_copy(s, name, name));
  bool gives_state = listing_is(s, name, "get_randstate");
  if (rewriter_is(from, "CONSTRAINTREF")) {
    name -= 2;
    mark = arena_printf(c->r->arena, "%s %s", mark, listing_copy(s, name, name));
  }
  if (gives_state)
    listing_insert_before(s, call->first, "$sformatf(\"%h\", ");
  open_call(c, call, name, mark);
  if (call->arguments && call->last > call->arguments + 1)
    listing_replace(s, call->arguments, call->arguments, ", (");
  else if (call->arguments)
    listing_replace(s, call->arguments, call->last, "");
  listing_insert_after(s, call->last, gives_state ? "))" : ")");
}

/* Whether some `constraint CLASS::name {` follows. */
static bool is_defined_outside(const listing *s, token_id keyword, token_id name) {
  token_id owner = keyword;
  for (uint32_t depth = 1; owner > 1 && depth;) {
    owner--;
    depth += listing_is(s, owner, "endclass") -
             (listing_is(s, owner, "class") && !listing_is(s, owner - 1, "typedef"));
  }
  for (token_id t = name; t + 3 < array_count(s->tokens); t++)
    if (listing_is(s, t, "constraint") && listing_is(s, t + 2, "::") &&
        listing_same_word(s, t + 3, name) && listing_same_word(s, t + 1, owner + 1))
      return true;
  return false;
}

static void rewrite_declaration(constraint_rewriter *c, token_id keyword) {
  listing *s = c->text;
  token_id first = keyword, end = listing_seek(s, keyword, "{ ;"), name = end - 1,
           start = keyword + 1;
  bool is_static = false;
  while (listing_is(s, first - 1, "static extern pure"))
    is_static |= listing_is(s, --first, "static");
  while (listing_is(s, start, ":"))
    start += 2;
  bool is_outside = start < name;
  const char *heading =
      arena_printf(c->r->arena, "function void %s" MARK_CONSTRAINT "%s();",
                   is_outside ? listing_copy(s, start, name - 1) : "", listing_copy(s, name, name));
  /* The body says that it is static, since a prototype's qualifiers must be repeated. */
  const char *body = is_static ? "$c(\"" MARK_STATIC "\"); " : "";
  if (listing_is(s, end, "{")) {
    listing_replace(s, first, name,
                    arena_printf(c->r->arena, VERILATOR_EDIT_START "%s %s", heading, body));
    listing_insert_after(s, rewrite_constraint_set(c, end), "; endfunction" RESTORE);
  } else if (is_defined_outside(s, keyword, name)) {
    listing_replace(s, first, end, arena_printf(c->r->arena, "extern %s", heading));
  } else {
    listing_replace(
        s, first, end,
        arena_printf(c->r->arena, VERILATOR_EDIT_START "%s endfunction" RESTORE, heading));
  }
}

/* Verilator has made C++ text of a bare `get_randstate()` or `set_randstate(s)`. */
static void rewrite_own_state(constraint_rewriter *c, const site *x) {
  const listing *s = c->text;
  token_id t = x->token;
  if (t && listing_is(s, t, "get_randstate set_randstate") && listing_is(s, t + 1, "(") &&
      !listing_is(s, t - 1, ". ::") && enclosing_class(c->r, x) && rewriter_claim(c->r, t))
    rewrite_control(c, NULL, &(random_call){t, t, s->tokens[t + 1].partner, .arguments = t + 1});
}

static void note_index(constraint_rewriter *c, const site *x) {
  const type *t = rewriter_type(c->r, x->node), *known = hmget(c->index_types, x->token);
  if (!known || known->width < t->width)
    hmput(c->index_types, x->token, t);
}

const char *rewrite_constraints(rewriter *r) {
  constraint_rewriter c = {r, .text = r->text};
  bool has_classes = false;
  array_each (x, r->sites) {
    has_classes |= x->token && x->node->kind == AST_CLASS;
    if (x->token && x->node->kind == AST_VAR && rewriter_is(x->parent, "FOREACHHEADER"))
      note_index(&c, x);
  }
  array_each (x, r->sites) {
    random_call call;
    if (!random_call_at(r, x, METHODS, &call) || !rewriter_claim(r, call.name))
      continue;
    bool gives_int = x->parent->kind != AST_STMTEXPR && !rewriter_is(x->node, "TASKREF") &&
                     listing_is(r->text, call.name, "randomize rand_mode constraint_mode");
    if (gives_int)
      listing_insert_before(r->text, call.first, "$signed(");
    if (listing_is(r->text, call.name, "randomize"))
      rewrite_randomize(&c, &call);
    else
      rewrite_control(&c, ast_child(x->node, LIST_fromp), &call);
    if (gives_int)
      listing_insert_after(r->text, call.last, ")");
  }
  array_each (x, r->sites)
    rewrite_own_state(&c, x);
  for (token_id t = 1; has_classes && t + 2 < array_count(r->text->tokens); t++)
    if (listing_is(r->text, t, "constraint") && !listing_is(r->text, t - 1, ".") &&
        (r->text->tokens[t + 1].kind == TOKEN_WORD || listing_is(r->text, t + 1, ":")) &&
        listing_is(r->text, t + 2, "{ ; :: initial extends final"))
      rewrite_declaration(&c, t);
  const char *declarations =
      arena_printf(r->arena, "%.*s", (int)arrlen(c.declarations), c.declarations ?: "");
  arrfree(c.declarations);
  hmfree(c.index_types);
  return declarations;
}
