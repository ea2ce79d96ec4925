// Boost.Fiber with work stealing. It has no graphs, so a task's fiber counts down its successors,
// goes on with the first that is ready and starts fibers for the rest. A task awaits by yielding
// while it polls an event, or by a callback, as boost/fiber/cuda/waitfor.hpp does.
#include <boost/fiber/all.hpp>

#include <barrier>
#include <thread>

#include "bench/taskgraph/peer.h"

namespace {

namespace fibers = boost::fibers;

// work_stealing can be set up only once in a process. So its threads stay, asleep between runs.
class Threads {
public:
  explicit Threads(unsigned count) : barrier_(count + 1) {
    for (unsigned i = 0; i < count; i++)
      std::thread([this, i, count] { serve(i, count); }).detach();
    barrier_.arrive_and_wait();
  }

  // Runs `first` in a fiber, and returns after some fiber has called finish.
  void run(const std::function<void()> &first, const workload &work) {
    first_ = first;
    work_ = &work;
    finished_ = false;
    barrier_.arrive_and_wait();
    barrier_.arrive_and_wait();
  }

  void finish() {
    std::lock_guard lock(mutex_);
    finished_ = true;
    changed_.notify_all();
  }

private:
  void serve(unsigned index, unsigned count) {
    if (count > 1) // alone, it would look for a victim for ever
      fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(count);
    barrier_.arrive_and_wait();
    for (;;) {
      barrier_.arrive_and_wait();
      if (work_->steps)
        work_require(work_, taro_cuda_enter(work_->gpu->cuda));
      if (index == 0)
        fibers::fiber(first_).detach();
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return finished_; });
      lock.unlock();
      barrier_.arrive_and_wait();
    }
  }

  std::barrier<> barrier_;
  std::function<void()> first_;
  const workload *work_ = nullptr;
  fibers::mutex mutex_;
  fibers::condition_variable changed_;
  bool finished_ = false;
};

Threads &threads_of_process(unsigned count) {
  static Threads &threads = *new Threads(count);
  return threads;
}

class Fiber {
public:
  Fiber(const workload &work, await_kind await)
      : work_(work), await_(await), streams_(work), threads_(threads_of_process(work.workers)) {}

  void build() {
    const shape &graph = work_.graph;
    pending_.assign(graph.predecessor_counts, graph.predecessor_counts + graph.tasks);
    remaining_ = graph.tasks + 1;
  }

  void run() {
    threads_.run([this] { start_sources(); }, work_);
  }

private:
  static constexpr size_t stack_bytes = 64 << 10; // small enough for malloc to reuse
  static constexpr uint32_t none = UINT32_MAX;

  void start_sources() {
    for (uint32_t i = 0; i < work_.graph.tasks; i++)
      if (work_.graph.predecessor_counts[i] == 0)
        spawn(i);
    retire(1);
  }

  // A task that never waits is best run at once, which keeps few stacks alive.
  void spawn(uint32_t index) {
    fibers::fiber(work_.steps ? fibers::launch::post : fibers::launch::dispatch, std::allocator_arg,
                  fibers::fixedsize_stack(stack_bytes), [this, index] { run_from(index); })
        .detach();
  }

  void retire(uint32_t count) {
    Threads &threads = threads_;
    if (remaining_.fetch_sub(count) == count)
      threads.finish();
  }

  void run_from(uint32_t index) {
    uint32_t count = 0;
    for (; index != none; index = release_successors(index), count++)
      run_task(index);
    retire(count);
  }

  uint32_t release_successors(uint32_t index) {
    const shape &graph = work_.graph;
    uint32_t next = none;
    for (uint32_t e = graph.first[index]; e < graph.first[index + 1]; e++) {
      uint32_t successor = graph.successors[e];
      if (--std::atomic_ref(pending_[successor]) != 0)
        continue;
      if (next == none)
        next = successor;
      else
        spawn(successor);
    }
    return next;
  }

  void run_task(uint32_t index) {
    work_item item = {&work_, index};
    work_begin(&item);
    TaskEvent event(work_, work_.steps && await_ == AWAIT_POLL);
    for (unsigned step = 0; step < work_.steps; step++) {
      work_on_cpu(&item);
      streams_.with_stream([&](cu_stream stream) {
        work_require(&work_, work_enqueue(stream, &item));
        await_ == AWAIT_POLL ? await_by_polling(stream, event) : await_by_callback(stream);
      });
    }
    work_end(&item);
  }

  static void await_by_polling(cu_stream stream, TaskEvent &event) {
    event.record(stream);
    while (!event.done())
      boost::this_fiber::yield();
  }

  void await_by_callback(cu_stream stream) {
    using promise = fibers::promise<cu_result>;
    promise status;
    fibers::future<cu_result> future = status.get_future();
    auto callback = [](cu_stream, cu_result result, void *argument) {
      promise(std::move(*static_cast<promise *>(argument))).set_value(result);
    };
    work_require(&work_, work_.gpu->driver.cuStreamAddCallback(stream, callback, &status, 0));
    work_require(&work_, future.get());
  }

  const workload &work_;
  await_kind await_;
  StreamPool streams_;
  Threads &threads_;
  std::vector<uint32_t> pending_;
  std::atomic<uint32_t> remaining_ = 0;
};

} // namespace

const scheduler_ops fiber_ops = ops_of<Fiber>();
