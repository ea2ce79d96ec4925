#include "sim/interp/procedure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/base/path.h"
#include "sim/interp/demand.h"
#include "sim/interp/plusarg.h"
#include "sim/netlist/format.h"
#include "sim/netlist/real_math.h"

/* A `string` is a vector of this many characters, and the netlist does not tell them apart. */
enum { STRING_CHARACTERS = 256 };

typedef struct {
  const netlist *netlist;
  const procedure_host *host;
  procedure_outcome *outcome;
  demand values;
  uint32_t next; /* statement */
  uint64_t loops;
  bool stopped;
  uint32_t *limbs; /* scratch */
  char *text;      /* scratch */
  /* For host->take_read. */
  uint64_t *visited; /* for each node, the latest `turn` that reached it */
  uint64_t turn;
  node_id *stack;
} machine;

/* Valid until m->text is next used. */
static const char *characters_of(machine *m, node_id id) {
  array_clear(m->text);
  format_characters(&m->text, demand_limbs(&m->values, id), netlist_width(m->netlist, id));
  arrput(m->text, '\0');
  return m->text;
}

static uint32_t *target_limbs(machine *m, const statement *s) {
  return image_state(m->values.image, s->target);
}

static uint32_t target_width(const machine *m, const statement *s) {
  return m->netlist->states[s->target].width;
}

static void clear_target(machine *m, const statement *s) {
  memset(target_limbs(m, s), 0, limb_count(target_width(m, s)) * sizeof(uint32_t));
}

static bool run_jump(machine *m, const statement *s, taro_error *error) {
  if (!demand_bit(&m->values, s->args[0]))
    return true;
  uint64_t limit = m->host->loop_limit ? m->host->loop_limit : PROCEDURE_DEFAULT_LIMIT;
  if (s->target < m->next && ++m->loops > limit)
    return error_set(error, TARO_BAD_INPUT,
                     "this loop is still running after %" PRIu64 " turns without any delay", limit);
  m->next = s->target;
  return true;
}

static const uint32_t *arguments_of(machine *m, const effect *e) {
  array_clear(m->limbs);
  demand_arguments(&m->values, e, &m->limbs);
  return m->limbs;
}

static void run_effect(machine *m, const statement *s) {
  const effect *e = &m->netlist->effects[s->target];
  if (!demand_bit(&m->values, e->enable))
    return;
  m->host->take_effect(m->host->context, s->target, arguments_of(m, e));
  m->outcome->finished |= e->kind == EFFECT_FINISH;
  m->outcome->failed |= e->kind == EFFECT_FAIL;
  m->stopped = e->kind == EFFECT_FAIL;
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
  uint64_t images[] = {demand_number(&m->values, s->args[0]),
                       demand_number(&m->values, s->args[1])};
  double operands[2];
  memcpy(operands, images, sizeof operands);
  double result = math_apply((math_function)s->function, operands[0], operands[1]);
  memcpy(target_limbs(m, s), &result, sizeof result);
}

/* An index is signed only in a memory that has negative ones. */
static int64_t index_of(machine *m, const memory *target, node_id id) {
  uint64_t value = demand_number(&m->values, id);
  uint32_t width = netlist_width(m->netlist, id);
  if (target->base < 0 && width < 64 && value >> (width - 1))
    value |= UINT64_MAX << width;
  return (int64_t)value;
}

static bool run_readmem(machine *m, const statement *s, taro_error *error) {
  const memory *target = &m->netlist->memories[s->target];
  readmem_source source = {.name = characters_of(m, s->args[0]),
                           .binary = s->kind == STATEMENT_READMEMB,
                           .has_first = s->args[1] != NO_NODE,
                           .has_last = s->args[2] != NO_NODE};
  source.first = source.has_first ? index_of(m, target, s->args[1]) : 0;
  source.last = source.has_last ? index_of(m, target, s->args[2]) : 0;
  return m->host->load_file(m->host->context, s, &source, m->values.image, error);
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
  if (m->host->take_plusarg)
    m->host->take_plusarg(m->host->context, index, value, value + lost);
  return plusarg_convert(target_limbs(m, s), target_width(m, s), pattern, value, error);
}

