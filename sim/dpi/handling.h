/* How C++ handles a member that it names, as far as the tokens around it show. */
#ifndef TARO_DPI_HANDLING_H
#define TARO_DPI_HANDLING_H

#include <stdbool.h>

/* `t` is at the member's name, in a list of tokens with three empty ones at each end. */

/* As in `top->q = 1`, `top->q[2] |= 1` or `top->q++`. */
bool handling_assigns(const char **t);

typedef enum {
  POINTER_NONE, /* it uses an element: `top->ram[i] = x` */
  POINTER_LENT, /* to the C library, for one call: `memcpy(&top->ram[i], x, n)` */
  POINTER_KEPT, /* any other: `load(&top->ram[0])`, `auto &ram = top->ram` */
} pointer_use;

/* Of a member that is an array. */
pointer_use handling_of_array(const char **t);

#endif
