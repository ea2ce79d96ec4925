#include "sim/engine/procedures/loading.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/bind/names.h"
#include "sim/engine/procedures/time_zero.h"
#include "sim/interp/changes.h"

typedef struct read_plusarg {
  uint32_t index;
  const char *value, *kept;
} read_plusarg;

typedef struct opened_file {
  const char *name;
  const data_file *file;
  bool is_list;
  bool is_read; /* false for a $fopen that has failed */
} opened_file;

typedef struct missing_file {
  const statement *statement;
  const data_file *file;
  const char *name;
  uint64_t lowest, highest; /* of the addresses that it was for */
} missing_file;

/* A file that the test gave, over all of the $readmem calls that read it. */
typedef struct given_file {
  const data_file *file;
  bool is_program; /* the test named this very file, and not only its folder or part of its name */
  bool has_words;
  bool is_used;   /* it fills a memory that the design reads */
  bool is_whole;  /* some call's range took all of it */
  bool is_placed; /* some call read it into its memory at once, and not into a list */
  const statement *last;
} given_file;

static const char *value_of(const char *plusarg) {
  const char *equals = strchr(plusarg, '=');
  return equals ? equals + 1 : "";
}

static bool is_from_programs(const loading *l, uint32_t index) {
  return index == 0 && l->test->has_program_plusarg;
}

static bool names_program(const loading *l, uint32_t index) {
  return is_from_programs(l, index) ||
         (index < l->test->own_plusargs && program_has_suffix(value_of(l->plusargs[index])));
}

bool loading_has_programs(const loading *l) {
  return l->test->files || l->test->folder || l->test->own_plusargs || l->test->program_argument;
}

#define copy_items(to, from)                                                                       \
  (arrlenu(from) ? memcpy(arraddnptr(to, arrlenu(from)), from, arrlenu(from) * sizeof *(from)) : 0)

void loading_continue(loading *l, const loading *shared) {
  l->shared = shared;
  l->used_folder = shared->used_folder;
  copy_items(l->read_plusargs, shared->read_plusargs);
  copy_items(l->missing, shared->missing);
  copy_items(l->given, shared->given);
  copy_items(l->late_reads, shared->late_reads);
  program_words_continue(&l->words, &shared->words);
}

void loading_take_plusarg(loading *l, uint32_t index, const char *value, const char *kept) {
  array_each (read, l->read_plusargs)
    if (read->value == value && read->kept == kept)
      return;
  arrput(l->read_plusargs, ((read_plusarg){index, value, kept}));
}

/* The plusarg that a file's name was made from, as "fw=%s" makes {dir, "/", fw}; or NULL. */
static const read_plusarg *find_source(const loading *l, const statement *s, const char *name) {
  const read_plusarg *found = NULL;
  array_each (read, netlist_constant(l->bound->netlist, s->args[0]) ? NULL : l->read_plusargs) {
    const char *text = strstr(name, read->value) ? read->value : read->kept;
    if (*text && strstr(name, text) && (!found || strlen(read->value) > strlen(found->value)))
      found = read;
  }
  return found;
}

static given_as find_kind(const loading *l, const read_plusarg *source, const char *name,
                          const data_file *file) {
  if (source && source->index < l->test->own_plusargs)
    return GIVEN_IN_PLUSARG;
  array_each (redirected, l->test->files)
    if (strcmp(redirected->name, name) == 0)
      return GIVEN_IN_FILES;
  return strcmp(file->path, name) != 0 ? GIVEN_IN_FOLDER : GIVEN_NOT;
}

void loading_note_name(loading *l, const char *name) {
  bool is_new = *name;
  array_each (known, l->read_names)
    is_new &= strcmp(*known, name) != 0;
  if (is_new)
    arrput(l->read_names, arena_strdup(l->arena, name));
}

static void note_opened(loading *l, opened_file opened) {
  if (opened.is_read)
    loading_note_name(l, opened.name);
  if (l->files_read)
    digest_add(l->files_read, opened.file->hash);
}

