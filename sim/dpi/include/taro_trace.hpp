/* verilated_vcd_c.h and verilated_fst_c.h. A lane only notes that it wants waves. A replay of it
 * writes them. */
#ifndef TARO_TRACE_H
#define TARO_TRACE_H

#include "verilated.h"

class TaroTrace : public VerilatedTraceBaseC {
  bool taro_is_fst, taro_is_open = false;
  std::string taro_resolution;

protected:
  explicit TaroTrace(bool is_fst) : taro_is_fst(is_fst) {}

public:
  TaroTrace(const TaroTrace &) = delete;
  virtual ~TaroTrace() {
    close();
  }
  void open(const char *name) {
    if (!taro_is_open)
      taro_trace_open(name, taro_is_fst, taro_resolution.c_str());
    taro_is_open = true;
  }
  bool isOpen() const {
    return taro_is_open;
  }
  template <class Time> void dump(Time time) const {
    if (taro_is_open)
      taro_trace_dump(static_cast<uint64_t>(time));
  }
  void close() {
    if (taro_is_open)
      taro_trace_close();
    taro_is_open = false;
  }
  void flush() const {}

  /* There is one file, with all signals. */
  void dumpvars(int, const std::string &) const {}
  void rolloverSize(uint64_t) const {}

  /* As in Verilator, only the second is in the file. */
  void set_time_unit(const std::string &) const {}
  void set_time_resolution(const std::string &text) {
    taro_resolution = text;
  }
  TaroTrace *spTrace() {
    return this;
  }
};

/* A harness may derive its own, but the waves still go to the file that open() names. */
class VerilatedVcdFile {
public:
  virtual ~VerilatedVcdFile() = default;
  virtual bool open(const std::string &) {
    return true;
  }
  virtual void close() {}
  virtual ssize_t write(const char *, ssize_t size) {
    return size;
  }
};

class VerilatedVcdC : public TaroTrace {
public:
  explicit VerilatedVcdC(VerilatedVcdFile * = nullptr) : TaroTrace(false) {}
  void openNext(bool = true) const {}
};

class VerilatedFstC : public TaroTrace {
public:
  VerilatedFstC() : TaroTrace(true) {}
};

#endif
