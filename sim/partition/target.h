/* What a kernel is made for, and in which form. */
#ifndef TARO_PARTITION_TARGET_H
#define TARO_PARTITION_TARGET_H

/* TARGET_SCALAR is the CPU without vectors. */
typedef enum { TARGET_CPU, TARGET_GPU, TARGET_SCALAR } kernel_target;

typedef enum { FORM_AUTO, FORM_WORD, FORM_SLICED } kernel_form;

#endif
