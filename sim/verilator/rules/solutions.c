/* Gives the model our solutions, so that it needs no solver. Each class gets methods that call its
 * hooks, load its random members from the lane's trail, and check its constraints:
 *
 *     p.randomize()                     p.taro$randomize(SITE, "")
 *     std::randomize(a, b)              taro$result(taro$solution(SITE) && taro$take(a) && ...)
 */
#include "sim/base/text.h"
#include "sim/netlist/variation/trail.h"

#include "sim/verilator/rules/checks.h"
#include "sim/verilator/rules/rules.h"

typedef struct {
  const model_rules *m;
  arena *arena;
  const char *listed;       /* the names in any call's list, each between spaces */
  const char *declarations; /* for the start of the copy */
  uint64_t widest;          /* of the random vectors */
  bool has_rand_modes, has_constraint_modes;
} loader;

#define text_of(...) arena_printf(d->arena, __VA_ARGS__)

typedef enum { DO_LOAD, DO_CHECK, DO_HOOKS } purpose;

static const char *const nested_calls[] = {[DO_LOAD] = "taro$load(\"\")",
                                           [DO_CHECK] = "taro$check(\"\")",
                                           [DO_HOOKS] = "taro$hooks(taro$is_pre, 1)"};

static const char *visit_place(loader *d, purpose why, const type *t, const char *place,
                               uint32_t depth);

static const char *visit_elements(loader *d, purpose why, const type *t, const char *place,
                                  uint32_t depth) {
  const char *i = text_of("taro$i%u", depth);
  const char *each =
      type_item(t) ? visit_place(d, why, type_item(t), text_of("%s[%s]", place, i), depth + 1) : "";
  if (type_is_fixed_array(t))
    return text_of("for (int %s = $low(%s); %s <= $high(%s); %s++) begin %s end ", i, place, i,
                   place, i, each);
  const char *sizing = "";
  if (why == DO_LOAD && t->is_dynamic_array)
    sizing = text_of("taro$size = int'(taro$value()); %s = new[taro$size](%s); ", place, place);
  else if (why == DO_LOAD && t->kind == TYPE_QUEUE)
    sizing = text_of(
        "taro$size = int'(taro$value()); while (%1$s.size() > taro$size) void'(%1$s.pop_back()); "
        "while (%1$s.size() < taro$size) %1$s.push_back(%1$s[%1$s.size()]); ",
        place);
  return text_of("%sforeach (%s[%s]) begin %s end ", sizing, place, i, each);
}

static const char *visit_fields(loader *d, purpose why, const type *t, const char *place,
                                uint32_t depth) {
  const char *text = "";
  for (const type_member *field = t->members; field < t->members + t->count; field++)
    if (type_member_is_random(t, field))
      text =
          text_of("%s%s", text,
                  visit_place(d, why, field->type, text_of("%s.\\%s ", place, field->name), depth));
  return text;
}

/* Statements that load what is random in the place, or call a method of each object in it. */
static const char *visit_place(loader *d, purpose why, const type *t, const char *place,
                               uint32_t depth) {
  t = t->handle == HANDLE_BOX ? t->inner : t;
  if (why != DO_LOAD && !t->has_handles)
    return "";
  if (t->handle == HANDLE_OBJECT && rewriter_token(d->m->r, t->definition))
    return text_of("if (%s != null) %s.%s; ", place, place, nested_calls[why]);
  if (t->kind == TYPE_ARRAY || type_is_container(t))
    return visit_elements(d, why, t, place, depth);
  if (t->kind == TYPE_STRUCT)
    return visit_fields(d, why, t, place, depth);
  if (t->kind != TYPE_BITS || t->handle)
    return "";
  d->widest = t->width > d->widest ? t->width : d->widest;
  return text_of("%s = taro$value(); ", place);
}

static const char *visit_member(loader *d, purpose why, const ast *member) {
  const char *spaced = text_of(" %s ", member->name), *name = text_of("\\%s ", member->name);
  bool is_random = ast_text_is(member, FIELD_rand, "RAND RANDC");
  bool is_listed = why != DO_HOOKS && strstr(d->listed, spaced);
  const char *work =
      is_random || is_listed ? visit_place(d, why, rewriter_type(d->m->r, member), name, 0) : "";
  const char *is_on = !is_random          ? "0"
                      : d->has_rand_modes ? text_of("%s.rand_mode() != 0", name)
                                          : "1";
  if (why != DO_HOOKS)
    is_on = text_of("taro$only == \"\" ? %s : taro$lists(taro$only, \"%s\")", is_on, spaced);
  return *work ? text_of("if (%s) begin %s end ", is_on, work) : "";
}

static const char *visit_members(loader *d, purpose why, const ast *c) {
  const char *own = "", *shared = "";
  ast_each (member, c, LIST_stmtsp) {
    bool is_static = strstr(ast_text(member, FIELD_lifetime), "STATIC");
    if (member->kind != AST_VAR || ast_has(member, FLAG_isParam) || (is_static && why == DO_HOOKS))
      continue;
    const char **text = is_static ? &shared : &own;
    *text = text_of("%s%s", *text, visit_member(d, why, member));
  }
  return text_of("%s%s", own, shared);
}

