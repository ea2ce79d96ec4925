#include "sim/interp/procedure.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/base/path.h"
#include "sim/interp/plusarg.h"
#include "sim/interp/plusarg_stores.h"
#include "sim/interp/quick.h"
#include "sim/netlist/format.h"
#include "sim/netlist/real_math.h"

/* A `string` is a vector of this many characters, and the netlist does not tell them apart. */
enum { STRING_CHARACTERS = 256 };

enum { REMEMBERED_NAMES = 16 };

struct machine {
  const netlist *netlist;
  procedure *p;
  evaluator values;
  quick_code quick[2]; /* of set-up, and of the final blocks */
  uint32_t *limbs;     /* scratch */
  char *text;          /* scratch */
  /* For host->take_read. */
  node_id **reads;   /* for each statement: see reads_of */
  uint32_t *visited; /* for each node: one more than the latest statement whose list reached it */
  char **good_names; /* that $fopen can open. Each lane asks the same of the file system */
};

machine *procedure_create_machine(const netlist *n) {
  machine *m = memory_checked(calloc(1, sizeof *m));
  m->netlist = n;
  evaluator_start(&m->values, n);
  m->quick[0].left_out = plusarg_stores_find(n, &m->quick[0].arena);
  return m;
}

void procedure_destroy_machine(machine *m) {
  if (!m)
    return;
  evaluator_end(&m->values);
  arena_free(&m->quick[0].arena);
  arena_free(&m->quick[1].arena);
  arrfree(m->limbs);
  arrfree(m->text);
  array_each (reads, m->reads)
    arrfree(*reads);
  arrfree(m->reads);
  free(m->visited);
  array_each (name, m->good_names)
    free(*name);
  arrfree(m->good_names);
  free(m);
}

/* UINT64_MAX if the value is larger. */
static uint64_t number_of(machine *m, node_id id) {
  return evaluator_get(&m->values, id)->value;
}

/* Valid until m->limbs is next used. */
static const uint32_t *limbs_of(machine *m, node_id id) {
  array_clear(m->limbs);
  evaluator_append(&m->values, id, &m->limbs);
  return m->limbs;
}

const char *procedure_characters(machine *m, node_id id) {
  array_clear(m->text);
  format_characters(&m->text, limbs_of(m, id), netlist_width(m->netlist, id));
  arrput(m->text, '\0');
  return m->text;
}

static uint32_t *target_limbs(machine *m, const statement *s) {
  return image_state(m->p->image, s->target);
}

static uint32_t target_width(const machine *m, const statement *s) {
  return m->netlist->states[s->target].width;
}

static void clear_target(machine *m, const statement *s) {
  memset(target_limbs(m, s), 0, limb_count(target_width(m, s)) * sizeof(uint32_t));
}

static void run_write(machine *m, const statement *s) {
  const memory *target = &m->netlist->memories[s->target];
  uint64_t address = number_of(m, s->args[0]);
  if (address >= target->depth)
    return;
  limbs_of(m, s->args[1]);
  evaluator_append(&m->values, s->args[2], &m->limbs);
  uint32_t count = limb_count(target->width);
  uint32_t *word = image_word(m->p->image, s->target, address);
  for (uint32_t i = 0; i < count; i++)
    word[i] ^= (word[i] ^ m->limbs[i]) & m->limbs[count + i];
}

static bool run_jump(machine *m, const statement *s, taro_error *error) {
  if (!number_of(m, s->args[0]))
    return true;
  uint64_t limit = m->p->host->loop_limit ? m->p->host->loop_limit : PROCEDURE_DEFAULT_LIMIT;
  if (s->target < m->p->next && ++m->p->loops > limit)
    return error_set(error, TARO_BAD_INPUT,
                     "this loop is still running after %" PRIu64 " turns without any delay", limit);
  m->p->next = s->target;
  return true;
}

static const uint32_t *arguments_of(machine *m, const effect *e) {
  array_clear(m->limbs);
  for (uint32_t i = 0; i < e->argument_count; i++)
    evaluator_append(&m->values, e->arguments[i].value, &m->limbs);
  return m->limbs;
}

