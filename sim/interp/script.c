/* Records a script. */
#include "sim/interp/script.h"

#include "sim/netlist/host/calls.h"

/* Past the first two, the rest of set-up is the lane's own. Past the third, its programs are. */
enum { MOST_LINES = 1 << 21, MOST_VIEWS = 64, MOST_TRACKED_WORDS = 1 << 22 };

typedef struct {
  bool is_tracked;   /* it has had unknown bits */
  bool is_scattered; /* see script_view */
  bool is_rewritten; /* by a shared statement, since the latest view */
  /* The host checks that a program is read before it is overwritten. It takes all shared files and
   * reads to come before the lane's own, so once the lane has had a turn, it keeps it. */
  bool lane_loads, lane_reads;
} memory_facts;

/* What the statements of a branch or a loop may touch. Arrays are stb_ds arrays. */
typedef struct {
  uint32_t first, end;
  uint32_t *states, *memories; /* that they read */
} region_uses;

/* A known state or a word that the statement reads. */
typedef struct {
  const node *leaf;
  bool has_address;
  uint64_t address;
} leaf_use;

typedef struct {
  script script;
  const script_variation *variation;
  const netlist *netlist;
  machine *machine;
  procedure *p;
  evaluator *values;
  arena arena;
  image *flips, *drawn;
  bool *is_unknown; /* for each state */
  bool *is_stale;   /* for each state: the lane has not been given its shared value */
  memory_facts *memories;
  bool may_stop; /* an own statement may have ended the lane's set-up */
  bool has_shared_calls, has_own_calls;
  bool has_commands;     /* an own $system may have changed any file */
  uint32_t replies;      /* the memory */
  leaf_use *uses;        /* of the statement that was looked at */
  region_uses **regions; /* for each jump, once it is needed */
  uint32_t *visited, turn;
  uint32_t *limbs;
  image_extent *placed;
  taro_error ignored; /* the lanes meet it again */
} recorder;

static void add_line(recorder *r, script_action action, uint32_t index, uint64_t address) {
  script_line line = {action, index, array_count(r->script.limbs), .address = address};
  arrput(r->script.lines, line);
}

static void add_run(recorder *r, uint32_t first, uint32_t end) {
  script_line line = {SCRIPT_RUN, r->p->next, .first = first, .end = end};
  arrput(r->script.lines, line);
  r->script.first_own = r->script.first_own ?: &r->p->statements[r->p->next];
  r->p->next = end;
}

/* ---- Which bits of memories are unknown ---- */

static uint32_t limbs_of(const recorder *r, uint32_t memory_index) {
  return limb_count(r->netlist->memories[memory_index].width);
}

static uint32_t unknown_bits(const recorder *r, uint32_t memory_index, uint64_t address,
                             uint32_t limb) {
  return script_unknown_bits(&r->netlist->memories[memory_index],
                             image_peek(r->flips, memory_index, address),
                             r->memories[memory_index].is_scattered, limb);
}

static bool is_word_unknown(const recorder *r, uint32_t memory_index, uint64_t address) {
  const memory_facts *m = &r->memories[memory_index];
  for (uint32_t i = 0; m->is_tracked && i < limbs_of(r, memory_index); i++)
    if (unknown_bits(r, memory_index, address, i))
      return true;
  return m->lane_reads;
}

/* A NULL mask is the whole word. */
static void mark_bits(recorder *r, uint32_t memory_index, uint64_t address, const uint32_t *mask,
                      bool unknown) {
  const memory *m = &r->netlist->memories[memory_index];
  r->memories[memory_index].is_tracked = true;
  for (uint32_t i = 0; i < limb_count(m->width); i++) {
    uint32_t bits = mask ? mask[i] : script_unknown_bits(m, NULL, true, i);
    uint32_t was = unknown_bits(r, memory_index, address, i);
    if (bits & (unknown ? ~was : was))
      image_word(r->flips, memory_index, address)[i] ^= bits & (unknown ? ~was : was);
    if (!unknown && r->drawn && image_peek(r->drawn, memory_index, address))
      image_word(r->drawn, memory_index, address)[i] &= ~bits;
  }
}

static void note_shared_write(recorder *r, uint32_t memory_index, uint64_t address, uint64_t words,
                              const uint32_t *mask) {
  r->memories[memory_index].is_rewritten = true;
  r->script.varies[memory_index] |= r->may_stop;
  for (uint64_t i = 0; r->memories[memory_index].is_tracked && i < words; i++)
    mark_bits(r, memory_index, address + i, mask, false);
}

