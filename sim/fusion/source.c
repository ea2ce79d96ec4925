#include "sim/fusion/source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/base/embed.h"
#include "sim/fusion/emit.h"

EMBED(kernel_abi_text, "sim/fusion/kernel/abi.h");
EMBED(kernel_pages_text, "sim/fusion/kernel/pages.h");
EMBED(kernel_common_text, "sim/fusion/kernel/common.inc");
EMBED(kernel_advance_text, "sim/fusion/kernel/advance.inc");
EMBED(cpu_prelude_text, "sim/fusion/kernel/cpu_prelude.inc");
EMBED(cpu_frame_text, "sim/fusion/kernel/cpu_frame.inc");
EMBED(gpu_prelude_text, "sim/fusion/kernel/gpu_prelude.inc");
EMBED(gpu_frame_text, "sim/fusion/kernel/gpu_frame.inc");
EMBED(scalar_prelude_text, "sim/fusion/kernel/scalar_prelude.inc");
EMBED(scalar_frame_text, "sim/fusion/kernel/scalar_frame.inc");

static const char *const preludes[] = {cpu_prelude_text, gpu_prelude_text, scalar_prelude_text};
static const char *const frames[] = {cpu_frame_text, gpu_frame_text, scalar_frame_text};

plan *source_plan(const backend_request *request, kernel_target target, taro_error *error) {
  /* Above these sizes, the compilers' time grows much faster than the function does. On the GPU a
   * branch costs registers, and a warp of different stimuli can skip little of a whole cycle. */
  static const plan_limits defaults[] = {
      [TARGET_CPU] = {.fused_size = 6000,
                      .partition_size = 500,
                      .branch_cost = 24,
                      .cycle_branch_cost = 24},
      [TARGET_GPU] = {.fused_size = 12000,
                      .partition_size = 2000,
                      .branch_cost = 48,
                      .cycle_branch_cost = 1000},
      [TARGET_SCALAR] = {
          .fused_size = 500, .partition_size = 500, .branch_cost = 8, .cycle_branch_cost = 8}};
  plan_limits limits = defaults[target];
  if (request->partition_size)
    limits.fused_size = limits.partition_size = request->partition_size;

  limits.share_memories = request->binding->same_memories;
  step *s = step_build(request->netlist, request->binding, request->dense_words, error);
  return s ? plan_build(s, limits) : NULL;
}

char *source_generate(const plan *p, kernel_target target) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    abort();
  if (target == TARGET_GPU)
    fputs("#define PAGE_FUNCTION static __device__ inline\n", stream);
  fprintf(stream, "%s\n%s\n%s\n", kernel_pages_text, kernel_abi_text, preludes[target]);
  fprintf(stream, "#define ROWS ((size_t)%" PRIu64 ")\n", p->rows);
  fprintf(stream, "#define REPORT_ROWS %uU\n", p->report_rows);
  fprintf(stream, "#define RECORD_ROWS %uU\n", p->step->record_rows);
  fprintf(stream, "#define ROW_LIVE %d\n", ROW_REPORT + REPORT_ENDED);
  fprintf(stream, "#define ROW_DONE %d\n", ROW_REPORT + REPORT_DONE);
  fprintf(stream, "#define ROW_RECORDED %d\n\n", ROW_REPORT + REPORT_RECORDS);
  fprintf(stream, "%s\n", kernel_common_text);
  emit_paths(p, stream);
  fprintf(stream, "%s\n", kernel_advance_text);
  fputs(frames[target], stream);
  if (fclose(stream) != 0)
    abort();
  return text;
}
