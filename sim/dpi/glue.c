#include "sim/dpi/glue.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/base/digest.h"
#include "sim/dpi/code_image.h"
#include "sim/dpi/model.h"
#include "sim/dpi/writer.h"

static const dpi_argument *parameter_at(const dpi_signature *s, uint32_t i) {
  return i < s->count ? &s->arguments[i] : &s->result;
}

static bool is_sound(arena *a, const design *d, const dpi_function *f) {
  dpi_signature s;
  bool ok = dpi_parse(a, f, &s);
  for (uint32_t i = 0; ok && i <= s.count; i++)
    ok =
        parameter_at(&s, i)->type != DPI_STRING ||
        (parameter_at(&s, i)->width == 8 * design_string_bytes(d) && !(design_string_bytes(d) % 4));
  return ok;
}

bool glue_check(const design *d, taro_error *error) {
  arena scratch = {0};
  const dpi_function *bad = NULL;
  array_each (f, d->dpi_functions)
    if (!is_sound(&scratch, d, f) ||
        (f->scope != NO_INDEX && (f->is_called || f->scope >= array_count(d->dpi_scopes))))
      bad = f;
  arena_free(&scratch);
  return !bad || error_set(error, TARO_BAD_INPUT, "the design's DPI function %.100s is malformed",
                           bad->name);
}

const char *glue_interface(arena *a, const design *d) {
  digest sum = {0};
  array_each (f, d->dpi_functions) {
    digest_add(&sum, f->name);
    dpi_signature s;
    digest_add(&sum, dpi_parse(a, f, &s) ? dpi_print_for_c(a, s) : f->signature);
    digest_add_bytes(&sum, (uint32_t[]){f->scope, f->is_called, f->is_harness},
                     3 * sizeof(uint32_t));
  }
  array_each (name, d->dpi_scopes)
    digest_add(&sum, *name);
  digest_add_bytes(&sum, (int[]){d->netlist->time_unit, d->netlist->time_precision},
                   2 * sizeof(int));
  model_digest(d, &sum);
  return digest_text(a, &sum);
}

static bool is_by_value(const dpi_argument *x) {
  return !x->is_output && !x->rank && !x->is_open && x->type < DPI_BITS;
}

static const char *type_of(const writer *w, const dpi_argument *x) {
  const char *name = dpi_type_in_c(x->type);
  bool is_constant = !x->is_output && x->type != DPI_STRING;
  return x->is_open       ? "const svOpenArrayHandle"
         : is_by_value(x) ? name
                          : arena_printf(w->arena, "%s%s *", is_constant ? "const " : "", name);
}

static void put_prototype(writer *w, const dpi_signature *s, const char *name) {
  say(w, "%s %s(%s", dpi_type_in_c(s->result.type), name, s->count ? "" : "void");
  for (uint32_t i = 0; i < s->count; i++)
    say(w, "%s%s a%u", i ? ", " : "", type_of(w, &s->arguments[i]), i);
  say(w, ")");
}

/* Whether no earlier function has its name. Those of one name differ only in their scopes, or in
 * the sizes of their open arrays. */
static bool is_first(const design *d, const dpi_function *f) {
  for (const dpi_function *other = f; other-- > d->dpi_functions;)
    if (!other->is_harness && strcmp(other->name, f->name) == 0)
      return false;
  return true;
}

