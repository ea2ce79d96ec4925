#include "sim/frontend/rewrite/terms.h"

#include "sim/base/text.h"

typedef struct {
  const listing *s;
  token_id at, end;
} parser;

int term_precedence(const char *spelling) {
  static const char *const levels[] = {"||",
                                       "&&",
                                       "|",
                                       "^ ~^ ^~",
                                       "&",
                                       "== != === !== ==? !=?",
                                       "< <= > >= inside",
                                       "<< >> <<< >>>",
                                       "+ -",
                                       "* / %",
                                       "**"};
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
    if (is_among(spelling, levels[i]))
      return (int)i + 1;
  return 0;
}

const char *term_read_operator(const listing *s, token_id t, token_id *end) {
  const token *first = &s->tokens[t];
  const char *text = s->text + first->start;
  uint32_t length = first->length;
  *end = t + 1;
  for (token_id next = t + 1; first->kind == TOKEN_MARK && s->tokens[next].length &&
                              s->tokens[next].start == first->start + length;
       next++) {
    uint32_t longer = length + s->tokens[next].length;
    if (!is_one_of(text, longer,
                   "== != === !== ==? !=? <= >= << >> <<< >>> ~& ~| ++ -- -> += -= *= /= %= &= |= "
                   "^= <<= >>= <<<= >>>="))
      break;
    length = longer;
    *end = next + 1;
  }
  return arena_copy(s->arena, text, length);
}

static bool is_at(const parser *p, const char *words) {
  return p->at < p->end && listing_is(p->s, p->at, words);
}

static term *new_term(const parser *p, term_kind kind, token_id first) {
  term x = {kind, {first, first}, .spelling = ""};
  return arena_copy(p->s->arena, &x, sizeof x);
}

static void add_operand(term *x, term *operand) {
  term **link = &x->operands;
  while (*link)
    link = &(*link)->next;
  *link = operand;
}

/* Passes the bracket at which the parser is, and gives what lies inside. */
static bool pass_brackets(parser *p, token_span *inside) {
  token_id close = p->s->tokens[p->at].partner;
  if (close <= p->at || close >= p->end)
    return false;
  *inside = (token_span){p->at + 1, close - 1};
  p->at = close + 1;
  return true;
}

/* The items between commas. In a pattern, each may follow a key. */
static void add_items(const listing *s, term *x, token_span items) {
  for (token_id first = items.first, end; first <= items.last; first = end + 1) {
    end = listing_seek(s, first, ", ) }");
    token_id colon = listing_seek(s, first, ": ? , ) }");
    add_operand(
        x, term_parse(s, (token_span){listing_is(s, colon, ":") ? colon + 1 : first, end - 1}));
  }
}

/* The bounds of `[7:0]` are constants, and so is the width of `[i +: 8]`. */
static void add_index(const listing *s, term *x, token_span inside) {
  add_operand(
      x, term_parse(s, (token_span){inside.first, listing_seek(s, inside.first, "+: -: ]") - 1}));
}

static bool parse_suffixes(parser *p, term *x) {
  token_span inside;
  while (is_at(p, ". :: [ ( '")) {
    if (is_at(p, ". ::")) {
      p->at += 2;
      continue;
    }
    p->at += is_at(p, "'");
    bool is_index = is_at(p, "[");
    x->kind = x->kind == TERM_CONCATENATION ? x->kind : TERM_NAME;
    if (!pass_brackets(p, &inside))
      return false;
    (is_index ? add_index : add_items)(p->s, x, inside);
  }
  x->span.last = p->at - 1;
  return p->at <= p->end;
}

static void parse_braces(const listing *s, term *x, token_span inside) {
  token_id inner = listing_seek(s, inside.first + 1, "{ , }");
  if (listing_is(s, inside.first, "< >")) {
    x->kind = TERM_PATTERN;
    return;
  }
  bool repeats = listing_is(s, inner, "{") && s->tokens[inner].partner == inside.last &&
                 term_parse(s, (token_span){inside.first, inner - 1});
  add_items(s, x, repeats ? (token_span){inner + 1, inside.last - 1} : inside);
}

static term *parse_primary(parser *p) {
  token_kind kind = p->s->tokens[p->at].kind;
  term *x = new_term(p, kind == TOKEN_NUMBER ? TERM_NUMBER : TERM_NAME, p->at);
  token_span inside;
  if (kind == TOKEN_NUMBER || kind == TOKEN_WORD) {
    p->at++;
  } else if (is_at(p, "(")) {
    x->kind = TERM_GROUP;
    if (!pass_brackets(p, &inside) || !(x->operands = term_parse(p->s, inside)))
      return NULL;
    if (is_at(p, "'")) /* the width of a cast */
      x->operands = NULL;
  } else {
    x->kind = is_at(p, "'") ? TERM_PATTERN : TERM_CONCATENATION;
    p->at += is_at(p, "'");
    if (!is_at(p, "{") || !pass_brackets(p, &inside))
      return NULL;
    parse_braces(p->s, x, inside);
  }
  return parse_suffixes(p, x) ? x : NULL;
}

/* Starts a term at the operator where the parser is, and passes that. */
static term *take_operator(parser *p, term_kind kind, term *left) {
  term *x = new_term(p, kind, left ? left->span.first : p->at);
  x->op.first = p->at;
  x->spelling = term_read_operator(p->s, p->at, &p->at);
  x->op.last = p->at - 1;
  x->operands = left;
  return x;
}

static term *with_last_operand(term *x, term *last) {
  if (!last)
    return NULL;
  add_operand(x, last);
  x->span.last = last->span.last;
  return x;
}

static const char *next_operator(const parser *p) {
  return p->at < p->end ? term_read_operator(p->s, p->at, &(token_id){0}) : "";
}

static term *parse_unary(parser *p) {
  if (!is_among(next_operator(p), "+ - ! ~ & | ^ ~& ~| ~^ ^~"))
    return p->at < p->end ? parse_primary(p) : NULL;
  term *x = take_operator(p, TERM_UNARY, NULL);
  return with_last_operand(x, parse_unary(p));
}

static term *parse_binary(parser *p, int least) {
  term *left = parse_unary(p);
  for (int level; left && (level = term_precedence(next_operator(p))) >= least;) {
    term *x = take_operator(p, TERM_BINARY, left);
    left = with_last_operand(x, parse_binary(p, level + 1));
  }
  return left;
}

static term *parse_choice(parser *p) {
  term *condition = parse_binary(p, 1);
  if (!condition || !is_at(p, "?"))
    return condition;
  term *x = take_operator(p, TERM_CHOICE, condition);
  if (!with_last_operand(x, parse_choice(p)) || !is_at(p, ":"))
    return NULL;
  p->at++;
  return with_last_operand(x, parse_choice(p));
}

term *term_parse(const listing *s, token_span tokens) {
  parser p = {s, tokens.first, tokens.last + 1};
  term *x = parse_choice(&p);
  return p.at == p.end ? x : NULL;
}
