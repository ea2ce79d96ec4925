#include "sim/engine/calls.h"

#include <stdarg.h>

bool calls_serve(host_call *call, uint32_t **reply) {
  const transcript *t = call->transcript;
  call_server *server = call->prepared->server;
  uint32_t rows = calls_signature(call)->reply_rows;
  array_clear(*reply);
  arrput(*reply, REPLY_DONE);
  memset(arraddnptr(*reply, rows - 1), 0, (rows - 1) * sizeof **reply);
  call->reply = *reply;
  bool is_read = call->back_end && call_is_read(calls_signature(call)->kind);
  if (is_read || transcript_goes_on(t))
    server->serve(call);
  if ((is_read ? call->has_failed : !transcript_goes_on(t)) || call->is_declined)
    **reply = REPLY_ENDED;
  return !call->has_error;
}

bool calls_need_lane(host_call *call) {
  call->is_declined = !call->lane->home;
  call->transcript->is_lanes_own |= !call->differs;
  return !call->is_declined;
}

void calls_fail(host_call *call, const char *format, ...) {
  call->is_declined = call->differs != NULL;
  if (call->is_declined)
    return;
  call->has_failed = true;
  if (!transcript_goes_on(call->transcript))
    return;
  location at = calls_effect(call)->at;
  char message[1024];
  int start = at.file
                  ? snprintf(message, sizeof message / 2, "%.400s:%u: ", basename(at.file), at.line)
                  : 0;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message + start, sizeof message - (size_t)start, format, arguments);
  va_end(arguments);
  transcript_fail(call->transcript, message, strlen(message));
}

void calls_outgrow_strings(host_call *call) {
  const design *d = call->prepared->bound->design;
  bool goes_on = transcript_goes_on(call->transcript);
  arena scratch = {0};
  calls_fail(call, "%s",
             room_complaint(&scratch, &(struct room){ROOM_STRING, "", design_string_bytes(d)}));
  arena_free(&scratch);
  if (goes_on && !call->is_declined)
    call->transcript->outgrown = design_room_of_strings(d);
}
