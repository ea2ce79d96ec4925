/* C code has globals, and may end its process. So each lane of a design that has any runs in a
 * child, which starts from the state that the code's constructors have left. */
#ifndef TARO_VERILATOR_HARNESS_ALONE_H
#define TARO_VERILATOR_HARNESS_ALONE_H

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <functional>

#include "sim/verilator/harness/lane.h"

extern "C" [[noreturn]] void __real__exit(int status);

namespace harness {

/* Set in a child. The code may fork others, whose ends are not the lane's. */
inline const std::function<void()> *last_step = nullptr;
inline pid_t lane_process = 0;

inline void flush_all() {
  Verilated::runFlushCallbacks();
  std::fflush(nullptr);
}

/* It follows the code's destructors, and returns only if this is no lane's process. */
inline void end_child(int status, void * = nullptr) {
  if (getpid() != lane_process)
    return;
  Lane::current->interrupt((status & 0xff) == 0);
  (*last_step)();
  flush_all();
  __real__exit(0);
}

inline void catch_crashes() {
  static char room[1 << 16];
  const stack_t stack{room, 0, sizeof room};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = [](int) { end_child(1); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(signal, &action, nullptr);
  std::set_terminate(std::abort);
  /* What the C library says of a damaged heap would be taken for an answer. */
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/* Does `work` with the lane, and then `last`, however the work has ended. */
inline void run_alone(Lane &lane, const std::function<void()> &work,
                      const std::function<void()> &last) {
  if (!lane.setup.has_code) {
    work();
    last();
    return;
  }
  flush_all();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    catch_crashes();
    last_step = &last;
    lane_process = getpid();
    std::fwrite(lane.setup.first_words.data(), 1, lane.setup.first_words.size(), stdout);
    [&]() noexcept { work(); }();
    lane.is_through = true;
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
    throw std::runtime_error{"the process of a lane was lost"};
}

} // namespace harness

#endif
