/* Reading design.json. Nothing in the file is trusted until the verifier has passed it. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/json.h"
#include "sim/netlist/build.h"
#include "sim/netlist/evaluate.h"
#include "sim/netlist/file/design_schema.h"
#include "sim/netlist/verify.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

typedef struct {
  design *design;
  arena *arena; /* the netlist's */
  const char **paths;
  node_id *ids; /* for each node of the file, the netlist's; they differ if the file repeats one */
  int format;
  taro_error *error;
} reader;

#define reject(r, ...) error_set((r)->error, TARO_BAD_INPUT, __VA_ARGS__)

static bool is_made_of(const char *text, const char *characters) {
  return text && *text && !text[strspn(text, characters)];
}

static bool read_text(reader *r, const cJSON *json, const char **text) {
  if (cJSON_IsString(json)) {
    *text = arena_strdup(r->arena, json->valuestring);
    return true;
  }
  const char *hex = cJSON_GetStringValue(json_get(json, "hex"));
  if (!is_made_of(hex, HEX_DIGITS) || strlen(hex) % 2)
    return reject(r, "expected a string, or {\"hex\": its bytes}");
  char *bytes = arena_alloc(r->arena, strlen(hex) / 2 + 1);
  *text = bytes;
  for (; *hex; hex += 2)
    *bytes++ = (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
  return true;
}

static bool parse_number(const cJSON *json, bool *negative, uint64_t *magnitude) {
  if (json && cJSON_IsNumber(json)) {
    double size = fabs(json->valuedouble);
    *negative = json->valuedouble < 0;
    *magnitude = size <= (double)DESIGN_MAX_NUMBER ? (uint64_t)size : 0;
    return (double)*magnitude == size;
  }
  const char *digits = cJSON_GetStringValue(json);
  *negative = digits && *digits == '-';
  if (!digits || !is_made_of(digits + *negative, "0123456789"))
    return false;
  errno = 0;
  *magnitude = strtoull(digits + *negative, NULL, 10);
  return errno == 0;
}

/* A negative number gives its two's complement. */
static bool read_number(reader *r, const cJSON *json, int64_t least, uint64_t most,
                        uint64_t *bits) {
  bool negative = false;
  if (!parse_number(json, &negative, bits) || *bits > (negative ? -(uint64_t)least : most))
    return reject(r, "expected a whole number from %" PRId64 " to %" PRIu64 "%s", least, most,
                  most > DESIGN_MAX_NUMBER ? ", in quotes from 2^53" : "");
  *bits = negative ? -*bits : *bits;
  return true;
}

static bool read_word32(reader *r, const cJSON *json, bool is_signed, uint32_t *value) {
  uint64_t bits = 0;
  bool ok =
      read_number(r, json, is_signed ? INT32_MIN : 0, is_signed ? INT32_MAX : UINT32_MAX, &bits);
  *value = (uint32_t)bits;
  return ok;
}

static bool read_word(reader *r, const cJSON *json, const char *const *words, uint32_t *value) {
  const char *word = cJSON_GetStringValue(json);
  if (!word)
    return reject(r, "expected a word such as \"%s\"", words[0]);
  for (*value = 0; words[*value]; ++*value)
    if (strcmp(words[*value], word) == 0)
      return true;
  return reject(r, "\"%s\" is unknown", word);
}

static bool read_location(reader *r, const cJSON *json, location *at) {
  uint32_t path = 0;
  if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 2)
    return reject(r, "expected [path, line]");
  if (!read_word32(r, json->child, false, &path))
    return false;
  if (path >= array_count(r->paths))
    return reject(r, "there is no path %u", path);
  at->file = r->paths[path];
  return read_word32(r, json->child->next, false, &at->line);
}

static bool read_item(reader *r, cJSON *json, const field *fields, void *item);

static bool read_arguments(reader *r, const cJSON *json, effect *e) {
  if (!cJSON_IsArray(json))
    return reject(r, "expected a list");
  e->arguments = arena_new(r->arena, effect_argument, cJSON_GetArraySize(json));
  for (cJSON *item = json->child; item; item = item->next)
    if (!read_item(r, item, argument_fields, &e->arguments[e->argument_count++]))
      return false;
  return true;
}

