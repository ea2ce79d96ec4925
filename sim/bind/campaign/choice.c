#include "sim/bind/campaign/choice.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sim/base/text.h"
#include "sim/bind/names.h"

typedef struct {
  uint64_t first, end; /* `first` comes first, for array_compare_64 */
  bool only_registers;
} bit_range;

static glob_match match_from(const char *pattern, char *path) {
  glob_match found = fnmatch(pattern, path, 0) == 0 ? MATCH_NAME : MATCH_NONE;
  for (char *at = path; found != MATCH_NAME && *at && (at = strpbrk(at + 1, ".["));) {
    char kept = *at;
    *at = '\0';
    if (fnmatch(pattern, path, 0) == 0)
      found = strchr(at + 1, '.') || kept == '.' ? MATCH_SCOPE : MATCH_NAME;
    *at = kept;
  }
  return found;
}

glob_match choice_match(const char *glob, const char *path) {
  char *pattern = memory_checked(calloc(2, strlen(glob) + 1)), *copy = memory_checked(strdup(path));
  for (char *to = pattern; *glob; *to++ = *glob++)
    if (strchr("[\\", *glob))
      *to++ = '\\';
  char *below_top = strchr(copy, '.');
  glob_match whole = match_from(pattern, copy);
  glob_match below = below_top ? match_from(pattern, below_top + 1) : MATCH_NONE;
  free(pattern);
  free(copy);
  return whole > below ? whole : below;
}

/* What follows the site's path in a name such as top.pc[3], or NULL. */
static const char *indices_of(const located_site *s, const char *name) {
  const char *path = starts_with(name, s->path) ? s->path : strchr(s->path, '.') + 1;
  return starts_with(name, path) ? name + strlen(path) : NULL;
}

static bool find_range(const located_site *s, const char *glob, bit_range *range) {
  const char *indices = indices_of(s, glob);
  fault_site words = s->site;
  words.width = 1;
  uint64_t at = 0;
  glob_match match = choice_match(glob, s->path);
  if (match)
    *range = (bit_range){0, s->site.depth * s->site.width, match == MATCH_SCOPE};
  else if (indices && fault_find_bit(&s->site, indices, &at))
    *range = (bit_range){at, .end = at + 1};
  else if (indices && words.kind == SITE_MEMORY && fault_find_bit(&words, indices, &at))
    *range = (bit_range){at * s->site.width, .end = (at + 1) * s->site.width};
  else
    return false;
  return true;
}

static void add_piece(site_choice *c, site_piece piece) {
  const site_piece *last = c->pieces ? &arrlast(c->pieces) : NULL;
  bool fits = last && last->field && piece.field && last->column + last->count + piece.count <= 32;
  if (fits && last->field == piece.field && last->first + last->count == piece.first) {
    arrlast(c->pieces).count += piece.count;
    c->bits += piece.count;
    return;
  }
  piece.row = last ? last->row + !fits : 1;
  piece.column = fits ? last->column + (uint32_t)last->count : 0;
  piece.before = c->bits;
  c->bits += piece.count;
  arrput(c->pieces, piece);
}

static bool has_any_tap(const site_table *table) {
  array_each (s, table->netlist->states)
    if (s->origin == ORIGIN_TAP)
      return true;
  return false;
}

/* The variable of a clock that the design makes is no logic, and a loop's counter gets no tap. */
static bool can_strike(const site_choice *c, const located_site *s, const site_field *field,
                       bool is_tapped) {
  if (c->flips)
    return field->state != NO_INDEX;
  array_each (input, c->table->netlist->inputs)
    if (input->generated && strcmp(input->name, s->path) == 0)
      return false;
  return !is_tapped || (s->tap != NO_INDEX && !field->is_constant) ||
         (field->state != NO_INDEX && !c->table->netlist->states[field->state].is_bypassed);
}

/* A net with several names counts once, and where possible under its register's. */
typedef struct {
  bool is_tapped;
  enum { TAKE_ALL, TAKE_REGISTERS, TAKE_OTHERS } part;
  struct {
    net_bit key;
  } * nets; /* an stb_ds set of those that are taken */
} taking;

static bool take_net(const site_choice *c, const located_site *s, uint64_t bit, taking *t) {
  typeof(*t->nets) net = {sites_find_net(c->table->netlist, (net_bit){s->net, (uint32_t)bit})};
  bool is_new = hmgeti(t->nets, net.key) < 0;
  hmputs(t->nets, net);
  return is_new;
}

