/* Sends and receives the messages of abi.h, for both ends. Each gives false if the other has gone.
 */
#ifndef TARO_DPI_RUNTIME_CHANNEL_H
#define TARO_DPI_RUNTIME_CHANNEL_H

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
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

static inline bool channel_send(int channel, message_kind kind, uint32_t number, const void *bytes,
                                size_t size) {
  message_head head = {kind, number, (uint32_t)size};
  return channel_put(channel, &head, sizeof head) && channel_put(channel, bytes, size);
}

#endif
