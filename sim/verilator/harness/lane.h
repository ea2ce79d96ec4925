/* One lane of a Verilated model, driven and sampled as sim/netlist/binding.h prescribes. */
#ifndef TARO_VERILATOR_HARNESS_LANE_H
#define TARO_VERILATOR_HARNESS_LANE_H

#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "sim/engine/signature.h"
#include "sim/netlist/mix.h"
#include "sim/verilator/harness/dut.h"
#include "sim/verilator/harness/postponed.h"
#include "sim/verilator/harness/solutions.h"
#include "sim/verilator/harness/turns.h"
#include "verilated_syms.h"

namespace harness {

enum Verdict : uint32_t { LIMIT, PASS, FAIL };

struct Clock {
  bool level;
  uint64_t next, high, low; /* `next` is the tick of its next edge */
};

struct Input {
  enum Kind { RANDOM, CONSTANT, SEED, RESET, CLOCK } kind; /* as drive_kind */
  /* RANDOM: the site of each limb. CONSTANT: the limbs. RESET: level, cycles. CLOCK: its index. */
  std::vector<uint64_t> numbers;
};

struct Setup {
  std::vector<Clock> clocks;
  std::vector<Input> inputs;
  enum { BY_CLOCK, BY_SIGNAL, BY_POINT } cycle = BY_CLOCK;
  std::string counted_scope, counted_name;
  std::vector<std::string> plusargs;
  std::map<std::string, std::string> files;
  std::string data_folder; /* where a file to read is looked for first, unless this is empty */
  std::string job_folder;  /* where written files go; they are dropped if this is empty */
  bool reads_back = false; /* so written files are kept while their lane lasts */
  bool has_code = false;   /* the user's, in C */
  std::string first_words; /* that its constructors have printed */
  std::string trail;       /* the path of the next lane's, if the model follows one */
  bool trace = false;
  FILE *answers = nullptr;
};

/* An unbuffered stream, each write to which is one call of `write`. */
inline FILE *open_stream(void *cookie, cookie_write_function_t *write) {
  FILE *stream = fopencookie(cookie, "w", {nullptr, write, nullptr, nullptr});
  std::setvbuf(stream, nullptr, _IONBF, 0);
  return stream;
}

/* Verilator's runtime cannot go on with this lane. */
struct Fatal {};

class Lane {
public:
  Lane(const Setup &lane_setup, uint64_t lane_seed)
      : setup{lane_setup}, seed{lane_seed}, clocks{lane_setup.clocks} {
    context.threads(1);
    context.randSeed(static_cast<int>(seed % INT32_MAX) + 1); /* to Verilator, 0 is no seed */
    std::vector<const char *> words{"model"};
    for (const std::string &word : setup.plusargs)
      words.push_back(word.c_str());
    context.commandArgs(static_cast<int>(words.size()), words.data());
    if (!setup.trail.empty())
      read_trail();
    current = this;
    dut = make_dut(&context);
    if (setup.cycle == Setup::BY_SIGNAL)
      counted = find_counted();
    for (size_t i = 0; i < setup.inputs.size(); i++) {
      if (setup.inputs[i].kind == Input::CLOCK)
        clock_inputs.push_back(i);
      if (setup.inputs[i].kind == Input::RANDOM)
        random_inputs.push_back(i);
      if (setup.inputs[i].kind == Input::RESET) {
        reset_inputs.push_back(i);
        last_reset = std::max(last_reset, setup.inputs[i].numbers[1]);
      }
      drive(i);
    }
    for (const size_t index : reset_inputs) /* released, until assert_resets */
      dut->inputs[index].store(0, !setup.inputs[index].numbers[0]);
  }
  ~Lane() {
    turns = {}; /* its coroutines refer to the model */
    for (const int descriptor : descriptors)
      close(descriptor);
    current = nullptr;
  }

  void assert_resets() {
    for (const size_t index : reset_inputs)
      drive(index);
  }

  bool has_reset() const {
    return last_reset > 0;
  }

  bool runs_on(uint64_t limit) const {
    return verdict == LIMIT && !idle && cycles < limit;
  }

  /* Runs until the lane has ended, or has that many cycles. */
  void run(uint64_t limit) {
    try {
      while (runs_on(limit)) {
        point();
        if (is_plain() && clocks[0].level && driven != cycles)
          plain_cycles(limit);
      }
    } catch (const Fatal &) {
      fail();
    }
  }

  void run_final() {
    const bool was_stopped = std::exchange(stopped, false);
    is_final = true;
    try {
      if (verdict != FAIL)
        dut->final();
    } catch (const Fatal &) {
      fail();
    }
    /* A failure or a $stop cuts its time step short, at a point that depends on the order. */
    if (solutions.has_call_before(tick() + (verdict != FAIL && !was_stopped))) {
      flush_text();
      last_text = std::string{"randomize: "} + Solutions::MISSED + "\n";
      fail();
    }
  }