static void add_range(site_choice *c, uint32_t index, bit_range range, taking *t) {
  const located_site *s = &c->table->sites[index];
  if (s->memory != NO_INDEX && c->flips && !range.only_registers && t->part != TAKE_OTHERS)
    add_piece(c, (site_piece){index, range.first, .count = range.end - range.first});
  array_each (field, s->fields) {
    bool is_register = field->state != NO_INDEX && !field->is_alias;
    bool is_left = is_register || !s->net ? t->part == TAKE_OTHERS : t->part == TAKE_REGISTERS;
    if (is_left || (!is_register && range.only_registers) || !can_strike(c, s, field, t->is_tapped))
      continue;
    uint64_t end = MIN(range.end, field->first + field->width), step = s->net ? 1 : 32;
    for (uint64_t at = MAX(range.first, field->first); at < end; at += step)
      if (!s->net || take_net(c, s, at, t))
        add_piece(c, (site_piece){index, at, MIN(end - at, step), .field = field});
  }
}

/* For a choice of that range alone. */
static void add_only(site_choice *c, uint32_t index, bit_range range, bool is_tapped) {
  taking t = {.is_tapped = is_tapped};
  add_range(c, index, range, &t);
  hmfree(t.nets);
}

static bool check_memories(const site_choice *c, taro_error *error) {
  array_each (piece, c->pieces) {
    const located_site *s = &c->table->sites[piece->site];
    if (s->memory != NO_INDEX && c->table->netlist->memories[s->memory].awaited)
      return error_set(error, TARO_BAD_INPUT,
                       "%s:%u: %s cannot be flipped, since a process waits for it to change",
                       s->site.at.file ?: "design", s->site.at.line, s->path);
    if (piece->before + piece->count >= UINT64_C(1) << 62 || s->site.depth >> 42)
      return error_set(error, TARO_BAD_INPUT, "%s has too many bits for a campaign", s->path);
  }
  return true;
}

static bool refuse_name(const site_table *table, const setting *given, const char *name,
                        taro_error *error) {
  name_search search = {.guess.word = name};
  array_each (s, table->sites) {
    names_offer(&search, s->site.instance + strcspn(s->site.instance, ".") +
                             !!strchr(s->site.instance, '.'));
    names_offer(&search, s->path);
    names_offer(&search, strchr(s->path, '.') + 1);
  }
  names_suggest(&search, error);
  return setting_blame(given, error);
}

/* The site of which the name would be a bit, if its indices were right; or NULL. */
static const located_site *find_near(const site_table *table, const char *name) {
  const located_site *near = NULL;
  array_each (s, table->sites) {
    const char *indices = indices_of(s, name);
    near = indices && strchr("[", *indices) ? s : near;
  }
  return near;
}

static bool refuse_bit(const located_site *near, const setting *given, taro_error *error) {
  arena a = {0};
  error_set(error, TARO_BAD_INPUT, "name one bit, from %s to %s",
            fault_name_bit(&a, &near->site, 0),
            fault_name_bit(&a, &near->site, near->site.depth * near->site.width - 1));
  arena_free(&a);
  return setting_blame(given, error);
}

static const char *describe_sites(bool flips) {
  return flips ? "a flip needs a register or a memory"
               : "a stuck-at fault needs a register or a wire, and no memory, loop counter, "
                 "clock generator or constant of a netlist";
}

/* Each glob must add something on its own. */
static bool check_glob(const site_choice *c, const setting *glob, bool is_tapped,
                       taro_error *error) {
  site_choice trial = {c->table, .flips = c->flips};
  bool any = false;
  bit_range range;
  for (uint32_t i = 0; !trial.pieces && i < array_count(c->table->sites); i++)
    if (find_range(&c->table->sites[i], glob->value, &range)) {
      any = true;
      add_only(&trial, i, range, is_tapped);
    }
  arrfree(trial.pieces);
  if (trial.bits)
    return true;
  if (!any && find_near(c->table, glob->value))
    return refuse_bit(find_near(c->table, glob->value), glob, error);
  error_set(error, TARO_BAD_INPUT, "%s",
            any ? describe_sites(c->flips) : "no register, memory or wire matches");
  return any ? setting_blame(glob, error) : refuse_name(c->table, glob, glob->value, error);
}

