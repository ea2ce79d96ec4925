#include "sim/netlist/print.h"

#include <ctype.h>
#include <inttypes.h>

#include "sim/netlist/words.h"

void netlist_print_limbs(const uint32_t *limbs, uint32_t width, FILE *stream) {
  uint32_t top = limb_count(width) - 1;
  while (top > 0 && limbs[top] == 0)
    top--;
  fprintf(stream, "%x", limbs[top]);
  while (top-- > 0)
    fprintf(stream, "%08x", limbs[top]);
}

static void print_leaf(const netlist *n, node_id id, FILE *stream) {
  const node *x = &n->nodes[id];
  if (x->op == OP_CONST) {
    fprintf(stream, "%u'h", x->width);
    netlist_print_limbs(netlist_constant(n, id), x->width, stream);
  } else if (x->op == OP_INPUT || x->op == OP_STATE) {
    fputs(x->op == OP_INPUT ? n->inputs[x->index].name : n->states[x->index].name, stream);
  } else {
    fprintf(stream, "$%s", op_table[x->op].name);
  }
}

void netlist_print_expression(const netlist *n, node_id id, uint32_t depth, FILE *stream) {
  const node *x = &n->nodes[id];
  const op_info *info = &op_table[x->op];
  if (id != NO_NODE && info->shape == SHAPE_LEAF) {
    print_leaf(n, id, stream);
    return;
  }
  if (id == NO_NODE || depth == 0) {
    fprintf(stream, "%%%u", id);
    return;
  }
  fprintf(stream, "%s(", info->name);
  if (x->op == OP_READ)
    fprintf(stream, "%s, ", n->memories[x->index].name);
  for (uint32_t i = 0; i < info->arity; i++) {
    fputs(i ? ", " : "", stream);
    netlist_print_expression(n, x->args[i], depth - 1, stream);
  }
  if (x->op == OP_SLICE)
    fprintf(stream, ", %u", x->index);
  if (info->shape == SHAPE_SLICE || info->shape == SHAPE_EXTEND)
    fprintf(stream, ", %u", x->width);
  fputc(')', stream);
}

/* The label and the node, if there is one. */
static void print_field(const netlist *n, const char *label, node_id id, FILE *stream) {
  if (id == NO_NODE)
    return;
  fputs(label, stream);
  netlist_print_expression(n, id, 0, stream);
}

static void print_origin(origin_kind origin, FILE *stream) {
  if (origin != ORIGIN_USER)
    fprintf(stream, " (%s)", origin_words[origin] ?: "run");
}

static void print_declarations(const netlist *n, FILE *stream) {
  array_each (p, n->inputs) {
    fprintf(stream, "input %s:%u", p->name, p->width);
    if (p->generated)
      fprintf(stream, " starts %d, flips at %" PRIu64 ", high %" PRIu64 ", low %" PRIu64,
              p->wave.level, p->wave.first, p->wave.high, p->wave.low);
    fputc('\n', stream);
  }
  array_each (s, n->states) {
    fprintf(stream, "state %s:%u", s->name, s->width);
    print_field(n, " = ", s->initial, stream);
    print_origin(s->origin, stream);
    fputc('\n', stream);
  }
  array_each (m, n->memories) {
    fprintf(stream, "memory %s:%u [%" PRId64 " +: %" PRIu64 "]", m->name, m->width, m->base,
            m->depth);
    print_origin(m->origin, stream);
    fputs(m->awaited ? " awaited\n" : "\n", stream);
  }
}

static void print_write(const netlist *n, uint32_t index, const node_id port[3], FILE *stream) {
  fputs(n->memories[index].name, stream);
  print_field(n, "[", port[0], stream);
  print_field(n, "] = ", port[1], stream);
  print_field(n, " mask ", port[2], stream);
}

static void print_effect(const netlist *n, const effect *e, FILE *stream) {
  fprintf(stream, "%s \"", effect_words[e->kind]);
  for (const unsigned char *c = (const unsigned char *)e->format; *c; c++) {
    if (*c == '\n')
      fputs("\\n", stream);
    else
      fprintf(stream, isprint(*c) && *c != '"' && *c != '\\' ? "%c" : "\\x%02x", *c);
  }
  fputc('"', stream);
  for (const effect_argument *a = e->arguments; e->argument_count > a - e->arguments; a++) {
    fputs(a->is_real ? ", real" : a->is_string ? ", string" : ",", stream);
    print_field(n, a->is_signed ? " signed " : " ", a->value, stream);
  }
  print_field(n, " if ", e->enable, stream);
}

