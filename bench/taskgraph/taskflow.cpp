// Taskflow. A task either blocks on its worker's stream, or runs other tasks on top of its own
// stack with corun_until while it polls an event.
#include <taskflow/taskflow.hpp>

#include "bench/taskgraph/peer.h"

namespace {

class Taskflow {
public:
  Taskflow(const workload &work, await_kind await)
      : work_(work), await_(await), streams_(work), executor_(work.workers) {}

  void build() {
    const shape &graph = work_.graph;
    std::vector<tf::Task> tasks;
    tasks.reserve(graph.tasks);
    for (uint32_t i = 0; i < graph.tasks; i++)
      tasks.push_back(flow_.emplace([this, i] { run_task(i); }));
    for (uint32_t i = 0; i < graph.tasks; i++)
      for (uint32_t e = graph.first[i]; e < graph.first[i + 1]; e++)
        tasks[i].precede(tasks[graph.successors[e]]);
  }

  void run() {
    executor_.run(flow_).wait();
  }

private:
  void run_task(uint32_t index) {
    work_item item = {&work_, index};
    work_begin(&item);
    if (work_.steps) {
      work_require(&work_, taro_cuda_enter(work_.gpu->cuda));
      await_ == AWAIT_BLOCK ? run_blocking(item) : run_polling(item);
    }
    work_end(&item);
  }

  void run_blocking(work_item &item) {
    const bench_gpu &gpu = *work_.gpu;
    cu_stream stream = gpu.streams[executor_.this_worker_id() % gpu.stream_count];
    for (unsigned step = 0; step < work_.steps; step++) {
      work_on_cpu(&item);
      work_require(&work_, work_enqueue(stream, &item));
      work_require(&work_, gpu.driver.cuStreamSynchronize(stream));
    }
  }

  void run_polling(work_item &item) {
    TaskEvent event(work_, true);
    for (unsigned step = 0; step < work_.steps; step++) {
      work_on_cpu(&item);
      streams_.with_stream([&](cu_stream stream) {
        work_require(&work_, work_enqueue(stream, &item));
        event.record(stream);
        executor_.corun_until([&] { return event.done(); });
      });
    }
  }

  const workload &work_;
  await_kind await_;
  StreamPool streams_;
  tf::Taskflow flow_;
  tf::Executor executor_;
};

} // namespace

const scheduler_ops taskflow_ops = ops_of<Taskflow>();
