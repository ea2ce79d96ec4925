/* Streams Verilator's JSON into a tree. Real ones run to gigabytes, so the text is never held. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <cjson/cJSON.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#include "sim/base/file.h"
#include "sim/frontend/tree/tree.h"

typedef enum {
  KEY_OTHER,
  KEY_TYPE,
  KEY_NAME,
  KEY_ADDR,
  KEY_LOC,
  KEY_DTYPE,
  KEY_SCOPE,
  KEY_ACCESS
} key_role;

/* One word can be several things: `scopep` is a list of one node and a field of another. */
typedef struct {
  const char *key;
  uint16_t kind;
  uint8_t role, list, field, flag;
} word;

typedef struct {
  ast *parent, *last;
  uint8_t list;
} frame;

typedef struct {
  tree *tree;
  word *words; /* stb_ds string map */
  word key;
  frame *frames;
  const char *fault;
} reader;

static word *add_word(reader *r, const char *text) {
  if (shgeti(r->words, text) < 0)
    shputs(r->words, ((word){.key = text}));
  return shgetp(r->words, text);
}

static void add_words(reader *r) {
#define X(name) #name,
  static const char *const kinds[] = {TREE_KINDS(X)};
  static const char *const lists[] = {TREE_LISTS(X)};
  static const char *const fields[] = {TREE_FIELDS(X)};
  static const char *const flags[] = {TREE_FLAGS(X)};
#undef X
  static const char *const roles[] = {"type",   "name",      "addr",  "loc",
                                      "dtypep", "varScopep", "access"};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    add_word(r, kinds[i])->kind = (uint16_t)(AST_UNKNOWN + 1 + i);
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    add_word(r, lists[i])->list = (uint8_t)(LIST_UNKNOWN + 1 + i);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    add_word(r, fields[i])->field = (uint8_t)(FIELD_TYPE + 1 + i);
  for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
    add_word(r, flags[i])->flag = (uint8_t)(FLAG_ITERATES + 1 + i);
  for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
    add_word(r, roles[i])->role = (uint8_t)(KEY_OTHER + 1 + i);
}

static word find_word(reader *r, const char *text, size_t length) {
  char copy[32];
  if (length >= sizeof copy)
    return (word){0};
  memcpy(copy, text, length);
  copy[length] = 0;
  ptrdiff_t found = shgeti(r->words, copy);
  return found < 0 ? (word){0} : r->words[found];
}

static int stop(reader *r, const char *fault) {
  r->fault = fault;
  return 0;
}

/* "e,12:3,12:9": the file, then the first and the last line and column. */
static void set_place(ast *a, const char *text, size_t length) {
  uint32_t numbers[5] = {0};
  uint32_t count = 0;
  for (size_t i = 0; i < length && count < 5; i++) {
    if (text[i] == ',' || text[i] == ':')
      count++;
    else if (count)
      numbers[count] = numbers[count] * 10 + (uint32_t)(text[i] - '0');
  }
  a->file = tree_parse_file(text, length);
  a->line = numbers[1];
  a->column = (uint16_t)numbers[2];
  a->last_line = numbers[3];
}

static int on_text(void *context, const char *text, size_t length) {
  reader *r = context;
  if (!arrlen(r->frames))
    return stop(r, "it is not a tree of Verilator's");
  ast *a = arrlast(r->frames).parent;
  if (!length)
    return 1;
  switch (r->key.role) {
  case KEY_TYPE:
    a->kind = find_word(r, text, length).kind;
    if (a->kind == AST_UNKNOWN)
      ast_add_attribute(r->tree, a, FIELD_TYPE, text, length);
    break;
  case KEY_NAME:
    if (a->kind != AST_VARREF) {
      char *name = arena_copy(&r->tree->arena, text, length);
      tree_unescape(name);
      a->name = name;
    }
    break;
  case KEY_ADDR:
    if (!tree_parse_id(text, length))
      return stop(r, "its addresses are not Verilator's short ones; leave out --no-json-ids");
    tree_address(r->tree, a, tree_parse_id(text, length));
    break;
  case KEY_LOC:
    set_place(a, text, length);
    break;
  case KEY_DTYPE:
    a->type_id = tree_parse_id(text, length);
    break;
  case KEY_SCOPE:
    a->variable_id = tree_parse_id(text, length) ?: a->variable_id;
    break;
  case KEY_ACCESS:
    ast_set(a, FLAG_WRITTEN, memchr(text, 'W', length) != NULL);
    ast_set(a, FLAG_READ, text[0] == 'R');
    break;
  default:
    if (r->key.field && a->kind != AST_VARREF)
      ast_add_attribute(r->tree, a, r->key.field, text, length);
    else if (r->key.field == FIELD_varp && !a->variable_id)
      a->variable_id = tree_parse_id(text, length);
  }
  return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
  return on_text(context, (const char *)text, length);
}

