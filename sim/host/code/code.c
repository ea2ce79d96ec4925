#include "sim/host/code/code.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

/* A lane's heap is a mapping, and by default a process may have 65,530. */
enum { MOST_HEAPS = 32768 };

/* Each lane that waits in an export holds a stack, which takes two of the process's mappings. */
enum { MOST_WAITING_LANES = 16384, FILES_FOR_A_LANE = 4 };

static bool has_exports(const design *d) {
  array_each (f, d->dpi_functions)
    if (f->scope != NO_INDEX && !f->is_harness)
      return true;
  return false;
}

static bool read_site(const bound_design *bound, uint32_t index, code_site *site) {
  const design *d = bound->design;
  const effect *e = &d->netlist->effects[index];
  code_call *call = &site->call;
  *call = (code_call){.line = e->at.line, .file = e->at.file ?: ""};
  for (uint32_t i = 0; i < e->argument_count; i++)
    call->rows += limb_count(netlist_width(d->netlist, e->arguments[i].value));
  if (bound->host.calls[index].kind != CALL_IMPORT)
    return true;
  char *rest;
  call->function = (uint32_t)strtoul(bound->host.calls[index].text, &rest, 10);
  call->scope = *rest ? (uint32_t)strtoul(rest, NULL, 10) : CODE_NO_SCOPE;
  if (call->function >= array_count(d->dpi_functions) ||
      !d->dpi_functions[call->function].is_called ||
      (*rest && call->scope >= array_count(d->dpi_scopes)))
    return false;
  arena scratch = {0};
  dpi_signature signature;
  dpi_parse(&scratch, &d->dpi_functions[call->function], &signature);
  bool fits = call->rows == dpi_rows(&signature, false);
  site->reply_rows = e->kind == EFFECT_REQUEST ? bound->host.calls[index].reply_rows : 0;
  site->never_waits =
      (!*rest || !(has_exports(d) || d->dpi_functions[call->function].is_harness)) &&
      (site->reply_rows ?: 1) == 1 + dpi_rows(&signature, true);
  site->is_eval = call->function == design_harness_function(d, HARNESS_EVAL);
  site->is_bare = site->never_waits && !*rest && !bound->host.code->uses_time;
  arena_free(&scratch);
  return fits;
}

static bool may_wait_in_import(const code_host *host) {
  const design *d = host->design;
  array_each (e, has_exports(d) ? d->netlist->effects : NULL) {
    const code_site *site = &host->sites[e - d->netlist->effects];
    if (e->kind == EFFECT_REQUEST && call_kind_of(e) == CALL_IMPORT &&
        site->call.scope != CODE_NO_SCOPE && !d->dpi_functions[site->call.function].is_harness)
      return true;
  }
  return false;
}

static void limit_lanes(code_host *host, const bound_design *bound) {
  uint64_t most = host->most_lanes ?: UINT64_MAX;
  for (size_t i = 0; i < arrlenu(bound->design->netlist->effects); i++)
    if (bound->host.calls[i].kind == CALL_RETURN &&
        bound->netlist->effects[i].region != REGION_PROCEDURE)
      most = MIN(most, MOST_WAITING_LANES);
  if (host->image->has_harness && may_wait_in_import(host))
    most = MIN(most, MOST_WAITING_LANES / 2); /* it then holds two stacks */
  if (host->image->uses_heap)
    most = MIN(most, MOST_HEAPS);
  struct rlimit files;
  if (host->image->uses_files && getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    host->lacks_files = files.rlim_max / FILES_FOR_A_LANE < most;
    most = MIN(most, files.rlim_max / FILES_FOR_A_LANE ?: 1);
  }
  host->most_lanes = most;
}

code_host *code_open(const bound_design *bound, taro_error *error) {
  const code_image *code = bound->host.code;
  uint32_t count = array_count(bound->design->netlist->effects);
  code_host *host =
      code->is_program ? process_open() : library_open(code, bound->host.time_limit, error);
  if (!host)
    return NULL;
  host->time_limit = bound->host.time_limit;
  host->image = code;
  host->design = bound->design;
  host->eval = design_harness_function(bound->design, HARNESS_EVAL);
  host->sites = memory_checked(calloc(count + 1, sizeof *host->sites));
  for (uint32_t i = 0; i < count; i++)
    if (effect_calls_host(bound->netlist->effects[i].kind) &&
        !read_site(bound, i, &host->sites[i])) {
      error_set(error, TARO_BAD_INPUT, "the design's effect %u calls no DPI function that it has",
                i);
      code_close(host);
      return NULL;
    }
  limit_lanes(host, bound);
  return host;
}

void code_close(code_host *host) {
  if (!host)
    return;
  host->way->close(host);
  free(host->sites);
  free(host->options);
  free(host);
}

