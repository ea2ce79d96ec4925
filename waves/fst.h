/* The C face of libfstwriter, GTKWave's writer of FST, which is in C++. Each int
 * that it returns is 0 or an errno value. After a failure, only close it. */
#ifndef TARO_WAVES_FST_H
#define TARO_WAVES_FST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fst_library fst_library;
typedef enum { FST_WIRE, FST_PARAMETER, FST_REAL, FST_EVENT } fst_kind;

int fst_library_open(fst_library **opened, const char *path, int time_precision);
int fst_library_close(fst_library *f);

void fst_library_enter(fst_library *f, const char *scope);
void fst_library_leave(fst_library *f);

/* Returns the variable's handle. With one as `alias`, and not 0, it shares that one's values. */
uint32_t fst_library_declare(fst_library *f, fst_kind kind, uint32_t width, const char *name,
                             uint32_t alias);

int fst_library_time(fst_library *f, uint64_t tick);

/* Up to 64 bits, or those of a double. */
void fst_library_narrow(fst_library *f, uint32_t handle, uint64_t value);

/* With `has_unknown`, each limb is followed by another, and a bit that is set in both is x. */
void fst_library_wide(fst_library *f, uint32_t handle, const uint32_t *limbs, bool has_unknown);

/* Has the next time start a new block, and the changes so far leave memory. */
void fst_library_end_block(fst_library *f);

#ifdef __cplusplus
}
#endif

#endif