static bool read_value(reader *r, const cJSON *json, const field *f, void *value) {
  switch (f->type) {
  case FIELD_TEXT:
    return read_text(r, json, (const char **)value);
  case FIELD_BOOL:
    *(bool *)value = cJSON_IsTrue(json);
    return cJSON_IsBool(json) || reject(r, "expected true or false");
  case FIELD_U32:
  case FIELD_I32:
  case FIELD_INDEX:
    return read_word32(r, json, f->type == FIELD_I32, value);
  case FIELD_U64:
    return read_number(r, json, 0, UINT64_MAX, value);
  case FIELD_I64:
    return read_number(r, json, INT64_MIN, INT64_MAX, value);
  case FIELD_WORD:
    return read_word(r, json, f->words, value);
  case FIELD_LOCATION:
    return read_location(r, json, value);
  case FIELD_ARGUMENTS:
    return read_arguments(r, json, value);
  }
  return false;
}

/* Each member is taken out of its object as it is read, so any that is left is a fault. */
static cJSON *take(cJSON *object, const char *key) {
  return cJSON_DetachItemFromObjectCaseSensitive(object, key);
}

static bool nothing_is_left(reader *r, const cJSON *object) {
  return !object->child || reject(r, "\"%s\" is unknown, or given twice", object->child->string);
}

static bool read_fields(reader *r, cJSON *object, const field *fields, void *item) {
  for (const field *f = fields; f->key; f++) {
    void *value = (char *)item + f->offset;
    cJSON *json = take(object, f->key);
    if (!json && !f->optional)
      return reject(r, "\"%s\" is missing", f->key);
    if (!json && f->type == FIELD_INDEX)
      *(uint32_t *)value = NO_INDEX;
    bool ok = !json || read_value(r, json, f, value);
    cJSON_Delete(json);
    if (!ok)
      return error_prefix(r->error, "%s: ", f->key);
  }
  return true;
}

static bool read_item(reader *r, cJSON *json, const field *fields, void *item) {
  if (!fields)
    return read_text(r, json, (const char **)item);
  if (!cJSON_IsObject(json))
    return reject(r, "expected an object");
  return read_fields(r, json, fields, item) && nothing_is_left(r, json);
}

static cJSON *take_list(reader *r, cJSON *root, const char *key) {
  cJSON *list = take(root, key);
  if (cJSON_IsArray(list))
    return list;
  reject(r, "\"%s\" is %s", key, list ? "not a list" : "missing");
  cJSON_Delete(list);
  return NULL;
}

static bool read_section(reader *r, cJSON *root, const section *s, void **array) {
  if (s->optional && !json_get(root, s->key))
    return true;
  cJSON *list = take_list(r, root, s->key);
  if (!list)
    return false;
  size_t count = (size_t)cJSON_GetArraySize(list);
  if (count) {
    *array = memset(stbds_arrgrowf(NULL, s->item_size, 0, count), 0, count * s->item_size);
    stbds_header(*array)->length = count;
  }
  bool ok = true;
  size_t i = 0;
  for (cJSON *item = list->child; ok && item; item = item->next, i++)
    ok = read_item(r, item, s->fields, (char *)*array + i * s->item_size) ||
         error_prefix(r->error, "%s[%zu]: ", s->key, i);
  cJSON_Delete(list);
  return ok;
}

static bool read_constant(reader *r, const cJSON *json, uint32_t width) {
  const char *hex = cJSON_GetStringValue(json);
  if (!is_made_of(hex, HEX_DIGITS))
    return reject(r, "expected a string of hex digits");
  mpz_t value;
  mpz_init_set_str(value, hex, 16);
  bool fits = mpz_sizeinbase(value, 2) <= width;
  if (fits) {
    uint32_t *limbs = NULL;
    evaluate_to_limbs(arraddnptr(limbs, limb_count(width)), width, value);
    arrput(r->ids, netlist_add_limbs(r->design->netlist, width, limbs));
    arrfree(limbs);
  }
  mpz_clear(value);
  return fits || reject(r, "it has bits above its width");
}

static bool read_operator(reader *r, const cJSON *json, op_code *op) {
  const char *name = cJSON_GetStringValue(json);
  for (*op = 0; name && *op < OP_COUNT; ++*op)
    if (strcmp(op_table[*op].name, name) == 0)
      return true;
  return reject(r, "its operator is unknown");
}

