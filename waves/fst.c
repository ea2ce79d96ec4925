/* Encodes FST. A chunk is a list of changes, which the spool's task plays to libfstwriter: for each
 * section a `heading`, and then for each value its index and, if it is known, its limbs. */
#include "waves/fst.h"

#include <string.h>

#include "sim/base/array.h"
#include "waves/encoder.h"

/* The library holds a block's changes in memory, at about twice their size in a chunk. */
enum { BLOCK_BYTES = 4 << 20 };
#define NOT_A_NUMBER UINT64_C(0x7ff8000000000000)

typedef struct {
  uint32_t tick[2];
  uint32_t count, is_unknown;
} heading;

typedef struct {
  wave_type type;
  uint32_t width, limbs, handle;
} variable;

typedef struct {
  spool_file base;
  arena arena;
  const char *path;
  fst_library *library;
  const wave_value *values; /* only while the hierarchy is declared */
  variable *variables;      /* one for each value */
  uint32_t *ones;           /* twice the limbs of the widest */
  size_t block_bytes;
} fst_file;

static char *encode(const wave_encoder *e, char *out, const wave_section *section) {
  heading h = {{(uint32_t)section->tick, section->tick >> 32}, section->count, !section->sample};
  uint32_t *words = mempcpy(out, &h, sizeof h);
  for (uint32_t i = 0; i < h.count; i++) {
    const wave_value *v = &e->values[ *words++ = section->values[i]];
    for (uint32_t limb = 0; section->sample && limb < wave_limbs(v->width); limb++)
      *words++ = wave_value_limbs(v, section->sample)[limb];
  }
  return (char *)words;
}

static void play_value(const fst_file *f, const variable *v, const uint32_t *limbs) {
  if (v->type == WAVE_EVENT)
    fst_library_narrow(f->library, v->handle, 1);
  else if (v->limbs <= 2)
    fst_library_narrow(f->library, v->handle,
                       limbs[0] | (v->limbs == 2 ? (uint64_t)limbs[1] << 32 : 0));
  else
    fst_library_wide(f->library, v->handle, limbs, false);
}

static bool check(const fst_file *f, int number, taro_error *error) {
  return number == 0 || error_from_errno(error, number, "write", f->path);
}

/* Returns the section's end, or NULL. */
static const uint32_t *play_section(const fst_file *f, const uint32_t *words, taro_error *error) {
  heading h;
  memcpy(&h, words, sizeof h);
  words += sizeof h / sizeof *words;
  if (!check(f, fst_library_time(f->library, (uint64_t)h.tick[1] << 32 | h.tick[0]), error))
    return NULL;
  for (uint32_t i = 0; i < h.count; i++) {
    const variable *v = &f->variables[*words++];
    if (!h.is_unknown)
      play_value(f, v, words);
    else if (v->type == WAVE_REAL)
      fst_library_narrow(f->library, v->handle, NOT_A_NUMBER);
    else
      fst_library_wide(f->library, v->handle, v->width > 1 ? f->ones : (uint32_t[]){1, 1}, true);
    words += h.is_unknown ? 0 : v->limbs;
  }
  return words;
}

static bool write_file(spool_file *base, const char *bytes, size_t size, taro_error *error) {
  fst_file *f = (fst_file *)base;
  for (const char *at = bytes; at != bytes + size;)
    if (!(at = (const char *)play_section(f, (const uint32_t *)at, error)))
      return false;
  if ((f->block_bytes += size) >= BLOCK_BYTES) {
    fst_library_end_block(f->library);
    f->block_bytes = 0;
  }
  return true;
}

static bool close_file(spool_file *base, taro_error *error) {
  fst_file *f = (fst_file *)base;
  bool ok = check(f, fst_library_close(f->library), error);
  arena_free(&f->arena);
  return ok;
}

static void enter_scope(void *context, const char *name) {
  fst_library_enter(((fst_file *)context)->library, name);
}

static void leave_scope(void *context) {
  fst_library_leave(((fst_file *)context)->library);
}

static void declare_signal(void *context, const wave_signal *s, const char *name) {
  fst_file *f = context;
  const wave_value *value = &f->values[s->value];
  variable *v = &f->variables[s->value];
  fst_kind kind = value->type == WAVE_REAL    ? FST_REAL
                  : value->type == WAVE_EVENT ? FST_EVENT
                  : s->is_parameter           ? FST_PARAMETER
                                              : FST_WIRE;
  uint32_t width = kind == FST_EVENT ? 1 : value->width;
  *v = (variable){value->type, width, wave_limbs(value->width),
                  fst_library_declare(f->library, kind, width, name, v->handle)};
}

wave_encoder *fst_begin(arena *a, const char *path, const wave_layout *layout, taro_error *error) {
  arena own = {0};
  fst_file *f = arena_new(&own, fst_file, 1);
  *f = (fst_file){{false, write_file, close_file}, own, .values = layout->values};
  f->path = arena_strdup(&f->arena, path);
  if (!check(f, fst_library_open(&f->library, path, layout->time_precision), error)) {
    close_file(&f->base, &(taro_error){0});
    return NULL;
  }
  wave_encoder *e = arena_new(a, wave_encoder, 1);
  *e = (wave_encoder){&f->base, layout->values, .most_bytes = sizeof(heading), .encode = encode};
  uint32_t widest = 0;
  array_each (v, layout->values) {
    e->most_bytes += (1 + wave_limbs(v->width)) * sizeof(uint32_t);
    widest = v->width > widest ? v->width : widest;
  }
  f->ones = arena_new(&f->arena, uint32_t, 2 * wave_limbs(widest));
  memset(f->ones, 0xff, sizeof *f->ones * 2 * wave_limbs(widest));
  f->variables = arena_new(&f->arena, variable, array_count(layout->values));
  layout_walk(layout, &(layout_visitor){enter_scope, declare_signal, leave_scope}, f);
  return e;
}
