#include <string.h>

#include "sim/base/digest.h"
#include "sim/base/embed.h"
#include "sim/verilator/rules/rules.h"

EMBED(rule_sums, "rules.sums"); /* which the build writes */

const char *rules_identity(arena *a) {
  return digest_of(a, rule_sums, strlen(rule_sums));
}
