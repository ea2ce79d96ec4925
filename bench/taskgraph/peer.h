// What the two C++ peers share: streams lent as our pool lends them, and the way to plug in.
#pragma once

#include <atomic>
#include <vector>

#include "bench/taskgraph/contender.h"

class StreamPool {
public:
  explicit StreamPool(const workload &work)
      : gpu_(work.gpu), loads_(work.steps ? work.gpu->stream_count : 0) {}

  // Calls `use` with the least loaded stream.
  template <class Use> void with_stream(Use use) {
    size_t index = take();
    use(gpu_->streams[index]);
    loads_[index]--;
  }

private:
  size_t take() {
    for (;;) {
      size_t best = 0;
      unsigned least = loads_[0];
      for (size_t i = 1; i < loads_.size() && least; i++)
        if (unsigned load = loads_[i]; load < least) {
          best = i;
          least = load;
        }
      if (loads_[best].compare_exchange_strong(least, least + 1))
        return best;
    }
  }

  const bench_gpu *gpu_;
  std::vector<std::atomic<unsigned>> loads_;
};

// One event for all the steps of a task.
class TaskEvent {
public:
  TaskEvent(const workload &work, bool wanted) : work_(work) {
    if (wanted)
      work_require(&work, driver().cuEventCreate(&event_, CU_EVENT_FLAG_DISABLE_TIMING));
  }
  TaskEvent(const TaskEvent &) = delete;
  ~TaskEvent() {
    if (event_)
      work_require(&work_, driver().cuEventDestroy(event_));
  }

  void record(cu_stream stream) {
    work_require(&work_, driver().cuEventRecord(event_, stream));
  }

  bool done() {
    cu_result result = driver().cuEventQuery(event_);
    if (result != CU_ERROR_NOT_READY)
      work_require(&work_, result);
    return result == CU_SUCCESS;
  }

private:
  const cu_driver &driver() const {
    return work_.gpu->driver;
  }

  const workload &work_;
  cu_event event_ = nullptr;
};

template <class Peer> constexpr scheduler_ops ops_of() {
  return {[](const workload *work, await_kind await) -> void * { return new Peer(*work, await); },
          [](void *self) { static_cast<Peer *>(self)->build(); },
          [](void *self) { static_cast<Peer *>(self)->run(); },
          [](void *self) { delete static_cast<Peer *>(self); }};
}
