/* Verilator resumes a coroutine as soon as its wait ends. A model that follows a trail is built
 * with an edited copy of that scheduler, which leaves the moment to harness/turns.h. */
#include <string.h>

#include "sim/base/file.h"
#include "sim/verilator/builder.h"

typedef struct {
  const char *original; /* the first such text. NULL ends a list */
  const char *edited;
} edit;

static const edit header_edits[] = {
    {"void resume();", "void resume(); void run();"},
    {", m_fileline{fileline} {", ", m_fileline{fileline} { taro_suspend(coro.address());"},
    {"VlCoroutineVec m_awaiting;", "bool m_has_early_edge = false; VlCoroutineVec m_awaiting;"},
    {"{ready ? m_fired", "{ready || (m_has_early_edge && taro_sees_early_edge()) ? m_fired"},
    {"&& (!m_queue.empty() &&", "&& (taro_has_ready() || !m_queue.empty() &&"},
    {"VlDelayPhase phase;\n        if",
     "VlDelayPhase phase; if (taro_is_beginning()) delay = ~0ULL;\nif"},
    {0}};

static const edit source_edits[] = {
    {"void VlCoroutineHandle::resume() {",
     "void VlCoroutineHandle::resume() { if (!m_coro) return;"
     "auto held = std::make_shared<VlCoroutineHandle>(std::move(*this));"
     "taro_wake(held->m_coro.address(), [held] { held->run(); }); }"
     "void VlCoroutineHandle::run() {"},
    {"::ready(const char* eventDescription) {",
     "::ready(const char* eventDescription) { m_has_early_edge = taro_is_in_turn();"},
    {"::moveToResumeQueue(const char* eventDescription) {",
     "::moveToResumeQueue(const char* eventDescription) { m_has_early_edge = false;"},
    {"bool resumed = false;", "taro_begin_round(); bool resumed = m_queue.empty() || "
                              "m_queue.cbegin()->first > m_context.time();"},
    {"for (auto& coro : m_evaluated) coro.resume();",
     "taro_is_testing = true; for (auto& coro : m_evaluated) coro.resume(); taro_is_testing = "
     "false;"},
    {"for (auto& coro : m_post) coro.resume();",
     "taro_is_testing = true; for (auto& coro : m_post) coro.resume(); taro_is_testing = false;"},
    {0}};

static bool write_edited(const builder *b, const char *name, const edit *edits) {
  const char *path = arena_printf(b->arena, "%s/%s", b->include, name);
  const char *text = file_read(b->arena, path, NULL, b->error);
  for (const edit *e = edits; text && e->original; e++) {
    const char *at = strstr(text, e->original);
    if (!at)
      return error_set(b->error, TARO_MACHINE, "%s is not as expected: it lacks '%s'", path,
                       e->original);
    text = arena_printf(b->arena, "%.*s%s%s", (int)(at - text), text, e->edited,
                        at + strlen(e->original));
  }
  return text && builder_write(b, name, text);
}

bool scheduler_write(const builder *b) {
  return write_edited(b, "verilated_timing.h", header_edits) &&
         write_edited(b, "verilated_timing.cpp", source_edits);
}
