/* A plan as the source of a kernel. One emitter serves both targets, with a prelude for each. */
#ifndef TARO_FUSION_SOURCE_H
#define TARO_FUSION_SOURCE_H

#include "sim/backend/backend.h"
#include "sim/partition/form.h"

form_request source_form_request(const backend_request *request, kernel_target target);

/* The plan that a back end of this target runs. */
plan *source_plan(const backend_request *request, kernel_target target, taro_error *error);

/* C for the CPU, or CUDA C++ for the GPU. The caller frees it. */
kernel_source source_generate(const plan *p, kernel_target target);

#endif
