/* A large design's copy in the user's cache, as the bytes that it has in memory. Parsing ten
 * megabytes of JSON would take longer than all the rest of a warm start.
 *
 * The file is a checksum, and then chunks that each start with their size. In an item, a pointer is
 * replaced by an offset into the last chunk, plus one. */
#include <assert.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/netlist/file/design_schema.h"
#include "sim/netlist/table.h"

/* Smaller JSON is read in a few hundredths of a second. */
enum { FEWEST_BYTES = 1 << 20 };

typedef struct {
  char *chunks, *pool; /* stb_ds arrays */
  struct {
    const char *key;
    size_t value;
  } * files; /* where each location's file lies in the pool */
} packer;

typedef struct {
  const char *at, *end;
  char *pool;
} unpacker;

static const field text_fields[] = {{"", FIELD_TEXT, .offset = 0}, {0}};

/* ---- The key ---- */

static void add_fields(digest *sum, const field *fields) {
  for (const field *f = fields; f && f->key; f++) {
    digest_add(sum, f->key);
    digest_add_bytes(sum, &f->offset, sizeof f->offset);
    for (const char *const *word = f->words; word && *word; word++)
      digest_add(sum, *word);
  }
}

/* Another build may lay the same design out in another way. */
const char *design_pack_path(arena *a, const char *json, size_t size) {
  const char *folder =
      size < FEWEST_BYTES ? NULL : file_cache_folder(a, "designs", &(taro_error){0});
  if (!folder)
    return NULL;
  digest sum = {0};
  size_t sizes[] = {sizeof(netlist), sizeof(node), sizeof(known_bits), sizeof(effect_argument)};
  digest_add(&sum, TARO_VERSION);
  digest_add_bytes(&sum, sizes, sizeof sizes);
  digest_add_bytes(&sum, json, size);
  for (op_code op = 0; op < OP_COUNT; op++)
    digest_add(&sum, op_table[op].name);
  add_fields(&sum, netlist_fields);
  add_fields(&sum, argument_fields);
  for (const section *s = design_sections; s->key; s++) {
    digest_add_bytes(&sum, &s->item_size, sizeof s->item_size);
    add_fields(&sum, s->fields);
  }
  return arena_printf(a, "%s/%s.packed", folder, digest_of(a, &sum, sizeof sum));
}

/* ---- Packing ---- */

/* Returns where the bytes start. */
static size_t put_chunk(packer *p, const void *bytes, size_t size) {
  static const char padding[sizeof size];
  array_append(&p->chunks, &size, sizeof size);
  size_t start = arrlenu(p->chunks);
  array_append(&p->chunks, bytes, size);
  array_append(&p->chunks, padding, -size % sizeof size);
  return start;
}

static size_t put_in_pool(packer *p, const void *bytes, size_t size, size_t alignment) {
  while (arrlenu(p->pool) % alignment)
    arrput(p->pool, 0);
  array_append(&p->pool, bytes, size);
  return arrlenu(p->pool) - size + 1;
}

static size_t put_text(packer *p, const char *text) {
  return text ? put_in_pool(p, text, strlen(text) + 1, 1) : 0;
}

static size_t put_file(packer *p, const char *file) {
  if (hmgeti(p->files, file) < 0) {
    size_t offset = put_text(p, file);
    hmput(p->files, file, offset);
  }
  return hmget(p->files, file);
}

/* The pointer that a field holds, or NULL if it holds none. */
static void **pointer_of(const field *f, char *item) {
  return f->type == FIELD_TEXT        ? (void **)(item + f->offset)
         : f->type == FIELD_LOCATION  ? (void **)&((location *)(item + f->offset))->file
         : f->type == FIELD_ARGUMENTS ? (void **)&((effect *)item)->arguments
                                      : NULL;
}

static void put_items(packer *p, const void *items, size_t count, size_t size,
                      const field *fields) {
  size_t start = put_chunk(p, items, count * size);
  for (char *item = p->chunks + start; count > 0; count--, item += size)
    for (const field *f = fields; f->key; f++) {
      void **pointer = pointer_of(f, item);
      if (!pointer || !*pointer)
        continue;
      size_t offset =
          f->type == FIELD_TEXT ? put_text(p, *pointer)
          : f->type == FIELD_LOCATION
              ? put_file(p, *pointer)
              : put_in_pool(p, *pointer, ((effect *)item)->argument_count * sizeof(effect_argument),
                            _Alignof(effect_argument));
      memcpy((void *)pointer, &offset, sizeof offset);
    }
}

#define put_array(p, array) put_chunk(p, array, arrlenu(array) * sizeof *(array))

