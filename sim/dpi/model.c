#include "sim/dpi/model.h"

#include <ctype.h>
#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/dpi/writer.h"

/* ---- Types ---- */

static const char *element_type(const writer *w, const harness_member *m) {
  return m->is_real       ? "double"
         : m->width <= 8  ? "CData"
         : m->width <= 16 ? "SData"
         : m->width <= 32 ? "IData"
         : m->width <= 64 ? "QData"
                          : arena_printf(w->arena, "VlWide<%u>", limb_count(m->width));
}

static const char *array_type(const writer *w, const harness_member *m, const char *sizes) {
  char *rest = NULL;
  unsigned long long count = sizes ? strtoull(sizes, &rest, 10) : 0;
  return count ? arena_printf(w->arena, "%s<%s, %llu>",
                              m->kind == MEMBER_MEMORY ? "TaroMemory" : "VlUnpacked",
                              array_type(w, m, rest), count)
               : element_type(w, m);
}

static uint32_t count_bits(const harness_member *m) {
  return m->width * (uint32_t)member_elements(m);
}

/* The harness may assign these, so the model keeps what they were. */
static bool is_watched(const harness_member *m) {
  return m->kind == MEMBER_SIGNAL || m->kind == MEMBER_VARIABLE || m->use == MEMBER_ASSIGNED;
}

/* ---- The header ---- */

/* `path` is empty for the root, or like "top->core->". */
static const char *class_name(const writer *w, const char *path) {
  char *name = arena_printf(w->arena, "%s_%s", w->prefix, *path ? path : "__024root->");
  for (char *arrow; (arrow = strstr(name, "->"));)
    arrow[0] = arrow[1] = arrow[2] ? '_' : '\0';
  return name;
}

/* The path of the instance in `path` that holds the member, unless an earlier member has it. */
static const char *new_instance(const writer *w, const char *path, const harness_member *m) {
  const char *arrow = strstr(text_after(m->path, path) ?: "", "->");
  const char *inner = arrow ? arena_copy(w->arena, m->path, (size_t)(arrow + 2 - m->path)) : NULL;
  while (inner && m-- > w->design->members)
    if (starts_with(m->path, inner))
      return NULL;
  return inner;
}

static void put_field(writer *w, const harness_member *m, const char *name) {
  if (!m->value) {
    say(w, "  %s %s{};\n", array_type(w, m, m->sizes), name);
    return;
  }
  union {
    uint64_t bits;
    double real;
  } value = {strtoull(m->value, NULL, 16)};
  say(w, "  static constexpr %s %s = %s;\n", element_type(w, m), name,
      m->is_real ? arena_printf(w->arena, "%.17g", value.real)
                 : arena_printf(w->arena, "0x%sULL", m->value));
}

static void put_class(writer *w, const char *path) {
  const char *inner;
  array_each (m, w->design->members)
    if ((inner = new_instance(w, path, m)))
      put_class(w, inner);
  say(w, "\nclass %s {\npublic:\n", class_name(w, path));
  array_each (m, w->design->members) {
    const char *name = text_after(m->path, path);
    if (name && !strchr(name, '>'))
      put_field(w, m, name);
    if (!name || !(inner = new_instance(w, path, m)))
      continue;
    name = arena_copy(w->arena, name, strcspn(name, "-"));
    say(w, "  %s taro_%s;\n  %s *const %s = &taro_%s;\n", class_name(w, inner), name,
        class_name(w, inner), name, name);
  }
  say(w, "};\n");
}

