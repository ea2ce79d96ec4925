#include "sim/fusion/inspect.h"

bool inspect_kernel(const backend_request *request, kernel_target target, inspect_streams streams,
                    taro_error *error) {
  plan *p = source_plan(request, target, error);
  if (!p)
    return false;
  if (streams.summary)
    plan_print_summary(p, streams.summary);
  if (streams.schedule)
    plan_print(p, streams.schedule);
  if (streams.dot)
    plan_print_dot(p, streams.dot);
  if (streams.source) {
    kernel_source source = source_generate(p, target);
    fputs(source.text, streams.source);
    pieces_free(&source);
  }
  plan_destroy(p);
  return true;
}