const char *loading_take_shared_file(loading *l) {
  opened_file opened = l->shared->opened[l->shared_files++];
  note_opened(l, opened);
  return opened.is_list ? NULL : opened.name;
}

static const data_file *open_file(loading *l, const char *name, bool is_list, bool may_fail) {
  const data_file *file = l->files_read
                              ? data_files_read(l->files, l->test, name, is_list)
                              : data_files_read_for_lane(l->files, l->test, name, is_list);
  opened_file opened = {arena_strdup(l->arena, name), file, is_list, file->raw || !may_fail};
  arrput(l->opened, opened);
  note_opened(l, opened);
  l->bytes_read += file->size;
  return file;
}

const data_file *loading_open(loading *l, const char *name) {
  const data_file *file = open_file(l, name, false, true);
  l->used_folder |= file->raw && strcmp(file->path, name) != 0;
  return file;
}

size_t loading_count_files(const loading *l) {
  return arrlenu(l->opened);
}

void loading_digest_files(const loading *l, digest *sum) {
  array_each (opened, l->opened)
    digest_add(sum, opened->file->hash);
}

void loading_forget_files(loading *l, size_t kept) {
  if (l->opened)
    arrsetlen(l->opened, kept);
}

static void note_missing(loading *l, const statement *s, const readmem_source *source,
                         const data_file *file) {
  const memory *m = &l->bound->netlist->memories[s->target];
  uint64_t first = source->has_first ? (uint64_t)source->first - (uint64_t)m->base : 0;
  uint64_t last = source->has_last ? (uint64_t)source->last - (uint64_t)m->base : m->depth - 1;
  missing_file missing = {s, file, arena_strdup(l->arena, source->name),
                          first < last ? first : last, first < last ? last : first};
  arrput(l->missing, missing);
}

/* A bit for each file; those after the 32nd share them. */
static uint32_t tag_of(const loading *l, const given_file *given) {
  return 1U << (given - l->given) % 32;
}

/* Gives the file's tag. */
static uint32_t note_given(loading *l, given_file read) {
  array_each (known, l->given) {
    if (known->file != read.file)
      continue;
    known->is_program |= read.is_program;
    known->has_words |= read.has_words;
    known->is_used |= read.is_used;
    known->is_whole |= read.is_whole;
    known->is_placed |= read.is_placed;
    return tag_of(l, known);
  }
  arrput(l->given, read);
  return tag_of(l, &arrlast(l->given));
}

static const char *describe_cut(const loading *l, const statement *s, const data_file *file) {
  return arena_printf(l->arena, "%s:%u: %s has more words than the range of this $readmem takes",
                      s->at.file, s->at.line, file->path);
}

/* A file that a plusarg names is never a default that may be missing. */
bool loading_read_file(loading *l, const statement *s, readmem_source *source, image *im,
                       taro_error *error) {
  const netlist *n = l->bound->netlist;
  bool is_list = n->memories[s->target].is_list;
  const read_plusarg *plusarg = find_source(l, s, source->name);
  if (plusarg && !strstr(source->name, plusarg->value))
    return error_set(error, TARO_BAD_INPUT,
                     "the file's name is cut to '%s', since the variable that takes +%s holds only "
                     "%zu characters",
                     plusarg->kept,
                     l->plusargs[plusarg->index] + (*l->plusargs[plusarg->index] == '+'),
                     strlen(plusarg->kept));
  const data_file *file = open_file(l, source->name, is_list, false);
  if (!guard_check(l->files->guard, error))
    return false;
  if (!file->text && !is_list) {
    *error = *file->error;
    if (file->is_missing && !plusarg)
      note_missing(l, s, source, file);
    return file->is_missing && !plusarg;
  }
  given_as kind = find_kind(l, plusarg, source->name, file);
  image_extent *placed = NULL, **wanted = source->placed;
  l->used_folder |= strcmp(file->path, source->name) != 0;
  source->text = file->text;
  source->size = file->size;
  source->placed = &placed;
  bool is_cut = false;
  source->is_cut = &is_cut;
  bool ok = readmem_load(im, n, s->target, source, error);
  bool is_program =
      kind == GIVEN_IN_FILES || (kind == GIVEN_IN_PLUSARG && names_program(l, plusarg->index) &&
                                 strcmp(basename(source->name), basename(plusarg->value)) == 0);
  uint32_t tag = 0;
  if (file->text && kind != GIVEN_NOT)
    tag =
        note_given(l, (given_file){file, is_program, placed != NULL,
                                   l->bound->memory_uses[s->target].is_read, !is_cut, !is_list, s});
  if (ok && is_list)
    image_word(im, s->target, 0)[1] = is_program ? tag : 0;
  if (is_cut && !is_program)
    data_files_warn(l->files, arena_printf(l->arena, "warning: %s", describe_cut(l, s, file)));
  if (is_list && placed && kind == GIVEN_NOT)
    arrput(l->late_reads, s);
  if (is_list)
    arrfree(placed);
  if (ok && placed && kind != GIVEN_NOT)
    program_words_add(&l->words, kind, placed, im);
  copy_items(l->filled, placed);
  if (wanted)
    copy_items(*wanted, placed);
  arrfree(placed);
  return ok;
}

