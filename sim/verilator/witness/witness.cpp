/* Is linked with Verilator's model and the user's harness, to make that program one lane:
 *
 *     model STEM SEED TIME_LIMIT DATA_FOLDER ARGUMENT...
 *
 * It maps STEM.witness, prints to STEM.log, and keeps its files in the folder STEM. main() gets
 * only the arguments. The runtime's files.c asks find_path where each file lies. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <filesystem>
#include <fstream>
#include <map>

#include "sim/verilator/harness/dut.h"
#include "sim/verilator/harness/peak.h"
#include "sim/verilator/harness/postponed.h"
#include "sim/verilator/witness/hooks.h"

extern "C" {
#include "runtime/state.h"
runtime_state runtime;
int __real_main(int count, char **words, char **environment);
}

taro_witness *taro_own_witness;

namespace {

enum { STEM = 1, SEED, TIME_LIMIT, DATA_FOLDER, FIRST_ARGUMENT };

char **orders;
harness::Postponed *postponed;

const char *find_path(void *, const char *name, path_use use, int *) {
  namespace fs = std::filesystem;
  thread_local bool is_inside;
  thread_local std::string &path = *new std::string;
  const std::string_view given{name};
  if (is_inside || (given.rfind("/dev/", 0) == 0 && given.rfind("/dev/shm/", 0) != 0) ||
      given.rfind("/proc/", 0) == 0 || given.rfind("/sys/", 0) == 0)
    return name;
  is_inside = true;
  std::error_code ignored;
  std::string inner = std::string{"/"} + name;
  for (size_t climb = 0; (climb = inner.find("/../")) != std::string::npos;)
    inner.replace(climb + 1, 2, "__");
  const std::string own = orders[STEM] + inner,
                    data = orders[DATA_FOLDER] + ("/" + std::string{name});
  const bool is_data = *orders[DATA_FOLDER] && *name != '/' && fs::exists(data, ignored);
  path = fs::exists(own, ignored) ? own : is_data ? data : name;
  if (use != PATH_READ && use != PATH_LOOK && path != own) {
    fs::create_directories(fs::path{own}.parent_path(), ignored);
    if (use == PATH_UPDATE && fs::exists(path, ignored))
      std::ofstream{own} << std::ifstream{path}.rdbuf();
    path = own;
  }
  is_inside = false;
  return path.c_str();
}

void note_peak() {
  taro_own_witness->peak_bytes = peak_bytes();
}

[[noreturn]] void end_as(taro_witness_ending ending) {
  taro_own_witness->ending = ending;
  std::fflush(nullptr);
  _exit(1);
}

void check_progress(int) {
  static uint64_t seen = UINT64_MAX;
  if (std::exchange(seen, taro_own_witness->evals) != taro_own_witness->evals)
    return;
  taro_own_witness->ending = TARO_WITNESS_TIMED_OUT;
  _exit(1);
}

/* Only a comparison has a time limit, and needs its two streams in order. */
void prepare_comparison(long seconds) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::signal(SIGPROF, check_progress);
  const itimerval period{{seconds, 0}, {seconds, 0}};
  setitimer(ITIMER_PROF, &period, nullptr);
}

/* It precedes the user's constructors. */
__attribute__((constructor(101))) void become_lane(int count, char **words) {
  static code_services services;
  services.find_path = [](void *, const char *name, path_use, int *) { return name; };
  runtime.services = &services;
  orders = words;
  const std::string stem = count >= FIRST_ARGUMENT ? words[STEM] : "/dev/null/";
  const int file = open((stem + ".witness").c_str(), O_RDWR);
  void *start =
      mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const int log = start == MAP_FAILED ? -1 : creat((stem + ".log").c_str(), 0666);
  if (log < 0) {
    std::puts("this is a model for the --model of taro-sim compare or bench");
    std::exit(2);
  }
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  close(log);
  close(file);
  services.find_path = find_path;
  taro_witness_begin(taro_own_witness = static_cast<taro_witness *>(start));
  postponed = new harness::Postponed;
  std::atexit(note_peak);
  if (const long seconds = std::strtol(words[TIME_LIMIT], nullptr, 10))
    prepare_comparison(seconds);
}

} // namespace

extern "C" int __wrap_main(int count, char **words, char **environment) {
  static std::vector<char *> own{words + FIRST_ARGUMENT, words + count + 1};
  return __real_main(count - FIRST_ARGUMENT, own.data(), environment);
}

void taro_stop() {
  note_peak();
  end_as(TARO_WITNESS_STOPPED);
}

void taro_begin_eval() {
  if (taro_own_witness->begun++ == taro_own_witness->last_eval)
    taro_stop();
}

void taro_end_eval(uint64_t time, const taro_witnessed_port *ports) {
  taro_witness *w = taro_own_witness;
  if (std::exchange(taro_has_postponed, false))
    postponed->print(stdout);
  if (w->stops_inside && w->begun == w->last_eval)
    taro_stop();
  taro_witness_eval(w, time, ports);
}

int taro_printf(const char *format, ...) {
  char *text = nullptr;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (size > 0 && !postponed->take(text, size))
    std::fwrite(text, 1, size, stdout);
  std::free(text);
  return size;
}

/* ---- For the rewritten sources ---- */

uint32_t taro_draw(uint32_t site) {
  static const uint64_t seed = std::strtoull(orders[SEED], nullptr, 10);
  static std::map<uint32_t, uint64_t> draws;
  return mix_draw(seed, site, draws[site]++);
}

bool taro_has_reset() {
  return false;
}

uint32_t taro_postpone(uint32_t task, uint32_t place, uint32_t instance) {
  taro_has_postponed = true;
  return postponed->call(static_cast<harness::Postponed::Task>(task), {place, instance});
}

void taro_capture(uint32_t place, uint32_t instance, const std::string &values) {
  taro_has_postponed = true;
  postponed->capture({place, instance}, values);
}

/* ---- In the place of Verilator's own. A harness may have the first four ---- */

__attribute__((weak)) void vl_finish(const char *, int, const char *) {
  Verilated::threadContextp()->gotFinish(true);
}

__attribute__((weak)) void vl_stop(const char *, int, const char *) {
  end_as(TARO_WITNESS_FAILED);
}

__attribute__((weak)) void vl_fatal(const char *, int, const char *, const char *) {
  end_as(TARO_WITNESS_FAILED);
}

__attribute__((weak)) void vl_warn(const char *, int, const char *, const char *) {}

void VerilatedContext::trace(VerilatedTraceBaseC *, int, int) {}

void VerilatedContext::statsPrintSummary() {}
