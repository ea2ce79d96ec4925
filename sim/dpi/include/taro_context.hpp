/* The part of verilated.h that only a harness has: its context, and the calls that stand for one.
 */
#ifndef TARO_CONTEXT_H
#define TARO_CONTEXT_H

#include <cerrno>
#include <sys/stat.h>

#include "taro_harness.h"

/* A lane may be on another thread after each eval, so the compiler must not keep errno's address.
 */
extern "C" int *taro_errno();
#undef errno
#define errno (*taro_errno())

void vl_finish(const char *file, int line, const char *scope);
void vl_stop(const char *file, int line, const char *scope);
void vl_fatal(const char *file, int line, const char *scope, const char *message);

#ifdef VL_TIME_STAMP64
__attribute__((weak)) uint64_t vl_time_stamp64();
#define TARO_TIME_STAMP vl_time_stamp64
#else
__attribute__((weak)) double sc_time_stamp();
#define TARO_TIME_STAMP sc_time_stamp
#endif

/* A run counts the coverage of all lanes, and writes it where --coverage says. */
struct VerilatedCovContext {
  void write(const std::string & = "") {}
};

struct VerilatedCov {
  static void write(const std::string & = "") {}
};

class VerilatedTraceBaseC {};

/* A value that the harness may get and set. */
#define TARO_SETTING(type, name, first)                                                            \
private:                                                                                           \
  type taro_##name = first;                                                                        \
                                                                                                   \
public:                                                                                            \
  type name() const {                                                                              \
    return taro_##name;                                                                            \
  }                                                                                                \
  void name(type value) {                                                                          \
    taro_##name = value;                                                                           \
  }

class VerilatedContext {
  uint64_t taro_time = 0;
  TARO_SETTING(bool, gotFinish, false)
  TARO_SETTING(bool, gotError, false)
  TARO_SETTING(bool, fatalOnError, true)
  TARO_SETTING(bool, fatalOnVpiError, true)
  TARO_SETTING(bool, calcUnusedSigs, false)
  TARO_SETTING(bool, quiet, false)
  TARO_SETTING(int, errorCount, 0)
  TARO_SETTING(int, errorLimit, 1)
  TARO_SETTING(int, randReset, 0)
  TARO_SETTING(int, randSeed, 1)
  TARO_SETTING(unsigned, threads, 1)

private:
  std::vector<std::string> taro_arguments;
  VerilatedCovContext taro_coverage;

public:
  /* The latest that was made, or null. */
  static VerilatedContext *&taro_current() {
    static VerilatedContext *current;
    return current;
  }

  VerilatedContext() {
    taro_current() = this;
  }
  VerilatedContext(const VerilatedContext &) = delete;
  ~VerilatedContext() {
    taro_current() = taro_current() == this ? nullptr : taro_current();
  }

  uint64_t time() const {
#if !defined(VL_TIME_CONTEXT) && !defined(VL_NO_LEGACY)
    if (!taro_time && &TARO_TIME_STAMP)
      return static_cast<uint64_t>(TARO_TIME_STAMP());
#endif
    return taro_time;
  }
  void time(uint64_t value) {
    taro_time = value;
  }
  void timeInc(uint64_t ticks) {
    taro_time += ticks;
  }
  int timeunit() const {
    int32_t power = 0;
    svGetTimeUnit(nullptr, &power);
    return power;
  }
  int timeprecision() const {
    int32_t power = 0;
    svGetTimePrecision(nullptr, &power);
    return power;
  }
  const char *timeunitString() const {
    return taro_time_text(timeunit());
  }
  const char *timeprecisionString() const {
    return taro_time_text(timeprecision());
  }

  void commandArgs(int count, const char *const *words) {
    taro_arguments.clear();
    commandArgsAdd(count, words);
  }
  void commandArgsAdd(int count, const char *const *words) {
    taro_arguments.insert(taro_arguments.end(), words, words + count);
    std::vector<const char *> all;
    for (const std::string &word : taro_arguments)
      all.push_back(word.c_str());
    taro_model_check_plusargs(all.data(), all.size());
    sscanf(commandArgsPlusMatch("verilator+rand+reset+"), "+verilator+rand+reset+%d",
           &taro_randReset);
    sscanf(commandArgsPlusMatch("verilator+seed+"), "+verilator+seed+%d", &taro_randSeed);
  }
  /* The first plusarg that starts so, with its plus sign; else "". */
  const char *commandArgsPlusMatch(const char *start) const {
    for (const std::string &word : taro_arguments)
      if (word[0] == '+' && word.compare(1, strlen(start), start) == 0)
        return word.c_str();
    return "";
  }

