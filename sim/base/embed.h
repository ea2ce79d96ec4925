/* Source files carried inside the executable. See taro_embed in cmake/modules.cmake. */
#ifndef TARO_BASE_EMBED_H
#define TARO_BASE_EMBED_H

/* Defines `name` as the text of `path`, which is relative to the project. */
#define EMBED(name, path)                                                                          \
  __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" EMBED_ROOT "/" path "\"\n"                \
          ".byte 0\n.popsection");                                                                 \
  extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(*-parentheses) */

#endif
