/* Wraps a model that was built with --trace, and dumps it after each time step.
 *
 * If the commands give a `file` with the empty name, the VCD goes to standard output, in place of
 * the answers. */
#ifndef TARO_VERILATOR_HARNESS_TRACE_H
#define TARO_VERILATOR_HARNESS_TRACE_H

#include <fcntl.h>
#include <unistd.h>

#include "sim/verilator/harness/lane.h"
#include "verilated_vcd_c.h"

struct StandardOutput final : VerilatedVcdFile {
  bool open(const std::string &) override {
    descriptor = dup(STDOUT_FILENO);
    return dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0;
  }
  void close() override {
    ::close(descriptor);
  }
  ssize_t write(const char *bytes, ssize_t size) override {
    return ::write(descriptor, bytes, size);
  }
  int descriptor = -1;
};

struct TracedDut final : Dut {
  TracedDut(std::unique_ptr<Dut> untraced, VerilatedContext *lane_context)
      : Dut{*untraced}, inner{std::move(untraced)}, context{lane_context} {
    static_cast<DutOf<Vmodel> &>(*inner).model.trace(&vcd, 0);
    vcd.open("standard output");
  }
  void eval() override {
    inner->eval();
    vcd.dump(context->time());
  }
  void final() override {
    inner->final();
  }
  uint64_t wake() override {
    return inner->wake();
  }
  std::unique_ptr<Dut> inner;
  VerilatedContext *context;
  StandardOutput output;
  VerilatedVcdC vcd{&output};
};

inline std::unique_ptr<Dut> with_trace(std::unique_ptr<Dut> dut, VerilatedContext *context) {
  context->traceEverOn(true);
  if (!harness::Lane::current->setup.files.count(""))
    return dut;
  return std::make_unique<TracedDut>(std::move(dut), context);
}

#endif