bool loading_add_programs(loading *l, image *im, taro_error *error) {
  bool is_at_risk = false;
  array_each (p, l->test->programs) {
    is_at_risk |= l->bound->memory_uses[p->memory].is_written_early;
    l->bytes_read += p->size;
  }
  image_extent *placed = NULL;
  bool ok = programs_load(l->test->programs, l->bound->netlist, im, &placed, error);
  if (ok && is_at_risk)
    program_words_add(&l->words, GIVEN_TO_LOAD, placed, im);
  copy_items(l->filled, placed);
  arrfree(placed);
  return ok;
}

static bool is_filled(const loading *l, const missing_file *missing) {
  array_each (e, l->filled)
    if (e->memory == missing->statement->target && e->address <= missing->highest &&
        e->address + e->words > missing->lowest)
      return true;
  return l->shared && is_filled(l->shared, missing);
}

bool loading_check_missing(const loading *l, taro_error *error) {
  array_each (missing, l->missing) {
    const statement *s = missing->statement;
    if (!is_filled(l, missing)) {
      *error = *missing->file->error;
      return s->at.file && error_prefix(error, "%s:%u: ", s->at.file, s->at.line);
    }
    data_files_warn(l->files,
                    arena_printf(l->arena, "warning: %s is missing, but another file fills %s",
                                 missing->name, l->bound->netlist->memories[s->target].name));
  }
  return true;
}

/* ---- What was never read ---- */

static bool has_read(const loading *l, const char *text, bool as_part) {
  array_each (name, l->read_names)
    if (as_part ? strstr(*name, text) != NULL : strcmp(*name, text) == 0)
      return true;
  return false;
}

static bool final_may_read(const loading *l, const char *name) {
  const netlist *n = l->bound->netlist;
  bool may = false;
  const char **named = data_files_named(l->arena, n, true, &may);
  array_each (other, named)
    may |= strcmp(*other, name) == 0;
  arrfree(named);
  return may;
}

static bool was_taken(const loading *l, uint32_t index) {
  array_each (read, l->read_plusargs)
    if (read->index == index)
      return true;
  array_each (s, l->bound->netlist->final)
    if (s->kind == STATEMENT_READ_PLUSARG)
      return true;
  return false;
}

/* One of the import's that an earlier one of the same name has replaced. */
static bool is_replaced(const loading *l, uint32_t index) {
  if (index < l->test->own_plusargs - l->test->stored_plusargs)
    return false;
  const char *name = l->plusargs[index] + (*l->plusargs[index] == '+');
  for (uint32_t i = 0; i < index; i++)
    if (strncmp(l->plusargs[i] + (*l->plusargs[i] == '+'), name, strcspn(name, "=") + 1) == 0)
      return true;
  return false;
}

