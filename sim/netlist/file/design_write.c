/* Writing design.json, one item a line, and hashing the part of it that decides what a run does. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cjson/cJSON.h>
#include <xxhash.h>
#include <zlib.h>

#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/base/path.h"
#include "sim/netlist/file/design_schema.h"
#include "sim/netlist/print.h"

typedef struct {
  const design *design;
  FILE *stream;
  bool hashing;       /* leave out whatever depends on where the sources lie */
  const char **paths; /* that locations name, in the order of their first use */
  uint32_t last_path;
  char *bytes; /* of the stream, once it is closed */
  size_t size;
} writer;

static void write_text(writer *w, const char *text) {
  const unsigned char *c = (const unsigned char *)text;
  while (*c && (*c < 0x80 || json_utf8_length(c)))
    c += *c < 0x80 ? 1 : json_utf8_length(c);
  if (*c) {
    fputs("{\"hex\":\"", w->stream);
    for (; *text; text++)
      fprintf(w->stream, "%02x", (unsigned char)*text);
    fputs("\"}", w->stream);
    return;
  }
  char *quoted = memory_checked(
      cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)text}));
  fputs(quoted, w->stream);
  cJSON_free(quoted);
}

static void write_location(writer *w, const location *at) {
  uint32_t i = w->last_path;
  if (i >= array_count(w->paths) || strcmp(w->paths[i], at->file) != 0)
    for (i = 0; i < array_count(w->paths) && strcmp(w->paths[i], at->file) != 0;)
      i++;
  if (i == array_count(w->paths))
    arrput(w->paths, at->file);
  w->last_path = i;
  fprintf(w->stream, "[%u,%u]", i, at->line);
}

static bool is_left_out(const writer *w, const field *f, const void *value) {
  if (w->hashing && f->unhashed)
    return true;
  if (!f->optional)
    return false;
  switch (f->type) {
  case FIELD_BOOL:
    return !*(const bool *)value;
  case FIELD_U64:
  case FIELD_I64:
    return *(const uint64_t *)value == 0;
  case FIELD_INDEX:
    return *(const uint32_t *)value == NO_INDEX;
  case FIELD_LOCATION:
    return w->hashing || !((const location *)value)->file;
  case FIELD_ARGUMENTS:
    return ((const effect *)value)->argument_count == 0;
  default:
    return *(const uint32_t *)value == 0;
  }
}

static void write_item(writer *w, const field *fields, const void *item);

static void write_arguments(writer *w, const effect *e) {
  for (uint32_t i = 0; i < e->argument_count; i++) {
    fputc(i ? ',' : '[', w->stream);
    write_item(w, argument_fields, &e->arguments[i]);
  }
  fputc(']', w->stream);
}

static void write_number(writer *w, bool negative, uint64_t bits) {
  uint64_t magnitude = negative ? -bits : bits;
  const char *quote = magnitude > DESIGN_MAX_NUMBER ? "\"" : "";
  fprintf(w->stream, "%s%s%" PRIu64 "%s", quote, negative ? "-" : "", magnitude, quote);
}

static void write_value(writer *w, const field *f, const void *value) {
  switch (f->type) {
  case FIELD_TEXT:
    write_text(w, *(const char *const *)value);
    break;
  case FIELD_BOOL:
    fputs(*(const bool *)value ? "true" : "false", w->stream);
    break;
  case FIELD_U32:
  case FIELD_INDEX:
    fprintf(w->stream, "%u", *(const uint32_t *)value);
    break;
  case FIELD_I32:
    fprintf(w->stream, "%d", *(const int32_t *)value);
    break;
  case FIELD_U64:
  case FIELD_I64:
    write_number(w, f->type == FIELD_I64 && *(const int64_t *)value < 0, *(const uint64_t *)value);
    break;
  case FIELD_WORD:
    fprintf(w->stream, "\"%s\"", f->words[*(const uint32_t *)value]);
    break;
  case FIELD_LOCATION:
    write_location(w, value);
    break;
  case FIELD_ARGUMENTS:
    write_arguments(w, value);
    break;
  }
}

static void write_fields(writer *w, const field *fields, const void *item, const char *between) {
  for (const field *f = fields; f->key; f++) {
    const void *value = (const char *)item + f->offset;
    if (is_left_out(w, f, value))
      continue;
    fprintf(w->stream, "%s\"%s\":", f == fields ? "" : between, f->key);
    write_value(w, f, value);
  }
}

