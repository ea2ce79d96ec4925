/* What the harness needs of a Verilated model. The generated glue defines make_dut, so that the
 * harness itself is compiled once for all designs. */
#ifndef TARO_VERILATOR_HARNESS_DUT_H
#define TARO_VERILATOR_HARNESS_DUT_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "verilated.h"

constexpr uint64_t NEVER = UINT64_MAX;

/* Where a port lies in the model: a little-endian number of 1, 2, or a multiple of 4 bytes. */
struct Port {
  template <class Value> Port(Value &value) : data{&value}, bytes{sizeof value} {}
  Port(void *place, size_t size) : data{place}, bytes{size} {}
  void *data;
  size_t bytes;
};

struct Dut {
  virtual ~Dut() = default;
  virtual void eval() = 0;
  virtual void final() = 0;
  virtual uint64_t wake() = 0; /* the next tick at which a delay ends, or NEVER */
  bool timed = false;          /* whether it has any delay */
  std::vector<Port> inputs;    /* in the netlist's order, less the clocks that the design makes */
  std::vector<Port> outputs;
};

/* The instance has no name, so that %m starts at the top module. */
template <class Model> struct DutOf final : Dut {
  explicit DutOf(VerilatedContext *context) : model{context, ""} {}
  void eval() override {
    model.eval();
  }
  void final() override {
    model.final();
  }
  uint64_t wake() override {
    return model.eventsPending() ? model.nextTimeSlot() : NEVER;
  }
  Model model;
};

std::unique_ptr<Dut> make_dut(VerilatedContext *context);

/* What $random, $urandom and $urandom_range become: see sim/verilator/draws.h. */
uint32_t taro_draw(uint32_t site);
uint32_t taro_draw_range(uint32_t site, uint32_t first, uint32_t second = 0);

#endif