static bool run_effect(machine *m, const statement *s, taro_error *error) {
  const effect *e = &m->netlist->effects[s->target];
  const procedure_host *host = m->p->host;
  if (!number_of(m, e->enable))
    return true;
  if (effect_calls_host(e->kind))
    return host->take_call(host->context, s->target, arguments_of(m, e), m->p->image, error);
  host->take_effect(host->context, s->target, arguments_of(m, e));
  m->p->outcome.finished |= e->kind == EFFECT_FINISH;
  m->p->outcome.failed |= e->kind == EFFECT_FAIL;
  return true;
}

static void run_format(machine *m, const statement *s) {
  const effect *e = &m->netlist->effects[s->effect];
  array_clear(m->text);
  format_effect(&m->text, m->netlist, e, arguments_of(m, e));
  clear_target(m, s);
  uint32_t *limbs = target_limbs(m, s);
  uint32_t width = target_width(m, s);
  for (uint32_t bit = 0; bit < width && arrlenu(m->text); bit += 8) {
    uint32_t byte = (uint8_t)arrpop(m->text);
    limbs[bit / 32] |= (width - bit < 8 ? byte & ((1U << (width - bit)) - 1) : byte) << bit % 32;
  }
}

static void run_math(machine *m, const statement *s) {
  uint64_t images[] = {number_of(m, s->args[0]), number_of(m, s->args[1])};
  double operands[2];
  memcpy(operands, images, sizeof operands);
  double result = math_apply((math_function)s->function, operands[0], operands[1]);
  memcpy(target_limbs(m, s), &result, sizeof result);
}

/* An index is signed only in a memory that has negative ones. */
static int64_t index_of(machine *m, const memory *target, node_id id) {
  uint64_t value = number_of(m, id);
  uint32_t width = netlist_width(m->netlist, id);
  if (target->base < 0 && width < 64 && value >> (width - 1))
    value |= UINT64_MAX << width;
  return (int64_t)value;
}

static bool run_readmem(machine *m, const statement *s, taro_error *error) {
  const memory *target = &m->netlist->memories[s->target];
  readmem_source source = {.name = procedure_characters(m, s->args[0]),
                           .binary = s->kind == STATEMENT_READMEMB,
                           .has_first = s->args[1] != NO_NODE,
                           .has_last = s->args[2] != NO_NODE,
                           .placed = m->p->placed};
  source.first = source.has_first ? index_of(m, target, s->args[1]) : 0;
  source.last = source.has_last ? index_of(m, target, s->args[2]) : 0;
  return m->p->host->load_file(m->p->host->context, s, &source, m->p->image, error);
}

static bool read_plusarg(machine *m, const statement *s, const char *pattern, uint32_t index,
                         const char *value, taro_error *error) {
  size_t length = strlen(value);
  size_t room = target_width(m, s) / 8;
  size_t lost = plusarg_reads_text(pattern) && length > room ? length - room : 0;
  if (lost && target_width(m, s) == 8 * STRING_CHARACTERS)
    return error_set(error, TARO_BAD_INPUT,
                     "the plusarg that \"%s\" reads has %zu characters, but a string holds %d",
                     pattern, length, STRING_CHARACTERS);
  if (m->p->host->take_plusarg)
    m->p->host->take_plusarg(m->p->host->context, index, value, value + lost);
  return plusarg_convert(target_limbs(m, s), target_width(m, s), pattern, value, error);
}

static bool run_plusarg(machine *m, const statement *s, taro_error *error) {
  const char *pattern = procedure_characters(m, s->args[0]);
  const char *rest = NULL;
  uint32_t index = 0;
  while (index < m->p->host->plusarg_count &&
         !(rest = plusarg_match(m->p->host->plusargs[index], pattern)))
    index++;
  m->p->outcome.read_plusargs = true;
  if (s->kind == STATEMENT_READ_PLUSARG)
    return !rest || read_plusarg(m, s, pattern, index, rest, error);
  clear_target(m, s);
  *target_limbs(m, s) = rest != NULL;
  return true;
}

/* Permissions are not checked: among many lanes, each writes inside a folder of its own, and must
 * behave as it does when it runs alone. */
