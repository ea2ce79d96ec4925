/* Wraps a model that was built with --public-flat-rw, and gives each lane what a test does: first
 * values, programs, faults, and pass and fail conditions.
 *
 * The command file's `file` named "\1" has the lane's orders, which sim/verilator/orders.c
 * writes. */
#ifndef TARO_VERILATOR_HARNESS_TEST_H
#define TARO_VERILATOR_HARNESS_TEST_H

#include <regex.h>

#include <iomanip>
#include <list>
#include <sstream>
#include <utility>

#include "sim/verilator/harness/lane.h"

namespace harness {

/* Bits of a variable, or of consecutive elements of an array. */
struct Place {
  uint8_t *data = nullptr;
  size_t element_bytes = 0;
  uint32_t lsb = 0;

  bool get(uint32_t bit) const {
    return data[(lsb + bit) / 8] >> (lsb + bit) % 8 & 1;
  }
  void put(uint64_t element, uint32_t bit, bool value) const {
    uint8_t &byte = data[element * element_bytes + (lsb + bit) / 8];
    byte = (byte & ~(1U << (lsb + bit) % 8)) | value << (lsb + bit) % 8;
  }
};

using ForceControl = const VerilatedVar *VerilatedForceControlSignals::*;

/* From a path such as top.cpu.regs[3][7:4]: those bits, or those that control their force. It has
 * no data if the model has no such variable. */
inline Place find_place(VerilatedContext *context, const std::string &path,
                        ForceControl control = nullptr) {
  const size_t dot = path.rfind('.');
  size_t bracket = path.find('[', dot);
  const VerilatedScope *scope = context->scopeFind(path.substr(0, dot).c_str());
  const VerilatedVar *v =
      scope ? scope->varFind(path.substr(dot + 1, bracket - dot - 1).c_str()) : nullptr;
  if (!v || v->vltype() < VLVT_UINT8 || v->vltype() > VLVT_WDATA || (control && !v->isForceable()))
    return {};
  const VerilatedVar *holder = control ? v->forceControlSignals()->*control : v;
  Place place{static_cast<uint8_t *>(holder->datap()), v->entSize()};
  for (int dimension = 1; bracket != std::string::npos; dimension++) {
    const int index = std::stoi(path.substr(path.find_last_of("[:", path.find(']', bracket)) + 1));
    if (dimension <= v->udims())
      place.data = static_cast<uint8_t *>(v->datapAdjustIndex(place.data, dimension, index));
    else
      place.lsb = v->pdims() == 1 ? std::abs(index - v->right(0)) : index;
    bracket = path.find('[', bracket + 1);
  }
  return place;
}

/* Words of one width, each in hex. */
struct Words {
  Place place;
  uint32_t width;
  uint64_t first;
  std::vector<std::string> digits;

  bool bit(size_t word, uint32_t index) const {
    const char digit = digits[word][digits[word].size() - 1 - index / 4];
    return (digit <= '9' ? digit - '0' : digit - 'a' + 10) >> index % 4 & 1;
  }
  void store() const {
    for (size_t word = 0; place.data && word < digits.size(); word++)
      for (uint32_t index = 0; index < width; index++)
        place.put(first + word, index, bit(word, index));
  }
  bool hold() const {
    for (uint32_t index = 0; index < width; index++)
      if (place.get(index) != bit(0, index))
        return false;
    return true;
  }
};

/* After a `<=` with a delay, the register shows its old value when the outputs are sampled. The
 * flip is then taken back, and made again on the new value as the clock falls. */
struct Flip {
  Place place;
  uint64_t cycle;
  bool is_delayed;
  enum { AHEAD, SAMPLED, TAKEN_BACK, OVER } stage = AHEAD;

  void invert() const {
    place.put(0, 0, !place.get(0));
  }
};

/* The bits that control the forces of the thread's lane, with their values. */
inline thread_local std::vector<std::pair<Place, bool>> force_controls;

class TestedDut final : public Dut {
public:
  TestedDut(std::unique_ptr<Dut> untested, VerilatedContext *lane_context)
      : Dut{*untested}, inner{std::move(untested)}, context{lane_context}, lane{*Lane::current} {
    std::istringstream in{lane.setup.files.at("\1")};
    in >> limit;
    force_controls.clear();
    for (std::string order, text; in >> order >> std::quoted(text);)
      obey(order, text, in);
    if (lane.setup.cycle == Setup::BY_SIGNAL)
      counted = find_place(context, lane.setup.counted_scope + "." + lane.setup.counted_name);
    was_high = lane.setup.cycle == Setup::BY_CLOCK && lane.setup.clocks[0].level;
    stdout = stderr = open_stream(this, [](void *dut, const char *text, size_t size) {
      static_cast<TestedDut *>(dut)->print(text, size);
      return static_cast<ssize_t>(size);
    });
  }
  ~TestedDut() override {
    std::fclose(stdout);
    stdout = stderr = outer;
    for (std::list<regex_t> &list : patterns)
      for (regex_t &pattern : list)
        regfree(&pattern);
  }