/* A plusarg that the design takes may be the name of a file to write, or only tell it what has been
 * loaded. One that it does not take counts as a program's if it names any file at all. */
static bool is_unread(const loading *l, uint32_t index) {
  const char *value = value_of(l->plusargs[index]);
  struct stat status;
  if (!*value || has_read(l, value, true) || is_replaced(l, index))
    return false;
  if (is_from_programs(l, index))
    return true;
  array_each (load, l->test->loads)
    if (strcmp(basename(load->path), basename(value)) == 0)
      return false;
  if (was_taken(l, index))
    return names_program(l, index) && !l->bound->host.may_name_output && !final_may_read(l, value);
  return names_program(l, index) ||
         (l->test->is_listed && stat(value, &status) == 0 && S_ISREG(status.st_mode));
}

/* A folder may serve only to override a few files, so it counts only if it is all that the test
 * has for a program. A design that reads with $fopen may take any file for one. */
static bool is_folder_unread(const loading *l) {
  const test *t = l->test;
  if (!t->folder || l->used_folder || t->loads || l->words.kinds ||
      (!l->read_names && !l->bound->host.reads_later))
    return false;
  DIR *folder = opendir(t->folder);
  bool has_program = false;
  for (const struct dirent *entry; folder && !has_program && (entry = readdir(folder));)
    has_program =
        program_has_suffix(entry->d_name) || (l->bound->host.opens_files && *entry->d_name != '.');
  if (folder)
    closedir(folder);
  return has_program;
}

static void find_unread(const loading *l, unread_file **unread) {
  array_each (file, l->test->files)
    if (!has_read(l, file->name, false) && !final_may_read(l, file->name))
      transcript_add_unread(unread,
                            (unread_file){UNREAD_NAME, (char *)file->name,
                                          arena_printf(l->arena, "a file named '%s'", file->name)});
  for (uint32_t i = 0; i < l->test->own_plusargs; i++) {
    const char *name = l->plusargs[i] + (*l->plusargs[i] == '+');
    if (is_unread(l, i))
      transcript_add_unread(unread,
                            (unread_file){UNREAD_PART_OF_NAME, (char *)value_of(name),
                                          arena_printf(l->arena, "the file that +%.*s names",
                                                       (int)strcspn(name, "="), name)});
  }
  const char *argument = l->test->program_argument;
  if (argument && !has_read(l, argument, true))
    transcript_add_unread(unread,
                          (unread_file){UNREAD_PART_OF_NAME, (char *)argument,
                                        arena_printf(l->arena, "the program %s", argument)});
  if (is_folder_unread(l))
    transcript_add_unread(unread, (unread_file){UNREAD_FOLDER, "", "a file of the test's \"dir\""});
}

static const char *describe_unread(const loading *l, const unread_file *unread) {
  const char *names = NULL;
  array_each (name, l->read_names)
    names = names_append(l->arena, names, *name);
  return arena_printf(l->arena, "the design never read %s; it read %s", unread->description,
                      names ?: "no file");
}

static const char *describe_idle(const loading *l, const given_file *given) {
  if (!given->has_words)
    return arena_printf(l->arena, "%s holds no words", given->file->path);
  uint32_t fills = l->bound->memory_uses[given->last->target].fills;
  return arena_printf(
      l->arena, "%s only fills %s, which the design never reads", given->file->path,
      l->bound->netlist->memories[fills == NO_INDEX ? given->last->target : fills].name);
}

/* A folder may well hold an empty data.hex, as long as another of the test's files is of use. */
static const char *find_idle(const loading *l) {
  bool any_runs = l->test->programs != NULL;
  array_each (given, l->given) {
    bool runs = given->has_words && given->is_used;
    if (given->is_program && !runs)
      return describe_idle(l, given);
    if (given->is_program && !given->is_whole)
      return describe_cut(l, given->last, given->file);
    any_runs |= runs;
  }
  return l->given && !any_runs && l->test->is_listed ? describe_idle(l, l->given) : NULL;
}

