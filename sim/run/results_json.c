/* Writes results.json, a lane to a line. */
#include <inttypes.h>

#include "sim/base/file.h"
#include "sim/run/json_text.h"
#include "sim/run/results.h"

static void put_outputs(FILE *stream, const netlist *n, const uint32_t *limbs) {
  array_each (output, n->outputs) {
    uint32_t width = netlist_width(n, output->value);
    fputs(output == n->outputs ? "" : ", ", stream);
    json_put_string(stream, output->name);
    fputs(": \"", stream);
    for (uint32_t digit = (width + 3) / 4; digit-- > 0;)
      putc_unlocked("0123456789abcdef"[limbs[digit / 8] >> digit % 8 * 4 & 15], stream);
    putc_unlocked('"', stream);
    limbs += limb_count(width);
  }
}

static void put_lane(FILE *stream, const netlist *n, const taro_lane *lane) {
  fputs("  {\"test\": ", stream);
  json_put_string(stream, lane->test);
  fprintf(stream, ", \"seed\": %" PRIu64 ", \"status\": \"%s\", ", lane->seed,
          taro_verdict_name(lane->verdict));
  if (lane->message) {
    fputs("\"message\": ", stream);
    json_put_string(stream, lane->message);
    fputs(", ", stream);
  }
  fprintf(stream, "\"cycles\": %" PRIu64 ", \"outputs\": {", lane->cycles);
  put_outputs(stream, n, lane->outputs);
  fprintf(stream, "}, \"signature\": \"%016" PRIx64 "\"}", lane->signature);
}

static void put_head(FILE *stream, const taro_summary *summary, const taro_sim *sim) {
  char hash[33];
  design_hash(sim->design, hash);
  fprintf(stream,
          "{\"format\": 1, \"design_hash\": \"%s\", \"shard\": [0, 1], \"complete\": true, "
          "\"backend\": \"%s\",\n",
          hash, sim->facts.backend);
  fprintf(stream,
          " \"seconds\": {\"compile\": %.6f, \"start\": %.6f, \"prepare\": %.6f, "
          "\"simulate\": %.6f, \"waves\": %.6f},\n",
          sim->facts.compile_seconds, sim->facts.start_seconds, summary->prepare_seconds,
          summary->simulate_seconds, summary->wave_seconds);
  fprintf(stream, " \"lane_cycles_per_second\": %.6g,\n",
          (double)summary->lane_cycles / summary->simulate_seconds);
  fprintf(stream,
          " \"schedule\": {\"threads\": %u, \"batch\": %u, \"batches\": %u, \"window\": %u, "
          "\"ring\": %u, \"bound\": \"%s\",\n  \"seconds\": {",
          sim->facts.threads, summary->batch, summary->batches, summary->window, summary->ring,
          taro_phase_name(summary->bound));
  for (int phase = 0; phase < TARO_PHASE_COUNT; phase++)
    fprintf(stream, "%s\"%s\": %.6f", phase ? ", " : "", taro_phase_name((taro_phase)phase),
            summary->phase_seconds[phase]);
  fputs("}},\n", stream);
}

bool results_write_json(const taro_results *results, const taro_sim *sim, const char *path,
                        taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  put_head(draft.stream, &results->summary, sim);
  fputs(" \"lanes\": [", draft.stream);
  for (uint64_t i = 0; i < results->summary.lanes && !ferror(draft.stream); i++) {
    taro_lane lane = taro_results_lane(results, i);
    fputs(i ? ",\n" : "\n", draft.stream);
    put_lane(draft.stream, sim->netlist, &lane);
  }
  fputs("\n ]}\n", draft.stream);
  return file_commit(&draft, error);
}