static const char *call_hook(loader *d, const ast *c, const char *name) {
  for (; c; c = class_parent(d->m->r, c))
    ast_each (member, c, LIST_stmtsp)
      if (!strcmp(member->name, name) &&
          rewriter_token(d->m->r, member) != rewriter_token(d->m->r, c))
        return text_of("%s();", name);
  return ";";
}

static token_id find_endclass(const listing *s, token_id t) {
  t = listing_seek(s, t, "class");
  for (uint32_t depth = 1; depth && t + 1 < array_count(s->tokens);) {
    t = listing_seek(s, t + 1, "class endclass");
    if (!listing_is(s, t - 1, "typedef") && !listing_is(s, t - 2, "typedef"))
      depth += listing_is(s, t, "class") ? 1 : (uint32_t)-1;
  }
  return t;
}

static bool is_constraint(const listing *s, token_id t) {
  return listing_is(s, t, "constraint") && !listing_is(s, t - 1, ".") &&
         s->tokens[t + 1].kind == TOKEN_WORD && listing_is(s, t + 2, "{ ; ::");
}

/* The calls are virtual, as one constraint overrides another of its name. */
static const char *call_constraints(loader *d, token_id heading, token_id end) {
  const listing *s = d->m->text;
  const char *calls = "";
  for (token_id t = listing_seek(s, heading, ";"); t < end; t++) {
    if (listing_is(s, t, "class") && !listing_is(s, t - 1, "typedef"))
      t = find_endclass(s, t);
    if (!is_constraint(s, t))
      continue;
    const char *name = listing_copy(s, t + 1, t + 1);
    calls = text_of("%s%s taro$c$%s; ", calls,
                    d->has_constraint_modes ? text_of("if (%s.constraint_mode() != 0)", name) : "",
                    name);
  }
  return calls;
}

#define ROOT_METHODS                                                                               \
  "function bit taro$solve(int taro$site, string taro$at, string taro$only); taro$hooks(1, 1); "   \
  "if (!taro$solution(taro$site, taro$at)) return 0; taro$load(taro$only); void'(taro$loaded()); " \
  "taro$check(taro$only); return 1; endfunction "                                                  \
  "function bit taro$finish(); taro$hooks(0, 1); return 1; endfunction "                           \
  "function int taro$randomize(int taro$site, string taro$at, string taro$only); "                 \
  "if (!taro$solve(taro$site, taro$at, taro$only)) return 0; return int'(taro$finish()); "         \
  "endfunction "

static const char *methods_of(loader *d, const site *x, token_id end) {
  const ast *c = x->node;
  bool has_parent = rewriter_token(d->m->r, class_parent(d->m->r, c));
  const char *load =
      text_of("virtual function void taro$load(string taro$only); int taro$size; %s %s endfunction",
              has_parent ? "super.taro$load(taro$only);" : "", visit_members(d, DO_LOAD, c));
  const char *check =
      text_of("virtual function void taro$check(string taro$only); %s %s %s endfunction",
              has_parent ? "super.taro$check(taro$only);" : "", call_constraints(d, x->token, end),
              visit_members(d, DO_CHECK, c));
  const char *hooks =
      text_of("virtual function void taro$hooks(bit taro$is_pre, bit taro$is_own); "
              "if (taro$is_own) begin if (taro$is_pre) %s else %s end %s %s endfunction",
              call_hook(d, c, "pre_randomize"), call_hook(d, c, "post_randomize"),
              visit_members(d, DO_HOOKS, c), has_parent ? "super.taro$hooks(taro$is_pre, 0);" : "");
  return text_of(" %s %s %s %s", load, check, hooks, has_parent ? "" : ROOT_METHODS);
}

/* Each specialisation of a class is visited, for the widths of its members. */
static void add_methods(loader *d, const site *x) {
  listing *s = d->m->text;
  if (!listing_is(s, x->token, "class virtual") || listing_is(s, x->token - 1, "interface"))
    return;
  token_id end = find_endclass(s, x->token);
  const char *methods = methods_of(d, x, end);
  if (rewriter_claim(d->m->r, end))
    listing_insert_before(s, end, methods);
}

static const char *site_arguments(loader *d, const random_call *call) {
  location at = listing_locate(d->m->text, call->first);
  return text_of("32'd%u, \"%s:%u\"", trail_site(at.file, at.line), basename(at.file), at.line);
}

/* Only a parameter can name the type of a local array. */
static const char *declare_loader(loader *d, const type *t, const char *variable, token_id first) {
  const char *name = text_of("taro$loader%u_%zu", first, strlen(d->declarations));
  d->declarations = text_of("%sclass %s #(type T = int); static function bit load(ref T "
                            "taro$listed); int taro$size; %s return 1; endfunction"
                            " static function bit hooks(T taro$listed, bit taro$is_pre); %s return "
                            "1; endfunction endclass\n",
                            d->declarations, name, visit_place(d, DO_LOAD, t, "taro$listed", 0),
                            t->handle ? visit_place(d, DO_HOOKS, t, "taro$listed", 0) : "");
  return text_of("%s#(type(%s))", name, variable);
}

