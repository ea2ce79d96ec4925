/* How the simulator's functions report failure.
 *
 * A function that can fail takes a taro_error last, and returns false or NULL after filling it. */
#ifndef TARO_ERROR_H
#define TARO_ERROR_H

/* The values are also the command line's exit statuses. */
typedef enum {
  TARO_OK = 0,
  TARO_FAILED = 1,    /* a test failed or a comparison differed */
  TARO_BAD_INPUT = 2, /* bad usage or input */
  TARO_MACHINE = 3,   /* no GPU, no compiler, a full disk */
} taro_status;

typedef struct {
  taro_status status;
  char message[8192]; /* names the cause and its place; may hold several lines; no final newline */
} taro_error;

#endif