  void report() {
    flush_text();
    if (is_cut) {
      const bool is_over = !is_final && is_cycle_over();
      const bool may_be_over = is_over || (!is_final && counted && !was_high);
      std::fprintf(setup.answers, "cut %x %" PRIx64 " %x %x %" PRIx64 " %d %d\n", verdict, cycles,
                   signature[0], signature[1], text_hash, is_over && !is_fatal, may_be_over);
      return;
    }
    std::fprintf(setup.answers, "lane %x %" PRIx64 " %" PRIx64, verdict, cycles,
                 signature_final(signature, text_hash, verdict, cycles));
    answer_outputs();
  }

  void print(const char *text, size_t size) {
    if (verdict == FAIL || stopped)
      return;
    flush_text();
    last_text.assign(text, size);
  }

  void finish() {
    if (verdict == LIMIT)
      verdict = PASS;
  }

  void fail() {
    verdict = FAIL;
  }

  /* The process ends. Unless the lane is through, C code has done that within a time step. */
  void interrupt(bool passes) {
    if (!passes)
      fail();
    is_cut = !is_through;
    if (is_cut && !is_final)
      finish();
  }

  /* $error and $fatal write their message and then stop. A failure's message is not text. */
  void stop(const char *file, int line) {
    if (stopped)
      return;
    const std::string place = std::string{basename(file)} + ":" + std::to_string(line) + ": ";
    const size_t end = last_text.find("] %");
    if (verdict != FAIL && end != std::string::npos && last_text[0] == '[' &&
        (last_text.compare(end, 10 + place.size(), "] %Error: " + place) == 0 ||
         last_text.compare(end, 10 + place.size(), "] %Fatal: " + place) == 0))
      last_text.clear();
    else
      stopped = stop_passes;
    if (stopped)
      finish();
    else
      fail();
  }

  uint32_t draw(uint32_t site) {
    const uint64_t count = draws[site]++;
    const auto seeded = seeded_draws.find({site, count});
    return seeded == seeded_draws.end() ? mix_draw(seed, site, count) : seeded->second;
  }

  uint64_t tick() const {
    return context.time();
  }

  /* The line makes the signatures differ, even if our lane has failed too. */
  void check_solution(const char *departure) {
    if (!departure || stopped)
      return;
    const std::string line = "randomize at " + solution_place + ": " + departure + "\n";
    print(line.data(), line.size());
    fail();
  }

  /* The lane that Verilator's callbacks mean: they carry no context of ours. */
  static inline Lane *current = nullptr;

  const Setup &setup;
  uint64_t cycles = 0;
  bool stop_passes = false;
  bool stopped = false; /* a $stop has passed it, and the rest of that time step prints nothing */
  bool is_through = false;
  bool is_fatal =
      false; /* vl_fatal has been called, by C code or by a model that does not settle */
  std::map<std::string, std::string> written; /* where each of its own files lies */
  std::vector<int> descriptors;               /* of those that are in memory */
  Postponed postponed;
  Turns turns;
  Solutions solutions;
  std::string solution_place;    /* of the latest call of randomize */
  std::set<uint32_t> departures; /* the numbers of those that have happened */

private:
  /* See sim/netlist/variation/trail.h. */
  void read_trail() {
    std::ifstream in{setup.trail};
    if (!in)
      throw std::runtime_error{"it cannot read " + setup.trail};
    Solutions::Solution *latest = nullptr;
    Turns::Turn turn{};
    for (char kind = 0; in >> std::hex >> kind >> turn.tick; turn = {}) {
      if (kind == 'V' && latest) {
        in >> latest->values.emplace_back();
      } else if (uint64_t count = 0; kind == 'D' && in >> turn.site >> count) {
        in >> seeded_draws[{turn.site, count}];
      } else if (kind == 'R' && in >> turn.site) {
        latest = &solutions.trail[turn.site].emplace_back();
        latest->tick = turn.tick;
        in >> latest->is_solved;
      } else {
        in >> turn.thread;
        if (kind == 'S')
          in >> turn.parent >> turn.site;
        turns.trail.push_back(turn);
      }
    }
  }

  const uint8_t *find_counted() {
    const VerilatedScope *scope = context.scopeFind(setup.counted_scope.c_str());
    const VerilatedVar *variable = scope ? scope->varFind(setup.counted_name.c_str()) : nullptr;
    if (!variable)
      throw std::runtime_error{"the model has no signal " + setup.counted_scope + "." +
                               setup.counted_name};
    return static_cast<const uint8_t *>(variable->datap());
  }