/* ---- Giving the lane what its own statements read ---- */

static void give_state(recorder *r, uint32_t index) {
  if (!r->is_stale[index])
    return;
  size_t count = limb_count(r->netlist->states[index].width);
  add_line(r, SCRIPT_STATE, index, 0);
  memcpy(arraddnptr(r->script.limbs, count), image_state(r->p->image, index),
         count * sizeof(uint32_t));
  r->is_stale[index] = false;
}

static void give_word(recorder *r, uint32_t memory_index, uint64_t address) {
  if (!r->memories[memory_index].is_rewritten)
    return;
  const uint32_t *word = image_peek(r->p->image, memory_index, address);
  add_line(r, SCRIPT_WORD, memory_index, address);
  for (uint32_t i = 0; i < limbs_of(r, memory_index); i++) {
    uint32_t own = unknown_bits(r, memory_index, address, i);
    arrput(r->script.limbs, own);
    arrput(r->script.limbs, word ? word[i] & ~own : 0);
  }
}

static void add_view(recorder *r) {
  script_view view = {image_copy(r->p->image), r->drawn ? image_copy(r->drawn) : NULL,
                      image_copy(r->flips), NULL};
  for (uint32_t i = 0; i < array_count(r->netlist->memories); i++) {
    memory_facts *m = &r->memories[i];
    if (m->is_rewritten)
      arrput(view.rewritten, ((struct script_rewritten){i, m->is_scattered}));
    m->is_rewritten = false;
  }
  if (r->script.views)
    add_line(r, SCRIPT_VIEW, array_count(r->script.views), 0);
  arrput(r->script.views, view);
}

static void give_memory(recorder *r, uint32_t memory_index) {
  if (r->memories[memory_index].is_rewritten)
    add_view(r);
}

static void note_own_read(recorder *r, uint32_t memory_index) {
  r->memories[memory_index].lane_loads |= r->p->host->take_read != NULL;
}

/* ---- What own statements write ---- */

static bool is_readmem(const statement *s) {
  return s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB;
}

static void scatter(recorder *r, uint32_t memory_index) {
  give_memory(r, memory_index);
  image_clear(r->flips, memory_index);
  r->memories[memory_index].is_tracked = r->memories[memory_index].is_scattered = true;
}

/* The lane may leave the word as it is. */
static void yield_word(recorder *r, uint32_t memory_index, uint64_t address) {
  if (address >= r->netlist->memories[memory_index].depth)
    return;
  give_word(r, memory_index, address);
  mark_bits(r, memory_index, address, NULL, true);
}

/* The host writes each word of a reply that is read, so what the memory held does not matter. */
static void note_reply(recorder *r, bool is_own) {
  image_clear(r->flips, r->replies);
  r->memories[r->replies] = (memory_facts){true, .is_scattered = is_own, .is_rewritten = !is_own};
}

static void hand_over_calls(recorder *r) {
  if (r->has_shared_calls && !r->has_own_calls)
    add_line(r, SCRIPT_CALLS, 0, 0);
  r->has_own_calls = true;
}

static void yield_effect(recorder *r, const effect *e) {
  call_kind kind = effect_calls_host(e->kind) ? call_kind_of(e) : CALL_KIND_COUNT;
  bool uses_files = kind != CALL_KIND_COUNT && kind != CALL_SSCANF && !call_runs_code(kind) &&
                    !call_is_solvers(kind);
  if (uses_files || (e->kind == EFFECT_CLOSE && r->has_shared_calls))
    hand_over_calls(r);
  if (e->kind == EFFECT_REQUEST)
    note_reply(r, true);
  r->has_commands |=
      kind == CALL_SYSTEM || (kind == CALL_IMPORT && r->variation->code_runs_commands);
  r->script.reads_files |= uses_files;
  if (r->has_commands)
    hand_over_calls(r);
  r->may_stop |= e->kind == EFFECT_FAIL;
}

/* For a statement that the lane may or may not run, with any arguments. */
static void yield_target(recorder *r, const statement *s) {
  if (statement_sets_state(s)) {
    give_state(r, s->target);
    r->is_unknown[s->target] = true;
  } else if (s->kind == STATEMENT_WRITE && netlist_constant(r->netlist, s->args[0])) {
    yield_word(r, s->target, evaluator_get(r->values, s->args[0])->value);
  } else if (s->kind == STATEMENT_WRITE || is_readmem(s)) {
    scatter(r, s->target);
  }
  r->script.reads_files |= is_readmem(s);
  if (is_readmem(s) && r->p->host->take_read)
    r->memories[s->target].lane_loads = r->memories[s->target].lane_reads = true;
  if (s->kind == STATEMENT_EFFECT)
    yield_effect(r, &r->netlist->effects[s->target]);
}

