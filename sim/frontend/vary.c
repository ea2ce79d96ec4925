/* Goes back from a design to its sources. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/frontend.h"

static bool check_unchanged(arena *a, const design *d, taro_error *error) {
  if (!array_count(d->sources))
    return error_set(error, TARO_BAD_INPUT, "the design names no Verilog sources");
  array_each (source, d->sources) {
    const char *path = path_join(a, d->folder, source->path);
    size_t size = 0;
    const char *text = file_read(a, path, &size, error);
    if (!text)
      return false;
    if (strcmp(digest_of(a, text, size), source->hash) != 0)
      return error_set(error, TARO_BAD_INPUT,
                       "%s has changed since the design was imported; import it again", path);
  }
  return true;
}

/* A design.json may come from anyone. */
static bool check_arguments(const design *d, taro_error *error) {
  const char *refused = NULL;
  array_each (word, d->verilator_arguments)
    refused = frontend_option_can_run(*word) ? *word : refused;
  array_each (source, d->sources)
    refused = *source->path == '-' || *source->path == '+' ? source->path : refused;
  return !refused ||
         error_set(error, TARO_BAD_INPUT,
                   "a design cannot give Verilator '%s', which could run a program", refused);
}

bool frontend_check_sources(const design *d, taro_error *error) {
  arena scratch = {0};
  bool ok = check_arguments(d, error) && check_unchanged(&scratch, d, error);
  arena_free(&scratch);
  return ok;
}

static design *import_in_folder(const design *d, const design_variation *variation,
                                taro_error *error) {
  frontend_request request = {d->verilator_arguments, array_count(d->verilator_arguments),
                              .variation = *variation};
  request.variation.rooms = variation->rooms ?: d->wished_rooms;
  request.variation.leaves_trail |= d->leaves_trail;
  char here[PATH_MAX];
  if (getcwd(here, sizeof here) && strcmp(here, d->folder) == 0)
    return frontend_import(&request, error);
  int working = open(".", O_PATH | O_CLOEXEC);
  design *varied = NULL;
  if (working < 0 || chdir(d->folder) != 0) {
    error_from_errno(error, errno, "enter", d->folder);
  } else if ((varied = frontend_import(&request, error)), fchdir(working) != 0) {
    error_from_errno(error, errno, "return to", "the working folder");
    design_destroy(varied);
    varied = NULL;
  }
  if (working >= 0)
    close(working);
  return varied;
}

#define BORROW(items)                                                                              \
  arrfree(varied->items);                                                                          \
  array_each (item, d->items)                                                                      \
  arrput(varied->items, *item)

void frontend_lend(const design *d, design *varied) {
  BORROW(defaults);
  BORROW(files);
  BORROW(lists);
  BORROW(code.files);
  varied->library = d->library;
  varied->opened = d->opened;
}

design *frontend_vary(const design *d, const design_variation *variation, taro_error *error) {
  if (design_has_harness(d)) {
    error_set(error, TARO_BAD_INPUT, "a design with a harness cannot be imported again");
    return NULL;
  }
  design *varied = frontend_check_sources(d, error) ? import_in_folder(d, variation, error) : NULL;
  if (!varied)
    return NULL;
  frontend_lend(d, varied);
  varied->leaves_trail = variation->leaves_trail || d->leaves_trail;
  return varied;
}
