/* The kinds of mutant. One that would always act as another does is left out: `if (a == b)` gets
 * `!=`, and so is not inverted as well. */
#include <ctype.h>

#include "sim/base/text.h"
#include "sim/frontend/mutate/change.h"
#include "sim/frontend/rewrite/terms.h"

/* Each operator in a chain such as `a | b | c` copies all that stands before it. */
enum { MOST_COPIED_TOKENS = 2000 };

typedef struct {
  const survey *survey;
  const listing *text;
  token_id statement;
  change *changes;
} mutation;

typedef struct {
  const char *from, *to;
} operator_rule;

/* Each keeps the width and the sign of the result, and of the operands. */
static const operator_rule binary_rules[] = {
    {"+", "-"},   {"-", "+"},     {"*", "+"},    {"/", "*"},  {"%", "/"},   {"&", "|"},
    {"|", "&"},   {"^", "|"},     {"~^", "^"},   {"^~", "^"}, {"&&", "||"}, {"||", "&&"},
    {"<", "<="},  {"<=", "<"},    {">", ">="},   {">=", ">"}, {"<<", ">>"}, {"<<<", ">>>"},
    {">>", "<<"}, {">>>", "<<<"}, {">>>", ">>"}, {0},
};

static const operator_rule negation_rules[] = {
    {"==", "!="},
    {"!=", "=="},
    {"===", "!=="},
    {"!==", "==="},
    {"==?", "!=?"},
    {"!=?", "==?"},
    {"<", ">="},
    {"<=", ">"},
    {">", "<="},
    {">=", "<"},
    {0},
};

static const operator_rule reduction_rules[] = {
    {"&", "|"}, {"|", "&"}, {"^", "|"}, {"~&", "~|"}, {"~|", "~&"}, {"~^", "^"}, {"^~", "^"}, {0},
};

static const operator_rule assignment_rules[] = {
    {"++", "--"}, {"--", "++"}, {"+=", "-="},   {"-=", "+="},   {"*=", "+="}, {"&=", "|="},
    {"|=", "&="}, {"^=", "|="}, {"<<=", ">>="}, {">>=", "<<="}, {0},
};

#define each_rule(rule, rules, spelling)                                                           \
  for (const operator_rule *(rule) = (rules); (rule)->from; (rule)++)                              \
    if (!strcmp((rule)->from, spelling))

static void add(mutation *m, change c) {
  c.statement = m->statement;
  bool removes_reads = is_among(c.mutator, "ConditionalExpression DroppedAssignment");
  if (!(removes_reads && survey_has(m->survey, c.statement, FACT_KEEPS_READS)) &&
      (c.form != FORM_CHOICE || c.host.last - c.host.first < MOST_COPIED_TOKENS))
    arrput(m->changes, c);
}

static const term *ungrouped(const term *x) {
  return x->kind == TERM_GROUP ? ungrouped(x->operands) : x;
}

static bool varies(const mutation *m, const term *x) {
  if (x->kind < TERM_GROUP) {
    token_id t = x->span.first;
    while (t <= x->span.last && !survey_has(m->survey, t, FACT_VARIABLE))
      t++;
    return t <= x->span.last;
  }
  if (survey_has(m->survey, x->op.first, FACT_DECIDED) &&
      !survey_has(m->survey, x->op.first, FACT_UNDECIDED))
    return false;
  const term *first = x->operands, *second = first->next;
  return (second && (varies(m, second) || (second->next && varies(m, second->next)))) ||
         varies(m, first);
}

static bool needs_context(const term *x) {
  x = ungrouped(x);
  return x->kind == TERM_PATTERN ||
         (x->kind == TERM_CHOICE &&
          (needs_context(x->operands->next) || needs_context(x->operands->next->next)));
}

static bool is_same_text(const mutation *m, token_span a, token_span b) {
  return !strcmp(listing_copy(m->text, a.first, a.last), listing_copy(m->text, b.first, b.last));
}