static void add_site(site_choice *c, uint32_t index, const setting *globs, taking *t) {
  const located_site *s = &c->table->sites[index];
  bit_range *ranges = NULL, range = {0, s->site.width, true};
  if (!globs && s->site.kind == SITE_REGISTER)
    arrput(ranges, range);
  array_each (glob, globs)
    if (find_range(s, glob->value, &range) &&
        (!range.only_registers || s->site.kind == SITE_REGISTER))
      arrput(ranges, range);
  if (ranges)
    qsort(ranges, arrlenu(ranges), sizeof *ranges, array_compare_64);
  uint64_t done = 0;
  array_each (r, ranges) {
    if (r->end <= done)
      continue;
    r->first = r->first > done ? r->first : done;
    add_range(c, index, *r, t);
    done = r->end;
  }
  arrfree(ranges);
}

bool choice_by_globs(const site_table *table, bool flips, const setting *globs, site_choice *choice,
                     taro_error *error) {
  *choice = (site_choice){table, .flips = flips};
  bool is_tapped = has_any_tap(table);
  array_each (glob, globs)
    if (!check_glob(choice, glob, is_tapped, error))
      return false;
  taking t = {is_tapped, .part = TAKE_REGISTERS};
  for (; t.part <= TAKE_OTHERS; t.part++)
    for (uint32_t i = 0; i < array_count(table->sites); i++)
      if (t.part == TAKE_REGISTERS || table->sites[i].net)
        add_site(choice, i, globs, &t);
  hmfree(t.nets);
  return choice->bits
             ? check_memories(choice, error)
             : error_set(error, TARO_BAD_INPUT,
                         "the design has no registers: choose memories or wires with --sites");
}

static bool read_kind(const char *text, fault *f, taro_error *error) {
  size_t length = strcspn(text, "@");
  while (f->kind < FAULT_KINDS && !is_one_of(text, length, fault_kind_names[f->kind]))
    f->kind++;
  bool has_cycle = text[length] && taro_parse_count(text + length + 1, &f->cycle);
  if (f->kind == FAULT_FLIP ? has_cycle && f->cycle < UINT32_MAX
                            : f->kind < FAULT_KINDS && !text[length])
    return true;
  return error_set(error, TARO_BAD_INPUT,
                   "expected SITE:flip@CYCLE with a cycle below 2^32, SITE:stuck0 or SITE:stuck1");
}

bool choice_of_fault(const site_table *table, const setting *given, site_choice *choice, fault *f,
                     taro_error *error) {
  *f = (fault){0};
  *choice = (site_choice){.table = table};
  const char *colon = strrchr(given->value, ':');
  if (!read_kind(colon ? colon + 1 : "", f, error))
    return setting_blame(given, error);
  choice->flips = f->kind == FAULT_FLIP;
  char name[1024];
  snprintf(name, sizeof name, "%.*s", (int)(colon - given->value), given->value);
  array_each (s, table->sites) {
    const char *indices = indices_of(s, name);
    if (!indices || !fault_find_bit(&s->site, indices, &f->bit))
      continue;
    f->site = (uint32_t)(s - table->sites);
    add_only(choice, f->site, (bit_range){f->bit, .end = f->bit + 1}, has_any_tap(table));
    if (choice->bits ? check_memories(choice, error)
                     : error_set(error, TARO_BAD_INPUT, "%s", describe_sites(choice->flips)))
      return true;
    return setting_blame(given, error);
  }
  if (find_near(table, name))
    return refuse_bit(find_near(table, name), given, error);
  error_set(error, TARO_BAD_INPUT, "no register, memory or wire has that name");
  name[strcspn(name, "[")] = '\0';
  return refuse_name(table, given, name, error);
}

void choice_list_taps(const site_choice *choice, const char ***paths) {
  bool needs_taps = false;
  array_each (piece, choice->flips ? NULL : choice->pieces)
    needs_taps |= piece->field->state == NO_INDEX ||
                  choice->table->netlist->states[piece->field->state].is_bypassed;
  if (needs_taps && !choice->table->has_stored)
    array_each (s, choice->table->sites)
      arrput(*paths, s->variable);
  array_each (piece, needs_taps ? choice->pieces : NULL) {
    const char *variable = choice->table->sites[piece->site].variable;
    if (!*paths || arrlast(*paths) != variable)
      arrput(*paths, variable);
  }
}

const site_piece *choice_find_piece(const site_choice *choice, uint64_t number) {
  uint32_t low = 0;
  for (uint32_t high = array_count(choice->pieces); low + 1 < high;) {
    uint32_t middle = (low + high) / 2;
    *(choice->pieces[middle].before <= number ? &low : &high) = middle;
  }
  return &choice->pieces[low];
}
