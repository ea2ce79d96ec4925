/* The kernel of a small built-in design, for finding out whether a compiler takes our kernels. */
#ifndef TARO_FUSION_SAMPLE_H
#define TARO_FUSION_SAMPLE_H

#include "sim/fusion/source.h"

/* The caller frees it. It has no text after a failure. */
kernel_source sample_generate(kernel_target target, kernel_form form, taro_error *error);

#endif
