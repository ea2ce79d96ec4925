/* $system. A command runs where the lane's files go, and what it prints is the lane's text. A
 * replay only recalls it, and reads what it has left in that folder. */
#include "sim/base/process.h"
#include "sim/host/code/code.h"

static bool run(host_call *call, arena *a, const char *command, command_outcome *outcome) {
  host_server *server = serving_server(call)->keeper;
  const char *folder = NULL;
  process_result result;
  data_files_add_unchecked(call->prepared->files, "what commands read");
  call->has_error = !lane_disk_flush(call) || !lane_disk_folder(call, a, &folder) ||
                    !process_run(a, (const char *[]){"/bin/sh", "-c", command, NULL}, folder,
                                 &result, call->error);
  if (call->has_error)
    return false;
  pthread_mutex_lock(&server->lock);
  outcome->status = result.status;
  outcome->output = arena_strdup(&server->arena, result.output);
  outcome->folder = call->transcript->commands ?: arena_strdup(&server->arena, folder ?: "");
  if (call->lane->home->keeps)
    hmputs(server->outcomes, *outcome);
  pthread_mutex_unlock(&server->lock);
  return true;
}

static bool recall(host_call *call, command_outcome *outcome) {
  host_server *server = serving_server(call)->keeper;
  pthread_mutex_lock(&server->lock);
  bool is_known = !call->lane->home->keeps && hmgeti(server->outcomes, outcome->key) >= 0;
  if (is_known)
    *outcome = hmgets(server->outcomes, outcome->key);
  pthread_mutex_unlock(&server->lock);
  return is_known;
}

int command_run(host_call *call, const char *command) {
  if (!calls_need_lane(call))
    return 0;
  /* A replay writes the trace later, so a command could read that of an earlier run. */
  if (code_has_traced(call->transcript->code)) {
    calls_fail(call, "not supported: a command after the harness has opened a trace file. Turn its "
                     "tracing off, and give --vcd or --fst");
    return 1;
  }
  arena scratch = {0};
  command_outcome outcome = {.key = {(uint64_t)(call->lane->test - call->prepared->bound->tests),
                                     call->lane->seed, serving_lane(call)->commands++}};
  if (recall(call, &outcome) || run(call, &scratch, command, &outcome)) {
    call->transcript->commands = outcome.folder;
    lane_disk_note_read(call, command);
    transcript_print(call->transcript, call->text, outcome.output, strlen(outcome.output));
  }
  arena_free(&scratch);
  return outcome.status;
}

void serve_system(host_call *call) {
  arena scratch = {0};
  serving_return(call, command_run(call, serving_text(call, &scratch, 0)));
  arena_free(&scratch);
}