static void release_instance(code_lane *lane) {
  if (lane->instance)
    lane->owner->way->release(lane);
  lane->instance = NULL;
}

static void release(host_state *kept) {
  code_lane *lane = (code_lane *)kept;
  release_instance(lane);
  arrfree(lane->last_words);
  arrfree(lane->exports);
  arrfree(lane->options);
  array_each (name, lane->traces)
    free(*name);
  arrfree(lane->traces);
  free(lane->text);
  free(lane);
}

static host_state *copy(const host_state *kept) {
  const code_lane *from = (const code_lane *)kept;
  code_lane *lane = memory_checked(malloc(sizeof *lane));
  *lane = (code_lane){from->base, from->owner, .function = NO_INDEX};
  array_append(&lane->last_words, from->last_words, arrlenu(from->last_words));
  return &lane->base;
}

/* A set-up that is only tried may run the code if it makes all of a lane's calls. */
void serve_start(host_call *call) {
  code_host *owner = serving_server(call)->code;
  transcript *t = call->transcript;
  if ((!owner || call->differs || call->prepared->bound->host.calls_code_later) &&
      !calls_need_lane(call))
    return;
  if (!owner || t->code) {
    calls_fail(call, "the design's C code cannot be started");
    return;
  }
  code_lane *lane =
      (code_lane *)(t->code = copy(&(code_lane){{copy, .release = release}, .owner = owner}.base));
  lane->call = call;
  owner->way->start(lane);
}

/* NULL if the call cannot be made. */
static code_lane *enter(host_call *call) {
  code_lane *lane = (code_lane *)call->transcript->code;
  bool has_stopped = !call->lane->home && call->transcript->is_lanes_own;
  if (lane && lane->instance && !has_stopped) {
    lane->call = call;
    return lane;
  }
  if (calls_need_lane(call))
    calls_fail(call, "the design's C code has not been started");
  return NULL;
}

void serve_import(host_call *call) {
  code_lane *lane = enter(call);
  if (!lane)
    return;
  code_call made = code_call_at(lane->owner, call->effect, call->arguments);
  lane->function = made.function;
  if (made.function != lane->owner->eval) {
    lane->owner->way->call(lane, &made);
  } else if (lane->is_in_eval && !arrlenu(lane->exports)) {
    lane->is_in_eval = false;
    lane->owner->way->answer(lane, made.limbs, made.rows);
  } else {
    calls_fail(call, "the design has ended an eval that its harness did not begin");
  }
}

void serve_return(host_call *call) {
  code_lane *lane = enter(call);
  if (!lane)
    return;
  uint32_t rows = lane->owner->sites[call->effect].call.rows;
  if (!arrlenu(lane->exports) || arrlast(lane->exports).rows != rows) {
    calls_fail(call, "an export has returned that C code did not call");
    return;
  }
  lane->function = arrpop(lane->exports).caller;
  lane->owner->way->answer(lane, call->arguments, rows);
}

/* A harness that has not exited by now is cut off, as a process would be. */
static void finish(code_lane *lane, host_call *call) {
  const transcript *t = call->transcript;
  lane->call = call;
  lane->function = NO_INDEX;
  if (lane->instance && t->verdict != TARO_FAIL && !t->has_exited &&
      !lane->owner->image->has_harness)
    lane->owner->way->finish(lane);
  release_instance(lane);
}

void *code_importer(host_state *code) {
  const code_lane *lane = (const code_lane *)code;
  return arrlenu(lane->exports) || (lane->owner->eval != NO_INDEX && !lane->is_in_eval)
             ? NULL
             : lane->instance;
}

static void merge_options(code_host *host, const char *options) {
  char *first = host->options, *own = first ? NULL : memory_checked(strdup(options));
  if (own && atomic_compare_exchange_strong(&host->options, &first, own))
    return;
  free(own);
  if (first && strcmp(first, options) != 0)
    host->options_differ = true;
}

const char *code_harness_options(const call_server *server) {
  const code_host *host = ((const host_server *)server)->code;
  const char *options = host && !host->options_differ ? host->options : NULL;
  return options && *options ? options : NULL;
}

void code_end_lane(host_call *call) {
  code_lane *lane = (code_lane *)call->transcript->code;
  if (lane->options && !lane->owner->options_differ)
    merge_options(lane->owner, lane->options);
  finish(lane, call);
  transcript_print(call->transcript, call->text, lane->last_words, arrlenu(lane->last_words));
}

void code_share(host_call *call) {
  code_lane *lane = (code_lane *)call->transcript->code;
  lane->is_shared = true;
  if (!call->transcript->is_lanes_own)
    finish(lane, call);
}
