/* Runs a lane's code in a copy of the library, on a stack of its own. */
#include <stdlib.h>
#include <sys/param.h>

#include "sim/host/code/library.h"

/* ---- The services. Their `host` is the copy ---- */

static instance *resident(const code_copy *copy) {
  if (copy->visit)
    imports_interrupt(copy->visit);
  return library_resident(copy);
}

static void stop_if_told(const instance *in) {
  if (services_stop(in->lane))
    stack_abandon();
}

/* Gives the service's value, unless the code must not go on. */
#define SERVED(copy, service, ...)                                                                 \
  ({                                                                                               \
    __auto_type value = service(resident(copy)->lane, ##__VA_ARGS__);                              \
    stop_if_told(resident(copy));                                                                  \
    value;                                                                                         \
  })

static void print(void *copy, const char *text, size_t size) {
  services_print(resident(copy)->lane, text, size);
}

static int read_input(void *copy) {
  return SERVED(copy, services_read_input);
}

static const char *find_path(void *copy, const char *name, path_use use, int *failure) {
  return SERVED(copy, services_find_path, name, use, failure);
}

static int run_command(void *copy, const char *command) {
  return SERVED(copy, services_run_command, command);
}

static const char *plusarg(void *copy, uint32_t index) {
  return SERVED(copy, services_plusarg, index);
}

static uint32_t *message(void *host, uint32_t rows) {
  const code_copy *copy = host;
  uint32_t *limbs =
      copy->visit ? imports_room(copy->visit, rows) : services_message(resident(copy)->lane, rows);
  if (!limbs)
    stack_abandon();
  return limbs;
}

static const uint32_t *call_export(void *copy, uint32_t function, uint32_t rows) {
  instance *in = resident(copy);
  services_export(in->lane, function, rows);
  stack_pause(in->stack);
  return in->answer;
}

/* A visit that has resumed the harness leaves its lane as it was. */
static const uint32_t *eval(void *host) {
  const code_copy *copy = host;
  instance *in = library_resident(copy);
  if (!copy->visit || imports_are_interrupted(copy->visit))
    in->lane->is_in_eval = true;
  stack_pause(&in->main);
  return in->answer;
}

static void expect(void *copy, const void *model, size_t bytes, const void *context) {
  enum { MOST_BYTES = 512 };
  instance *in = library_resident(copy);
  in->model = model;
  in->model_bytes = (uint32_t)MIN(bytes, MOST_BYTES);
  in->context = context;
}

static void end(void *copy, int status, const char *text) {
  services_end(resident(copy)->lane, status, text);
  stack_abandon();
}

static bool tell(void *copy, harness_topic topic, const char *text) {
  return services_tell(resident(copy)->lane, topic, text);
}

static uint32_t string_bytes(void *copy) {
  return design_string_bytes(resident(copy)->lane->owner->design);
}

static const code_services services = {print,   read_input, find_path,   run_command,
                                       plusarg, message,    call_export, eval,
                                       expect,  end,        tell,        string_bytes};

/* ---- Running ---- */

static void do_call(void *argument);

/* The tenant has entered. */
static void run(instance *in, void (*work)(void *argument)) {
  bool is_main = work == do_call && !in->stack && in->main.top;
  code_stack *stack = is_main ? &in->main : library_take_stack(in->tenant.copy, in->lane->call);
  if (!stack)
    return;
  stack->outer = in->stack;
  in->stack = stack;
  if (stack_run(stack, work, in))
    library_take_back_stack(in);
}

static void visit(code_lane *lane, void (*work)(void *argument)) {
  instance *in = lane->instance;
  copies_enter(library_copies(lane), &in->tenant);
  run(in, work);
  copies_pause(&in->tenant);
}

static void do_start(void *argument) {
  const instance *in = argument;
  code_copy *copy = in->tenant.copy;
  copy->entry->start(&services, copy, copy->streams, in->main.top);
}

static bool take_place(instance *in) {
  code_copy *copy = in->tenant.copy;
  char *middle = places_take(&copy->places, in->tenant.index);
  if (!middle) {
    library_lack_room(in->lane->call);
    return false;
  }
  stack_begin(&in->main, middle);
  library_guard_stack(copy, &in->main);
  return true;
}

static void start(code_lane *lane) {
  host_call *call = lane->call;
  instance *in =
      (instance *)copies_join(library_copies(lane), sizeof *in, call->lane->group, call->error);
  call->has_error = !in;
  if (!in)
    return;
  in->lane = lane;
  lane->instance = in;
  copies_enter(library_copies(lane), &in->tenant);
  if (!lane->owner->image->has_harness || take_place(in))
    run(in, do_start);
  copies_pause(&in->tenant);
}

/* The call must outlast a pause, so it is copied to this stack. */
static void do_call(void *argument) {
  const instance *in = argument;
  code_call call = *in->call;
  in->tenant.copy->entry->call(&call);
}

static void make_call(code_lane *lane, const code_call *call) {
  ((instance *)lane->instance)->call = call;
  visit(lane, do_call);
}

static void answer(code_lane *lane, const uint32_t *limbs, uint32_t rows) {
  (void)rows;
  instance *in = lane->instance;
  in->answer = limbs;
  copies_enter(library_copies(lane), &in->tenant);
  if (stack_resume(in->stack))
    library_take_back_stack(in);
  copies_pause(&in->tenant);
}

static void do_finish(void *argument) {
  ((instance *)argument)->tenant.copy->entry->finish();
}

static void finish(code_lane *lane) {
  visit(lane, do_finish);
}

static void do_release(void *argument) {
  ((instance *)argument)->tenant.copy->entry->release();
}

/* Code that has crashed may have left its heap so that this crashes too. */
static void release(code_lane *lane) {
  instance *in = lane->instance;
  lane->call = NULL;
  copies_enter(library_copies(lane), &in->tenant);
  run(in, do_release);
  for (code_stack *outer; in->stack; in->stack = outer) {
    outer = in->stack->outer;
    stack_destroy(in->stack == &in->main ? NULL : in->stack);
  }
  if (in->main.top) {
    stack_trim(&in->main);
    stack_end(&in->main);
  }
  copies_leave(library_copies(lane), &in->tenant);
}

static void close_host(code_host *host) {
  watchdog_stop(((library_host *)host)->watchdog);
  copies_end(&((library_host *)host)->copies);
}

code_host *library_open(const code_image *code, unsigned time_limit, taro_error *error) {
  static const code_way way = {start, make_call, answer, finish, release, close_host, imports_take};
  library_host *host = memory_checked(calloc(1, sizeof *host));
  copies_begin(&host->copies, code);
  host->base = (code_host){&way, .most_lanes = copies_most_lanes(&host->copies)};
  if (!time_limit || (host->watchdog = watchdog_start(&host->copies, time_limit, error)))
    return &host->base;
  free(host);
  return NULL;
}
