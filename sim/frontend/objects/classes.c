#include "sim/frontend/objects/classes.h"

#include "sim/base/text.h"

#define METHOD_PREFIX "__VnoInFunc_"

const char *method_name(const ast *function) {
  return function->name + (starts_with(function->name, METHOD_PREFIX) ? strlen(METHOD_PREFIX) : 0);
}

class_info *class_of(const class_table *table, const ast *a) {
  __auto_type owners = table->owners;
  return owners ? hmget(owners, a) : NULL;
}

void class_add_method(class_table *table, class_info *c, const char *name, ast *function) {
  arrput(c->methods, ((class_method){name, function}));
  hmput(table->owners, function, c);
}

static bool is_member(const ast *a) {
  return a->kind == AST_VAR && !ast_has(a, FLAG_isFuncLocal) && !ast_has(a, FLAG_isParam) &&
         ast_text_is(a, FIELD_varType, "MEMBER");
}

/* "pkg::packet__W8" is a packet. */
static const char *plain_name(lowering *l, const char *name) {
  name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  const char *parameters = strstr(name + 1, "__");
  return arena_copy(&l->arena, name, parameters ? (size_t)(parameters - name) : strlen(name));
}

static void add_class(lowering *l, class_table *table, const ast *a) {
  class_info *c = arena_new(&l->arena, class_info, 1);
  *c = (class_info){a, plain_name(l, a->name), .tag = array_count(table->classes) + 1};
  arrput(table->classes, c);
  hmput(table->owners, a, c);
  ast_each_child (child, a) {
    if (is_member(child)) {
      arrput(c->members, child);
      hmput(table->owners, child, c);
    }
    ast_each (function, child->kind == AST_SCOPE ? child : NULL, LIST_blocksp)
      if (function->kind == AST_CFUNC)
        class_add_method(table, c, method_name(function), function);
    ast_each (scoped, child->kind == AST_SCOPE ? child : NULL, LIST_varsp)
      if (scoped->kind == AST_VARSCOPE && scoped->variable)
        l->variables[scoped->variable - 1]->is_template = true;
  }
}

static void add_relations(lowering *l, class_table *table, class_info *c) {
  ast_each (extends, c->node, LIST_extendsp) {
    const ast *reference = ast_find(extends, AST_CLASSREFDTYPE);
    class_info *base = class_of(table, reference ? tree_follow(l->tree, reference, FIELD_classp)
                                                 : lowering_type(l, extends)->definition);
    if (!base || class_derives(base, c))
      continue;
    arrput(c->bases, base);
    c->parent = ast_has(extends, FLAG_isImplements) ? c->parent : base;
  }
  const ast *package = tree_follow(l->tree, c->node, FIELD_classOrPackagep);
  ast_each (child, package, LIST_stmtsp) {
    if (is_member(child))
      arrput(c->statics, child);
    ast_each (function, child->kind == AST_SCOPE ? child : NULL, LIST_blocksp)
      if (function->kind == AST_CFUNC)
        arrput(c->methods, ((class_method){method_name(function), function}));
  }
}

void classes_collect(lowering *l, class_table *table) {
  ast_each (module, l->tree->root, LIST_modulesp) {
    if (module->kind == AST_CLASS)
      add_class(l, table, module);
    ast_each (child, module->kind == AST_IFACE ? module : NULL, LIST_stmtsp)
      if (child->kind == AST_SCOPE)
        arrput(table->instances, child);
  }
  array_each (c, table->classes)
    add_relations(l, table, *c);
}

void classes_free(class_table *table) {
  array_each (c, table->classes) {
    arrfree((*c)->bases);
    arrfree((*c)->members);
    arrfree((*c)->statics);
    arrfree((*c)->methods);
  }
  arrfree(table->classes);
  arrfree(table->instances);
  hmfree(table->owners);
}

class_info *class_add_subclass(lowering *l, class_table *table, class_info *parent) {
  class_info *c = arena_new(&l->arena, class_info, 1);
  *c = (class_info){parent->node, parent->name, array_count(table->classes) + 1, .parent = parent};
  arrput(c->bases, parent);
  arrput(table->classes, c);
  return c;
}

bool class_derives(const class_info *c, const class_info *base) {
  array_each (other, c->bases)
    if (class_derives(*other, base))
      return true;
  return c == base;
}

ast *class_own_method(const class_info *c, const char *name) {
  array_each (method, c->methods)
    if (!strcmp(method->name, name))
      return method->function;
  return NULL;
}

ast *class_find_method(const class_info *c, const char *name) {
  return c ? class_own_method(c, name) ?: class_find_method(c->parent, name) : NULL;
}

bool method_is_virtual(const class_table *table, const ast *function) {
  for (const class_info *c = class_of(table, function); c; c = c->parent) {
    const ast *own = class_own_method(c, method_name(function));
    if (own && ast_has(own, FLAG_isVirtual))
      return true;
  }
  return ast_has(function, FLAG_isVirtual);
}

/* Verilator puts the variable that stands for an instance into that instance's own scope. */
uint32_t instance_named(lowering *l, const class_table *table, const variable *v) {
  const ast *dtype = tree_node(l->tree, v->type->id);
  if (v->type->handle != HANDLE_INTERFACE || !v->scoped || !dtype ||
      !ast_text_is(v->declaration, FIELD_varType, "IFACEREF") || ast_has(dtype, FLAG_isVirtual))
    return 0;
  const ast *home = tree_follow(l->tree, v->scoped, FIELD_scopep);
  array_each (instance, table->instances)
    if (*instance == home)
      return (uint32_t)(instance - table->instances) + 1;
  return 0;
}

static variable *variable_in(lowering *l, const ast *scope_node, const ast *declaration) {
  ast_each (scoped, scope_node, LIST_varsp)
    if (scoped->kind == AST_VARSCOPE && scoped->variable &&
        l->variables[scoped->variable - 1]->declaration == declaration)
      return l->variables[scoped->variable - 1];
  return NULL;
}

variable *instance_variable(lowering *l, const class_table *table, uint32_t instance,
                            const ast *declaration) {
  const ast *outer = table->instances[instance - 1];
  variable *v = variable_in(l, outer, declaration);
  array_each (inner, table->instances)
    if (!v && starts_with((*inner)->name, outer->name) &&
        (*inner)->name[strlen(outer->name)] == '.')
      v = variable_in(l, *inner, declaration);
  return v;
}