static bool is_comparison(const term *x) {
  return x->kind == TERM_BINARY && is_among(x->spelling, "== != === !== ==? !=? < <= > >=");
}

/* Whether one of the term's own mutants gives the opposite truth value. */
static bool negates_itself(const mutation *m, const term *x) {
  x = ungrouped(x);
  return is_comparison(x) || (x->kind == TERM_UNARY && !strcmp(x->spelling, "!")) ||
         (x->kind == TERM_UNARY && !strcmp(x->spelling, "~") &&
          !survey_has(m->survey, x->op.first, FACT_WIDE));
}

/* The literal with its lowest bit flipped: that is one more or less, and never overflows. NULL if
 * it has an x or a z. */
static char *off_by_one(const mutation *m, token_id t, bool *is_odd) {
  const token *x = &m->text->tokens[t];
  char *text = arena_copy(m->text->arena, m->text->text + x->start, x->length);
  char *last = text + x->length - 1;
  while (*last == '_')
    last--;
  if (strpbrk(text, "xXzZ?.") || !isxdigit((unsigned char)*last))
    return NULL;
  char zero = isdigit((unsigned char)*last) ? '0' : islower((unsigned char)*last) ? 'a' : 'A';
  *is_odd = (*last - zero) & 1;
  *last = (char)(zero + ((*last - zero) ^ 1));
  return text;
}

/* `a < 5` is `a <= 4`, and `b == 1'b0` is `b != 1'b1`. */
static bool repeats_operator(const term *parent, const term *x, const char *text, bool is_odd) {
  if (is_among(parent->spelling, "< <= > >="))
    return (is_among(parent->spelling, "< >=") == (x != parent->operands)) != is_odd;
  return is_comparison(parent) && starts_with(text, "1'");
}

static void mutate_number(mutation *m, const term *x, const term *parent) {
  const term *number = ungrouped(x);
  bool is_odd = false;
  const char *text =
      number->kind == TERM_NUMBER ? off_by_one(m, number->span.first, &is_odd) : NULL;
  if (!text || (parent && (parent->kind == TERM_NAME || parent->kind == TERM_PATTERN ||
                           repeats_operator(parent, x, text, is_odd))))
    return;
  /* Two divisions by constants cost less than one by a choice of them. */
  bool is_costly = parent && is_among(parent->spelling, "* / % **");
  add(m,
      (change){"NumberLiteral", number->span, text, .host = (is_costly ? parent : number)->span});
}

static int precedence_of(const term *x) {
  return x->kind == TERM_BINARY ? term_precedence(x->spelling) : INT32_MAX;
}

static const char *mutator_of(const term *x) {
  return is_comparison(x)                       ? "EqualityOperator"
         : is_among(x->spelling, "&& ||")       ? "LogicalOperator"
         : is_among(x->spelling, "+ - * / %")   ? "ArithmeticOperator"
         : is_among(x->spelling, "& | ^ ~^ ^~") ? "BitwiseOperator"
                                                : "ShiftOperator";
}

/* With `||` for its first `&&`, `a && b && c` is `(a || b) && c`. */
static void replace_operator(mutation *m, const term *x, const term *parent,
                             const operator_rule *rule, mark_form form) {
  const term *left = x->operands, *right = left->next;
  int level = term_precedence(rule->to);
  bool groups_left = precedence_of(left) < level, groups_right = precedence_of(right) <= level;
  bool groups_all = parent && parent->kind == TERM_BINARY &&
                    level < precedence_of(parent) + (x != parent->operands);
  change c = {mutator_of(x), x->op, rule->to, .host = x->span, .form = form};
  if (groups_left || groups_right || groups_all) {
    c.replaced = x->span;
    c.text = arena_printf(m->text->arena, "%s%s %s %s%s", groups_all ? "(" : "",
                          groups_left ? "(@)" : "@", rule->to, groups_right ? "(@)" : "@",
                          groups_all ? ")" : "");
    c.kept[0] = passage_of(left->span);
    c.kept[1] = passage_of(right->span);
  }
  add(m, c);
}