static void print_regions(const netlist *n, FILE *stream) {
  array_each (u, n->updates) {
    fprintf(stream, "%s: %s", region_words[u->region], n->states[u->state].name);
    print_field(n, " = ", u->value, stream);
    print_field(n, " if ", u->enable, stream);
    fputc('\n', stream);
  }
  array_each (w, n->writes) {
    fprintf(stream, "%s: ", region_words[w->region]);
    print_write(n, w->memory, (node_id[]){w->address, w->data, w->mask}, stream);
    print_field(n, " if ", w->enable, stream);
    fputc('\n', stream);
  }
  array_each (e, n->effects) {
    if (e->region == REGION_PROCEDURE)
      continue;
    fprintf(stream, "%s: ", region_words[e->region]);
    print_effect(n, e, stream);
    if (e->choice_count)
      print_field(n, " or a later one, by ", e->choice, stream);
    fputc('\n', stream);
  }
}

static void print_statement(const netlist *n, const statement *s, FILE *stream) {
  switch (s->kind) {
  case STATEMENT_WRITE:
    print_write(n, s->target, s->args, stream);
    return;
  case STATEMENT_JUMP:
    fprintf(stream, "jump %u", s->target);
    print_field(n, " if ", s->args[0], stream);
    return;
  case STATEMENT_EFFECT:
    print_effect(n, &n->effects[s->target], stream);
    return;
  case STATEMENT_COVER:
    fprintf(stream, "cover %u", s->target);
    print_field(n, " if ", s->args[0], stream);
    return;
  case STATEMENT_FORMAT:
    fprintf(stream, "%s = text of ", n->states[s->target].name);
    print_effect(n, &n->effects[s->effect], stream);
    return;
  case STATEMENT_ASSIGN:
    fprintf(stream, "%s =", n->states[s->target].name);
    break;
  case STATEMENT_READMEMH:
  case STATEMENT_READMEMB:
    fprintf(stream, "%s = %s", n->memories[s->target].name, statement_words[s->kind]);
    break;
  default:
    fprintf(stream, "%s = %s", n->states[s->target].name, statement_words[s->kind]);
  }
  for (int i = 0; i < 3; i++)
    print_field(n, " ", s->args[i], stream);
}

static void print_procedure(const netlist *n, const char *name, const statement *statements,
                            FILE *stream) {
  for (uint32_t i = 0; i < array_count(statements); i++) {
    fprintf(stream, "%s %u: ", name, i);
    print_statement(n, &statements[i], stream);
    fputc('\n', stream);
  }
}

static void print_names(const netlist *n, FILE *stream) {
  for (uint32_t i = 0; i < array_count(n->scopes); i++) {
    fprintf(stream, "scope %u: %s", i, n->scopes[i].name);
    if (n->scopes[i].parent != NO_INDEX)
      fprintf(stream, " in %u", n->scopes[i].parent);
    fputc('\n', stream);
  }
  array_each (s, n->signals) {
    fprintf(stream, "%s %s", signal_words[s->kind], s->name);
    if (s->has_range)
      fprintf(stream, " [%d:%d]", s->left, s->right);
    fprintf(stream, " in %u", s->scope);
    print_field(n, " = ", s->value, stream);
    fputc('\n', stream);
  }
}

void netlist_print(const netlist *n, FILE *stream) {
  print_declarations(n, stream);
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    if (op_table[n->nodes[id].op].shape == SHAPE_LEAF)
      continue;
    fprintf(stream, "%%%u:%u = ", id, netlist_width(n, id));
    netlist_print_expression(n, id, 1, stream);
    fputc('\n', stream);
  }
  array_each (p, n->outputs) {
    fprintf(stream, "output %s", p->name);
    print_field(n, " = ", p->value, stream);
    fputc('\n', stream);
  }
  print_regions(n, stream);
  print_field(n, "wake at ", n->wake, stream);
  fputs(n->wake != NO_NODE ? "\n" : "", stream);
  print_procedure(n, "setup", n->setup, stream);
  print_procedure(n, "final", n->final, stream);
  print_names(n, stream);
}
