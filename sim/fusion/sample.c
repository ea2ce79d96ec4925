#include "sim/fusion/sample.h"

#include "sim/netlist/build.h"

enum { CLOCK, DATA, INPUT_COUNT };
enum { BEFORE, SUM };
enum { WIDTH = 8 };

/*   always @(posedge clk) begin
 *     sum <= sum + ram[data];
 *     ram[sum] <= data;
 *   end
 *
 * In sliced form the sum is gates and the memory's ports are word tasks. */
static netlist *build_design(void) {
  netlist *n = netlist_create();
  arrput(n->inputs, ((input_port){.name = "clk", .width = 1}));
  arrput(n->inputs, ((input_port){.name = "data", .width = WIDTH}));
  arrput(n->states, ((state){.name = "before", .width = 1}));
  arrput(n->states, ((state){.name = "sum", .width = WIDTH}));
  arrput(n->memories, ((memory){.name = "ram", .width = WIDTH, .depth = 1 << WIDTH}));
  node_id clock = netlist_add_leaf(n, OP_INPUT, CLOCK);
  node_id data = netlist_add_leaf(n, OP_INPUT, DATA);
  node_id sum = netlist_add_leaf(n, OP_STATE, SUM);
  node_id rising =
      netlist_add_and(n, clock, netlist_add_not(n, netlist_add_leaf(n, OP_STATE, BEFORE)));
  node_id next = netlist_add_binary(n, OP_ADD, sum, netlist_add_read(n, 0, data));
  arrput(n->updates, ((update){.region = REGION_NBA, BEFORE, netlist_add_ones(n, 1), clock}));
  arrput(n->updates, ((update){.region = REGION_NBA, SUM, rising, next}));
  arrput(n->writes,
         ((memory_write){.region = REGION_NBA, 0, rising, sum, data, netlist_add_ones(n, WIDTH)}));
  arrput(n->outputs, ((output_port){.name = "sum", .value = sum}));
  return n;
}

kernel_source sample_generate(kernel_target target, kernel_form form, taro_error *error) {
  netlist *n = build_design();
  const drive drives[INPUT_COUNT] = {
      [CLOCK] = {.kind = DRIVE_CLOCK}, [DATA] = {.kind = DRIVE_RANDOM}};
  const waveform clock = {.first = 1, .high = 1, .low = 1};
  const binding b = {.drives = drives, .clocks = &clock, .clock_count = 1, .cycle = CYCLE_CLOCK};
  plan *p = source_plan(&(backend_request){n, &b, .form = form}, target, error);
  kernel_source source = p ? source_generate(p, target) : (kernel_source){0};
  plan_destroy(p);
  netlist_destroy(n);
  return source;
}