static void write_item(writer *w, const field *fields, const void *item) {
  if (!fields) {
    write_text(w, *(const char *const *)item);
    return;
  }
  fputc('{', w->stream);
  write_fields(w, fields, item, ",");
  fputc('}', w->stream);
}

static void write_list(writer *w, const section *s, const char *items) {
  fprintf(w->stream, ",\n\"%s\":[", s->key);
  for (size_t i = 0; i < arrlenu(items); i++) {
    fputs(i ? ",\n " : "\n ", w->stream);
    write_item(w, s->fields, items + i * s->item_size);
  }
  fputs(arrlenu(items) ? "\n]" : "]", w->stream);
}

static void write_node(writer *w, node_id id) {
  const netlist *n = w->design->netlist;
  const node *x = &n->nodes[id];
  fprintf(w->stream, "[%u,\"%s\",%u", id, op_table[x->op].name, x->width);
  for (uint32_t i = 0; i < op_table[x->op].arity; i++)
    fprintf(w->stream, ",%u", x->args[i]);
  if (x->op == OP_CONST) {
    fputs(",\"", w->stream);
    netlist_print_limbs(netlist_constant(n, id), x->width, w->stream);
    fputc('"', w->stream);
  } else if (design_writes_index(x->op)) {
    fprintf(w->stream, ",%u", x->index);
  }
  fputc(']', w->stream);
}

static void write_body(writer *w) {
  write_fields(w, netlist_fields, w->design->netlist, ",\n");
  for (const section *s = design_sections; s->key; s++)
    if ((s->hashed || !w->hashing) && (!s->optional || *section_array(s, w->design)))
      write_list(w, s, *section_array(s, w->design));
  fputs(",\n\"nodes\":[", w->stream);
  for (node_id id = 1; id < array_count(w->design->netlist->nodes); id++) {
    fputs(id > 1 ? ",\n " : "\n ", w->stream);
    write_node(w, id);
  }
  fputs("\n]", w->stream);
  write_list(w, &(section){.key = "paths", .item_size = sizeof *w->paths}, (const char *)w->paths);
}

static void begin(writer *w) {
  w->stream = memory_checked(open_memstream(&w->bytes, &w->size));
}

static void end(writer *w) {
  if (ferror(w->stream) || fclose(w->stream) != 0)
    memory_exhausted();
  arrfree(w->paths);
}

static bool write_compressed(const char *path, const char *bytes, size_t size, taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  gzFile file = gzdopen(dup(fileno(draft.stream)), "wb");
  bool ok = file && gzfwrite(bytes, 1, size, file) == size;
  if (gzclose(file) == Z_OK && ok)
    return file_commit(&draft, error);
  error_from_errno(error, errno, "write", path);
  file_abandon(&draft);
  return false;
}

char *design_to_json(const design *d, const char *home) {
  arena scratch = {0};
  const char *folder = realpath(d->folder, arena_alloc(&scratch, PATH_MAX));
  writer w = {.design = d};
  begin(&w);
  fprintf(w.stream, "{\n\"format\":%d,\n\"kind\":\"" DESIGN_KIND "\",\n\"top\":", DESIGN_FORMAT);
  write_text(&w, d->top);
  fputs(",\n\"folder\":", w.stream);
  write_text(&w, path_relative(&scratch, home, folder ? folder : d->folder));
  fputs(",\n", w.stream);
  write_body(&w);
  fputs("\n}\n", w.stream);
  end(&w);
  arena_free(&scratch);
  return w.bytes;
}

bool design_write(const design *d, const char *path, taro_error *error) {
  arena scratch = {0};
  const char *home = design_file_folder(&scratch, path, error);
  char *text = home ? design_to_json(d, home) : NULL;
  bool compresses = strcmp(strrchr(path, '.') ?: "", ".gz") == 0;
  bool ok = text && (compresses ? write_compressed(path, text, strlen(text), error)
                                : file_write(path, text, strlen(text), error));
  free(text);
  arena_free(&scratch);
  return ok;
}

void design_hash(const design *d, char hex[33]) {
  if (d->hash) {
    memcpy(hex, d->hash, 33);
    return;
  }
  writer w = {.design = d, .hashing = true};
  begin(&w);
  write_body(&w);
  end(&w);
  XXH128_hash_t hash = XXH3_128bits(w.bytes, w.size);
  snprintf(hex, 33, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  free(w.bytes);
}
