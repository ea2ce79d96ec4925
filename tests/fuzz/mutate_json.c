/* Changes a JSON document a value at a time. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/json.h"
#include "tests/fuzz/support.h"

/* libFuzzer's own mutator. A replay has none, and never mutates. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

typedef struct {
  cJSON *parent, *item;
} spot;

static size_t below(unsigned *seed, size_t limit) {
  return (size_t)rand_r(seed) % limit;
}

static void list_spots(cJSON *parent, spot **spots) {
  for (cJSON *item = parent->child; item; item = item->next) {
    arrput(*spots, ((spot){parent, item}));
    list_spots(item, spots);
  }
}

/* A value from elsewhere, and if one is found soon, from under the same key. */
static cJSON *copy_kin(const cJSON *item, const spot *spots, unsigned *seed) {
  const cJSON *other = NULL;
  for (int tries = 0; tries < 200; tries++) {
    other = spots[below(seed, arrlenu(spots))].item;
    if (other != item && other->type == item->type &&
        strcmp(other->string ?: "", item->string ?: "") == 0)
      break;
  }
  return cJSON_Duplicate(other, true);
}

static cJSON *change_scalar(const cJSON *item, unsigned *seed) {
  static const double edges[] = {0,      1,          -1,     31,     32,     33,
                                 64,     65,         0.5,    0x1p16, 0x1p20, 0x1p31 - 1,
                                 0x1p31, 0x1p32 - 1, 0x1p32, 0x1p53};
  if (cJSON_IsNumber(item))
    return cJSON_CreateNumber(below(seed, 2) ? edges[below(seed, sizeof edges / sizeof *edges)]
                                             : item->valuedouble + (double)below(seed, 9) - 4);
  if (!cJSON_IsString(item))
    return cJSON_CreateBool(!cJSON_IsTrue(item));
  char text[256] = "";
  size_t size = strnlen(item->valuestring, sizeof text - 1);
  memcpy(text, item->valuestring, size);
  text[LLVMFuzzerMutate((uint8_t *)text, size, sizeof text - 1)] = '\0';
  return cJSON_CreateString(text);
}

static void change(cJSON *root, unsigned *seed) {
  spot *spots = NULL;
  list_spots(root, &spots);
  if (!spots)
    return;
  spot at = spots[below(seed, arrlenu(spots))];
  size_t way = below(seed, 10);
  cJSON *value = way == 0  ? NULL
                 : way < 2 ? cJSON_Duplicate(spots[below(seed, arrlenu(spots))].item, true)
                 : way < 7 ? copy_kin(at.item, spots, seed)
                           : change_scalar(at.item, seed);
  if (!value) {
    cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.item));
  } else if (way == 2 && (value->string || !at.item->string)) {
    cJSON_AddItemToArray(at.parent, value);
  } else {
    free(value->string);
    value->string = at.item->string ? strdup(at.item->string) : NULL;
    cJSON_ReplaceItemViaPointer(at.parent, at.item, value);
  }
  arrfree(spots);
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t room, unsigned seed) {
  cJSON *root = below(&seed, 8) ? cJSON_ParseWithLength((const char *)data, size) : NULL;
  if (!root)
    return LLVMFuzzerMutate(data, size, room);
  change(root, &seed);
  char *text = cJSON_PrintUnformatted(root);
  if (strlen(text) <= room) {
    size = strlen(text);
    memcpy(data, text, size);
  }
  free(text);
  cJSON_Delete(root);
  return size;
}
