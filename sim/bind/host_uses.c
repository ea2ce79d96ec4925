#include "sim/bind/host_uses.h"

#include "sim/base/file.h"
#include "sim/netlist/format.h"

static bool may_be_written(arena *a, const netlist *n, node_id name) {
  const char *read = format_constant_text(a, n, name);
  array_each (e, n->effects) {
    if (e->kind != EFFECT_OPEN)
      continue;
    const char *written =
        e->argument_count > 1 ? format_constant_text(a, n, e->arguments[1].value) : NULL;
    if (!read || !written || strcmp(file_resolve(a, read), file_resolve(a, written)) == 0)
      return true;
  }
  return false;
}

static bool only_reads(arena *a, const netlist *n, const effect *open) {
  const char *mode = format_constant_text(a, n, open->arguments[2].value);
  return mode && *mode == 'r' && !strchr(mode, '+');
}

static void take_call(arena *scratch, host_uses *uses, const netlist *n, const effect *e,
                      bool is_late) {
  call_kind kind = uses->calls[e - n->effects].kind;
  bool opens = call_opens_file(kind);
  bool writes = kind == CALL_SYSTEM || (kind == CALL_FOPEN && !only_reads(scratch, n, e));
  uses->runs_commands |= kind == CALL_SYSTEM;
  uses->writes |= writes;
  uses->waits_for_more |=
      e->kind == EFFECT_REQUEST && e->region != REGION_PROCEDURE && kind != CALL_SOLVE;
  uses->calls_code_later |= is_late && call_runs_code(kind);
  uses->opens_files |= kind == CALL_FOPEN;
  uses->reads_later |= is_late && (opens || kind == CALL_SYSTEM);
  uses->reads_back |= writes || (opens && may_be_written(scratch, n, e->arguments[1].value)) ||
                      (is_late && (kind == CALL_FTELL || kind == CALL_FSEEK));
}

host_uses host_uses_find(arena *a, const netlist *n, const code_image *code) {
  host_uses uses = {arena_new(a, call_signature, array_count(n->effects)), call_reply_memory(n),
                    .waits = call_any_waits(n), .code = code};
  arena scratch = {0};
  bool *is_final = arena_new(&scratch, bool, array_count(n->effects));
  array_each (s, n->final) {
    if (s->kind == STATEMENT_EFFECT)
      is_final[s->target] = true;
    if (s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB)
      uses.reads_back |= may_be_written(&scratch, n, s->args[0]);
  }
  array_each (e, n->effects) {
    uses.writes |= e->kind == EFFECT_OPEN;
    if (effect_calls_host(e->kind) && call_parse(a, e, &uses.calls[e - n->effects]))
      take_call(&scratch, &uses, n, e, e->region != REGION_PROCEDURE || is_final[e - n->effects]);
  }
  uses.may_name_output = uses.writes;
  if (code && (code->uses_files || code->runs_commands)) {
    uses.writes = uses.reads_back = true;
    uses.reads_later |= uses.calls_code_later;
    uses.runs_commands |= code->runs_commands;
  }
  uses.reads_back &= uses.writes;
  arena_free(&scratch);
  return uses;
}