  bool assertOn() const {
    return true;
  }
  void assertOn(bool is_on) const {
    if (!is_on)
      runtime_fail("not supported: assertOn(false). Import the sources with --no-assert");
  }
  static int debug() {
    return 0;
  }
  static void debug(int) {}
  void traceEverOn(bool) const {}
  /* As in Verilator, a trace has all levels. */
  void trace(VerilatedTraceBaseC *, int, int = 0) const {}
  VerilatedCovContext *coveragep() {
    return &taro_coverage;
  }
  void statsPrintSummary() const {}
  void internalsDump() const {
    taro_list_scopes();
  }
  void scopesDump() const {
    taro_list_scopes();
  }

private:
  static const char *taro_time_text(int power) {
    static const char *const texts[] = {"100s",  "10s",  "1s",  "100ms", "10ms", "1ms",
                                        "100us", "10us", "1us", "100ns", "10ns", "1ns",
                                        "100ps", "10ps", "1ps", "100fs", "10fs", "1fs"};
    return texts[2 - power];
  }
};

/* A static call that stands for that of the thread's context. */
#define TARO_OF_CONTEXT(name)                                                                      \
  template <class... Values>                                                                       \
  static auto name(Values... values)                                                               \
      ->decltype(VerilatedContext::taro_current()->name(values...)) {                              \
    return threadContextp()->name(values...);                                                      \
  }

/* Functions that the harness may register, and run itself. */
#define TARO_CALLBACKS(When)                                                                       \
  static std::vector<std::pair<VoidPCb, void *>> &taro_on##When() {                                \
    static auto *const all = new std::vector<std::pair<VoidPCb, void *>>;                          \
    return *all;                                                                                   \
  }                                                                                                \
  static void remove##When##Cb(VoidPCb function, void *data) {                                     \
    auto &all = taro_on##When();                                                                   \
    all.erase(std::remove(all.begin(), all.end(), std::make_pair(function, data)), all.end());     \
  }                                                                                                \
  static void add##When##Cb(VoidPCb function, void *data) {                                        \
    remove##When##Cb(function, data);                                                              \
    taro_on##When().emplace_back(function, data);                                                  \
  }                                                                                                \
  static void run##When##Callbacks() {                                                             \
    for (const auto &each : taro_on##When())                                                       \
      each.first(each.second);                                                                     \
  }

struct Verilated {
  static VerilatedContext *defaultContextp() {
    static VerilatedContext *const context = new VerilatedContext;
    return context;
  }
  static VerilatedContext *threadContextp() {
    VerilatedContext *&current = VerilatedContext::taro_current();
    return current ? current : (current = defaultContextp());
  }
  static void threadContextp(VerilatedContext *context) {
    VerilatedContext::taro_current() = context;
  }
  static VerilatedContext *lastContextp() {
    return threadContextp();
  }
  static const char *productName() {
    return VERILATOR_PRODUCT;
  }
  static const char *productVersion() {
    return VERILATOR_VERSION;
  }
  static void mkdir(const char *name) {
    ::mkdir(name, 0777);
  }
  using VoidPCb = void (*)(void *);
  TARO_CALLBACKS(Flush)
  TARO_CALLBACKS(Exit)
  static void flushCall() {
    runFlushCallbacks();
  }
  static void quiesce() {}

  TARO_OF_CONTEXT(assertOn)
  TARO_OF_CONTEXT(calcUnusedSigs)
  TARO_OF_CONTEXT(commandArgs)
  TARO_OF_CONTEXT(commandArgsAdd)
  TARO_OF_CONTEXT(commandArgsPlusMatch)
  TARO_OF_CONTEXT(debug)
  TARO_OF_CONTEXT(errorCount)
  TARO_OF_CONTEXT(errorLimit)
  TARO_OF_CONTEXT(fatalOnError)
  TARO_OF_CONTEXT(fatalOnVpiError)
  TARO_OF_CONTEXT(gotError)
  TARO_OF_CONTEXT(gotFinish)
  TARO_OF_CONTEXT(internalsDump)
  TARO_OF_CONTEXT(randReset)
  TARO_OF_CONTEXT(randSeed)
  TARO_OF_CONTEXT(scopesDump)
  TARO_OF_CONTEXT(time)
  TARO_OF_CONTEXT(timeInc)
  TARO_OF_CONTEXT(timeprecision)
  TARO_OF_CONTEXT(timeunit)
  TARO_OF_CONTEXT(traceEverOn)
};

#define VL_TIME_Q() (Verilated::time())
#define VL_TIME_D() (static_cast<double>(VL_TIME_Q()))

class VerilatedModel {
  VerilatedContext &taro_context;

protected:
  explicit VerilatedModel(VerilatedContext &context) : taro_context(context) {}

public:
  VerilatedModel(const VerilatedModel &) = delete;
  virtual ~VerilatedModel() = default;
  VerilatedContext *contextp() const {
    return &taro_context;
  }
  virtual const char *hierName() const = 0;
  virtual const char *modelName() const = 0;
  virtual unsigned threads() const = 0;
};

#endif
