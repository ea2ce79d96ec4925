/* The user's C code in a model, from the same files and flags as taro-sim's own build of it. */
#include "sim/dpi/workshop.h"
#include "sim/verilator/builder.h"

static const char *compile(const builder *b, const char *file, size_t index, const char *optimise) {
  const code_image *code = b->recipe->code;
  const char *object = arena_printf(b->arena, "%s/user%zu.o", b->scratch, index);
  const char **argv = builder_words(b, NULL, code_image_is_c(code, file) ? "gcc" : "g++ -x c++");
  argv = builder_words(b, argv, "-c -w " WORKSHOP_MACROS);
  argv = builder_words(b, argv, optimise);
  if (code->has_harness && !code_image_is_c(code, file))
    argv = builder_words(b, argv, "-fcoroutines -include verilated_cov.h");
  array_append_words(&argv,
                     (const char *[]){"-I", b->scratch, "-I", b->include, "-I",
                                      arena_printf(b->arena, "%s/vltstd", b->include), NULL});
  array_append_words(&argv, code->compiler_words);
  array_append_words(&argv, (const char *[]){file, "-o", object, NULL});
  return builder_run(b, argv, NULL, TARO_BAD_INPUT) ? object : NULL;
}

bool user_code_compile(builder *b, const char *optimise) {
  const code_image *code = b->recipe->code;
  if (!code)
    return true;
  if (!code->has_harness && strcmp(code->header, "Vmodel__Dpi.h") != 0 &&
      !builder_write(b, basename(code->header), "#include \"Vmodel__Dpi.h\"\n"))
    return false;
  for (size_t i = 0; code->files[i]; i++) {
    const char *file = code->files[i];
    if (code_image_is_source(file) && !(file = compile(b, file, i, optimise)))
      return false;
    arrput(b->user_words, file);
  }
  code_image_add_linker_words(code, &b->user_words);
  return true;
}