static bool read_node(reader *r, const cJSON *json) {
  uint32_t number = 0;
  node x = {0};
  if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) < 3)
    return reject(r, "expected [number, operator, width, ...]");
  if (!read_word32(r, json->child, false, &number) || number != array_count(r->ids))
    return reject(r, "nodes must be numbered in order, from 1");
  if (!read_operator(r, json->child->next, &x.op))
    return false;
  uint32_t arity = op_table[x.op].arity;
  uint32_t length = 3 + arity + (x.op == OP_CONST || design_writes_index(x.op));
  if ((uint32_t)cJSON_GetArraySize(json) != length)
    return reject(r, "a node of \"%s\" has %u members", op_table[x.op].name, length);
  const cJSON *member = json->child->next->next;
  if (!read_word32(r, member, false, &x.width))
    return false;
  for (uint32_t i = 0; i < arity; i++) {
    member = member->next;
    if (!read_word32(r, member, false, &number) || number >= array_count(r->ids))
      return reject(r, "an argument is not an earlier node");
    x.args[i] = r->ids[number];
  }
  if (design_writes_index(x.op) && !read_word32(r, member->next, false, &x.index))
    return false;
  const char *fault = netlist_check_node(r->design->netlist, &x);
  if (fault)
    return reject(r, "%s", fault);
  if (x.op == OP_CONST)
    return read_constant(r, member->next, x.width);
  arrput(r->ids, netlist_add_exact(r->design->netlist, x));
  return true;
}

/* A number that the file lacks stays out of range, for the verifier to name. */
static void renumber_root(node_id *root, void *ids) {
  *root = *root < array_count((node_id *)ids) ? ((node_id *)ids)[*root] : NO_INDEX;
}

static bool read_nodes(reader *r, cJSON *root) {
  cJSON *list = take_list(r, root, "nodes");
  bool ok = list != NULL;
  arrput(r->ids, NO_NODE);
  for (const cJSON *item = ok ? list->child : NULL; ok && item; item = item->next)
    ok = read_node(r, item) || error_prefix(r->error, "node %u: ", array_count(r->ids));
  cJSON_Delete(list);
  netlist_visit_roots(r->design->netlist, renumber_root, r->ids);
  return ok;
}

static bool read_header(reader *r, cJSON *root) {
  static const field fields[] = {
      {"top", FIELD_TEXT, offsetof(design, top), .optional = false},
      {"folder", FIELD_TEXT, offsetof(design, stored_folder), .optional = false},
      {0}};
  const char *kind = cJSON_GetStringValue(json_get(root, "kind"));
  double format = cJSON_GetNumberValue(json_get(root, "format"));
  if (!kind || strcmp(kind, DESIGN_KIND) != 0)
    return reject(r, "not a design.json (`taro-sim import` makes one)");
  if (format > DESIGN_FORMAT)
    return reject(r, "its format is %g, and this taro-sim reads %d: upgrade, or import it again",
                  format, DESIGN_FORMAT);
  if (!(format >= 1) || format != floor(format))
    return reject(r, "\"format\" is not a number from 1 to %d", DESIGN_FORMAT);
  r->format = (int)format;
  cJSON_Delete(take(root, "kind"));
  cJSON_Delete(take(root, "format"));
  return read_fields(r, root, fields, r->design);
}

static bool check_sizes(const struct room *rooms, taro_error *error) {
  array_each (r, rooms)
    if (!r->size || r->size > room_limit(r->kind))
      return error_set(error, TARO_BAD_INPUT, "a room's size is out of range");
  return true;
}

static bool check_rooms(const design *d, taro_error *error) {
  array_each (e, d->netlist->effects)
    if (e->room && (e->room > array_count(d->rooms) || e->kind != EFFECT_FAIL))
      return error_set(error, TARO_BAD_INPUT, "effects[%td]: it cannot outgrow that room",
                       e - d->netlist->effects);
  return check_sizes(d->rooms, error) && check_sizes(d->wished_rooms, error);
}

static bool read_root(reader *r, cJSON *root) {
  static const section paths = {.key = "paths", .item_size = sizeof(char *)};
  bool ok = read_header(r, root) && read_section(r, root, &paths, (void **)&r->paths) &&
            read_fields(r, root, netlist_fields, r->design->netlist);
  for (const section *s = design_sections; ok && s->key; s++)
    ok = read_section(r, root, s, section_array(s, r->design));
  ok = ok && read_nodes(r, root) && nothing_is_left(r, root) &&
       netlist_verify(r->design->netlist, r->error) && check_rooms(r->design, r->error);
  if (ok && r->format < FIRST_FORMAT_WITH_ORIGINS)
    design_infer_origins(r->design->netlist);
  return ok;
}

design *design_from_json(cJSON *root, const char *path, taro_error *error) {
  design *d = design_create();
  reader r = {.design = d, .arena = &d->netlist->arena, .error = error};
  bool ok = (read_root(&r, root) || error_prefix(error, "%s: ", path)) &&
            design_place_folder(d, path, error);
  arrfree(r.paths);
  arrfree(r.ids);
  if (ok)
    return d;
  design_destroy(d);
  return NULL;
}

design *design_read(const char *path, taro_error *error) {
  cJSON *root = json_read(path, error);
  design *d = root ? design_from_json(root, path, error) : NULL;
  cJSON_Delete(root);
  return d;
}