static bool can_open(machine *m, const char *name) {
  array_each (good, m->good_names)
    if (strcmp(*good, name) == 0)
      return true;
  arena scratch = {0};
  struct stat about;
  bool can = *name &&
             stat(arena_printf(&scratch, "%s/", path_folder(&scratch, name)), &about) == 0 &&
             (stat(name, &about) != 0 || !S_ISDIR(about.st_mode));
  arena_free(&scratch);
  if (can && arrlenu(m->good_names) < REMEMBERED_NAMES)
    arrput(m->good_names, memory_checked(strdup(name)));
  return can;
}

static void run_can_open(machine *m, const statement *s) {
  const char *name = procedure_characters(m, s->args[0]);
  bool can = can_open(m, name);
  if (!can && m->p->host->take_unopened)
    m->p->host->take_unopened(m->p->host->context, s, name);
  clear_target(m, s);
  *target_limbs(m, s) = can;
}

/* As an stb_ds array that ends with NO_NODE. */
static node_id *list_reads(machine *m, node_id value, uint32_t stamp) {
  const netlist *n = m->netlist;
  node_id *reads = NULL, *stack = NULL;
  if (!m->visited)
    m->visited = memory_checked(calloc(array_count(n->nodes), sizeof *m->visited));
  m->visited[NO_NODE] = stamp;
  arrput(stack, value);
  while (arrlenu(stack)) {
    node_id id = arrpop(stack);
    if (m->visited[id] == stamp)
      continue;
    m->visited[id] = stamp;
    if (n->nodes[id].op == OP_READ)
      arrput(reads, id);
    memcpy(arraddnptr(stack, 3), n->nodes[id].args, 3 * sizeof *stack);
  }
  arrput(reads, NO_NODE);
  arrfree(stack);
  return reads;
}

/* The reads that the host is told of before a statement of set-up. The list ends with NO_NODE. */
static const node_id *reads_of(machine *m, const statement *s) {
  static const node_id none = NO_NODE;
  if (!m->p->host->take_read || (s->kind != STATEMENT_ASSIGN && s->kind != STATEMENT_WRITE))
    return &none;
  assert(m->p->statements == m->netlist->setup);
  size_t index = s - m->p->statements;
  while (arrlenu(m->reads) <= index)
    arrput(m->reads, NULL);
  if (!m->reads[index])
    m->reads[index] = list_reads(m, s->args[s->kind == STATEMENT_WRITE], index + 1);
  return m->reads[index];
}

bool procedure_stores_plusarg(const machine *m, const statement *s) {
  return m->p->host->take_read && s->kind == STATEMENT_WRITE &&
         m->quick[0].left_out[s - m->netlist->setup];
}

static bool run_statement(machine *m, const statement *s, taro_error *error) {
  if (procedure_stores_plusarg(m, s))
    m->p->host->take_read(m->p->host->context, s->target, number_of(m, s->args[0]));
  for (const node_id *read = reads_of(m, s); *read; read++) {
    const node *x = &m->netlist->nodes[*read];
    m->p->host->take_read(m->p->host->context, x->index, number_of(m, x->args[0]));
  }
  switch (s->kind) {
  case STATEMENT_ASSIGN:
    memcpy(target_limbs(m, s), limbs_of(m, s->args[0]),
           limb_count(target_width(m, s)) * sizeof(uint32_t));
    break;
  case STATEMENT_WRITE:
    run_write(m, s);
    break;
  case STATEMENT_JUMP:
    return run_jump(m, s, error);
  case STATEMENT_EFFECT:
    return run_effect(m, s, error);
  case STATEMENT_READMEMH:
  case STATEMENT_READMEMB:
    return run_readmem(m, s, error);
  case STATEMENT_FIND_PLUSARG:
  case STATEMENT_READ_PLUSARG:
    return run_plusarg(m, s, error);
  case STATEMENT_FORMAT:
    run_format(m, s);
    break;
  case STATEMENT_MATH:
    run_math(m, s);
    break;
  case STATEMENT_CAN_OPEN:
    run_can_open(m, s);
    break;
  case STATEMENT_COVER:
    if (m->p->host->take_cover && number_of(m, s->args[0]))
      m->p->host->take_cover(m->p->host->context, s->target);
    break;
  case STATEMENT_KIND_COUNT:
    break;
  }
  return true;
}

