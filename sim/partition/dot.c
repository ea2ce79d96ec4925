#include "sim/partition/dot.h"

#include "sim/base/array.h"

static void print_label(const char *name, FILE *stream) {
  for (const unsigned char *c = (const unsigned char *)name; c && *c; c++)
    if (*c == '"' || *c == '\\')
      fprintf(stream, "\\%c", *c);
    else
      fputc(*c < ' ' || *c > '~' || *c == '&' ? '_' : *c, stream);
}

void dot_print_critical_path(const path_stop *stops, const char *unit, FILE *stream) {
  fprintf(stream,
          "  subgraph cluster_critical {\n    label=\"critical path: %u %s\";\n"
          "    node [color=red];\n    edge [color=red];\n",
          stops ? stops[0].depth : 0, unit);
  for (uint32_t i = array_count(stops); i-- > 0;) {
    fprintf(stream, "    c%u [label=\"", i);
    print_label(stops[i].name, stream);
    fputs("\"];\n", stream);
    if (i > 0)
      fprintf(stream, "    c%u -> c%u [label=%u];\n", i, i - 1,
              stops[i - 1].depth - stops[i].depth);
  }
  fputs("  }\n", stream);
}
