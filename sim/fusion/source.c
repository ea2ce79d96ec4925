#include "sim/fusion/source.h"

#include <inttypes.h>
#include <sys/param.h>

#include "sim/backend/lane_layout.h"
#include "sim/base/embed.h"
#include "sim/fusion/emit.h"

EMBED(kernel_abi_text, "sim/backend/abi.h");
EMBED(kernel_pages_text, "sim/backend/pages.h");
EMBED(kernel_cursors_text, "sim/netlist/host/cursors.h");
EMBED(kernel_read_source_text, "sim/backend/read_source.h");
EMBED(kernel_scanner_text, "sim/netlist/host/scanner.h");
EMBED(kernel_reads_text, "sim/backend/reads.h");
EMBED(gpu_reads_text, "sim/fusion/kernel/gpu_reads.inc");
EMBED(kernel_bytecode_text, "sim/fusion/kernel/bytecode.h");
EMBED(kernel_common_text, "sim/fusion/kernel/common.inc");
EMBED(kernel_tile_text, "sim/fusion/kernel/tile.inc");
EMBED(cpu_prelude_text, "sim/fusion/kernel/cpu_prelude.inc");
EMBED(cpu_frame_text, "sim/fusion/kernel/cpu_frame.inc");
EMBED(cpu_word_text, "sim/fusion/kernel/cpu_word.inc");
EMBED(cpu_sliced_text, "sim/fusion/kernel/cpu_sliced.inc");
EMBED(gpu_prelude_text, "sim/fusion/kernel/gpu_prelude.inc");
EMBED(gpu_deadline_text, "sim/fusion/kernel/gpu_deadline.inc");
EMBED(gpu_frame_text, "sim/fusion/kernel/gpu_frame.inc");
EMBED(gpu_word_text, "sim/fusion/kernel/gpu_word.inc");
EMBED(gpu_task_memory_text, "sim/fusion/kernel/gpu_task_memory.inc");
EMBED(gpu_entries_text, "sim/fusion/kernel/gpu_entries.inc");
EMBED(gpu_meeting_text, "sim/fusion/kernel/gpu_meeting.inc");
EMBED(gpu_tile_text, "sim/fusion/kernel/gpu_tile.inc");
EMBED(gpu_flops_text, "sim/fusion/kernel/gpu_flops.inc");
EMBED(gpu_sliced_text, "sim/fusion/kernel/gpu_sliced.inc");
EMBED(scalar_prelude_text, "sim/fusion/kernel/scalar_prelude.inc");
EMBED(scalar_frame_text, "sim/fusion/kernel/scalar_frame.inc");

static const struct {
  const char *prelude, *frame, *word, *sliced;
} texts[] = {
    [TARGET_CPU] = {cpu_prelude_text, cpu_frame_text, cpu_word_text, cpu_sliced_text},
    [TARGET_GPU] = {gpu_prelude_text, gpu_frame_text, gpu_word_text, gpu_sliced_text},
    [TARGET_SCALAR] = {scalar_prelude_text, "", scalar_frame_text, NULL},
};

static uint64_t next_size(uint64_t size) {
  return size + (size & (size - 1) ? size / 3 : (size + 1) / 2);
}

/* Runs of about as many lanes share a plan: a processor gets 16 lanes times 1, 2, 3, 4, 6, 8, 12
 * and so on. */
static uint64_t round_lanes(uint64_t lanes, uint32_t processors) {
  enum { UNIT = 16, MOST_UNITS = 1024 };
  uint64_t units = 1;
  while (units < MOST_UNITS && units * UNIT * processors < lanes)
    units = next_size(units);
  return units * UNIT * processors;
}

/* Likewise: 1, 2, 3, 4, 6, 8, 12 and so on. */
static uint32_t round_spread(uint64_t lanes, uint32_t processors) {
  uint64_t room = lanes ? processors / ((lanes - 1) / GPU_TILE_LANES + 1) : 1;
  uint32_t spread = 1;
  while (next_size(spread) <= MIN(room, MOST_BLOCKS))
    spread = (uint32_t)next_size(spread);
  return spread;
}

form_request source_form_request(const backend_request *request, kernel_target target) {
  enum { H100_PROCESSORS = 132, H100_SLOT_BYTES = 227 << 10 };
  bool is_gpu = target == TARGET_GPU;
  uint32_t processors = request->processors ?: (is_gpu ? H100_PROCESSORS : 1);
  return (form_request){{target, processors, round_lanes(request->lanes, processors)},
                        request->slot_bytes ?: (is_gpu ? H100_SLOT_BYTES : 4 * MOST_SLOTS),
                        request->form,
                        request->tile_lanes,
                        request->partition_size,
                        MIN(request->tile_spread, processors),
                        is_gpu ? round_spread(request->lanes, processors) : 1};
}