static bool run_plusarg(machine *m, const statement *s, taro_error *error) {
  const char *pattern = characters_of(m, s->args[0]);
  const char *rest = NULL;
  uint32_t index = 0;
  while (index < m->host->plusarg_count &&
         !(rest = plusarg_match(m->host->plusargs[index], pattern)))
    index++;
  m->outcome->read_plusargs = true;
  if (s->kind == STATEMENT_READ_PLUSARG)
    return !rest || read_plusarg(m, s, pattern, index, rest, error);
  clear_target(m, s);
  *target_limbs(m, s) = rest != NULL;
  return true;
}

/* Permissions are not checked: among many lanes, each writes inside a folder of its own, and must
 * behave as it does when it runs alone. */
static void run_can_open(machine *m, const statement *s) {
  arena scratch = {0};
  const char *name = characters_of(m, s->args[0]);
  struct stat about;
  bool can = *name &&
             stat(arena_printf(&scratch, "%s/", path_folder(&scratch, name)), &about) == 0 &&
             (stat(name, &about) != 0 || !S_ISDIR(about.st_mode));
  arena_free(&scratch);
  if (!can && m->host->take_unopened)
    m->host->take_unopened(m->host->context, s, name);
  clear_target(m, s);
  *target_limbs(m, s) = can;
}

static void tell_reads(machine *m, node_id value) {
  const netlist *n = m->netlist;
  if (!m->visited)
    m->visited = memory_checked(calloc(array_count(n->nodes), sizeof *m->visited));
  m->visited[NO_NODE] = ++m->turn;
  arrput(m->stack, value);
  while (arrlenu(m->stack)) {
    const node *x = &n->nodes[arrpop(m->stack)];
    if (x->op == OP_READ)
      m->host->take_read(m->host->context, x->index, demand_number(&m->values, x->args[0]));
    for (int i = 0; i < 3; i++)
      if (m->visited[x->args[i]] != m->turn) {
        m->visited[x->args[i]] = m->turn;
        arrput(m->stack, x->args[i]);
      }
  }
}

static bool run_statement(machine *m, const statement *s, taro_error *error) {
  if (m->host->take_read && (s->kind == STATEMENT_ASSIGN || s->kind == STATEMENT_WRITE))
    tell_reads(m, s->args[s->kind == STATEMENT_WRITE]);
  switch (s->kind) {
  case STATEMENT_ASSIGN:
    evaluate_to_limbs(target_limbs(m, s), target_width(m, s), demand_value(&m->values, s->args[0]));
    break;
  case STATEMENT_WRITE:
    demand_write(&m->values, s->target, s->args[0], s->args[1], s->args[2]);
    break;
  case STATEMENT_JUMP:
    return run_jump(m, s, error);
  case STATEMENT_EFFECT:
    run_effect(m, s);
    break;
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
    if (m->host->take_cover && demand_bit(&m->values, s->args[0]))
      m->host->take_cover(m->host->context, s->target);
    break;
  case STATEMENT_KIND_COUNT:
    break;
  }
  return true;
}

bool procedure_run(const netlist *n, const statement *statements, image *im,
                   const procedure_host *host, procedure_outcome *outcome, taro_error *error) {
  machine m = {.netlist = n, .host = host, .outcome = outcome};
  demand_start(&m.values, n);
  m.values.image = im;
  m.values.inputs = host->inputs;
  m.values.seed = host->seed;
  m.values.tick = host->tick;
  m.values.read_inputs = outcome->read_inputs;
  bool ok = true;
  while (ok && !m.stopped && m.next < array_count(statements)) {
    const statement *s = &statements[m.next++];
    demand_forget(&m.values);
    ok = run_statement(&m, s, error);
    if (!ok && s->at.file)
      error_prefix(error, "%s:%u: ", s->at.file, s->at.line);
  }
  outcome->read_seed |= m.values.read_seed;
  outcome->read_any_input |= m.values.read_any_input;
  demand_end(&m.values);
  arrfree(m.limbs);
  arrfree(m.text);
  arrfree(m.stack);
  free(m.visited);
  return ok;
}
