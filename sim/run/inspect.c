/* Describes a simulation without running it. */
#include <inttypes.h>

#include "sim/fusion/source.h"
#include "sim/run/backends.h"

static const char *drive_name(const drive *d) {
  static const char *const names[] = {
      [DRIVE_RANDOM] = "random", [DRIVE_CONSTANT] = "held", [DRIVE_SEED] = "the seed",
      [DRIVE_RESET] = "a reset", [DRIVE_CLOCK] = "a clock", [DRIVE_STREAM] = "from the testbench"};
  return names[d->kind];
}

static void print_ports(const taro_sim *sim, FILE *stream) {
  const netlist *n = sim->bound.design->netlist;
  array_each (input, n->inputs) {
    fprintf(stream, "input: %s[%u], %s\n", input->name, input->width,
            drive_name(&sim->bound.binding.drives[input - n->inputs]));
  }
  array_each (output, n->outputs) {
    fprintf(stream, "output: %s[%u]\n", output->name, netlist_width(n, output->value));
  }
}

static void print_design(const taro_sim *sim, FILE *stream) {
  const netlist *n = sim->bound.design->netlist;
  char hash[33];
  design_hash(sim->bound.design, hash);
  fprintf(stream, "design: %s, hash %s\n", sim->bound.design->top, hash);
  print_ports(sim, stream);
  uint64_t bits = 0;
  array_each (s, n->states) {
    bits += s->width;
  }
  fprintf(stream, "netlist: %u nodes, %u effects, %u named signals\n", array_count(n->nodes) - 1,
          array_count(n->effects), array_count(n->signals));
  fprintf(stream, "state: %" PRIu64 " bits in %u variables\n", bits, array_count(n->states));
  array_each (m, n->memories) {
    fprintf(stream, "memory: %s, %" PRIu64 " words of %u bits\n", m->name, m->depth, m->width);
  }
}

bool taro_sim_inspect(taro_sim *sim, bool for_gpu, const taro_inspection *streams,
                      taro_error *error) {
  if (!simulation_prepare(sim, error))
    return false;
  if (streams->summary)
    print_design(sim, streams->summary);
  backend_request request = backends_request(sim);
  request.processors = for_gpu ? 0 : request.processors;
  kernel_target target = for_gpu ? TARGET_GPU : TARGET_CPU;
  plan *p = source_plan(&request, target, error);
  if (!p)
    return false;
  if (streams->summary)
    plan_print_summary(p, streams->summary);
  if (streams->schedule)
    plan_print(p, streams->schedule);
  if (streams->dot)
    plan_print_dot(p, streams->dot);
  if (streams->source) {
    kernel_source source = source_generate(p, target);
    fputs(source.text, streams->source);
    pieces_free(&source);
  }
  plan_destroy(p);
  return true;
}
