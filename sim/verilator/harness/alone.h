/* C code has globals, and may end its process. So each lane of a design that has any runs in a
 * child, which starts from the state that the code's constructors have left. */
#ifndef TARO_VERILATOR_HARNESS_ALONE_H
#define TARO_VERILATOR_HARNESS_ALONE_H

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "sim/verilator/harness/lane.h"

namespace harness {

/* Set in a child. */
inline const std::function<void()> *last_step = nullptr;

/* It follows the code's destructors. */
inline void end_child(int status, void *) {
  if (!last_step)
    return;
  Lane::current->interrupt(status == 0);
  (*last_step)();
  std::fflush(nullptr);
  _exit(0);
}

inline void catch_crashes() {
  static char room[1 << 16];
  const stack_t stack{room, 0, sizeof room};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = [](int) { end_child(1, nullptr); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

/* Does `work` with the lane, and then `last`, however the work has ended. */
inline void run_alone(Lane &lane, const std::function<void()> &work,
                      const std::function<void()> &last) {
  if (!lane.setup.has_code) {
    work();
    last();
    return;
  }
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    catch_crashes();
    last_step = &last;
    std::fwrite(lane.setup.first_words.data(), 1, lane.setup.first_words.size(), stdout);
    work();
    lane.is_through = true;
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
    throw std::runtime_error{"the process of a lane was lost"};
}

} // namespace harness

#endif