static const uint32_t *mask_of(recorder *r, const statement *write) {
  array_clear(r->limbs);
  evaluator_append(r->values, write->args[2], &r->limbs);
  return r->limbs;
}

static void add_own_statement(recorder *r, const statement *s) {
  array_each (use, r->uses) {
    uint32_t index = use->leaf->index;
    if (use->leaf->op == OP_STATE)
      give_state(r, index);
    else if (use->has_address)
      give_word(r, index, use->address);
    else
      give_memory(r, index);
    if (use->leaf->op == OP_READ)
      note_own_read(r, index);
  }
  if (procedure_stores_plusarg(r->machine, s))
    note_own_read(r, s->target);
  const evaluator_term *address = evaluator_get(r->values, s->args[0]);
  if (s->kind != STATEMENT_WRITE || address->is_unknown)
    yield_target(r, s);
  else if (evaluator_get(r->values, s->args[2])->is_unknown)
    yield_word(r, s->target, address->value);
  else if (address->value < r->netlist->memories[s->target].depth)
    mark_bits(r, s->target, address->value, mask_of(r, s), true);
  add_run(r, r->p->next, r->p->next + 1);
}

/* ---- Branches and loops ---- */

static void list_uses(recorder *r, node_id root, region_uses *uses) {
  node_id *stack = NULL;
  arrput(stack, root);
  while (arrlenu(stack)) {
    node_id id = arrpop(stack);
    const node *x = &r->netlist->nodes[id];
    if (id == NO_NODE || r->visited[id] == r->turn)
      continue;
    r->visited[id] = r->turn;
    if (x->op == OP_STATE)
      arrput(uses->states, x->index);
    if (x->op == OP_READ)
      arrput(uses->memories, x->index);
    memcpy(arraddnptr(stack, 3), x->args, sizeof x->args);
  }
  arrfree(stack);
}

/* Widens the range until no jump leaves it, other than to its end. */
static region_uses find_region(recorder *r, uint32_t first, uint32_t end) {
  region_uses uses = {first, end, NULL, NULL};
  r->turn++;
  for (uint32_t low = first, high = first; low > uses.first || high < uses.end;) {
    const statement *s = &r->p->statements[high < uses.end ? high++ : --low];
    if (s->kind == STATEMENT_JUMP) {
      uses.first = s->target < uses.first ? s->target : uses.first;
      uses.end = s->target > uses.end ? s->target : uses.end;
    }
    for (int i = 0; i < 3; i++)
      list_uses(r, s->args[i], &uses);
    const effect *e = statement_effect(r->netlist, s);
    for (uint32_t i = 0; e && i <= e->argument_count; i++)
      list_uses(r, i < e->argument_count ? e->arguments[i].value : e->enable, &uses);
  }
  return uses;
}

static void free_region(region_uses *uses) {
  arrfree(uses->states);
  arrfree(uses->memories);
}

static void add_own_region(recorder *r, const region_uses *uses) {
  array_each (index, uses->states)
    give_state(r, *index);
  array_each (index, uses->memories) {
    give_memory(r, *index);
    note_own_read(r, *index);
  }
  for (uint32_t i = uses->first; i < uses->end; i++)
    yield_target(r, &r->p->statements[i]);
  add_run(r, uses->first, uses->end);
}

static void add_own_branch(recorder *r) {
  region_uses **uses = &r->regions[r->p->next];
  if (!*uses) {
    *uses = arena_new(&r->arena, region_uses, 1);
    **uses = find_region(r, r->p->next, r->p->next + 1);
  }
  add_own_region(r, *uses);
}

static void add_own_rest(recorder *r) {
  region_uses uses = find_region(r, r->p->next, array_count(r->p->statements));
  add_own_region(r, &uses);
  free_region(&uses);
}

/* ---- The shared run ---- */

static bool probe(void *context, const node *x, const uint64_t *address) {
  recorder *r = context;
  if (x->op == OP_SEED || x->op == OP_INPUT)
    return x->op == OP_SEED || r->variation->inputs[x->index];
  arrput(r->uses, ((leaf_use){x, address != NULL, address ? *address : 0}));
  return x->op == OP_STATE ? r->is_unknown[x->index]
                           : !address || is_word_unknown(r, x->index, *address);
}

static bool can_read(void *context, uint32_t memory_index, uint64_t address) {
  return !is_word_unknown(context, memory_index, address);
}