const char *glue_header(arena *a, const design *d) {
  writer w;
  begin(&w, a, d, NULL);
  say(&w, "#pragma once\n#include \"svdpi.h\"\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
  array_each (f, d->dpi_functions) {
    if (f->is_harness || !is_first(d, f))
      continue;
    dpi_signature s = signature_of(&w, f);
    if (f->scope != NO_INDEX && s.result.type == DPI_TASK)
      s.result.type = DPI_VOID; /* as Verilator declares it */
    if (f->prototype)
      say(&w, "%s", f->prototype);
    else
      put_prototype(&w, &s, f->name);
    say(&w, ";\n");
  }
  say(&w, "#ifdef __cplusplus\n}\n#endif\n");
  return arena_take_stream(a, w.stream, &w.text);
}

static void put_parameter(writer *w, const dpi_argument *x) {
  const char *form = x->type == DPI_STRING   ? "STRING"
                     : x->type == DPI_BITS   ? "BITS"
                     : x->type == DPI_LOGICS ? "LOGICS"
                     : x->width == 1         ? "BIT"
                                             : "NUMBER";
  say(w, "  {FORM_%s, %u, %d, %d, %d, %d, %u, (const int32_t[][2]){", form,
      x->type == DPI_STRING ? 0 : x->width, x->is_input, x->is_output, x->is_open,
      x->type == DPI_LOGIC || x->type == DPI_LOGICS, x->rank);
  for (uint32_t i = 0; i < x->rank; i++)
    say(w, "{%d, %d}, ", x->ranges[i].left, x->ranges[i].right);
  say(w, "{%d, %d}}},\n", x->packed.left, x->packed.right);
}

/* Each function goes by a label, since a header here may declare its name in another way. */
static void put_declaration(writer *w, const dpi_function *f, const dpi_signature *s,
                            size_t index) {
  say(w, "PUBLIC ");
  put_prototype(w, s, arena_printf(w->arena, "function%zu", index));
  say(w, " __asm__(\"%s\");\n", f->name);
}

static void put_import(writer *w, const dpi_signature *s, size_t index) {
  say(w, "static void call%zu(void **values) {\n  ", index);
  if (s->result.is_output)
    say(w, "*(%s *)values[%u] = ", dpi_type_in_c(s->result.type), s->count);
  say(w, "function%zu(", index);
  for (uint32_t i = 0; i < s->count; i++) {
    const dpi_argument *x = &s->arguments[i];
    say(w, "%s%svalues[%u]", i ? ", " : "",
        is_by_value(x) ? arena_printf(w->arena, "*(%s *)", type_of(w, x)) : "", i);
  }
  say(w, ");\n}\n");
}

static bool has_only_scalars(const dpi_signature *s) {
  for (uint32_t i = 0; i <= s->count; i++) {
    const dpi_argument *x = parameter_at(s, i);
    if (x->rank || x->is_open || x->type == DPI_STRING)
      return false;
  }
  return true;
}

/* Converts the inputs from `in`, or the outputs to `out`. */
static void put_conversions(writer *w, const dpi_signature *s, bool of_outputs) {
  for (uint32_t i = 0, row = 0; i <= s->count; i++) {
    const dpi_argument *x = parameter_at(s, i);
    if (!(of_outputs ? x->is_output : x->is_input))
      continue;
    say(w, "  runtime_%s_limbs(a%u, %s, %s + %u, %u);\n", of_outputs ? "to" : "from", i,
        x->width == 64 && x->type < DPI_BITS ? "4" : arena_printf(w->arena, "sizeof *a%u", i),
        of_outputs ? "out" : "in", row, x->width);
    row += limb_count(x->width);
  }
}

static void put_scalar_import(writer *w, const dpi_signature *s, size_t index) {
  say(w, "static void call%zu(const uint32_t *in, uint32_t *out) {\n", index);
  for (uint32_t i = 0; i < s->count + s->result.is_output; i++) {
    const dpi_argument *x = parameter_at(s, i);
    say(w, "  %s a%u[%u] = {0};\n", dpi_type_in_c(x->type), i,
        x->type < DPI_BITS ? 1 : limb_count(x->width));
  }
  put_conversions(w, s, false);
  say(w, "  %sfunction%zu(", s->result.is_output ? arena_printf(w->arena, "*a%u = ", s->count) : "",
      index);
  for (uint32_t i = 0; i < s->count; i++)
    say(w, "%s%sa%u", i ? ", " : "", is_by_value(&s->arguments[i]) ? "*" : "", i);
  say(w, ");\n");
  if (dpi_rows(s, true))
    say(w, "  out = out ?: runtime.services->message(runtime.host, %u);\n", dpi_rows(s, true));
  put_conversions(w, s, true);
  say(w, "}\n");
}

static void put_export(writer *w, const dpi_signature *s, size_t index) {
  bool has_result = s->result.type != DPI_VOID;
  put_prototype(w, s, arena_printf(w->arena, "function%zu", index));
  say(w, " {\n  %s result = 0;\n  runtime_export(%zu, (void *[]){",
      has_result ? dpi_type_in_c(s->result.type) : "int", index);
  for (uint32_t i = 0; i < s->count; i++)
    say(w, "(void *)%sa%u, ", is_by_value(&s->arguments[i]) ? "&" : "", i);
  say(w, "&result});\n%s}\n", has_result ? "  return result;\n" : "");
}

static void put_function(writer *w, const dpi_function *f, size_t index) {
  dpi_signature s = signature_of(w, f);
  bool defines = f->scope != NO_INDEX && is_first(w->design, f);
  say(w, "\nstatic const parameter parameters%zu[] = {\n", index);
  for (uint32_t i = 0; i <= s.count; i++)
    put_parameter(w, parameter_at(&s, i));
  say(w, "};\nenum { COUNT%zu = %u };\n", index, s.count + s.result.is_output);
  if (f->is_called || defines)
    put_declaration(w, f, &s, index);
  if (f->is_called)
    (has_only_scalars(&s) ? put_scalar_import : put_import)(w, &s, index);
  if (defines)
    put_export(w, &s, index);
}

/* The runtime has a harness's imports, and its model calls the exports by their indexes. */
static void put_harness_function(writer *w, const dpi_function *f, size_t index) {
  say(w, "static void call%zu(const uint32_t *in, uint32_t *out) {\n", index);
  if (strcmp(f->name, HARNESS_MAIN) == 0)
    say(w, "  harness_main(in, out);\n");
  else if (f->is_called)
    say(w, "  harness_written(%zu, in);\n", index);
  say(w, "}\n");
}

static void put_entry(writer *w, const dpi_function *f, size_t i) {
  dpi_signature s = signature_of(w, f);
  if (f->is_harness)
    say(w, "  {\"\", .scope = CODE_NO_SCOPE, .direct = call%zu},\n", i);
  else
    say(w, "  {\"%s\", parameters%zu, COUNT%zu, %uU, .%s = %s},\n", f->name, i, i, f->scope,
        has_only_scalars(&s) ? "direct" : "call",
        f->is_called ? arena_printf(w->arena, "call%zu", i) : "0");
}

/* Under a harness, a scope's name starts with the model's. */
static void put_scopes(writer *w) {
  const design *d = w->design;
  uint32_t export = design_harness_function(d, HARNESS_SET_TIME);
  const char *const *model =
      export == NO_INDEX ? NULL : &d->dpi_scopes[d->dpi_functions[export].scope];
  array_each (name, d->dpi_scopes) {
    bool is_inside = model && name != model && **model;
    say(w, "%s,\n", quote(w, is_inside ? arena_printf(w->arena, "%s.%s", *model, *name) : *name));
  }
}

const char *glue_source(arena *a, const design *d, const char *note) {
  writer w;
  begin(&w, a, d, NULL);
  say(&w, "#include \"runtime/runtime.h\"\n");
  array_each (f, d->dpi_functions)
    (f->is_harness ? put_harness_function : put_function)(&w, f, (size_t)(f - d->dpi_functions));
  say(&w, "\nstatic const function functions[] = {\n");
  array_each (f, d->dpi_functions)
    put_entry(&w, f, (size_t)(f - d->dpi_functions));
  say(&w, "  {0}};\nstatic const char *const scopes[] = {\n");
  put_scopes(&w);
  say(&w, "0};\nconst design_facts runtime_design = {functions, %zu, scopes, %zu, %d, %d};\n",
      arrlenu(d->dpi_functions), arrlenu(d->dpi_scopes), d->netlist->time_unit,
      d->netlist->time_precision);
  say(&w,
      "__attribute__((used, retain, section(\"" IMAGE_SECTION "\"))) static const char note[] = ");
  say(&w, "%s", quote(&w, note));
  say(&w, ";\n");
  return arena_take_stream(a, w.stream, &w.text);
}
