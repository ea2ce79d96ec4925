/* The outcomes of `randomize` in a lane's trail. The model must make the same calls at the same
 * ticks, and take all their values: see sim/verilator/rules/solutions.c. */
#ifndef TARO_VERILATOR_HARNESS_SOLUTIONS_H
#define TARO_VERILATOR_HARNESS_SOLUTIONS_H

#include <cstdint>
#include <deque>
#include <map>
#include <string>

namespace harness {

class Solutions {
public:
  struct Solution {
    uint64_t tick;
    bool is_solved;
    std::deque<std::string> values; /* in hex */
  };

  /* These two return null, or how the model has departed from the trail. */
  const char *begin(uint32_t site, uint64_t tick) {
    std::deque<Solution> &calls = trail[site];
    present = {};
    lacks_values = false;
    if (calls.empty() || calls.front().tick != tick)
      return calls.empty() || calls.front().tick > tick ? "taro-sim made no such call" : MISSED;
    present = std::move(calls.front());
    calls.pop_front();
    return nullptr;
  }

  const char *end() const {
    return lacks_values || !present.values.empty() ? "taro-sim's has other variables" : nullptr;
  }

  /* Takes the next value. Its limbs are then read from the lowest. */
  void next_value() {
    lacks_values |= present.values.empty();
    value = lacks_values ? "" : std::move(present.values.front());
    if (!lacks_values)
      present.values.pop_front();
  }

  uint32_t next_limb() {
    const size_t rest = value.size() > 8 ? value.size() - 8 : 0;
    const uint32_t limb = value.empty() ? 0 : std::stoul(value.substr(rest), nullptr, 16);
    value.resize(rest);
    return limb;
  }

  bool has_call_before(uint64_t tick) const {
    for (const auto &[site, calls] : trail)
      if (!calls.empty() && calls.front().tick < tick)
        return true;
    return false;
  }

  static constexpr const char *MISSED = "Verilator has missed a call";

  std::map<uint32_t, std::deque<Solution>> trail; /* by site */
  Solution present;

private:
  std::string value;
  bool lacks_values = false;
};

} // namespace harness

#endif
