/* What `taro-sim info` says of the kernels that a request leads to. It needs no GPU or compiler. */
#ifndef TARO_FUSION_INSPECT_H
#define TARO_FUSION_INSPECT_H

#include <stdio.h>

#include "sim/fusion/source.h"

/* Any of these may be NULL. */
typedef struct {
  FILE *summary;  /* the step's kind, size and depth, the partitions, and bytes in each lane */
  FILE *schedule; /* the loop nest */
  FILE *dot;      /* the partitions, for Graphviz */
  FILE *source;   /* the kernel: C for the CPU, CUDA C++ for the GPU */
} inspect_streams;

bool inspect_kernel(const backend_request *request, kernel_target target, inspect_streams streams,
                    taro_error *error);

#endif
