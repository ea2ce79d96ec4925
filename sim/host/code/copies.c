#include "sim/host/code/copies.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/host/code/stack.h"

/* Swapping so many bytes in and out takes about 3 microseconds. */
enum { MOST_SWAPPED_BYTES = 32 << 10 };

/* The loader's time grows with the square of the copies, and each keeps a file's bytes. */
enum { MOST_COPIES = 4096 };
#define MOST_FILE_BYTES (UINT64_C(2) << 30)

/* A fault and two changes of protection cost about as much as so many swaps of the cold ones. */
enum { OPEN_TURNS = 256 };

void copies_begin(code_copies *copies, const code_image *code) {
  size_t hot = code->data_start + code->data_bytes - code->hot_start;
  *copies = (code_copies){code, hot <= MOST_SWAPPED_BYTES, hot <= MOST_SWAPPED_BYTES ? hot : 0,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
}

uint64_t copies_most_lanes(const code_copies *copies) {
  return copies->are_shared ? 0 : MIN(MOST_COPIES, MOST_FILE_BYTES / copies->image->size + 1);
}

static size_t file_bytes(const code_image *code) {
  return code->zeroed_start - MIN(code->zeroed_start, code->data_start);
}

/* The loader would give the same copy for the same file. */
static void *load_library(const code_image *code, taro_error *error) {
  arena scratch = {0};
  const char *cache = file_cache_folder(&scratch, "code", error);
  const char *folder = cache ? file_make_scratch(&scratch, cache, error) : NULL;
  const char *path = folder ? arena_printf(&scratch, "%s/%s", folder, basename(code->path)) : NULL;
  void *handle = NULL;
  if (path && file_add(path, true, code->bytes, code->size, error) &&
      !(handle = dlopen(path, RTLD_NOW)))
    error_set(error, TARO_MACHINE, "cannot load %s: %s", code->path, dlerror());
  if (folder)
    file_remove_tree(folder);
  arena_free(&scratch);
  return handle;
}

static code_copy *load(code_copies *copies, taro_error *error) {
  const code_image *code = copies->image;
  void *handle = load_library(code, error);
  const code_entry *entry = handle ? dlsym(handle, CODE_ENTRY) : NULL;
  Dl_info place;
  if (!entry || !dladdr(entry, &place)) {
    if (handle)
      error_set(error, TARO_BAD_INPUT, "%s is damaged: it lacks " CODE_ENTRY, code->path);
    return NULL;
  }
  code_copy *copy = memory_checked(malloc(sizeof *copy));
  *copy = (code_copy){PTHREAD_MUTEX_INITIALIZER,
                      .open_turns = copies->are_shared && code->cold_bytes ? OPEN_TURNS : 0,
                      .places.row_length = copies->are_shared ? LONGEST_PLACE_ROW : 1,
                      .data = (char *)place.dli_fbase + code->data_start,
                      (char *)place.dli_fbase + code->hot_start,
                      code,
                      entry,
                      (char *)place.dli_fbase + code->code_start,
                      handle,
                      memory_checked(malloc(file_bytes(code) + 1))};
  memcpy(copy->pristine, copy->data, file_bytes(code));
  return copy;
}

/* Needs the lock, but lets go of it while it loads. */
static code_copy *find_copy(code_copies *copies, const void *group, taro_error *error) {
  code_copy *copy = group ? hmget(copies->by_group, group) : NULL;
  if (copy)
    return copy;
  if (!arrlenu(copies->idle)) {
    pthread_mutex_unlock(&copies->lock);
    copy = load(copies, error);
    pthread_mutex_lock(&copies->lock);
    if (!copy)
      return NULL;
    arrput(copies->all, copy);
    arrput(copies->idle, copy);
    return find_copy(copies, group, error);
  }
  copy = arrpop(copies->idle);
  copy->group = group;
  if (group)
    hmput(copies->by_group, group, copy);
  return copy;
}

copy_tenant *copies_join(code_copies *copies, size_t bytes, const void *group, taro_error *error) {
  group = copies->are_shared ? group : NULL;
  pthread_mutex_lock(&copies->lock);
  code_copy *copy = find_copy(copies, group, error);
  const code_image *code = copies->image;
  size_t saved = copies->swapped_bytes, cold_bytes = copies->are_shared ? code->cold_bytes : 0;
  copy_tenant *tenant = NULL;
  char *cold = NULL;
  uint32_t index = 0;
  if (copy) {
    copy->tenants++;
    tenant =
        arrlenu(copy->vacant) ? arrpop(copy->vacant) : arena_alloc(&copy->arena, bytes + saved);
    index = tenant->cold ? tenant->index : copy->made++;
    cold = tenant->cold ?: arena_alloc(&copy->cold_arena, cold_bytes + 1);
  }
  pthread_mutex_unlock(&copies->lock);
  if (!tenant)
    return NULL;
  memset(tenant, 0, bytes + saved);
  *tenant = (copy_tenant){copy, index, (char *)tenant + bytes, cold};
  size_t hot_at = MIN(code->hot_start - code->data_start, file_bytes(code));
  memcpy(tenant->saved, copy->pristine + hot_at, MIN(saved, file_bytes(code) - hot_at));
  memcpy(cold, copy->pristine, MIN(cold_bytes, file_bytes(code)));
  return tenant;
}

static void protect_cold(code_copy *copy, int protection) {
  mprotect(copy->data, copy->image->cold_bytes, protection);
}

void copies_swap_cold(code_copy *copy) {
  if (copy->cold_resident != copy->resident && --copy->open_turns == 0) {
    protect_cold(copy, PROT_NONE);
  } else if (copy->cold_resident != copy->resident) {
    if (copy->cold_resident)
      memcpy(copy->cold_resident->cold, copy->data, copy->image->cold_bytes);
    memcpy(copy->data, copy->resident->cold, copy->image->cold_bytes);
    copy->cold_resident = copy->resident;
  }
}

bool copies_take_fault(code_copy *copy, const void *address) {
  if (copy->open_turns || !copy->resident ||
      (uintptr_t)address - (uintptr_t)copy->data >= copy->image->cold_bytes)
    return false;
  protect_cold(copy, PROT_READ | PROT_WRITE);
  copy->open_turns = OPEN_TURNS;
  copies_swap_cold(copy);
  return true;
}

void copies_enter(const code_copies *copies, copy_tenant *tenant) {
  pthread_mutex_lock(&tenant->copy->lock);
  copies_swap(copies, tenant);
  clockid_t own = 0;
  pthread_getcpuclockid(pthread_self(), &own);
  atomic_store_explicit(&tenant->copy->watch.runner, own, memory_order_release);
}

void copies_pause(copy_tenant *tenant) {
  atomic_store_explicit(&tenant->copy->watch.runner, 0, memory_order_release);
  pthread_mutex_unlock(&tenant->copy->lock);
}

/* Whole pages of the zeroed variables go back to the system, which gives zeros for them again. */
static void restore(const code_image *code, code_copy *copy) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *zeroed = mempcpy(copy->data, copy->pristine, file_bytes(code));
  char *end = copy->data + code->data_bytes, *pages = MIN(zeroed + -(uintptr_t)zeroed % page, end);
  memset(zeroed, 0, (size_t)(pages - zeroed));
  madvise(pages, (size_t)(end - pages), MADV_DONTNEED);
}

