/* Sends and receives the messages of abi.h, for both ends. Each gives false if the other has gone.
 */
#ifndef TARO_DPI_RUNTIME_CHANNEL_H
#define TARO_DPI_RUNTIME_CHANNEL_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "abi.h"

static inline bool channel_put(int channel, const void *bytes, size_t size) {
  ssize_t sent = 0;
  for (size_t done = 0; sent >= 0 && done < size; done += (size_t)sent)
    sent = TEMP_FAILURE_RETRY(send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL));
  return sent >= 0;
}

static inline bool channel_get(int channel, void *bytes, size_t size) {
  ssize_t got = 1;
  for (size_t done = 0; got > 0 && done < size; done += (size_t)got)
    got = TEMP_FAILURE_RETRY(recv(channel, (char *)bytes + done, size - done, 0));
  return got > 0;
}

/* A short one goes in one piece, so that the other end wakes once. */
static inline bool channel_send(int channel, message_kind kind, uint32_t number, const void *bytes,
                                size_t size) {
  struct {
    message_head head;
    char bytes[512];
  } first = {{kind, number, (uint32_t)size}, {0}};
  size_t part = size < sizeof first.bytes ? size : sizeof first.bytes;
  if (part)
    __builtin_memcpy(first.bytes, bytes, part);
  return channel_put(channel, &first, sizeof first.head + part) &&
         (part == size || channel_put(channel, (const char *)bytes + part, size - part));
}

static inline int64_t channel_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* As poll. Waking a core takes longer than most answers do, so this first spins, for as long as
 * that has mostly been of use. `misses` starts as 0. */
static inline int channel_wait(struct pollfd *ends, nfds_t count, int milliseconds,
                               uint32_t *misses) {
  enum { SPIN_NANOSECONDS = 60000, FEW_MISSES = 4, RETRY_EVERY = 64 };
  int ready = 0;
  if (*misses % RETRY_EVERY < FEW_MISSES)
    for (int64_t end = channel_nanoseconds() + SPIN_NANOSECONDS;
         (ready = poll(ends, count, 0)) <= 0 && channel_nanoseconds() < end;)
      continue;
  *misses = ready > 0 ? 0 : *misses + 1;
  return ready > 0 ? ready : TEMP_FAILURE_RETRY(poll(ends, count, milliseconds));
}

#endif
