/* IEEE 1800 lets the threads that are ready run in any order. Here they take the order of the
 * lane's trail. Only Verilator makes a thread ready, and every ready thread runs before the active
 * region ends, so the order is a legal one whatever the trail says.
 *
 * sim/verilator/scheduler.c has Verilator's scheduler call this. */
#ifndef TARO_VERILATOR_HARNESS_TURNS_H
#define TARO_VERILATOR_HARNESS_TURNS_H

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace harness {

class Turns {
public:
  /* An S or a T of the trail. The latter's site is 0. */
  struct Turn {
    uint64_t tick;
    uint32_t thread, parent, site;
  };

  /* The next coroutine to suspend is a new thread. If it `yields`, its next delay takes no time. */
  void begin(uint32_t site, bool yields) {
    beginning = std::make_shared<Thread>(Thread{0, current ? current->number : 0, site, nullptr});
    sites.insert(site);
    is_yielding = yields;
  }

  void suspend(const void *frame) {
    const ThreadRef thread = beginning ? std::exchange(beginning, nullptr) : current;
    is_yielding = false;
    if (thread)
      thread->frame = frame;
    suspended[frame] = thread;
  }

  /* A coroutine that only tests its condition, or has no turn in this time step, runs at once. */
  void wake(const void *frame, uint64_t tick, bool is_test, std::function<void()> resume) {
    Ready woken{std::exchange(suspended[frame], nullptr), std::move(resume)};
    if (woken.thread && woken.thread->frame != frame)
      woken.thread = std::make_shared<Thread>(Thread{woken.thread->number, 0, 0, nullptr});
    while (!trail.empty() && trail.front().tick < tick)
      trail.pop_front();
    if (is_test || !woken.thread || !has_turn(*woken.thread, tick)) {
      run(woken);
    } else {
      ready.push_back(std::move(woken));
      idle_rounds = 0;
    }
    if (!is_test && !depth)
      take(tick);
  }

  /* Of Verilator's active region, which goes on while any thread is ready. */
  void begin_round(uint64_t tick) {
    idle_rounds++;
    take(tick);
  }

  bool has_ready() const {
    return !ready.empty();
  }

  bool is_in_turn() const {
    return depth > 0;
  }

  /* One thread starts with `clk = 1`, and a later one with `@(posedge clk)`. In taro-sim the second
   * sees that edge, as it would if it had started first. */
  bool sees_early_edge(uint64_t tick) const {
    return tick == 0 && current && has_turn(*current, tick);
  }

  std::deque<Turn> trail;
  bool is_yielding = false;

private:
  /* Verilator makes further coroutines within a thread, as for `q <= #1 d`. The thread itself is
   * the last of them to suspend, and that is its `frame`. */
  struct Thread {
    uint32_t number; /* in the trail; 0 until its first turn */
    uint32_t parent, site;
    const void *frame;
  };
  using ThreadRef = std::shared_ptr<Thread>;

  struct Ready {
    ThreadRef thread; /* null if it is part of none */
    std::function<void()> resume;
  };

  /* The branches of a fork pass their numbers on, and an `always` block starts again and again. */
  bool is_for(const Turn &turn, const Thread &thread) const {
    const auto holder = holders.find(turn.thread);
    const bool is_held = holder != holders.end();
    if (turn.site && (turn.parent || !is_held))
      return !thread.number && thread.site == turn.site &&
             (!thread.parent || thread.parent == turn.parent);
    return is_held && holder->second.get() == &thread;
  }

  bool has_turn(const Thread &thread, uint64_t tick) const {
    for (auto turn = trail.begin(); turn != trail.end() && turn->tick == tick; ++turn)
      if (is_for(*turn, thread))
        return true;
    return false;
  }

  /* Whether it is a thread only in taro-sim, as a clocking block is. Any other has begun by now. */
  bool is_foreign(const Turn &turn) {
    if (turn.site && (turn.parent ? foreign.count(turn.parent) : !sites.count(turn.site)))
      foreign.insert(turn.thread);
    return foreign.count(turn.thread);
  }

  /* Once a few rounds have woken nobody, the turn that is awaited is one that Verilator does not
   * have. The very first waits as long, since taro-sim's clocks move before any thread. */
  void take(uint64_t tick) {
    constexpr uint32_t MOST_IDLE_ROUNDS = 3;
    while (!ready.empty()) {
      while (!trail.empty() && is_foreign(trail.front()))
        trail.pop_front();
      const bool has_next = !trail.empty() && trail.front().tick == tick;
      const auto next = std::find_if(ready.begin(), ready.end(), [&](const Ready &r) {
        return !has_next || is_for(trail.front(), *r.thread);
      });
      if ((next == ready.end() || (tick == 0 && holders.empty())) && idle_rounds < MOST_IDLE_ROUNDS)
        return;
      const uint32_t number = has_next ? trail.front().thread : 0;
      if (has_next)
        trail.pop_front();
      if (next == ready.end())
        continue;
      const Ready chosen = std::move(*next);
      ready.erase(next);
      if (has_next)
        holders[chosen.thread->number = number] = chosen.thread;
      idle_rounds = 0;
      run(chosen);
    }
  }

  void run(const Ready &woken) {
    const ThreadRef outer = std::exchange(current, woken.thread);
    depth++;
    woken.resume();
    depth--;
    current = outer;
  }

  ThreadRef current, beginning;
  std::unordered_map<const void *, ThreadRef> suspended;
  std::unordered_map<uint32_t, ThreadRef> holders; /* by number */
  std::unordered_set<uint32_t> sites, foreign;
  std::vector<Ready> ready;
  uint32_t idle_rounds = 0;
  uint32_t depth = 0; /* the end of a branch resumes its parent from within */
};

} // namespace harness

#endif