const char *model_guard(arena *a, const char *header) {
  char *name = arena_strdup(a, basename(header));
  for (char *c = name; *c; c++)
    *c = (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_');
  return arena_printf(a, "#define VERILATED_%s_\n", name);
}

const char *model_header(arena *a, const design *d, const char *prefix) {
  writer w;
  begin(&w, a, d, prefix);
  const char *root = class_name(&w, "");
  say(&w, "#pragma once\n#include \"verilated.h\"\n#include \"taro_model.h\"\n");
  say(&w, "%s", model_guard(a, arena_printf(a, "%s.h", prefix)));
  put_class(&w, "");
  say(&w, "\nclass %s : public TaroModel, public %s {\npublic:\n", prefix, root);
  say(&w, "  %s *const rootp = this;\n", root);
  say(&w, "  explicit %s(VerilatedContext *context, const char *name = \"TOP\");\n", prefix);
  say(&w, "  explicit %s(const char *name = \"TOP\") : %s(nullptr, name) {}\n", prefix, prefix);
  say(&w, "  ~%s() override;\n  void eval() { eval_step(); }\n  void eval_step();\n", prefix);
  say(&w, "  const char *modelName() const override { return \"%s\"; }\n\n", prefix);
  say(&w, "  void taro_give();\n  void taro_take(const uint32_t *seen, bool only_variables);\n");
  say(&w, "  void taro_check_inputs(uint32_t function);\n  void taro_witness_ports();\n");
  array_each (m, d->members)
    if (is_watched(m) || m->readers)
      say(&w, "  %s taro_was%td{};\n", array_type(&w, m, m->sizes), m - d->members);
  say(&w, "};\n");
  return arena_take_stream(a, w.stream, &w.text);
}

/* ---- The source ---- */

/* A call of taro_pack or taro_unpack. */
static void put_move(writer *w, const char *verb, const char *limbs, uint32_t lsb,
                     const harness_member *m) {
  say(w, "  taro_%s<%s, %u, %u>(%s, %u, &root.%s);\n", verb, element_type(w, m), m->width,
      (uint32_t)member_elements(m), limbs, lsb, m->path);
}

static void begin_method(writer *w, const char *heading) {
  say(w, "\nvoid %s::%s {\n  %s &root = *this;\n", w->prefix, heading, class_name(w, ""));
}

static void put_give(writer *w) {
  begin_method(w, "taro_give()");
  array_each (m, w->design->members) {
    ptrdiff_t i = m - w->design->members;
    if (m->kind == MEMBER_MEMORY)
      say(w, "  taro_memory_give(&root.%s.taro);\n", m->path);
    if (m->kind == MEMBER_SIGNAL)
      say(w, "  if (taro_changes(taro_was%td, root.%s))\n    taro_refuse_write(\"%s\");\n", i,
          m->path, m->path);
    if (m->use == MEMBER_ASSIGNED && m->is_logic)
      say(w, "  root.%s = taro_was%td;\n", m->path, i);
    if (!member_is_written(m))
      continue;
    say(w, "  if (taro_changes(taro_was%td, root.%s) || taro_gives_all()) {\n", i, m->path);
    say(w, "  uint32_t limbs[%u + 1] = {};\n", limb_count(count_bits(m)));
    put_move(w, "pack", "limbs", 0, m);
    say(w, "  taro_export(%u, limbs, %u, 0);\n  }\n", m->function, limb_count(count_bits(m)));
  }
  say(w, "}\n");
}

/* What a DPI import has assigned would arrive an eval late, or be lost. */
static void put_import_check(writer *w) {
  array_each (m, w->design->members) {
    if (m->kind == MEMBER_MEMORY)
      say(w, "  taro_memory_check(&root.%s.taro);\n", m->path);
    if (is_watched(m) && m->kind != MEMBER_OUTPUT)
      say(w, "  if (taro_changes(taro_was%td, root.%s))\n    taro_refuse_import(\"%s\");\n",
          m - w->design->members, m->path, m->path);
  }
}

static void put_input_check(writer *w) {
  begin_method(w, "taro_check_inputs(uint32_t function)");
  array_each (m, w->design->members) {
    if (!m->readers)
      continue;
    say(w, "  if (taro_differs(taro_was%td, root.%s) && (false", m - w->design->members, m->path);
    for (char *rest = (char *)m->readers; isdigit((unsigned char)*rest); rest += *rest == ' ')
      say(w, " || function == %lu", strtoul(rest, &rest, 10));
    say(w, "))\n    taro_refuse_input(\"%s\", function);\n", m->path);
  }
  say(w, "}\n");
}

/* Returns the bit after the members. */
static uint32_t put_take(writer *w) {
  begin_method(w, "taro_take(const uint32_t *seen, bool only_variables)");
  uint32_t lsb = 0;
  for (int variables = 1; variables >= 0; variables--) {
    lsb = HARNESS_FINISH_BITS;
    array_each (m, w->design->members) {
      bool is_due = member_is_observed(m) && member_is_stored(m) == variables;
      if (is_due)
        put_move(w, "unpack", "seen", lsb, m);
      if (is_due && is_watched(m))
        say(w, "  taro_was%td = root.%s;\n", m - w->design->members, m->path);
      lsb += member_is_observed(m) ? count_bits(m) : 0;
    }
    say(w, variables ? "  if (only_variables)\n    return;\n" : "}\n");
  }
  return lsb;
}

const char *model_witnessed_ports(arena *a, const design *d) {
  writer w;
  begin(&w, a, d, NULL);
  say(&w, "const taro_witnessed_port ports[] = {\n");
  array_each (m, d->members)
    if (member_is_port(m))
      say(&w, "  {&this->%s, sizeof this->%s},\n", m->path, m->path);
  say(&w, "  {}};\n");
  return arena_take_stream(a, w.stream, &w.text);
}

/* Returns the bits of the input ports. */
static uint32_t put_eval(writer *w) {
  begin_method(w, "eval_step()");
  say(w, "  uint32_t inputs[INPUT_ROWS + 1] = {};\n  taro_give();\n");
  uint32_t lsb = 0;
  array_each (m, w->design->members) {
    if (m->kind == MEMBER_ECHO)
      say(w, "  root.%s = root.%s;\n", m->path, strrchr(m->path, '>') + 1);
    if (m->kind != MEMBER_INPUT)
      continue;
    put_move(w, "pack", "inputs", lsb, m);
    if (m->readers)
      say(w, "  taro_was%td = root.%s;\n", m - w->design->members, m->path);
    lsb += count_bits(m);
  }
  say(w, "  if (taro_own_witness)\n    taro_own_witness->begun++;\n");
  say(w, "  if (const uint32_t *seen = taro_eval(inputs, contextp()->time())) {\n");
  put_import_check(w);
  say(w, "    taro_take(seen, false);\n    taro_after_eval(seen);\n  }\n");
  say(w, "  if (taro_own_witness)\n    taro_witness_ports();\n}\n");
  say(w, "\n__attribute__((noinline, cold)) void %s::taro_witness_ports() {\n  %s", w->prefix,
      model_witnessed_ports(w->arena, w->design));
  say(w, "  taro_witness_eval(taro_own_witness, contextp()->time(), ports);\n}\n");
  return lsb;
}

static void put_life(writer *w) {
  const char *prefix = w->prefix;
  say(w, "\n%s::%s(VerilatedContext *context, const char *name) : TaroModel(context, name) {\n",
      prefix, prefix);
  array_each (m, w->design->members)
    if (m->kind == MEMBER_MEMORY)
      say(w, "  rootp->%s.taro_begin(\"%s\", %u, %u, %s);\n", m->path, m->path, m->width,
          m->function,
          m->use == MEMBER_KEPT   ? "TARO_KEPT"
          : m->use == MEMBER_LENT ? "TARO_LENT"
                                  : "TARO_INDEXED");
  say(w, "}\n%s::~%s() { taro_model_end(); }\n", prefix, prefix);
  say(w, "void taro_model_give(void *model, uint32_t function) {\n");
  say(w, "  taro_own<%s>(model).taro_check_inputs(function);\n", prefix);
  say(w, "  taro_own<%s>(model).taro_give();\n}\n", prefix);
  say(w, "void taro_model_look(void *model, const uint32_t *seen) {\n");
  say(w, "  taro_own<%s>(model).taro_take(seen, true);\n", prefix);
  say(w, "  TaroModel::taro_after_eval(seen);\n}\n");
}

static const dpi_argument *eval_arguments(const writer *w) {
  const design *d = w->design;
  return signature_of(w, &d->dpi_functions[design_harness_function(d, HARNESS_EVAL)]).arguments;
}

static void put_facts(writer *w, uint32_t port_bits, uint32_t members_end) {
  const design *d = w->design;
  uint32_t observed_bits = eval_arguments(w)->width;
  const dpi_function *set_time = &d->dpi_functions[design_harness_function(d, HARNESS_SET_TIME)];
  say(w, "\nstatic const taro_place finishes[] = {\n");
  array_each (e, d->netlist->effects)
    if (e->kind == EFFECT_FINISH)
      say(w, "  {%s, %u},\n", quote(w, e->at.file ?: ""), e->at.line);
  say(w, "  {}};\nstatic const taro_input inputs[] = {\n");
  uint32_t lsb = 0;
  array_each (input, d->netlist->inputs) {
    say(w, "  {%s, %u, %u},\n", quote(w, input->name), lsb, input->width);
    lsb += input->width;
  }
  say(w, "  {}};\nuint32_t taro_rows[TARO_ROW_SETS * INPUT_ROWS] = {};\n");
  say(w,
      "const taro_model_facts taro_facts = {%s, sizeof(%s), %u, INPUT_ROWS, %u, %u, %uU, %uU, %uU, "
      "finishes, inputs};\n",
      quote(w, d->dpi_scopes[set_time->scope]), w->prefix, port_bits, limb_count(observed_bits),
      observed_bits > members_end ? members_end : 0, design_harness_function(d, HARNESS_SET_TIME),
      design_harness_function(d, HARNESS_FINAL), design_harness_function(d, HARNESS_LOOK));
}

const char *model_source(arena *a, const design *d, const char *prefix) {
  writer w;
  begin(&w, a, d, prefix);
  say(&w, "#include \"%s.h\"\n\nenum { INPUT_ROWS = %u };\n", prefix,
      limb_count(eval_arguments(&w)[1].width));
  put_give(&w);
  put_input_check(&w);
  uint32_t members_end = put_take(&w), port_bits = put_eval(&w);
  put_life(&w);
  put_facts(&w, port_bits, members_end);
  return arena_take_stream(a, w.stream, &w.text);
}

void model_digest(const design *d, digest *sum) {
  array_each (m, d->members) {
    digest_add(sum, m->path);
    digest_add(sum, m->sizes ?: "");
    digest_add(sum, m->value ?: "");
    digest_add(sum, m->readers ?: "");
    digest_add_bytes(sum,
                     (uint32_t[]){m->kind, m->is_real, m->width, m->function, m->use, m->is_logic},
                     6 * sizeof(uint32_t));
  }
  if (!design_has_harness(d))
    return;
  array_each (e, d->netlist->effects)
    if (e->kind == EFFECT_FINISH) {
      digest_add(sum, e->at.file ?: "");
      digest_add_bytes(sum, &e->at.line, sizeof e->at.line);
    }
}