/* Dropping a `!` must not change the width of what lies around it. */
static void mutate_unary(mutation *m, const term *x, bool is_truth) {
  const term *operand = x->operands, *inner = ungrouped(operand);
  bool is_wide = survey_has(m->survey, x->op.first, FACT_WIDE);
  bool is_bit =
      !is_wide && (inner->kind < TERM_PATTERN || is_among(inner->spelling, "&& || inside"));
  change dropped = {"UnaryOperator", x->span, "@", {passage_of(operand->span)}, .host = x->span};
  if (!strcmp(x->spelling, "!")) {
    dropped.form = FORM_INVERTED;
    if ((is_truth || is_bit) && !negates_itself(m, operand))
      add(m, dropped);
  } else if (is_among(x->spelling, "~ -")) {
    add(m, dropped);
  }
  each_rule (rule, reduction_rules, x->spelling)
    if (is_wide)
      add(m, (change){"ReductionOperator", x->op, rule->to, .host = x->span});
}

static void fix_condition(mutation *m, const term *x, bool to_false) {
  add(m, (change){"ConditionalExpression", x->span, "1'b1", .host = x->span, .form = FORM_TRUE});
  if (to_false)
    add(m, (change){"ConditionalExpression", x->span, "1'b0", .host = x->span, .form = FORM_FALSE});
}

static void mutate_choice(mutation *m, const term *x) {
  const term *condition = x->operands, *yes = condition->next, *no = yes->next;
  if (!varies(m, condition) || is_same_text(m, yes->span, no->span))
    return;
  fix_condition(m, condition, true);
  passage between = {border_after(yes->span.last), border_before(no->span.first)};
  if (!negates_itself(m, condition))
    add(m, (change){"SwappedArms",
                    {yes->span.first, no->span.last},
                    "@@@",
                    {passage_of(no->span), between, passage_of(yes->span)},
                    condition->span,
                    .form = FORM_INVERTED});
}

/* `is_truth` says that only whether the term is zero matters. */
static void mutate_term(mutation *m, const term *x, const term *parent, bool is_truth) {
  if (!varies(m, x)) {
    mutate_number(m, x, parent);
    return;
  }
  if (x->kind == TERM_UNARY)
    mutate_unary(m, x, is_truth);
  if (x->kind == TERM_CHOICE)
    mutate_choice(m, x);
  each_rule (rule, binary_rules, x->kind == TERM_BINARY ? x->spelling : "")
    if (strcmp(rule->to, ">>") != 0 || !survey_has(m->survey, x->op.first, FACT_LOGICAL))
      replace_operator(m, x, parent, rule, FORM_CHOICE);
  each_rule (rule, negation_rules, x->spelling)
    replace_operator(m, x, parent, rule, FORM_INVERTED);
  for (const term *operand = x->operands; operand; operand = operand->next) {
    bool is_condition = x->kind == TERM_CHOICE && operand == x->operands;
    if (!is_condition || varies(m, operand))
      mutate_term(m, operand, x,
                  is_condition || is_among(x->spelling, "! && ||") ||
                      (is_truth && x->kind == TERM_GROUP));
    if (is_among(x->spelling, "inside ==? !=?")) /* the rest may have wildcards */
      break;
  }
}

static void mutate_if(mutation *m, token_id open) {
  const term *x = term_parse(m->text, (token_span){open + 1, m->text->tokens[open].partner - 1});
  if (!x || !varies(m, x))
    return;
  if (!negates_itself(m, x))
    add(m, (change){"NegatedCondition", x->span, x->kind <= TERM_GROUP ? "!@" : "!(@)",
                    .kept = {passage_of(x->span)}, .host = x->span, .form = FORM_INVERTED});
  fix_condition(m, x, survey_has(m->survey, m->statement, FACT_GUARDS_MORE));
  mutate_term(m, x, NULL, true);
}