evaluator *procedure_enter(machine *m, procedure *p, evaluator_probe *probe, void *context) {
  evaluator *e = &m->values;
  m->p = p;
  e->image = p->image;
  e->inputs = p->host->inputs;
  e->seed = p->host->seed;
  e->tick = p->host->tick;
  e->probe = probe;
  e->context = context;
  e->read_seed = false;
  e->read_inputs = p->outcome.read_inputs;
  return e;
}

static void hurry(machine *m, uint32_t first, uint32_t end, const procedure_guard *guard) {
  if (!m->p->outcome.failed)
    quick_run(&m->quick[m->p->statements == m->netlist->final], m->p, first, end, guard);
}

void procedure_hurry(machine *m, const procedure_guard *guard) {
  hurry(m, 0, UINT32_MAX, guard);
}

static bool is_known(machine *m, node_id id) {
  return !evaluator_get(&m->values, id)->is_unknown;
}

bool procedure_look(machine *m) {
  const statement *s = &m->p->statements[m->p->next];
  bool all = true;
  evaluator_forget(&m->values);
  for (const node_id *read = reads_of(m, s); *read; read++)
    all &= is_known(m, m->netlist->nodes[*read].args[0]);
  all &= is_known(m, s->args[0]);
  if (all && s->kind == STATEMENT_WRITE &&
      number_of(m, s->args[0]) >= m->netlist->memories[s->target].depth)
    return true;
  all &= is_known(m, s->args[1]);
  all &= is_known(m, s->args[2]);
  const effect *e = statement_effect(m->netlist, s);
  if (e && s->kind == STATEMENT_EFFECT) {
    all &= is_known(m, e->enable);
    if (all && !number_of(m, e->enable))
      return true;
  }
  for (uint32_t i = 0; e && i < e->argument_count; i++)
    all &= is_known(m, e->arguments[i].value);
  return all;
}

bool procedure_step(machine *m, taro_error *error) {
  const statement *s = &m->p->statements[m->p->next++];
  m->p->steps++;
  bool ok = run_statement(m, s, error);
  m->p->outcome.read_seed |= m->values.read_seed;
  return ok || (s->at.file && error_prefix(error, "%s:%u: ", s->at.file, s->at.line));
}

bool procedure_run(machine *m, procedure *p, uint32_t first, uint32_t end, taro_error *error) {
  procedure_enter(m, p, NULL, NULL);
  for (;;) {
    hurry(m, first, end, NULL);
    if (procedure_is_over(p) || p->next < first || p->next >= end)
      return true;
    evaluator_forget(&m->values);
    if (!procedure_step(m, error))
      return false;
  }
}

typedef struct {
  const image *image;
  image_extent **missing;
} partial;

static bool is_missing(const partial *part, uint32_t memory_index, uint64_t address) {
  if (image_holds(part->image, memory_index, address))
    return false;
  arrput(*part->missing, ((image_extent){memory_index, address, 1}));
  return true;
}

static bool probe_partial(void *context, const node *x, const uint64_t *address) {
  return x->op == OP_READ && (!address || is_missing(context, x->index, *address));
}

static bool can_read(void *overlay, uint32_t memory_index, uint64_t address) {
  return image_holds(overlay, memory_index, address);
}

static bool can_write(void *overlay, uint32_t memory_index, uint64_t address,
                      const uint32_t *mask) {
  (void)mask;
  return image_holds(overlay, memory_index, address);
}

/* A write keeps the bits outside its mask, so it needs its word too. */
static bool lacks_target(machine *m, const partial *part) {
  const statement *s = &m->p->statements[m->p->next];
  return s->kind == STATEMENT_WRITE &&
         number_of(m, s->args[0]) < m->netlist->memories[s->target].depth &&
         is_missing(part, s->target, number_of(m, s->args[0]));
}

bool procedure_run_partial(machine *m, procedure *p, image_extent **missing, taro_error *error) {
  partial part = {p->image, missing};
  procedure_enter(m, p, probe_partial, &part);
  for (;;) {
    procedure_hurry(m, &(procedure_guard){.can_read = can_read, can_write, p->image});
    if (procedure_is_over(p) || !procedure_look(m) || lacks_target(m, &part))
      return true;
    if (!procedure_step(m, error))
      return false;
  }
}
