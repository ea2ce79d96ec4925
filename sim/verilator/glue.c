/* The few lines of C++ that tie a model's ports to the harness. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/verilator/build.h"

/* A Verilog name as Verilator spells it in C++. */
static const char *member_name(arena *a, const char *name, const char *header) {
  char *spelled = arena_alloc(a, 5 * strlen(name) + 1), *end = spelled;
  for (const char *c = name; *c; c++) {
    if (c[0] == '_' && c[1] == '_') {
      end = stpcpy(end, "___05F");
      c++;
    } else if (*c == '_' || (c == name ? isalpha((uint8_t)*c) : isalnum((uint8_t)*c))) {
      *end++ = *c;
    } else {
      end += sprintf(end, "__0%02x", (uint8_t)*c);
    }
  }
  /* It has a long list of words that C++ or its libraries reserve; the header shows the outcome. */
  bool reserved = strstr(header, arena_printf(a, "&__SYM__%s,", spelled)) ||
                  strstr(header, arena_printf(a, "&__SYM__%s;", spelled));
  return reserved ? arena_printf(a, "__SYM__%s", spelled) : spelled;
}

static void write_port(FILE *out, arena *a, const char *list, const char *name, uint32_t width,
                       const char *header) {
  fprintf(out, "  dut->%s.emplace_back(model.%s, %u);\n", list, member_name(a, name, header),
          width);
}

const char *build_glue(arena *a, const model_recipe *recipe, const char *header, bool timed) {
  const netlist *n = recipe->design->netlist;
  char *text = NULL;
  size_t size = 0;
  FILE *out = memory_checked(open_memstream(&text, &size));
  fprintf(out,
          "#include \"Vmodel.h\"\n%s%s"
          "std::unique_ptr<Dut> make_dut(VerilatedContext *context) {\n"
          "  std::unique_ptr<Dut> dut = std::make_unique<DutOf<Vmodel>>(context);\n"
          "  Vmodel &model = static_cast<DutOf<Vmodel> &>(*dut).model;\n",
          recipe->traced ? "#include \"sim/verilator/harness/trace.h\"\n" : "",
          recipe->tested ? "#include \"sim/verilator/harness/test.h\"\n" : "");
  array_each (input, n->inputs) {
    if (!input->generated)
      write_port(out, a, "inputs", input->name, input->width, header);
  }
  array_each (output, n->outputs) {
    write_port(out, a, "outputs", output->name, netlist_width(n, output->value), header);
  }
  fprintf(out, "  dut->timed = %s;\n%s%s  return dut;\n}\n", timed ? "true" : "false",
          recipe->traced ? "  dut = with_trace(std::move(dut), context);\n" : "",
          recipe->tested
              ? "  dut = std::make_unique<harness::TestedDut>(std::move(dut), context);\n"
              : "");
  return arena_take_stream(a, out, &text);
}

/* Verilator notes the levels from which edges start, and then runs the initial blocks. The resets
 * are asserted between the two, so that they have an edge and time-zero code still sees them. */
const char *build_inclusion(arena *a, const char *name, bool asserts_resets) {
  if (!asserts_resets || strcmp(name, "Vmodel.cpp") != 0)
    return arena_printf(a, "#include \"%s\"\n", name);
  return "#define Vmodel___024root___eval_initial reset_and_run_initial\n"
         "#include \"Vmodel.cpp\"\n"
         "#undef Vmodel___024root___eval_initial\n"
         "void Vmodel___024root___eval_initial(Vmodel___024root *);\n"
         "void reset_and_run_initial(Vmodel___024root *root) {\n"
         "  taro_assert_resets();\n"
         "  Vmodel___024root___eval_initial(root);\n"
         "}\n";
}
