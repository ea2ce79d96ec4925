/* The few functions of VPI that DPI code often calls. taro-sim has no others. */
#ifndef TARO_VPI_USER_H
#define TARO_VPI_USER_H

#include <stdarg.h>

#include "svdpi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef char PLI_BYTE8;
typedef unsigned char PLI_UBYTE8;
typedef int32_t PLI_INT32;
typedef uint32_t PLI_UINT32;
typedef int64_t PLI_INT64;
typedef uint64_t PLI_UINT64;
typedef PLI_UINT32 *vpiHandle;

typedef struct t_vpi_vlog_info {
  PLI_INT32 argc;
  PLI_BYTE8 **argv; /* the program's name, and then the lane's plusargs */
  PLI_BYTE8 *product, *version;
} s_vpi_vlog_info, *p_vpi_vlog_info;

typedef struct t_vpi_error_info {
  PLI_INT32 state, level;
  PLI_BYTE8 *message, *product, *code, *file;
  PLI_INT32 line;
} s_vpi_error_info, *p_vpi_error_info;

PLI_INT32 vpi_chk_error(p_vpi_error_info info);
PLI_INT32 vpi_get_vlog_info(p_vpi_vlog_info info);
PLI_INT32 vpi_printf(const PLI_BYTE8 *format, ...);
PLI_INT32 vpi_vprintf(const PLI_BYTE8 *format, va_list arguments);
PLI_INT32 vpi_flush(void);
void vpi_get_time(vpiHandle object, p_vpi_time time);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