static bool will_write(void *context, uint32_t memory_index, uint64_t address,
                       const uint32_t *mask) {
  note_shared_write(context, memory_index, address, 1, mask);
  return true;
}

/* For a statement whose arguments are known. Without its plusarg, $value$plusargs leaves the
 * variable as it is, and a list has words besides those that $readmem places. */
static bool is_own_anyway(recorder *r, const statement *s) {
  if (s->kind == STATEMENT_READ_PLUSARG && r->is_unknown[s->target])
    return true;
  if (procedure_stores_plusarg(r->machine, s) && r->memories[s->target].lane_reads)
    return true;
  const memory_facts *m = is_readmem(s) ? &r->memories[s->target] : NULL;
  if (m && (r->has_commands || m->lane_loads ||
            (m->is_tracked && r->netlist->memories[s->target].is_list)))
    return true;
  return (m || s->kind == STATEMENT_READ_PLUSARG || s->kind == STATEMENT_FIND_PLUSARG) &&
         r->variation->differs(r->variation->context, s,
                               procedure_characters(r->machine, s->args[0]));
}

static share_outcome share_call(recorder *r, const statement *s) {
  const effect *e = &r->netlist->effects[s->target];
  if (r->has_own_calls && (e->kind == EFFECT_CLOSE || call_kind_of(e) != CALL_SSCANF))
    return SHARE_DECLINED;
  array_clear(r->limbs);
  for (uint32_t i = 0; i < e->argument_count; i++)
    evaluator_append(r->values, e->arguments[i].value, &r->limbs);
  return r->variation->share_call(r->variation->context, s->target, r->limbs, r->p->image);
}

static void add_call(recorder *r, const statement *s) {
  share_outcome outcome = share_call(r, s);
  if (outcome == SHARE_DECLINED) {
    add_own_statement(r, s);
    return;
  }
  if (outcome == SHARE_READ_FILE)
    add_line(r, SCRIPT_FILE, 0, 0);
  r->has_shared_calls = true;
  note_reply(r, false);
  r->p->next++;
  r->p->steps++;
}

static void add_effect(recorder *r, const statement *s) {
  const effect *e = &r->netlist->effects[s->target];
  bool is_enabled = evaluator_get(r->values, e->enable)->value;
  if (is_enabled && effect_calls_host(e->kind)) {
    add_call(r, s);
    return;
  }
  r->p->next++;
  if (!is_enabled)
    return;
  if (e->kind == EFFECT_CLOSE)
    share_call(r, s);
  add_line(r, SCRIPT_EFFECT, s->target, 0);
  for (uint32_t i = 0; i < e->argument_count; i++)
    evaluator_append(r->values, e->arguments[i].value, &r->script.limbs);
  r->p->outcome.failed = e->kind == EFFECT_FAIL;
}

static bool run_shared(recorder *r, const statement *s) {
  array_clear(r->placed);
  bool ok = procedure_step(r->machine, &r->ignored);
  if (statement_sets_state(s)) {
    r->is_unknown[s->target] = false;
    r->is_stale[s->target] = true;
  } else if (s->kind == STATEMENT_WRITE) {
    uint64_t address = evaluator_get(r->values, s->args[0])->value;
    if (address < r->netlist->memories[s->target].depth)
      note_shared_write(r, s->target, address, 1,
                        r->memories[s->target].is_tracked ? mask_of(r, s) : NULL);
  } else if (is_readmem(s) && ok) {
    add_line(r, SCRIPT_FILE, 0, 0);
    note_shared_write(r, s->target, 0, 0, NULL);
    array_each (e, r->placed)
      note_shared_write(r, e->memory, e->address, e->words, NULL);
  }
  return ok;
}

static void take_statement(recorder *r) {
  uint32_t index = r->p->next;
  const statement *s = &r->p->statements[index];
  array_clear(r->uses);
  if (arrlenu(r->script.lines) > MOST_LINES || arrlenu(r->script.limbs) > 8 * MOST_LINES ||
      arrlenu(r->script.views) > MOST_VIEWS) {
    add_own_rest(r);
  } else if (!procedure_look(r->machine) || is_own_anyway(r, s)) {
    if (s->kind == STATEMENT_JUMP)
      add_own_branch(r);
    else
      add_own_statement(r, s);
  } else if (s->kind == STATEMENT_EFFECT) {
    add_effect(r, s);
  } else if (!run_shared(r, s)) {
    r->p->next = index;
    add_own_rest(r);
  }
}

/* ---- Programs ---- */

