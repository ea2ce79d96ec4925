/* What DPI code and harnesses take from Verilator's own header: its types and macros, the standard
 * headers that it includes, and the class Verilated. */
#ifndef TARO_VERILATED_H
#define TARO_VERILATED_H

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include "verilatedos.h"
#include "vpi_user.h"

#define VERILATOR_PRODUCT "Verilator"
#define VERILATOR_VERSION "5.052 2026-09-05"
#define VERILATOR_VERSION_INTEGER 5052000

using CData = uint8_t;
using SData = uint16_t;
using IData = uint32_t;
using QData = uint64_t;
using EData = uint32_t;
using WData = uint32_t;
using WDataInP = const WData *;
using WDataOutP = WData *;

template <class T, size_t N> struct VlUnpacked {
  T m_storage[N];

  T &operator[](size_t index) {
    return m_storage[index];
  }
  const T &operator[](size_t index) const {
    return m_storage[index];
  }
  T *data() {
    return m_storage;
  }
  const T *data() const {
    return m_storage;
  }
  static constexpr size_t size() {
    return N;
  }
  void fill(const T &value) {
    std::fill_n(m_storage, N, value);
  }
  bool operator==(const VlUnpacked &other) const {
    return std::equal(m_storage, m_storage + N, other.m_storage);
  }
  bool operator!=(const VlUnpacked &other) const {
    return !(*this == other);
  }
};

/* A value of more than 64 bits, from its low word. It is indexed as the pointer that it becomes. */
template <size_t N> struct VlWide {
  EData m_storage[N];

  operator WDataOutP() {
    return m_storage;
  }
  operator WDataInP() const {
    return m_storage;
  }
  EData &at(size_t index) {
    return m_storage[index];
  }
  const EData &at(size_t index) const {
    return m_storage[index];
  }
  WDataOutP data() {
    return m_storage;
  }
  WDataInP data() const {
    return m_storage;
  }
  static constexpr size_t size() {
    return N;
  }
  bool operator==(const VlWide &other) const {
    return std::equal(m_storage, m_storage + N, other.m_storage);
  }
  bool operator!=(const VlWide &other) const {
    return !(*this == other);
  }
};

#define VL_FATAL_MT vl_fatal
#define VL_FINISH_MT vl_finish

extern "C" [[noreturn]] void runtime_fail(const char *format, ...);

/* The design's scopes in turn, from 0, and then null. */
extern "C" svScope taro_scope_at(unsigned index);

inline void taro_list_scopes() {
  for (unsigned i = 0; taro_scope_at(i); i++)
    printf("scope %s\n", svGetNameFromScope(taro_scope_at(i)));
}

#ifdef TARO_HARNESS
#include "taro_context.h"
#else

[[noreturn]] inline void vl_fatal(const char *file, int line, const char *, const char *message) {
  runtime_fail("%%Error: %s:%d: %s", file, line, message);
}

struct Verilated {
  static void internalsDump() {
    taro_list_scopes();
  }
  static void scopesDump() {
    taro_list_scopes();
  }

  /* The first plusarg that starts so, with its plus sign; else "". */
  static const char *commandArgsPlusMatch(const char *start) {
    s_vpi_vlog_info info;
    vpi_get_vlog_info(&info);
    for (int i = 1; i < info.argc; i++)
      if (strncmp(info.argv[i] + 1, start, strlen(start)) == 0)
        return info.argv[i];
    return "";
  }

  static uint64_t time() {
    svTimeVal now;
    svGetTime(nullptr, &now);
    return static_cast<uint64_t>(now.high) << 32 | now.low;
  }
};

#endif

#endif
