/* Runs Verilator, and reads its tree together with what only its text dumps hold. */
#include "sim/frontend/elaborate.h"

#include <string.h>

#include "sim/frontend/dump.h"
#include "sim/frontend/source.h"

static bool needs_dumps(const tree *t, const char **words) {
  source_facts facts = source_scan_all(t);
  array_each (word, words)
    facts.has_other_unit |= facts.has_time_unit && strstr(*word, "-timescale");
  return facts.altered_file || facts.has_other_unit || ast_contains(t->root, AST_CONSTDTYPE);
}

bool elaborate_sources(arena *a, const frontend_request *request, const char **words,
                       const char *scratch, verilator_output *output, tree *t, taro_error *error) {
  source_facts facts = {0};
  array_each (word, words)
    if (frontend_is_source(*word))
      source_scan(*word, 0, &facts);
  for (bool dumps = facts.altered_file != NULL;; dumps = true) {
    if (!verilator_elaborate(a, request, words, scratch, dumps, output, error) ||
        !tree_read(t, output->tree, output->meta, error))
      return false;
    if (dumps && (!output->early_dump || !output->final_dump))
      return error_set(error, TARO_MACHINE,
                       "this Verilator writes no text dumps, which these sources need");
    if (dumps)
      return dump_read_early(t, output->early_dump, error) &&
             dump_read_final(t, output->final_dump, error);
    if (!needs_dumps(t, words))
      return true;
    tree_free(t);
    *t = (tree){0};
  }
}