plan *source_plan(const backend_request *request, kernel_target target, taro_error *error) {
  form_request wanted = source_form_request(request, target);
  step_limits limits = {request->dense_words, request->small_size};
  return form_plan(step_build(request->netlist, request->binding, limits), &wanted, error);
}

static void define_rows(const plan *p, FILE *stream) {
  fprintf(stream, "#define IS_SLICED %d\n", p->tiling != NULL);
  fprintf(stream, "#define ROWS ((size_t)%" PRIu64 ")\n", p->rows);
  fprintf(stream, "#define REPORT_ROWS %uU\n", p->report_rows);
  fprintf(stream, "#define RECORD_ROWS %uU\n", p->step->record_rows);
  fprintf(stream, "#define WRITES_PAGES %d\n", lane_layout_count_paged_writes(p->step) > 0);
  fprintf(stream, "#define ROW_LIVE %d\n", ROW_REPORT + REPORT_ENDED);
  fprintf(stream, "#define ROW_DONE %d\n", ROW_REPORT + REPORT_DONE);
  fprintf(stream, "#define ROW_RECORDED %d\n", ROW_REPORT + REPORT_RECORDS);
  lane_layout layout = lane_layout_of(p);
  fprintf(stream, "#define ROW_ASKS %u\n#define ROW_REPLY ((size_t)%" PRIu64 ")\n", layout.asks_row,
          layout.reply_row);
  fprintf(stream, "#define ROW_READ %u\n#define ROW_CURSORS ((size_t)%" PRIu64 ")\n",
          layout.read_row, layout.cursor_row);
  lane_layout_free(&layout);
  if (step_is_by_trigger(p->step))
    fprintf(stream, "#define ROW_CAUSES %u\n#define KEPT_CAUSES %d\n#define CAUSE_BITS %d\n",
            p->state_rows[step_find_state(p->step, ROLE_CAUSES, 0)], KEPT_CAUSES, CAUSE_BITS);
  fprintf(stream, "#define ROW_WINDOW %u\n",
          p->state_rows[step_find_state(p->step, ROLE_WINDOW, 0)]);
}

kernel_source source_generate(const plan *p, kernel_target target) {
  /* In actions. Compiling a piece of this size takes a few times as long as starting the
   * compiler. */
  static const uint32_t piece_sizes[] = {
      [TARGET_CPU] = 1500, [TARGET_GPU] = 1500, [TARGET_SCALAR] = 900};
  kernel_source source = {0};
  size_t size = 0;
  FILE *stream = memory_checked(open_memstream(&source.text, &size));
  if (target == TARGET_GPU)
    fputs("#define PAGE_FUNCTION static __device__ inline\n", stream);
  define_rows(p, stream);
  fprintf(stream, "\n%s\n%s\n%s\n%s\n", kernel_pages_text, kernel_abi_text, texts[target].prelude,
          kernel_common_text);
  bool serves_reads = target == TARGET_GPU && step_has_cursors(p->step);
  if (serves_reads)
    fprintf(stream, "%s\n%s\n%s\n%s\n%s\n", kernel_cursors_text, kernel_read_source_text,
            kernel_scanner_text, kernel_reads_text, gpu_reads_text);
  if (target == TARGET_GPU)
    fprintf(stream, "%s\n", gpu_deadline_text);
  if (p->tiling) {
    fprintf(stream, "%s\n%s\n", texts[target].frame,
            target == TARGET_GPU ? gpu_task_memory_text : "");
    emit_word_tasks(p, stream);
    fprintf(stream, "\n%s\n", kernel_bytecode_text);
    if (target == TARGET_GPU)
      fprintf(stream, "%s\n%s\n%s\n%s\n", gpu_entries_text, gpu_meeting_text, gpu_tile_text,
              gpu_flops_text);
    fprintf(stream, "%s\n%s", texts[target].sliced, kernel_tile_text);
  } else {
    source.starts = emit_variants(p, piece_sizes[target], serves_reads, stream);
    fprintf(stream, "%s\n%s", texts[target].frame, texts[target].word);
  }
  if (fclose(stream) != 0)
    memory_exhausted();
  return source;
}
