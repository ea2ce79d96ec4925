/* What the harness needs of a Verilated model. The generated glue defines make_dut, so that the
 * harness itself is compiled once for all designs. */
#ifndef TARO_VERILATOR_HARNESS_DUT_H
#define TARO_VERILATOR_HARNESS_DUT_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/netlist/mix.h"
#include "verilated.h"
#include "verilated_covergroup.h"

constexpr uint64_t NEVER = UINT64_MAX;

/* A port of the model, seen as the netlist sees it: one vector in 32-bit limbs, in which the
 * elements of an unpacked array lie side by side. */
class Port {
public:
  template <class Value>
  Port(Value &value, uint32_t port_width)
      : data{reinterpret_cast<uint8_t *>(&value)}, width{port_width},
        element_bytes{bytes_of_element(&value)}, element_width{static_cast<uint32_t>(
                                                     width / (sizeof value / element_bytes))} {}

  uint32_t load(uint32_t limb) const {
    uint32_t value = 0;
    if (element_width != width) {
      for (uint32_t bit = 0; bit < limb_width(limb); bit++)
        value |= (*byte_of(32 * limb + bit) >> shift_of(32 * limb + bit) & 1U) << bit;
    } else if (element_bytes == 1) {
      value = *data;
    } else if (element_bytes == 2) {
      std::memcpy(&value, data, 2);
    } else {
      std::memcpy(&value, data + 4 * limb, 4);
    }
    return value;
  }

  /* Bits above the port's width are ignored. */
  void store(uint32_t limb, uint32_t value) const {
    value &= ~0U >> (32 - limb_width(limb));
    if (element_width != width) {
      for (uint32_t bit = 0; bit < limb_width(limb); bit++) {
        uint8_t &byte = *byte_of(32 * limb + bit);
        const uint32_t shift = shift_of(32 * limb + bit);
        byte = (byte & ~(1U << shift)) | (value >> bit & 1U) << shift;
      }
    } else if (element_bytes == 1) {
      *data = value;
    } else if (element_bytes == 2) {
      std::memcpy(data, &value, 2);
    } else {
      std::memcpy(data + 4 * limb, &value, 4);
    }
  }

  uint8_t *const data; /* little-endian elements of 1, 2, or a multiple of 4 bytes */
  const uint32_t width;

private:
  template <class Value> static size_t bytes_of_element(const Value *) {
    static_assert(std::is_arithmetic_v<Value>, "a port is a vector, a real or an array of them");
    return sizeof(Value);
  }
  template <size_t Words> static size_t bytes_of_element(const VlWide<Words> *) {
    return sizeof(VlWide<Words>);
  }
  template <class Value, size_t Depth>
  static size_t bytes_of_element(const VlUnpacked<Value, Depth> *) {
    return bytes_of_element(static_cast<const Value *>(nullptr));
  }

  uint32_t limb_width(uint32_t limb) const {
    return std::min(32U, width - 32 * limb);
  }
  uint32_t shift_of(uint32_t bit) const {
    return bit % element_width % 8;
  }
  uint8_t *byte_of(uint32_t bit) const {
    return data + bit / element_width * element_bytes + bit % element_width / 8;
  }

  const size_t element_bytes;
  const uint32_t element_width;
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

/* Set while $strobe or $monitor has something for taro_print_postponed: see postponed.h. */
inline bool taro_has_postponed = false;
void taro_print_postponed();

/* The instance has no name, so that %m starts at the top module. */
template <class Model> struct DutOf final : Dut {
  explicit DutOf(VerilatedContext *context) : model{context, ""} {}
  void eval() override {
    model.eval();
    if (taro_has_postponed)
      taro_print_postponed();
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

/* See glue.c. */
void taro_assert_resets();

/* What the rewritten sources call: see sim/verilator/rules. */
uint32_t taro_draw(uint32_t site);
bool taro_has_reset();
void taro_finish();
uint32_t taro_postpone(uint32_t task, uint32_t place, uint32_t instance);
void taro_capture(uint32_t place, uint32_t instance, const std::string &values);
bool taro_solution(uint32_t site, const std::string &place);
void taro_next_value();
uint32_t taro_next_limb();
void taro_end_solution();
void taro_break_constraint(const std::string &place);
bool taro_begin(uint32_t site, bool yields); /* returns `yields` */

/* What the edited scheduler calls: see turns.h. */
inline bool taro_is_testing = false;
bool taro_is_beginning();
void taro_suspend(const void *frame);
void taro_wake(const void *frame, std::function<void()> resume);
bool taro_is_in_turn();
bool taro_sees_early_edge();
bool taro_has_ready();
void taro_begin_round();

/* get_inst_coverage() adds up the goals of its coverpoints. Making each count as one gives the
 * average that IEEE 1800 asks for. */
inline void taro_as_share(double &covered, double &total) {
  covered = total > 0 ? covered / total : 0;
  total = total > 0 ? 1 : 0;
}
#define coverageParts(covered, total) coverageParts(covered, total), taro_as_share(covered, total)

inline uint32_t taro_draw_range(uint32_t site, uint32_t first, uint32_t second = 0) {
  const uint32_t low = std::min(first, second);
  return low + taro_draw(site) % (uint64_t{std::max(first, second)} - low + 1);
}

inline uint32_t taro_draw_seeded(uint32_t seed) {
  return mix_draw(seed, 0, 0);
}

#endif