static int on_boolean(void *context, int value) {
  reader *r = context;
  if (r->key.flag && arrlen(r->frames))
    ast_set(arrlast(r->frames).parent, r->key.flag, value);
  return 1;
}

static int on_key(void *context, const unsigned char *text, size_t length) {
  reader *r = context;
  r->key = find_word(r, (const char *)text, length);
  arrlast(r->frames).list = r->key.list;
  return 1;
}

static int on_open(void *context) {
  reader *r = context;
  if (arrlen(r->frames) >= TREE_MAX_DEPTH)
    return stop(r, "it is nested too deeply");
  ast *a = arena_new(&r->tree->arena, ast, 1);
  a->name = "";
  r->tree->node_count++;
  if (arrlen(r->frames)) {
    frame *above = &arrlast(r->frames);
    a->list = above->list;
    *(above->last ? &above->last->next : &above->parent->child) = a;
    above->last = a;
  } else {
    r->tree->root = a;
  }
  arrput(r->frames, ((frame){.parent = a}));
  return 1;
}

static int on_close(void *context) {
  reader *r = context;
  (void)arrpop(r->frames);
  return 1;
}

static bool parse(reader *r, gzFile file, const char *path, taro_error *error) {
  static const yajl_callbacks callbacks = {
      .yajl_boolean = on_boolean,
      .yajl_number = on_text,
      .yajl_string = on_string,
      .yajl_start_map = on_open,
      .yajl_map_key = on_key,
      .yajl_end_map = on_close,
  };
  yajl_handle parser = yajl_alloc(&callbacks, NULL, r);
  yajl_config(parser, yajl_dont_validate_strings, 1);
  unsigned char buffer[1 << 16];
  yajl_status status = yajl_status_ok;
  int size = 0;
  while (status == yajl_status_ok && (size = gzread(file, buffer, sizeof buffer)) > 0)
    status = yajl_parse(parser, buffer, (size_t)size);
  if (status == yajl_status_ok)
    status = yajl_complete_parse(parser);
  if (status != yajl_status_ok) {
    char *why = (char *)yajl_get_error(parser, 0, NULL, 0);
    why[strcspn(why, "\n")] = 0;
    error_set(error, TARO_BAD_INPUT, "cannot read %s: %s", path, r->fault ? r->fault : why);
    yajl_free_error(parser, (unsigned char *)why);
  }
  yajl_free(parser);
  return status == yajl_status_ok;
}

static const char *copy_member(tree *t, const cJSON *object, const char *name) {
  const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
  return text ? arena_strdup(&t->arena, text) : NULL;
}

/* Verilator writes each byte of a path that is not ASCII as an octal escape, which JSON lacks. */
static char *without_octal(char *text) {
  char *to = text;
  for (const char *from = text; *from;) {
    if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
      *to++ = (char)strtol((char[]){from[1], from[2], from[3], 0}, NULL, 8);
      from += 4;
      continue;
    }
    if (*from == '\\' && from[1])
      *to++ = *from++;
    *to++ = *from++;
  }
  *to = 0;
  return text;
}

/* The files come first. A table of every address follows them, which is of no use here. */
static bool read_files(tree *t, const char *path, taro_error *error) {
  arena scratch = {0};
  size_t size = 0;
  const char *text = file_read(&scratch, path, &size, error);
  char *start = text ? strstr(text, "\"files\":") : NULL;
  cJSON *files = start ? cJSON_Parse(without_octal(start) + strlen("\"files\":")) : NULL;
  for (const cJSON *file = files ? files->child : NULL; file && file->string; file = file->next) {
    uint16_t index = tree_parse_file(file->string, strlen(file->string));
    while (array_count(t->files) <= index)
      arrput(t->files, (tree_file){0});
    t->files[index] =
        (tree_file){copy_member(t, file, "filename"), copy_member(t, file, "realpath")};
  }
  bool ok = files != NULL;
  if (text && !ok)
    error_set(error, TARO_BAD_INPUT, "cannot read %s: it has no list of files", path);
  cJSON_Delete(files);
  arena_free(&scratch);
  return ok;
}

bool tree_read(tree *t, const char *path, const char *meta_path, taro_error *error) {
  *t = (tree){0};
  gzFile file = gzopen(path, "rbe");
  if (!file)
    return error_from_errno(error, errno, "read", path);
  reader r = {.tree = t};
  add_words(&r);
  bool ok = parse(&r, file, path, error);
  gzclose(file);
  shfree(r.words);
  arrfree(r.frames);
  if (ok && (!t->root || t->root->kind != AST_NETLIST))
    return error_set(error, TARO_BAD_INPUT, "%s is not a tree of Verilator's", path);
  return ok && (!meta_path || read_files(t, meta_path, error));
}