void design_pack(design *d, const char *path) {
  const netlist *n = d->netlist;
  char hash[33];
  design_hash(d, hash);
  d->hash = arena_strdup(&d->netlist->arena, hash);
  packer p = {0};
  digest sum = {0};
  array_append(&p.chunks, &sum, sizeof sum);
  put_items(&p, (const char *[]){d->top, d->stored_folder, d->hash}, 3, sizeof(char *),
            text_fields);
  put_items(&p, n, 1, sizeof *n, netlist_fields);
  for (const section *s = design_sections; s->key; s++)
    put_items(&p, *section_array(s, d), arrlenu(*section_array(s, d)), s->item_size,
              s->fields ?: text_fields);
  put_array(&p, n->nodes);
  put_array(&p, n->limbs);
  put_array(&p, n->table->buckets);
  put_array(&p, n->table->known);
  put_array(&p, p.pool);
  digest_add_bytes(&sum, p.chunks + sizeof sum, arrlenu(p.chunks) - sizeof sum);
  memcpy(p.chunks, &sum, sizeof sum);
  if (file_write(path, p.chunks, arrlenu(p.chunks), &(taro_error){0}))
    file_cache_trim();
  arrfree(p.chunks);
  arrfree(p.pool);
  hmfree(p.files);
}

/* ---- Unpacking ---- */

static const char *take_chunk(unpacker *u, size_t *size) {
  memcpy(size, u->at, sizeof *size);
  const char *bytes = u->at + sizeof *size;
  u->at = bytes + *size + -*size % sizeof *size;
  return bytes;
}

/* In the place of the stb_ds array `*array`. */
static void take_array(unpacker *u, void **array, size_t item_size, const field *fields) {
  size_t size = 0;
  const char *bytes = take_chunk(u, &size);
  arrfree(*array);
  if (!size)
    return;
  char *items = *array = memcpy(stbds_arrgrowf(NULL, item_size, 0, size / item_size), bytes, size);
  stbds_header(items)->length = size / item_size;
  for (char *item = items; fields && item < items + size; item += item_size)
    for (const field *f = fields; f->key; f++) {
      void **pointer = pointer_of(f, item);
      if (pointer && *pointer)
        *pointer = u->pool + ((uintptr_t)*pointer - 1);
    }
}

static void take_settings(unpacker *u, netlist *n) {
  static const size_t sizes[] = {[FIELD_TEXT] = sizeof(char *),
                                 [FIELD_BOOL] = sizeof(bool),
                                 [FIELD_U32] = 4,
                                 [FIELD_I32] = 4,
                                 [FIELD_U64] = 8,
                                 [FIELD_I64] = 8,
                                 [FIELD_INDEX] = 4,
                                 [FIELD_WORD] = 4,
                                 [FIELD_LOCATION] = sizeof(location)};
  char *packed = NULL;
  take_array(u, (void **)&packed, sizeof *n, netlist_fields);
  for (const field *f = netlist_fields; packed && f->key; f++)
    memcpy((char *)n + f->offset, packed + f->offset, sizes[f->type]);
  arrfree(packed);
}

static design *take_design(unpacker *u) {
  design *d = design_create();
  netlist *n = d->netlist;
  for (unpacker last = *u; last.at < last.end;) {
    size_t size = 0;
    const char *bytes = take_chunk(&last, &size);
    u->pool = last.at < last.end ? NULL : arena_copy(&n->arena, bytes, size);
  }
  const char **texts = NULL;
  take_array(u, (void **)&texts, sizeof *texts, text_fields);
  assert(arrlenu(texts) == 3);
  d->top = texts[0];
  d->stored_folder = texts[1];
  d->hash = texts[2];
  arrfree(texts);
  take_settings(u, n);
  for (const section *s = design_sections; s->key; s++)
    take_array(u, section_array(s, d), s->item_size, s->fields ?: text_fields);
  take_array(u, (void **)&n->nodes, sizeof *n->nodes, NULL);
  take_array(u, (void **)&n->limbs, sizeof *n->limbs, NULL);
  take_array(u, (void **)&n->table->buckets, sizeof *n->table->buckets, NULL);
  take_array(u, (void **)&n->table->known, sizeof *n->table->known, NULL);
  return d;
}

design *design_unpack(const char *path, const char *json_path) {
  arena scratch = {0};
  size_t size = 0;
  taro_error ignored;
  const char *bytes = file_read(&scratch, path, &size, &ignored);
  digest sum = {0};
  if (bytes && size > sizeof sum)
    digest_add_bytes(&sum, bytes + sizeof sum, size - sizeof sum);
  bool is_whole = bytes && size > sizeof sum && memcmp(bytes, &sum, sizeof sum) == 0;
  design *d = is_whole ? take_design(&(unpacker){bytes + sizeof sum, bytes + size, NULL}) : NULL;
  arena_free(&scratch);
  if (d && design_place_folder(d, json_path, &ignored)) {
    file_cache_touch(path);
    return d;
  }
  design_destroy(d);
  return NULL;
}
