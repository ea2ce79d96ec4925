/* %p of an object, or of anything that holds a handle or a box. The text is Verilator's. */
#include "sim/frontend/objects/expansion.h"

typedef struct {
  ast *text, *array;
  variable *has_any;
} printing;

static void emit_appended(maker *m, ast *text, ast *piece) {
  emit_assign(m, text,
              make_operator(m, AST_CONCATN, m->string, make_read(make_copy(m, text)), piece));
}

static void emit_literal(maker *m, ast *text, const char *piece) {
  emit_appended(m, text, make_string(m, piece));
}

static void emit_printed(expansion *x, ast *text, ast *value);

static void print_members(expansion *x, const class_info *c, ast *text) {
  maker *m = &x->maker;
  const char *comma = "";
  for (; c; c = c->parent)
    array_each (member, c->members) {
      if (strstr((*member)->name, "__V") || make_type(m, *member)->kind == TYPE_UNSUPPORTED)
        continue;
      emit_literal(m, text, arena_printf(&x->l->arena, "%s%s:", comma, (*member)->name));
      emit_printed(x, text, make_member(x, make_this(x), *member));
      comma = ", ";
    }
}

static void print_element(expansion *x, ast *index, void *context) {
  maker *m = &x->maker;
  const printing *p = context;
  const type *t = make_type(m, p->array);
  emit_if (m, make_ref(m, p->has_any))
    emit_literal(m, p->text, ", ");
  emit_set(m, p->has_any, make_number(m, 1));
  if (t->kind == TYPE_ASSOCIATIVE && !t->copies) {
    emit_printed(x, p->text, make_copy(m, index));
    emit_literal(m, p->text, ":");
  }
  emit_printed(x, p->text, make_item(x, p->array, index));
}

static void print_scalar(maker *m, ast *text, ast *value) {
  const type *t = make_type(m, value);
  ast *format = make_node(m, AST_SFORMATF, m->string);
  format->name = t->kind == TYPE_STRING ? "\"%s\"" : t->kind == TYPE_REAL ? "%g" : "'h%0h";
  make_add(m, format, LIST_exprsp, value);
  emit_appended(m, text, format);
}

static void emit_printed(expansion *x, ast *text, ast *value) {
  static const added_method members = {"$print", print_members, .gives_text = true};
  maker *m = &x->maker;
  const type *t = make_type(m, value);
  value->list = LIST_exprp;
  if (t->handle == HANDLE_OBJECT) {
    emit_if (m, value) {
      emit_literal(m, text, "'{");
      emit_added_call(x, &members, value, text);
      emit_literal(m, text, "}");
    }
    emit_else (m)
      emit_literal(m, text, "null");
  } else if (t->kind == TYPE_STRUCT) {
    for (const type_member *member = t->members; member < t->members + t->count; member++) {
      emit_literal(
          m, text,
          arena_printf(&x->l->arena, "%s%s:", member == t->members ? "'{" : ", ", member->name));
      emit_printed(x, text, make_contents(x, make_field(m, value, member)));
    }
    emit_literal(m, text, "}");
  } else if (type_item(t) && t->kind != TYPE_BITS) {
    printing p = {text, value, make_temporary(m, "$any", m->bit)};
    emit_reset(m, make_ref(m, p.has_any));
    emit_literal(m, text, "'{");
    emit_in_order(x, value, print_element, &p);
    emit_literal(m, text, "}");
  } else if (t->handle || t->kind == TYPE_EVENT) {
    lowering_refuse(x->l, m->at, "%%p of a virtual interface or an event");
  } else {
    print_scalar(m, text, value);
  }
}

void expand_text(expansion *x, ast *a) {
  maker *m = &x->maker;
  const type *t = make_type(m, a->child);
  if (!t->has_handles && !t->copies)
    return;
  ast *value = emit_placed(x, make_open(m, a)->child);
  ast *text = emit_kept(m, "$text", make_string(m, ""));
  text->list = LIST_exprp;
  emit_printed(x, text, value);
  make_close(m, a, text);
}
