/* A benchmark's model solves constraints with an SMT solver, in another process. The linker sends
 * each of its calls for a solution here, to be timed. */
#ifndef TARO_VERILATOR_HARNESS_SOLVER_H
#define TARO_VERILATOR_HARNESS_SOLVER_H

#include <chrono>
#include <csignal>

#include "sim/verilator/harness/alone.h"

/* VlRandomizer::next and next_check_only, which a design without constraints lacks. */
extern "C" [[gnu::weak]] bool __real__ZN12VlRandomizer4nextER12VlRNGReseeds(void *, void *);
extern "C" [[gnu::weak]] bool __real__ZN12VlRandomizer15next_check_onlyER12VlRNGReseeds(void *,
                                                                                        void *);

namespace harness {

inline std::chrono::nanoseconds solver_time{0};

/* A solver that cannot start leaves a broken pipe, and Verilator must live to warn of that. */
inline bool time_solver(bool solve(void *, void *), void *randomizer, void *generator) {
  const auto start = std::chrono::steady_clock::now();
  static const auto ignored = std::signal(SIGPIPE, SIG_IGN);
  const bool is_solved = solve(randomizer, generator);
  solver_time += std::chrono::steady_clock::now() - start;
  return is_solved;
}

/* After such a warning `randomize` returns 0, so what would be timed is another testbench. */
inline void check_solver_warning(const std::string &source, std::string message) {
  if (!Lane::current || (source != "randomize" && source != "VlRProcess"))
    return;
  std::replace(message.begin(), message.end(), '\n', ' ');
  std::fprintf(Lane::current->setup.answers,
               "its constraints need a working SMT solver: put z3 on PATH, or name a command in "
               "VERILATOR_SOLVER. Verilator says: %s\n",
               message.c_str());
  std::fflush(Lane::current->setup.answers);
  __real__exit(2);
}

} // namespace harness

#endif
