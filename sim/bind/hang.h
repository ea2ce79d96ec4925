/* When a lane that never ends counts as failed, and what is said of it.
 *
 * A lane that reaches --cycles has hung if its neighbour called $finish long before, but not if the
 * user only wants to see the first cycles. So such a lane is *unfinished* until the whole run is
 * known, which may be as late as the merge of its shards. */
#ifndef TARO_BIND_HANG_H
#define TARO_BIND_HANG_H

#include "sim/base/text.h"
#include "taro/sim.h"

/* How the messages start. The places at which processes wait may follow, after a semicolon. */
#define HANG_AT_LIMIT "it reached its limit of cycles without passing"
#define HANG_IDLE "nothing was left to happen, and it had not passed"

typedef struct {
  taro_lane lane;
  /* Of a lane that has no message, but would have this one if its limit failed. */
  const char *unfinished;
} report_lane;

typedef enum {
  LIMIT_SETTLED,           /* no lane is unfinished: each is judged as it ends */
  LIMIT_FAILS_BESIDE_PASS, /* unfinished lanes fail if another passed */
  LIMIT_FAILS_UNDER_JUNIT, /* they also fail where there is a JUnit report */
} limit_rule;

static inline bool hang_limit_fails(limit_rule rule, bool any_passed, bool has_junit) {
  return (rule != LIMIT_SETTLED && any_passed) || (rule == LIMIT_FAILS_UNDER_JUNIT && has_junit);
}

/* The value of taro_lane.hung. */
static inline bool hang_is_cause(taro_verdict verdict, const char *message) {
  return message && (verdict == TARO_LIMIT || starts_with(message, HANG_IDLE));
}

#endif