void copies_leave(code_copies *copies, copy_tenant *tenant) {
  code_copy *copy = tenant->copy;
  if (!copies->are_shared)
    restore(copies->image, copy);
  copy->resident = NULL;
  copy->cold_resident = copy->cold_resident == tenant ? NULL : copy->cold_resident;
  copies_pause(tenant);
  pthread_mutex_lock(&copies->lock);
  arrput(copy->vacant, tenant);
  if (--copy->tenants == 0) {
    (void)hmdel(copies->by_group, copy->group);
    arrput(copies->idle, copy);
  }
  pthread_mutex_unlock(&copies->lock);
}

void copies_end(code_copies *copies) {
  while (arrlenu(copies->all)) {
    code_copy *copy = arrpop(copies->all);
    for (int i = 0; i < 2; i++)
      if (copy->streams[i])
        fclose(copy->streams[i]);
    stack_destroy(copy->spare);
    places_free(&copy->places);
    dlclose(copy->handle);
    free(copy->pristine);
    arena_free(&copy->arena);
    arena_free(&copy->cold_arena);
    arrfree(copy->vacant);
    free(copy);
  }
  arrfree(copies->all);
  arrfree(copies->idle);
  hmfree(copies->by_group);
  pthread_mutex_destroy(&copies->lock);
}
