#include "sim/dpi/build.h"

#include "sim/dpi/code_cache.h"
#include "sim/dpi/compile.h"
#include "sim/dpi/flags.h"
#include "sim/dpi/glue.h"

typedef struct {
  arena arena;
  const design *design;
  code_image wanted;
  FILE *notes;
  taro_error *error;
} order;

static bool describe(order *o) {
  arena *a = &o->arena;
  const design *d = o->design;
  code_image *wanted = &o->wanted;
  wanted->interface = glue_interface(a, d);
  wanted->functions = code_image_list_functions(a, d);
  wanted->headers = arena_new(a, const char *, arrlenu(d->code.headers) + 1);
  array_each (header, d->code.headers)
    wanted->headers[header - d->code.headers] = *header;
  wanted->folder = d->folder;
  wanted->header = d->code.prefix ? arena_printf(a, "%s__Dpi.h", basename(d->code.prefix))
                                  : arena_printf(a, "V%s__Dpi.h", basename(d->top));
  return (wanted->files = flags_find_files(a, d, o->error)) &&
         (wanted->compiler_words = flags_split(a, d, d->code.compiler_flags, o->error)) &&
         (wanted->linker_words = flags_split(a, d, d->code.linker_flags, o->error));
}

static const char *make(void *context, const char *folder, const char ***inputs) {
  order *o = context;
  compiled_code made;
  bool ok = compile_code(&o->arena, o->design, &o->wanted, folder, &made, o->error);
  *inputs = made.inputs;
  if (ok && o->notes)
    fputs(made.warnings, o->notes);
  return ok ? made.image->path : NULL;
}

static const char *find_or_make(order *o) {
  code_recipe recipe = {.suffix = ".so", make, o};
  digest_add(&recipe.key, code_image_note(&o->arena, &o->wanted));
  digest_add(&recipe.key, glue_header(&o->arena, o->design));
  return code_cache_get(&o->arena, recipe, o->error);
}

bool dpi_build(design *d, FILE *notes, taro_error *error) {
  if (!d->code.files && !design_first_import(d))
    return true;
  if (d->code.files && !d->dpi_functions)
    return error_set(error, TARO_BAD_INPUT,
                     "%s is C++ or object code, but the design has no DPI, and that is no harness: "
                     "a harness has a main() or includes the model's header, and is given without "
                     "--binary or --main",
                     d->code.files[0]);
  order o = {.design = d, .notes = notes, .error = error};
  const char *entry = describe(&o) ? find_or_make(&o) : NULL;
  d->library = entry && design_first_import(d) ? arena_strdup(&d->netlist->arena, entry) : NULL;
  arena_free(&o.arena);
  return entry != NULL;
}
