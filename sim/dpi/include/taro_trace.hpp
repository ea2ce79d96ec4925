/* verilated_vcd_c.h and verilated_fst_c.h. A lane only notes that it wants waves. A replay of it
 * writes them. */
#ifndef TARO_TRACE_H
#define TARO_TRACE_H

#include "verilated.h"

class TaroTrace : public VerilatedTraceBaseC {
  bool taro_is_fst, taro_is_open = false;

protected:
  explicit TaroTrace(bool is_fst) : taro_is_fst(is_fst) {}

public:
  TaroTrace(const TaroTrace &) = delete;
  virtual ~TaroTrace() {
    close();
  }
  void open(const char *name) {
    if (!taro_is_open)
      taro_trace_open(name, taro_is_fst);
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

  /* As in Verilator, the file has the design's own precision. */
  void set_time_unit(const std::string &) const {}
  void set_time_resolution(const std::string &) const {}
  TaroTrace *spTrace() {
    return this;
  }
};

class VerilatedVcdC : public TaroTrace {
public:
  VerilatedVcdC() : TaroTrace(false) {}
};

class VerilatedFstC : public TaroTrace {
public:
  VerilatedFstC() : TaroTrace(true) {}
};

#endif