/* A $readmem after time zero that would put other words over a loaded program. Only the run could
 * tell whether the lane gets there first, so the test cannot be trusted. */
static const char *find_reload(const loading *l, const image *im) {
  const netlist *n = l->bound->netlist;
  array_each (read, l->test->programs ? l->late_reads : NULL) {
    uint32_t list = (*read)->target, fills = l->bound->memory_uses[list].fills;
    for (uint32_t i = fills == NO_INDEX ? 0 : *image_peek(im, list, 0); i > 0; i--) {
      const uint32_t *item = image_peek(im, list, i);
      uint64_t address = ((uint64_t)item[1] << 32 | item[0]) - (uint64_t)n->memories[fills].base;
      if (address < n->memories[fills].depth &&
          program_words_kind(&l->words, fills, address) == GIVEN_TO_LOAD &&
          memcmp(item + 2, image_peek(im, fills, address),
                 limb_count(n->memories[fills].width) * sizeof *item) != 0)
        return arena_printf(l->arena,
                            "%s:%u: this $readmem would overwrite the loaded program after time "
                            "zero; give the program by the name of its file",
                            (*read)->at.file, (*read)->at.line);
    }
  }
  return NULL;
}

static image *run_time_zero(const netlist *n, const image *im, uint64_t seed,
                            const uint32_t *const *inputs) {
  if (!image_below(im))
    return time_zero_run(n, im, seed, inputs);
  image_changes own = {0};
  changes_find(&own, im);
  image *whole = changes_apply(&own, image_base_of(im), seed);
  image *later = time_zero_run(n, whole, seed, inputs);
  image_destroy(whole);
  changes_free(&own);
  return later;
}

/* The first lane cannot vouch for one that reads files of its own. */
static bool find_lost(const loading *l, const image *im, uint64_t seed,
                      const uint32_t *const *inputs, image_extent *lost) {
  const netlist *n = l->bound->netlist;
  if (program_words_find_lost(&l->words, im, lost))
    return true;
  bool is_at_risk = false;
  for (uint32_t i = 0; (l->is_thorough || l->opened) && i < array_count(n->memories); i++)
    is_at_risk |= l->bound->memory_uses[i].is_written_early && program_words_lie_in(&l->words, i);
  image *later = is_at_risk ? run_time_zero(n, im, seed, inputs) : NULL;
  bool any = later && program_words_find_lost(&l->words, later, lost);
  image_destroy(later);
  return any;
}

const char *loading_find_fault(loading *l, const image *im, bool has_ended, uint64_t seed,
                               const uint32_t *const *inputs, unread_file **unread) {
  size_t missing = arrlenu(*unread);
  find_unread(l, unread);
  if (arrlenu(*unread) > missing && !l->bound->host.reads_later)
    return describe_unread(l, *unread + missing);
  const char *idle = find_idle(l);
  if (idle)
    return idle;
  if (has_ended && l->test->programs && !l->bound->netlist->final)
    return "the design ended in its time-zero code, before the test's program was loaded";
  image_extent lost;
  l->has_lost = find_lost(l, im, seed, inputs, &lost);
  if (!l->has_lost)
    return find_reload(l, im);
  const memory *m = &l->bound->netlist->memories[lost.memory];
  return arena_printf(l->arena,
                      "the test's program was overwritten at time zero, at %s[%" PRId64 "]",
                      m->name, (int64_t)((uint64_t)m->base + lost.address));
}

/* A design of format 1 does not tell when it loads. */
uint32_t loading_awaited(const loading *l) {
  uint32_t tags = 0;
  array_each (given, l->given)
    tags |= given->is_program && !given->is_placed ? tag_of(l, given) : 0;
  return tags && bound_has_effect(l->bound, EFFECT_LOADED) ? tags : 0;
}

void loading_end(loading *l) {
  arrfree(l->opened);
  arrfree(l->read_plusargs);
  arrfree(l->read_names);
  arrfree(l->missing);
  arrfree(l->filled);
  arrfree(l->given);
  arrfree(l->late_reads);
  program_words_free(&l->words);
}
