/* What DPI code takes from Verilator's own header: some types, macros and standard headers. */
#ifndef TARO_VERILATED_H
#define TARO_VERILATED_H

#include <algorithm>
#include <array>
#include <cassert>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vpi_user.h"

using vluint8_t = uint8_t;
using vluint16_t = uint16_t;
using vluint32_t = uint32_t;
using vluint64_t = uint64_t;
using vlsint8_t = int8_t;
using vlsint16_t = int16_t;
using vlsint32_t = int32_t;
using vlsint64_t = int64_t;
using CData = uint8_t;
using SData = uint16_t;
using IData = uint32_t;
using QData = uint64_t;

#define VL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define VL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define VL_ATTR_UNUSED __attribute__((unused))
#define VL_PRINTF printf
#define VL_PRINTF_MT printf
#define VL_FATAL_MT vl_fatal

extern "C" [[noreturn]] void runtime_fail(const char *format, ...);

[[noreturn]] inline void vl_fatal(const char *file, int line, const char *, const char *message) {
  runtime_fail("%%Error: %s:%d: %s", file, line, message);
}

/* The design's scopes in turn, from 0, and then null. */
extern "C" svScope taro_scope_at(unsigned index);

struct Verilated {
  /* Both list the names that svGetScopeFromName knows. */
  static void internalsDump() {
    scopesDump();
  }
  static void scopesDump() {
    for (unsigned i = 0; taro_scope_at(i); i++)
      printf("scope %s\n", svGetNameFromScope(taro_scope_at(i)));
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
