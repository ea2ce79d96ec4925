/* The main() of a Verilated model. It runs lanes one after another, and is compiled at run
 * time.
 *
 * Its one argument is a command file, which sim/verilator/runner.c writes. The commands describe
 * the binding and then run lanes. It answers in lines on standard output:
 *
 *     cycle LIMB...                                the outputs of a cycle, when tracing
 *     text HEX                                     what the design printed, when tracing
 *     lane VERDICT CYCLES SIGNATURE LIMB...        how a lane ended
 *     cut VERDICT CYCLES A B TEXT_HASH LEAST MOST  the same, if C code ended it: see cut_step
 *     met NUMBER...                                the departures that happened in a lane
 *     rate CYCLES NANOSECONDS PEAK_BYTES SOLVING   what a timed run did; the last is a time too
 *
 * Numbers are in hex. Any other line is an error. */
#include <sys/stat.h>

#include <chrono>
#include <ext/stdio_sync_filebuf.h>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

#include "sim/verilator/harness/alone.h"
#include "sim/verilator/harness/files.h"
#include "sim/verilator/harness/peak.h"
#include "sim/verilator/harness/solver.h"

using namespace harness;

namespace {

using Timer = std::chrono::steady_clock;

/* It is shared with each lane's process. */
struct Measurement {
  uint64_t cycles, peak_bytes;
  std::chrono::nanoseconds spent, solving;
  Timer::time_point deadline;
  bool has_begun;
};

void measure_lane(Lane &lane, uint64_t limit, uint64_t skip, std::chrono::nanoseconds duration,
                  Measurement &m) {
  constexpr uint64_t STRIDE = 1024; /* cycles between looks at the time */
  auto start = Timer::now();
  uint64_t skipped = 0;
  solver_time = {};
  const auto work = [&] {
    lane.run(std::max<uint64_t>(skip, 1));
    if (!lane.runs_on(limit))
      return;
    start = Timer::now();
    solver_time = {};
    skipped = lane.cycles;
    if (skip && !std::exchange(m.has_begun, true))
      m.deadline = start + duration;
    do
      lane.run(std::min(limit, lane.cycles + STRIDE));
    while (lane.runs_on(limit) && Timer::now() < m.deadline);
  };
  run_alone(lane, work, [&] {
    const bool counts = skipped || !skip;
    m.spent += counts ? Timer::now() - start : Timer::duration{0};
    m.solving += counts ? solver_time : Timer::duration{0};
    m.cycles += counts ? lane.cycles - skipped : 0;
    if (lane.setup.has_code)
      m.peak_bytes = std::max<uint64_t>(m.peak_bytes, peak_bytes());
  });
}

/* Runs lanes for about that long. Making a model and its first `skip` cycles are not timed. Nor is
 * the first cycle, which holds the time-zero code, unless a lane has no other. */
void measure(const Setup &setup, uint64_t seed, uint64_t limit, uint64_t skip,
             std::chrono::nanoseconds duration) {
  void *room =
      mmap(nullptr, sizeof(Measurement), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    throw std::bad_alloc{};
  Measurement &m = *new (room) Measurement{0, 0, {}, {}, Timer::now() + duration, false};
  do {
    Lane lane{setup, seed++};
    measure_lane(lane, limit, skip, duration, m);
  } while (Timer::now() < m.deadline);
  std::fprintf(setup.answers, "rate %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "\n", m.cycles,
               static_cast<uint64_t>(m.spent.count()),
               std::max<uint64_t>(m.peak_bytes, peak_bytes()),
               static_cast<uint64_t>(m.solving.count()));
  munmap(room, sizeof m);
}

void run_whole(Lane &lane, uint64_t limit, const std::function<void()> &last) {
  const auto work = [&] {
    lane.run(limit);
    lane.run_final();
  };
  run_alone(lane, work, last);
}

void print_to(FILE *stream) {
  stdout = stderr = stream;
  auto *buffer = new __gnu_cxx::stdio_sync_filebuf<char>{stream};
  std::cout.rdbuf(buffer);
  std::cerr.rdbuf(buffer);
  std::clog.rdbuf(buffer);
}

/* The text goes through a buffer to a log, as when a user redirects a model's output. */
void run_job(const Setup &setup, uint64_t seed, uint64_t limit) {
  mkdir(setup.job_folder.c_str(), 0777);
  FILE *log = std::fopen((setup.job_folder + ".log").c_str(), "w");
  if (!log)
    throw std::runtime_error{"it cannot write " + setup.job_folder + ".log"};
  print_to(log);
  Lane lane{setup, seed};
  run_whole(lane, limit, [&] {
    std::fprintf(setup.answers, "rate %" PRIx64 " 0 %" PRIx64 " %" PRIx64 "\n", lane.cycles,
                 peak_bytes(), static_cast<uint64_t>(solver_time.count()));
  });
}

uint64_t read_number(std::istream &in) {
  uint64_t number = 0;
  if (!(in >> std::hex >> number))
    throw std::runtime_error{"the command file is cut short"};
  return number;
}

/* Its length, a space, and its bytes. */
std::string read_text(std::istream &in) {
  std::string text(read_number(in), '\0');
  in.ignore().read(text.data(), static_cast<std::streamsize>(text.size()));
  return text;
}

Input read_input(std::istream &in) {
  Input input{static_cast<Input::Kind>(read_number(in)), {}};
  input.numbers.resize(read_number(in));
  for (uint64_t &number : input.numbers)
    number = read_number(in);
  return input;
}

void list_departures(const Setup &setup, const Lane &lane) {
  std::fputs("met", setup.answers);
  for (const uint32_t number : lane.departures)
    std::fprintf(setup.answers, " %x", number);
  std::fputc('\n', setup.answers);
}

void obey(Setup &setup, const std::string &command, std::istream &in) {
  if (command == "clock") {
    setup.clocks.push_back(
        {read_number(in) != 0, read_number(in), read_number(in), read_number(in)});
  } else if (command == "input") {
    setup.inputs.push_back(read_input(in));
  } else if (command == "count-signal") {
    setup.cycle = Setup::BY_SIGNAL;
    setup.counted_scope = read_text(in);
    setup.counted_name = read_text(in);
  } else if (command == "count-points") {
    setup.cycle = Setup::BY_POINT;
  } else if (command == "plusargs") {
    setup.plusargs.resize(read_number(in));
    for (std::string &word : setup.plusargs)
      word = "+" + read_text(in);
  } else if (command == "file") {
    const std::string name = read_text(in);
    setup.files[name] = read_text(in);
  } else if (command == "trail") {
    setup.trail = read_text(in);
  } else if (command == "trace") {
    setup.trace = true;
  } else if (command == "lane" || command == "departures") {
    Lane lane{setup, read_number(in)};
    run_whole(lane, read_number(in),
              [&] { command == "lane" ? lane.report() : list_departures(setup, lane); });
  } else if (command == "reads-back") {
    setup.reads_back = true;
  } else if (command == "has-code") {
    setup.has_code = true;
  } else if (command == "data-folder") {
    setup.data_folder = read_text(in);
  } else if (command == "job") {
    const uint64_t seed = read_number(in), limit = read_number(in);
    setup.job_folder = read_text(in);
    run_job(setup, seed, limit);
  } else if (command == "measure") {
    const uint64_t seed = read_number(in), limit = read_number(in), skip = read_number(in);
    measure(setup, seed, limit, skip, std::chrono::nanoseconds{read_number(in)});
  } else {
    throw std::runtime_error{"the command file has an unknown command: " + command};
  }
  std::fflush(setup.answers);
}

/* Whatever the design writes to standard output or error becomes the lane's text, a write at a
 * time. */
ssize_t take_text(void *setup, const char *text, size_t size) {
  if (!Lane::current)
    static_cast<Setup *>(setup)->first_words.append(text, size);
  else if (!Lane::current->postponed.take(text, size))
    Lane::current->print(text, size);
  return static_cast<ssize_t>(size);
}

/* The rewritten sources write a departure's number to the descriptor of standard input. */
ssize_t take_departures(void *, const char *text, size_t size) {
  std::istringstream numbers{std::string{text, size}};
  for (uint32_t number = 0; Lane::current && numbers >> number;)
    Lane::current->departures.insert(number);
  return static_cast<ssize_t>(size);
}

Setup *the_setup;

/* It precedes the constructors of the user's code, and so end_child follows the destructors. */
__attribute__((constructor(101))) void take_streams() {
  const std::ios_base::Init streams;
  the_setup = new Setup;
  the_setup->answers = stdout;
  print_to(open_stream(the_setup, take_text));
  stdin = open_stream(nullptr, take_departures);
  on_exit(end_child, nullptr);
}

} // namespace

/* The linker sends every fopen here. */
extern "C" FILE *__wrap_fopen(const char *path, const char *mode) {
  return Lane::current ? open_file(*Lane::current, path, mode, false) : __real_fopen(path, mode);
}

/* C++ streams call this one. */
extern "C" FILE *__wrap_fopen64(const char *path, const char *mode) {
  return Lane::current ? open_file(*Lane::current, path, mode, true) : __real_fopen(path, mode);
}

extern "C" ssize_t __real_write(int descriptor, const void *bytes, size_t size);

extern "C" ssize_t __wrap_write(int descriptor, const void *bytes, size_t size) {
  return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO
             ? static_cast<ssize_t>(std::fwrite(bytes, 1, size, stdout))
             : __real_write(descriptor, bytes, size);
}

extern "C" void __wrap__exit(int status) {
  end_child(status);
  __real__exit(status);
}

extern "C" void __wrap__Exit(int status) {
  __wrap__exit(status);
}

extern "C" bool __wrap__ZN12VlRandomizer4nextER12VlRNGReseeds(void *randomizer, void *generator) {
  return time_solver(__real__ZN12VlRandomizer4nextER12VlRNGReseeds, randomizer, generator);
}

extern "C" bool __wrap__ZN12VlRandomizer15next_check_onlyER12VlRNGReseeds(void *randomizer,
                                                                          void *generator) {
  return time_solver(__real__ZN12VlRandomizer15next_check_onlyER12VlRNGReseeds, randomizer,
                     generator);
}

/* A failure's message is not text. */
extern "C" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept {
  std::abort();
}

uint32_t taro_draw(uint32_t site) {
  return Lane::current->draw(site);
}

void taro_assert_resets() {
  Lane::current->assert_resets();
}

bool taro_has_reset() {
  return Lane::current->has_reset();
}

void taro_finish() {
  vl_finish("", 0, "");
}

uint32_t taro_postpone(uint32_t task, uint32_t place, uint32_t instance) {
  taro_has_postponed = true;
  return Lane::current->postponed.call(static_cast<Postponed::Task>(task), {place, instance});
}

void taro_capture(uint32_t place, uint32_t instance, const std::string &values) {
  taro_has_postponed = true;
  Lane::current->postponed.capture({place, instance}, values);
}

bool taro_solution(uint32_t site, const std::string &place) {
  Lane &lane = *Lane::current;
  lane.solution_place = place;
  lane.check_solution(lane.solutions.begin(site, lane.tick()));
  return lane.solutions.present.is_solved;
}

void taro_next_value() {
  Lane::current->solutions.next_value();
}

uint32_t taro_next_limb() {
  return Lane::current->solutions.next_limb();
}

void taro_end_solution() {
  Lane::current->check_solution(Lane::current->solutions.end());
}

void taro_break_constraint(const std::string &place) {
  Lane::current->check_solution(("taro-sim's solution breaks " + place).c_str());
}

bool taro_begin(uint32_t site, bool yields) {
  Lane::current->turns.begin(site, yields);
  return yields;
}

bool taro_is_beginning() {
  return Lane::current->turns.is_yielding;
}

void taro_suspend(const void *frame) {
  Lane::current->turns.suspend(frame);
}

/* Nothing runs while the model is destroyed. */
void taro_wake(const void *frame, std::function<void()> resume) {
  if (Lane *lane = Lane::current)
    lane->turns.wake(frame, lane->tick(), taro_is_testing, std::move(resume));
}

bool taro_is_in_turn() {
  return Lane::current->turns.is_in_turn();
}

bool taro_sees_early_edge() {
  return Lane::current->turns.sees_early_edge(Lane::current->tick());
}

bool taro_has_ready() {
  return Lane::current->turns.has_ready();
}

void taro_begin_round() {
  Lane::current->turns.begin_round(Lane::current->tick());
}

void taro_print_postponed() {
  taro_has_postponed = false;
  Lane::current->postponed.print(stdout);
}

/* These replace Verilator's own, which print lines of their own and end the process. */
void vl_finish(const char *, int, const char *) {
  Verilated::threadContextp()->gotFinish(true);
  Lane::current->finish();
}

void vl_stop(const char *file, int line, const char *) {
  Verilated::threadContextp()->gotFinish(true);
  Lane::current->stop(file, line);
}

void vl_fatal(const char *, int, const char *, const char *) {
  if (Lane::current) {
    Lane::current->is_fatal = true;
    end_child(1);
  }
  throw Fatal{};
}

void vl_warn(const char *, int, const char *hier, const char *msg) {
  check_solver_warning(hier ? hier : "", msg);
}

int main(int argc, char **argv) {
  Setup &setup = *the_setup;
  try {
    std::ifstream in{argc == 2 ? argv[1] : "", std::ios::binary};
    if (!in)
      throw std::runtime_error{"this is a model for the --model of taro-sim compare or bench"};
    for (std::string command; in >> command;)
      obey(setup, command, in);
  } catch (const std::exception &problem) {
    std::fprintf(setup.answers, "%s\n", problem.what());
    return 2;
  }
  return 0;
}