static void note_span(recorder *r, const program_span *span) {
  uint32_t word_bytes = r->netlist->memories[span->memory].width / 8;
  if (!span->in_bytes || !r->memories[span->memory].is_tracked) {
    note_shared_write(r, span->memory, span->first, span->count, NULL);
    return;
  }
  for (uint64_t at = span->first; at - span->first < span->count;) {
    uint64_t address = at / word_bytes;
    array_clear(r->limbs);
    for (uint32_t i = 0; i < limbs_of(r, span->memory); i++)
      arrput(r->limbs, 0);
    for (; at - span->first < span->count && at / word_bytes == address; at++)
      r->limbs[at % word_bytes / 4] |= 0xffU << at % word_bytes % 4 * 8;
    note_shared_write(r, span->memory, address, 1, r->limbs);
  }
}

static bool share_programs(recorder *r) {
  const script_variation *v = r->variation;
  bool can = v->load_programs != NULL, any_tracked = false;
  array_each (p, v->programs) {
    can &= !r->memories[p->memory].lane_loads;
    any_tracked |= r->memories[p->memory].is_tracked;
  }
  program_span *spans = can && any_tracked ? programs_measure(v->programs, r->netlist) : NULL;
  array_each (span, spans)
    can &= !r->memories[span->memory].is_tracked || span->count <= MOST_TRACKED_WORDS;
  can = can && v->load_programs(v->context, r->p->image);
  array_each (p, can ? v->programs : NULL)
    r->memories[p->memory].is_rewritten = true;
  array_each (span, can ? spans : NULL)
    note_span(r, span);
  arrfree(spans);
  return can;
}

/* ---- The whole ---- */

typedef struct {
  uint32_t limbs;
  bool any;
} search;

static void find_ones(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  (void)address;
  search *s = context;
  for (uint64_t i = 0; !s->any && i < words * s->limbs; i++)
    s->any = limbs[i] != 0;
}

static bool has_unknown_bits(const recorder *r, uint32_t memory_index) {
  search s = {limbs_of(r, memory_index), r->memories[memory_index].is_scattered};
  image_visit(r->flips, memory_index, find_ones, &s);
  return s.any;
}

static void begin(recorder *r) {
  const netlist *n = r->netlist;
  const image *drawn = r->variation->drawn;
  r->drawn = drawn ? image_copy(drawn) : NULL;
  r->flips = drawn ? image_copy(drawn) : image_create(n);
  r->is_unknown = arena_copy(&r->arena, r->variation->states, array_count(n->states));
  r->is_stale = arena_new(&r->arena, bool, array_count(n->states));
  r->memories = arena_new(&r->arena, memory_facts, array_count(n->memories));
  r->replies = call_reply_memory(n);
  r->regions = arena_new(&r->arena, region_uses *, array_count(n->setup));
  r->visited = arena_new(&r->arena, uint32_t, array_count(n->nodes));
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    r->memories[i].is_tracked = has_unknown_bits(r, i);
    arrput(r->script.varies, false);
  }
  arrput(r->script.limbs, 0); /* so that a line without any still points into an array */
  r->p->placed = &r->placed;
  r->values = procedure_enter(r->machine, r->p, probe, r);
  add_view(r);
}

static void end(recorder *r) {
  const netlist *n = r->netlist;
  hand_over_calls(r);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    give_state(r, i);
  add_view(r);
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    r->script.varies[i] |= has_unknown_bits(r, i);
  for (uint32_t i = 0; i < array_count(n->setup); i++)
    if (r->regions[i])
      free_region(r->regions[i]);
  r->p->placed = NULL;
  image_destroy(r->flips);
  image_destroy(r->drawn);
  arrfree(r->uses);
  arrfree(r->limbs);
  arrfree(r->placed);
  arena_free(&r->arena);
}

script script_record(machine *m, procedure *p, const script_variation *variation) {
  recorder r = {.variation = variation, .netlist = image_netlist(p->image), .machine = m, .p = p};
  begin(&r);
  procedure_guard guard = {r.is_unknown, r.is_stale, can_read, will_write, &r};
  for (procedure_hurry(m, &guard); !procedure_is_over(p); procedure_hurry(m, &guard))
    take_statement(&r);
  r.script.loads_programs = share_programs(&r);
  end(&r);
  return r.script;
}

void script_free(script *s) {
  array_each (view, s->views) {
    image_destroy(view->values);
    image_destroy(view->drawn);
    image_destroy(view->flips);
    arrfree(view->rewritten);
  }
  arrfree(s->views);
  arrfree(s->lines);
  arrfree(s->limbs);
  arrfree(s->varies);
}
