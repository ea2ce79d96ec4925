/* Finding out what this machine can do, by trying each tool that taro-sim runs or loads. */
#ifndef TARO_DOCTOR_H
#define TARO_DOCTOR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  TARO_CAN_CACHE = 1,   /* keep kernels and imports */
  TARO_CAN_IMPORT = 2,  /* read Verilog */
  TARO_CAN_CPU = 4,     /* the cpu back end */
  TARO_CAN_GPU = 8,     /* the gpu back end */
  TARO_CAN_COMPARE = 16 /* build Verilator's model, for compare and bench */
} taro_ability;

/* Its strings last until the callback returns. */
typedef struct {
  const char *name; /* of the tool */
  bool usable;
  const char *found;  /* its release and place, or what is wrong */
  const char *remedy; /* NULL if it is usable */
} taro_finding;

typedef void taro_finding_fn(void *context, const taro_finding *finding);

/* Reports each tool in turn, and returns each taro_ability that the machine has. `device` is the
 * GPU to try. The kernels of a small design are compiled and loaded, which takes a few seconds. */
unsigned taro_doctor(int device, taro_finding_fn *report, void *context);

#ifdef __cplusplus
}
#endif

#endif