static const char *scope_call(loader *d, const site *x, const random_call *call) {
  const listing *s = d->m->text;
  const char *before = "", *loads = "", *after = "";
  token_id first = call->arguments + 1;
  ast_each_child (argument, x->node) {
    if (!rewriter_is(argument, "ARG") || !argument->child || listing_is(s, first, ") null"))
      continue;
    token_id end = listing_seek(s, first, ", )");
    const char *variable = listing_copy(s, first, end - 1);
    const type *t = rewriter_type(d->m->r, argument->child);
    if (t->kind == TYPE_BITS && !t->handle) {
      (void)visit_place(d, DO_LOAD, t, variable, 0);
      loads = text_of("%s && taro$take(%s)", loads, variable);
    } else {
      const char *own = declare_loader(d, t, variable, first);
      loads = text_of("%s && %s::load(%s)", loads, own, variable);
      before = t->handle ? text_of("%s%s::hooks(%s, 1) && ", before, own, variable) : before;
      after = t->handle ? text_of("%s && %s::hooks(%s, 0)", after, own, variable) : after;
    }
    first = end + listing_is(s, end, ",");
  }
  return text_of("taro$result(%staro$solution(%s)%s && taro$loaded() && %s%s)", before,
                 site_arguments(d, call), loads,
                 call->block ? checks_of_call(d->m->r, call, "") : "1'b1", after);
}

/* An object that a call gives is named only once, so its inline constraints are not checked. */
static const char *object_call(loader *d, const random_call *call, token_id *first) {
  const listing *s = d->m->text;
  const char *only = "";
  for (token_id t = call->arguments + 1; call->arguments && t < s->tokens[call->arguments].partner;
       t++)
    if (s->tokens[t].kind == TOKEN_WORD)
      only = text_of("%s %.*s ", only, (int)s->tokens[t].length, s->text + s->tokens[t].start);
  d->listed = text_of("%s%s", d->listed, only);
  const char *arguments = text_of("%s, \"%s\"", site_arguments(d, call), only);
  const char *object =
      call->first < call->name ? listing_copy(s, call->first, call->name - 2) : "this";
  *first = call->name;
  if (!call->block || !object_may_repeat(object))
    return text_of("taro$randomize(%s)", arguments);
  *first = call->first;
  return text_of("taro$result(%1$s.taro$solve(%2$s) && %3$s && %1$s.taro$finish())", object,
                 arguments, checks_of_call(d->m->r, call, object));
}

static bool replace_calls(loader *d) {
  bool has_any = false;
  array_each (x, d->m->r->sites) {
    random_call call;
    d->has_rand_modes |= listing_is(d->m->text, x->token, "rand_mode");
    d->has_constraint_modes |= listing_is(d->m->text, x->token, "constraint_mode");
    if (!random_call_at(d->m->r, x, "randomize", &call) ||
        !listing_is(d->m->text, call.name, "randomize"))
      continue;
    token_id first = call.first;
    const char *text = call.is_std ? scope_call(d, x, &call) : object_call(d, &call, &first);
    if (rewriter_claim(d->m->r, call.name))
      listing_replace(d->m->text, first, call.last, text);
    has_any = true;
  }
  return has_any;
}

/* Each becomes a method, unless it is outside its class. constraint_mode needs an empty one too. */
static void replace_constraints(loader *d) {
  listing *s = d->m->text;
  for (token_id t = 1; t + 2 < array_count(s->tokens); t++) {
    if (!is_constraint(s, t))
      continue;
    token_id open = listing_seek(s, t, "{ ;");
    bool has_block = listing_is(s, open, "{");
    const char *method = open > t + 2 ? ""
                                      : text_of("virtual function void taro$c$%s; %s endfunction",
                                                listing_copy(s, t + 1, t + 1),
                                                has_block ? checks_of_block(d->m->r, open) : "");
    token_id first = t, last = has_block ? s->tokens[open].partner : open;
    while (listing_is(s, first - 1, "static extern pure"))
      first--;
    if (d->has_constraint_modes)
      listing_replace(s, open, last, text_of("%s %s", has_block ? "{}" : ";", method));
    else
      listing_replace(s, first, last, method);
  }
}

const char *rules_share_solutions(const model_rules *m) {
  loader all = {m, m->text->arena, "", "", .widest = 32}, *d = &all;
  if (!constraints_may_occur(m->text) || !replace_calls(d))
    return NULL;
  array_each (x, m->r->sites)
    if (x->node->kind == AST_CLASS)
      add_methods(d, x);
  replace_constraints(d);
  return text_of("localparam int taro$limbs = %u;\n%s%s", limb_count((uint32_t)d->widest),
                 rules_solution_declarations(), d->declarations);
}