  void eval() override {
    repeat_delayed_flips();
    inner->eval();
    const bool is_first = !std::exchange(started, true);
    if (is_first && !programs.empty()) {
      for (const Words &words : programs)
        words.store();
      inner->eval();
    }
    const bool is_high = main_level();
    const bool ends_cycle = lane.setup.cycle == Setup::BY_POINT || (is_high && !was_high);
    was_high = is_high;
    if (ends_cycle)
      make_flips();
    const bool by_text = met[PASSES] || met[FAILS];
    if (!ends_cycle && !context->gotFinish() && !(is_first && by_text))
      return;
    bool by_signal = false;
    for (const int kind : {PASSES, FAILS})
      for (const Words &signal : signals[kind])
        if (signal.hold())
          by_signal = met[kind] = true;
    skips_final =
        by_text && !by_signal && !is_first && !context->gotFinish() && lane.cycles + 1 != limit;
    judge();
  }

  void final() override {
    if (!skips_final && !met[FAILS])
      inner->final();
    if (!line.empty())
      end_line();
    met[FAILS] |= context->gotFinish() && !met[PASSES] &&
                  !(signals[PASSES].empty() && patterns[PASSES].empty());
    judge();
  }

  uint64_t wake() override {
    return inner->wake();
  }

private:
  enum { PASSES, FAILS };

  void make_flips() {
    bool any = false;
    for (Flip &flip : flips)
      if (flip.stage == Flip::AHEAD && flip.cycle == lane.cycles) {
        flip.invert();
        flip.stage = flip.is_delayed ? Flip::SAMPLED : Flip::OVER;
        any = true;
      }
    if (any)
      inner->eval();
  }

  void repeat_delayed_flips() {
    for (Flip &flip : flips) {
      if (flip.stage == Flip::SAMPLED) {
        flip.invert();
        flip.stage = Flip::TAKEN_BACK;
      }
      if (flip.stage == Flip::TAKEN_BACK && !main_level()) {
        flip.invert();
        flip.stage = Flip::OVER;
      }
    }
  }

  void add_fault(const std::string &kind, const std::string &path, std::istream &in) {
    Flip flip{{}, 0, false};
    uint64_t word = 0;
    uint32_t bit = 0;
    in >> word >> bit >> flip.cycle >> flip.is_delayed;
    const auto find_bit = [&](ForceControl control) {
      const Place all = find_place(context, path, control);
      if (!all.data)
        throw std::runtime_error{"it gives no access to " + path};
      return Place{all.data + word * all.element_bytes, all.element_bytes, all.lsb + bit};
    };
    if (kind == "flip") {
      flip.place = find_bit(nullptr);
      flips.push_back(flip);
      return;
    }
    force_controls.emplace_back(find_bit(&VerilatedForceControlSignals::forceEnableSignalp), true);
    force_controls.emplace_back(find_bit(&VerilatedForceControlSignals::forceValueSignalp),
                                kind == "stuck1");
  }

  void obey(const std::string &order, const std::string &text, std::istream &in) {
    const int kind = order.starts_with("fail") ? FAILS : PASSES;
    if (order == "stop-passes") {
      lane.stop_passes = true;
      return;
    }
    if (order == "flip" || order.starts_with("stuck")) {
      add_fault(order, text, in);
      return;
    }
    if (order.ends_with("-text")) {
      regcomp(&patterns[kind].emplace_back(), text.c_str(), REG_EXTENDED | REG_NOSUB);
      return;
    }
    Words words{find_place(context, text), 0, 0, {}};
    size_t count = 0;
    in >> words.width >> words.first >> count;
    words.digits.resize(count);
    for (std::string &word : words.digits)
      in >> word;
    if (order == "start") /* Verilator may have dropped a variable that nothing reads */
      words.store();
    else if (!words.place.data)
      throw std::runtime_error{"it gives no access to " + text};
    else
      (order == "load" ? programs : signals[kind]).push_back(std::move(words));
  }

  bool main_level() const {
    if (lane.setup.cycle != Setup::BY_CLOCK)
      return counted.data && counted.get(0);
    const Clock &clock = lane.setup.clocks[0];
    if (context->time() < clock.next)
      return clock.level;
    const uint64_t into = (context->time() - clock.next) % (clock.high + clock.low);
    return (into < (clock.level ? clock.low : clock.high)) != clock.level;
  }

  void judge() {
    if (met[FAILS])
      lane.fail();
    else if (met[PASSES])
      lane.finish();
  }

  void end_line() {
    if (line.ends_with('\r'))
      line.pop_back();
    for (const int kind : {PASSES, FAILS})
      for (const regex_t &pattern : patterns[kind])
        met[kind] |= regexec(&pattern, line.c_str(), 0, nullptr, 0) == 0;
    line.clear();
  }

  void print(const char *text, size_t size) {
    if (met[FAILS] || lane.stopped || lane.postponed.take(text, size))
      return;
    lane.print(text, size);
    for (size_t i = 0; i < size; i++)
      if (text[i] == '\n')
        end_line();
      else
        line += text[i];
  }

  std::unique_ptr<Dut> inner;
  VerilatedContext *context;
  Lane &lane;
  FILE *const outer = stdout;
  uint64_t limit = 0;
  std::vector<Words> programs, signals[2];
  std::vector<Flip> flips;
  std::list<regex_t> patterns[2];
  Place counted;
  std::string line;
  bool met[2] = {false, false};
  bool started = false, was_high = false, skips_final = false;
};

} // namespace harness

/* An `initial` block that rules.c adds calls this. */
[[gnu::used]] inline void taro_force() {
  for (const auto &[place, value] : harness::force_controls)
    place.put(0, 0, value);
}

#endif