/* The expression from this token up to the end of its statement or its connection. */
static const term *parse_value(const mutation *m, token_id first) {
  const listing *s = m->text;
  if (listing_is(s, first, "#"))
    first = (s->tokens[first + 1].partner ?: first + 1) + 1;
  return term_parse(s, (token_span){first, listing_seek(s, first, ", ; )") - 1});
}

static bool flips_to_zero(const mutation *m, const term *x) {
  const char *text = x->kind == TERM_NUMBER ? off_by_one(m, x->span.first, &(bool){false}) : NULL;
  const char *digits = text ? strchr(text, '\'') : NULL;
  if (digits) {
    digits += strspn(digits, "'sS");
    text = digits + !!isalpha((unsigned char)*digits);
  }
  return text && !text[strspn(text, "0_ \t")];
}

/* An assignment that cannot be left out assigns 0 instead. */
static void assign_zero(mutation *m, const term *value) {
  const survey *s = m->survey;
  if (survey_has(s, m->statement, FACT_NONZERO) && !flips_to_zero(m, ungrouped(value)) &&
      !needs_context(value) && !survey_has(s, m->statement, FACT_ENUM | FACT_AGGREGATE))
    add(m, (change){"DroppedAssignment", value->span, "0", .host = value->span, .form = FORM_ZERO});
}

/* The whole of a procedural assignment, or an empty span if this is none. */
static token_span find_statement(const mutation *m, token_id op_end) {
  const listing *s = m->text;
  bool is_prefix = listing_is(s, m->statement, "+ -") && s->tokens[op_end].kind == TOKEN_WORD &&
                   listing_is(s, op_end - 1, "+ -");
  token_id first = is_prefix ? m->statement : rewriter_name_start(m->survey->r, m->statement - 1);
  token_id last = listing_seek(s, op_end, ", ;");
  bool follows_label =
      first > 3 && listing_is(s, first - 2, ":") && listing_is(s, first - 3, "begin end");
  return listing_is(s, last, ";") &&
                 (follows_label ||
                  listing_is(s, first - 1,
                             "; ) : * begin end else endcase default always_comb always_latch"))
             ? (token_span){first, last}
             : (token_span){0};
}

static void mutate_assignment(mutation *m) {
  const survey *s = m->survey;
  token_id t = m->statement, end;
  const char *op = term_read_operator(m->text, t, &end);
  bool is_simple = is_among(op, "= <= return"), steps = is_among(op, "++ --");
  const term *value = steps ? NULL : parse_value(m, end);
  if (!steps && (!value || !(is_simple || ends_with(op, strlen(op), "="))))
    return;
  bool must_assign = value && is_simple && (*op == 'r' || survey_has(s, t, FACT_MUST_ASSIGN));
  token_span whole = must_assign ? (token_span){0} : find_statement(m, end);
  if (must_assign)
    assign_zero(m, value);
  else if (whole.first)
    add(m,
        (change){"DroppedAssignment", whole, "begin end", .host = whole, .form = FORM_STATEMENT});
  each_rule (rule, assignment_rules, whole.first ? op : "")
    add(m,
        (change){
            "AssignmentOperator", {t, end - 1}, rule->to, .host = whole, .form = FORM_STATEMENT});
  if (value && !survey_has(s, t, FACT_AGGREGATE))
    mutate_term(m, value, NULL, false);
}

change *mutators_apply(const survey *s) {
  mutation m = {s, .text = s->r->text};
  for (token_id t = 1; t + 1 < array_count(m.text->tokens); t++) {
    m.statement = t;
    if (survey_has(s, t, FACT_FIXED))
      continue;
    if (survey_has(s, t, FACT_TESTS) && listing_is(m.text, t, "if"))
      mutate_if(&m, t + 1);
    else if (survey_has(s, t, FACT_ASSIGNS))
      mutate_assignment(&m);
    const term *connected = survey_has(s, t, FACT_CONNECTS) && !survey_has(s, t, FACT_AGGREGATE)
                                ? parse_value(&m, t + 1)
                                : NULL;
    if (connected)
      mutate_term(&m, connected, NULL, false);
  }
  return m.changes;
}
