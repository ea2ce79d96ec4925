/* The plain types and macros of Verilator's headers. */
#ifndef TARO_VERILATEDOS_H
#define TARO_VERILATEDOS_H

#include <cinttypes>
#include <cstddef>
#include <sys/types.h>
#include <unistd.h>

using vluint8_t = uint8_t;
using vluint16_t = uint16_t;
using vluint32_t = uint32_t;
using vluint64_t = uint64_t;
using vlsint8_t = int8_t;
using vlsint16_t = int16_t;
using vlsint32_t = int32_t;
using vlsint64_t = int64_t;

#define VL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define VL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define VL_ATTR_UNUSED __attribute__((unused))
#define VL_MT_SAFE
#define VL_MT_UNSAFE
#define VL_PRI64 "l"
#define VL_ULL(number) (number##ULL)
#define VL_WORDS_I(bits) (((bits) + 31) / 32)
#define VL_BYTES_I(bits) (((bits) + 7) / 8)
#define VL_MASK_I(bits) ((bits) % 32 ? (1U << (bits) % 32) - 1 : ~0U)
#define VL_MASK_Q(bits) ((bits) % 64 ? (1ULL << (bits) % 64) - 1 : ~0ULL)
#define VL_BITISSET_I(value, bit) ((value)&1U << (bit) % 32)
#define VL_BITISSET_Q(value, bit) ((value)&1ULL << (bit) % 64)
#define VL_BITISSET_W(words, bit) ((words)[(bit) / 32] & 1U << (bit) % 32)
#define VL_STRINGIFY(name) VL_STRINGIFY2(name)
#define VL_STRINGIFY2(name) #name
#define VL_DO_DANGLING(statement, pointer) statement
#define VL_SNPRINTF snprintf
#ifndef VL_PRINTF
#define VL_PRINTF printf
#endif
#define VL_PRINTF_MT printf

#endif
