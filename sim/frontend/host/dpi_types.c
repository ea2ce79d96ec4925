/* The signatures of DPI functions, from their arguments' types as IEEE 1800 H.7 maps them to C. */
#include "sim/base/text.h"
#include "sim/frontend/draft/room.h"
#include "sim/frontend/host/dpi_tree.h"

static bool has_context(const ast *function) {
  return ast_has(function, FLAG_dpiImportWrapper) && ast_has(function, FLAG_dpiContext);
}

/* Verilator gives a context import its scope, file and line first. */
ast *dpi_first_argument(const ast *function, const ast *holder) {
  ast *first = ast_child(holder, LIST_argsp);
  for (int i = 0; first && i < 3 && has_context(function); i++)
    first = ast_next(first);
  return first;
}

static dpi_type find_type(const type *t) {
  if (t->kind != TYPE_BITS)
    return t->kind == TYPE_REAL ? DPI_REAL : t->kind == TYPE_STRING ? DPI_STRING : DPI_TYPE_COUNT;
  for (dpi_type signed_type = DPI_BYTE; t->keyword && signed_type <= DPI_LONGINT; signed_type += 2)
    if (strcmp(t->keyword, dpi_type_word(signed_type)) == 0)
      return signed_type + !t->is_signed;
  if (t->keyword && strcmp(t->keyword, "chandle") == 0)
    return DPI_CHANDLE;
  return t->has_range ? (t->two_state ? DPI_BITS : DPI_LOGICS) : t->two_state ? DPI_BIT : DPI_LOGIC;
}

/* Returns what is not supported, or NULL. */
static const char *describe(lowering *l, const ast *formal, dpi_argument *x) {
  const type *t = lowering_type(l, formal);
  *x = (dpi_argument){.is_input = !ast_text_is(formal, FIELD_direction, "OUTPUT"),
                      .is_output = ast_text_is(formal, FIELD_direction, "OUTPUT INOUT REF"),
                      .is_open = ast_has(formal, FLAG_isDpiOpenArray)};
  if (t->width > NETLIST_MAX_WIDTH)
    return "an argument of more than 1,048,576 bits";
  for (; t->kind == TYPE_ARRAY && x->rank < DPI_MOST_DIMENSIONS; t = t->element)
    x->ranges[x->rank++] = (dpi_range){t->left, t->right};
  if (t->kind == TYPE_BITS)
    x->packed =
        t->has_range ? (dpi_range){t->left, t->right} : (dpi_range){(int32_t)t->width - 1, 0};
  x->type = find_type(t);
  x->width = (uint32_t)t->width;
  room strings = room_of_strings(l);
  if (x->type == DPI_STRING)
    room_declare(l, &strings);
  return x->type != DPI_TYPE_COUNT ? NULL
         : t->kind == TYPE_STRUCT  ? "an unpacked struct"
         : type_is_container(t)    ? "a queue, a dynamic array or an associative array"
                                   : "an argument of this type";
}

static uint32_t find_or_add(lowering *l, dpi_function function) {
  design *d = l->design;
  array_each (known, function.scope == NO_INDEX ? d->dpi_functions : NULL)
    if (known->scope == NO_INDEX && strcmp(known->name, function.name) == 0 &&
        strcmp(known->signature, function.signature) == 0)
      return (uint32_t)(known - d->dpi_functions);
  function.name = arena_strdup(&l->result->arena, function.name);
  function.signature = arena_strdup(&l->result->arena, function.signature);
  if (function.prototype)
    function.prototype = arena_strdup(&l->result->arena, function.prototype);
  arrput(d->dpi_functions, function);
  return array_count(d->dpi_functions) - 1;
}

/* Verilator spells the second of two underscores by its code. */
static const char *name_in_c(arena *a, const char *spelled) {
  char *name = arena_strdup(a, spelled);
  for (char *at = name; (at = strstr(at, "___05F")); at += 2)
    memmove(at + 2, at + 6, strlen(at + 6) + 1);
  return name;
}

static dpi_heading find_heading(const lowering *l, const char *spelled) {
  const dpi_heading *h = l->tree->dpi_headings;
  while (h && strcmp(h->name, spelled) != 0)
    h = h->next;
  return h ? *h : (dpi_heading){0};
}

uint32_t dpi_declare(lowering *l, const ast *function, uint32_t instance, const ast *at) {
  arena scratch = {0};
  const char *spelled = ast_text(function, FIELD_cname), *fault = NULL;
  const char *name = name_in_c(&scratch, spelled);
  dpi_heading heading = find_heading(l, spelled);
  dpi_signature signature = {{.type = heading.is_task ? DPI_TASK : DPI_VOID},
                             arena_new(&scratch, dpi_argument, ast_count(function, LIST_argsp) + 1),
                             0};
  for (const ast *formal = dpi_first_argument(function, function); formal && !fault;
       formal = ast_next(formal)) {
    bool is_result = ends_with(formal->name, strlen(formal->name), "__Vfuncrtn");
    fault = describe(l, formal,
                     is_result ? &signature.result : &signature.arguments[signature.count++]);
  }
  dpi_function declared = {name, fault ? "" : dpi_print(&scratch, &signature), instance,
                           .at = lowering_locate(l, function), .prototype = heading.prototype};
  if (!fault && !dpi_parse(&scratch, &declared, &signature))
    fault = "this name or result";
  if (fault && at)
    lowering_refuse(l, at, "the DPI function %s, with %s", name, fault);
  uint32_t index = fault ? NO_INDEX : find_or_add(l, declared);
  arena_free(&scratch);
  return index;
}

dpi_signature dpi_signature_of(lowering *l, uint32_t function) {
  dpi_signature signature;
  dpi_parse(&l->scratch, &l->design->dpi_functions[function], &signature);
  return signature;
}
