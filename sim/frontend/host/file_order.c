#include "sim/frontend/host/file_order.h"

#include "sim/base/file.h"
#include "sim/frontend/host/file_call.h"

typedef struct written_file {
  struct written_file *next;
  const char *name; /* as last_part gives it */
} written_file;

/* Of the name, past any symbolic links. NULL unless it is a constant. The folders are left out,
 * since the design may run in another than this. */
static const char *last_part(lowering *l, const ast *a) {
  const char *name = file_call_constant(l, ast_child(a, LIST_filenamep));
  return name ? basename(file_resolve(&l->arena, name)) : NULL;
}

static bool may_write(lowering *l, const ast *a) {
  if (a->kind != AST_FOPEN)
    return a->kind == AST_WRITEMEM || a->kind == AST_FOPENMCD || a->kind == AST_SYSTEMF ||
           a->kind == AST_SYSTEMT || a->kind == AST_IMPORT;
  const char *mode = file_call_constant(l, ast_child(a, LIST_modep));
  return !mode || *mode != 'r' || strchr(mode, '+');
}

void file_order_survey(lowering *l, const ast *a) {
  if (may_write(l, a))
    l->file_writes = arena_copy(&l->arena, &(written_file){l->file_writes, last_part(l, a)},
                                sizeof(written_file));
}

bool file_order_may_write(lowering *l, const ast *read) {
  const char *name = l->file_writes ? last_part(l, read) : NULL;
  for (const written_file *write = l->file_writes; write; write = write->next)
    if (!name || !write->name || strcmp(name, write->name) == 0)
      return true;
  return false;
}
