/* Telling AddressSanitizer and ThreadSanitizer of switches between stacks. */
#ifndef TARO_TASKGRAPH_FIBER_HOOKS_H
#define TARO_TASKGRAPH_FIBER_HOOKS_H

#ifdef __has_feature
#define TG_HAS_FEATURE(feature) __has_feature(feature)
#else
#define TG_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || TG_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define TG_WITH_ASAN(statement) statement
#else
#define TG_WITH_ASAN(statement)
#endif

#if defined(__SANITIZE_THREAD__) || TG_HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define TG_WITH_TSAN(statement) statement
#else
#define TG_WITH_TSAN(statement)
#endif

#endif
