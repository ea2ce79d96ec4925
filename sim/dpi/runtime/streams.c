/* A lane's standard streams, in a library. What it prints goes to the host at once, so all the
 * lanes of one copy can share the same FILEs. */
#include <errno.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*) */
int __printf_chk(int flag, const char *format, ...);
int __vprintf_chk(int flag, const char *format, va_list arguments);
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */

#undef stdin
#undef stdout
#undef stderr
WRAPPED(stdin);
WRAPPED(stdout);
WRAPPED(stderr);
WRAPPED(printf);
WRAPPED(vprintf);
WRAPPED(__printf_chk);
WRAPPED(__vprintf_chk);
WRAPPED(dprintf);
WRAPPED(vdprintf);
WRAPPED(puts);
WRAPPED(putchar);
WRAPPED(getchar);
WRAPPED(perror);
WRAPPED(setvbuf);
WRAPPED(setbuf);
WRAPPED(setlinebuf);
WRAPPED(fflush);
WRAPPED(read);
WRAPPED(write);
WRAPPED(system);

FILE *wrap_stdin, *wrap_stdout, *wrap_stderr;

static ssize_t print(void *cookie, const char *text, size_t size) {
  (void)cookie;
  runtime.services->print(runtime.host, text, size);
  return (ssize_t)size;
}

static ssize_t read_input(void *cookie, char *to, size_t size) {
  (void)cookie;
  int next = size ? runtime.services->read_input(runtime.host) : EOF;
  if (next != EOF)
    *to = (char)next;
  return next != EOF;
}

/* It has no lock, which a crash in printf would leave taken. */
static FILE *open_stream(const char *mode) {
  FILE *stream = fopencookie(NULL, mode, (cookie_io_functions_t){read_input, .write = print});
  if (!stream)
    __builtin_trap();
  REAL(setvbuf)(stream, NULL, _IONBF, 0);
  __fsetlocking(stream, FSETLOCKING_BYCALLER);
  return stream;
}

void streams_attach(void *streams[2]) {
  wrap_stdin = streams[0] = streams[0] ?: open_stream("r");
  wrap_stdout = wrap_stderr = streams[1] = streams[1] ?: open_stream("w");
  __fpurge(wrap_stdin);
  clearerr(wrap_stdin);
}

int wrap_vprintf(const char *format, va_list arguments) {
  return vfprintf(wrap_stdout, format, arguments);
}

int wrap___vprintf_chk(int flag, const char *format, va_list arguments) {
  (void)flag;
  return wrap_vprintf(format, arguments);
}

int wrap_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = wrap_vprintf(format, arguments);
  va_end(arguments);
  return count;
}

int wrap___printf_chk(int flag, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = wrap___vprintf_chk(flag, format, arguments);
  va_end(arguments);
  return count;
}

int wrap_vdprintf(int file, const char *format, va_list arguments) {
  return file == STDOUT_FILENO || file == STDERR_FILENO ? wrap_vprintf(format, arguments)
                                                        : REAL(vdprintf)(file, format, arguments);
}

int wrap_dprintf(int file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = wrap_vdprintf(file, format, arguments);
  va_end(arguments);
  return count;
}

int wrap_puts(const char *text) {
  return fprintf(wrap_stdout, "%s\n", text);
}

int wrap_putchar(int character) {
  return fputc(character, wrap_stdout);
}

int wrap_getchar(void) {
  return fgetc(wrap_stdin);
}

void wrap_perror(const char *text) {
  bool has_text = text && *text;
  fprintf(wrap_stderr, "%s%s%s\n", has_text ? text : "", has_text ? ": " : "", strerror(errno));
}

int wrap_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
  return streams_are_standard(stream) ? 0 : REAL(setvbuf)(stream, buffer, mode, size);
}

void wrap_setbuf(FILE *stream, char *buffer) {
  wrap_setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

void wrap_setlinebuf(FILE *stream) {
  wrap_setvbuf(stream, NULL, _IOLBF, 0);
}

/* With NULL, the real one would flush the streams of every lane. */
int wrap_fflush(FILE *stream) {
  return stream ? REAL(fflush)(stream) : files_flush();
}

ssize_t wrap_read(int file, void *to, size_t size) {
  return file == STDIN_FILENO ? read_input(NULL, to, size) : REAL(read)(file, to, size);
}

ssize_t wrap_write(int file, const void *from, size_t size) {
  return file == STDOUT_FILENO || file == STDERR_FILENO ? print(NULL, from, size)
                                                        : REAL(write)(file, from, size);
}

int wrap_system(const char *command) {
  return command ? runtime.services->run_command(runtime.host, command) << 8 : 1;
}
