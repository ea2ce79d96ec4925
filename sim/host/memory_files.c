/* A $readmem after time zero whose file set-up could not list: the name or the range has changed
 * since, or the lane has written the file. The words then come in replies. */
#include <sys/param.h>

#include "sim/base/file.h"
#include "sim/host/serving.h"
#include "sim/interp/readmem.h"

enum { ARGUMENT_DONE, ARGUMENT_NAME, ARGUMENT_IS_LISTED, ARGUMENT_FIRST, ARGUMENT_LAST };

static readmem_source find_source(const host_call *call, const char *name) {
  bool has_last = calls_effect(call)->argument_count > ARGUMENT_LAST;
  return (readmem_source){name,
                          .binary = calls_signature(call)->kind == CALL_READMEMB,
                          .unknown_is_ones = call->prepared->bound->init == INIT_ONES,
                          .has_first = true,
                          .has_last = has_last,
                          .first = (int64_t)serving_number(call, ARGUMENT_FIRST),
                          .last = has_last ? (int64_t)serving_number(call, ARGUMENT_LAST) : 0};
}

/* Fails the lane if the text is malformed. */
static bool parse(host_call *call, readmem_source source, struct word_list *list) {
  const call_signature *signature = calls_signature(call);
  netlist *n = netlist_create();
  arrput(n->memories,
         ((memory){"the array", signature->targets[2].width + 64, UINT32_MAX, .is_list = true}));
  image *im = image_create(n);
  taro_error error;
  source.is_cut = &list->is_cut;
  bool ok = readmem_load(im, n, 0, &source, &error);
  uint32_t *entries = NULL, rows = call_entry_rows(signature);
  for (uint32_t i = 1; ok && i <= *image_peek(im, 0, 0); i++)
    memcpy(arraddnptr(entries, rows), image_peek(im, 0, i), rows * sizeof *entries);
  list->value = entries;
  if (!ok)
    calls_fail(call, "%s", error.message);
  image_destroy(im);
  netlist_destroy(n);
  return ok;
}

static void list_own(host_call *call, arena *a, readmem_source source, const char *path) {
  host_lane *lane = serving_lane(call);
  struct word_list list = {0};
  source.text = file_read(a, path, &source.size, call->error);
  call->has_error = !source.text;
  if (source.text)
    parse(call, source, &list);
  lane->list = lane->own_list = (uint32_t *)list.value;
}

static bool find_list(host_call *call, readmem_source source, const data_file *file,
                      struct word_list *list) {
  host_server *server = serving_server(call);
  digest_add(&list->key, file->hash);
  digest_add_bytes(&list->key, (int64_t[]){call->effect, source.first, source.last},
                   3 * sizeof(int64_t));
  pthread_mutex_lock(&server->lock);
  bool ok = hmgeti(server->lists, list->key) >= 0;
  if (ok)
    *list = hmgets(server->lists, list->key);
  else if ((ok = parse(call, source, list)))
    hmputs(server->lists, *list);
  pthread_mutex_unlock(&server->lock);
  return ok;
}

/* A test must not pass on a program that was not loaded whole. */
static void list_data(host_call *call, readmem_source source) {
  size_t unread = arrlenu(call->transcript->unread);
  const data_file *file = lane_disk_read(call, source.name);
  bool is_program = arrlenu(call->transcript->unread) < unread;
  if (file && !file->text)
    calls_fail(call, "%s", file->error->message);
  if (!file || !file->text)
    return;
  source.text = file->text;
  source.size = file->size;
  struct word_list list = {0};
  if (!find_list(call, source, file, &list))
    return;
  serving_lane(call)->list = list.value;
  if (is_program && (!list.value || list.is_cut))
    calls_fail(call, "%s %s", file->path,
               list.value ? "has more words than the range of this $readmem takes"
                          : "holds no words");
}

/* Returns false if the list that set-up has made serves. */
static bool begin(host_call *call) {
  host_lane *lane = serving_lane(call);
  arena scratch = {0};
  readmem_source source = find_source(call, serving_text(call, &scratch, ARGUMENT_NAME));
  const char *own = lane_disk_find_own(call, &scratch, source.name);
  bool is_listed = !own && serving_number(call, ARGUMENT_IS_LISTED);
  arrfree(lane->own_list);
  lane->list = NULL;
  if (own)
    list_own(call, &scratch, source, own);
  else if (!is_listed && !call->has_error)
    list_data(call, source);
  arena_free(&scratch);
  return !is_listed;
}

void serve_readmem(host_call *call) {
  const call_signature *signature = calls_signature(call);
  uint64_t done = (uint32_t)serving_number(call, ARGUMENT_DONE);
  if (!done && !begin(call)) {
    serving_return(call, true);
    return;
  }
  const uint32_t *list = serving_lane(call)->list;
  uint64_t rows = call_entry_rows(signature), all = arrlenu(list) / rows;
  uint64_t count = MIN(all - MIN(done, all), call_most_entries(signature));
  call->reply[signature->targets[1].row] = (uint32_t)count;
  if (count)
    memcpy(&call->reply[signature->targets[2].row], list + done * rows,
           count * rows * sizeof *list);
}