  uint32_t input_limb(const Input &input, size_t limb) const {
    switch (input.kind) {
    case Input::RANDOM:
      return mix_draw(seed, input.numbers[limb], cycles);
    case Input::CONSTANT:
      return input.numbers[limb];
    case Input::SEED:
      return limb < 2 ? seed >> 32 * limb : 0;
    case Input::RESET:
      return input.numbers[0] ^ (cycles >= input.numbers[1]);
    default:
      return clocks[input.numbers[0]].level;
    }
  }

  void drive(size_t index) {
    const Input &input = setup.inputs[index];
    const Port &port = dut->inputs[index];
    for (uint32_t limb = 0; 32 * limb < port.width; limb++)
      port.store(limb, input_limb(input, limb));
  }

  void drive_cycle() {
    driven = cycles;
    for (const size_t index : random_inputs)
      drive(index);
    if (cycles <= last_reset)
      for (const size_t index : reset_inputs)
        drive(index);
  }

  bool main_level() const {
    return counted ? *counted & 1 : clocks[0].level;
  }

  /* Moves to the next time step, and gives the clocks and inputs their values there. */
  bool advance() {
    uint64_t tick = dut->wake();
    for (const Clock &clock : clocks)
      tick = std::min(tick, clock.next);
    if (tick == NEVER)
      return false;
    context.time(tick);
    for (Clock &clock : clocks) {
      if (clock.next != tick)
        continue;
      clock.level = !clock.level;
      clock.next += clock.level ? clock.high : clock.low;
    }
    for (const size_t index : clock_inputs)
      drive(index);
    if (driven != cycles && (setup.cycle == Setup::BY_POINT || !main_level()))
      drive_cycle();
    return true;
  }

  bool is_cycle_over() const {
    return setup.cycle == Setup::BY_POINT || (!was_high && main_level());
  }

  void point() {
    was_high = setup.cycle != Setup::BY_POINT && (started || !counted) && main_level();
    idle = started && !advance();
    if (idle)
      return;
    started = true;
    dut->eval();
    if (is_cycle_over())
      end_cycle();
  }

  bool is_plain() const {
    return setup.cycle == Setup::BY_CLOCK && clocks.size() == 1 && clock_inputs.size() == 1 &&
           !dut->timed;
  }

  /* The same as `point`, for one clock that has just risen and no delays. It is the loop that one
   * would write by hand, so that the harness costs a benchmark of Verilator nothing. */
  void plain_cycles(uint64_t limit) {
    Clock &clock = clocks[0];
    uint8_t *const pin = dut->inputs[clock_inputs[0]].data;
    auto edge = [&](bool level, uint64_t length) {
      *pin = clock.level = level;
      context.time(clock.next);
      clock.next += length;
      dut->eval();
    };
    was_high = false;
    while (verdict == LIMIT && cycles < limit) {
      drive_cycle();
      edge(false, clock.low);
      if (verdict != LIMIT)
        return;
      edge(true, clock.high);
      end_cycle();
    }
  }

  template <class Visitor> void each_output_limb(Visitor visit) const {
    for (const Port &port : dut->outputs)
      for (uint32_t limb = 0; 32 * limb < port.width; limb++)
        visit(port.load(limb));
  }

  void end_cycle() {
    each_output_limb([this](uint32_t limb) { mix_signature(signature, limb); });
    if (setup.trace) {
      flush_text();
      std::fputs("cycle", setup.answers);
      answer_outputs();
    }
    cycles++;
  }

  void answer_outputs() const {
    each_output_limb([this](uint32_t limb) { std::fprintf(setup.answers, " %x", limb); });
    std::fputc('\n', setup.answers);
  }

  void flush_text() {
    if (last_text.empty())
      return;
    text_hash = signature_text(text_hash, last_text.data(), last_text.size());
    if (setup.trace) {
      std::fputs("text ", setup.answers);
      for (const unsigned char byte : last_text)
        std::fprintf(setup.answers, "%02x", byte);
      std::fputc('\n', setup.answers);
    }
    last_text.clear();
  }

  const uint64_t seed;
  Verdict verdict = LIMIT;
  std::vector<Clock> clocks;
  VerilatedContext context;
  std::unique_ptr<Dut> dut;
  std::vector<size_t> clock_inputs, random_inputs, reset_inputs;
  uint64_t last_reset = 0; /* the cycle in which the last reset is released */
  const uint8_t *counted = nullptr;
  bool started = false, is_final = false;
  bool is_cut = false;   /* within a time step, or within its final blocks */
  bool was_high = false; /* the main clock, before this time step */
  bool idle = false;     /* there is no further time step */
  uint64_t driven = 0;   /* the cycle whose inputs the model has */
  uint32_t signature[2] = {0, 0};
  uint64_t text_hash = SIGNATURE_NO_TEXT;
  std::string last_text;              /* the last write, which may yet turn out to be a message */
  std::map<uint32_t, uint64_t> draws; /* how many each site has made */
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> seeded_draws; /* by site and count */
};

} // namespace harness

#endif
