/* The C layer of DPI, as in IEEE 1800 annex I, without its deprecated part. */
#ifndef TARO_SVDPI_H
#define TARO_SVDPI_H

#include <inttypes.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define DPI_DLLISPEC
#define DPI_DLLESPEC
#define DPI_EXTERN

#define sv_0 0
#define sv_1 1
#define sv_z 2
#define sv_x 3

typedef uint8_t svScalar;
typedef svScalar svBit;
typedef svScalar svLogic;
typedef uint32_t svBitVecVal;

typedef struct t_vpi_vecval {
  uint32_t aval, bval;
} s_vpi_vecval, *p_vpi_vecval, svLogicVecVal;

typedef struct t_vpi_time {
  int32_t type;
  uint32_t high, low;
  double real;
} s_vpi_time, *p_vpi_time, svTimeVal;

#define vpiScaledRealTime 1
#define vpiSimTime 2
#define vpiSuppressTime 3
#define sv_scaled_real_time vpiScaledRealTime
#define sv_sim_time vpiSimTime

typedef void *svScope;
typedef void *svOpenArrayHandle;

#define SV_PACKED_DATA_NELEMS(width) (((width) + 31) >> 5)
#define SV_MASK(width) (~(0xffffffffU << (width)))
#define SV_GET_UNSIGNED_BITS(value, width) ((width) == 32 ? (value) : (value)&SV_MASK(width))
#define SV_GET_SIGNED_BITS(value, width)                                                           \
  ((width) == 32 || !((value) >> ((width)-1) & 1) ? SV_GET_UNSIGNED_BITS(value, width)             \
                                                  : (value) | ~SV_MASK(width))

const char *svDpiVersion(void);

svBit svGetBitselBit(const svBitVecVal *from, int index);
svLogic svGetBitselLogic(const svLogicVecVal *from, int index);
void svPutBitselBit(svBitVecVal *to, int index, svBit value);
void svPutBitselLogic(svLogicVecVal *to, int index, svLogic value);
void svGetPartselBit(svBitVecVal *to, const svBitVecVal *from, int lsb, int width);
void svGetPartselLogic(svLogicVecVal *to, const svLogicVecVal *from, int lsb, int width);
void svPutPartselBit(svBitVecVal *to, svBitVecVal from, int lsb, int width);
void svPutPartselLogic(svLogicVecVal *to, svLogicVecVal from, int lsb, int width);

int svLeft(svOpenArrayHandle handle, int dimension);
int svRight(svOpenArrayHandle handle, int dimension);
int svLow(svOpenArrayHandle handle, int dimension);
int svHigh(svOpenArrayHandle handle, int dimension);
int svIncrement(svOpenArrayHandle handle, int dimension);
int svSize(svOpenArrayHandle handle, int dimension);
int svDimensions(svOpenArrayHandle handle);
void *svGetArrayPtr(svOpenArrayHandle handle);
int svSizeOfArray(svOpenArrayHandle handle);

/* Each of these exists for one, two and three indexes, and without a number for any. */
#define TARO_ELEMENT_FUNCTIONS(n, ...)                                                             \
  void *svGetArrElemPtr##n(svOpenArrayHandle handle, __VA_ARGS__);                                 \
  void svGetBitArrElem##n##VecVal(svBitVecVal *to, svOpenArrayHandle handle, __VA_ARGS__);         \
  void svPutBitArrElem##n##VecVal(svOpenArrayHandle handle, const svBitVecVal *from, __VA_ARGS__); \
  void svGetLogicArrElem##n##VecVal(svLogicVecVal *to, svOpenArrayHandle handle, __VA_ARGS__);     \
  void svPutLogicArrElem##n##VecVal(svOpenArrayHandle handle, const svLogicVecVal *from,           \
                                    __VA_ARGS__);                                                  \
  svBit svGetBitArrElem##n(svOpenArrayHandle handle, __VA_ARGS__);                                 \
  svLogic svGetLogicArrElem##n(svOpenArrayHandle handle, __VA_ARGS__);                             \
  void svPutBitArrElem##n(svOpenArrayHandle handle, svBit value, __VA_ARGS__);                     \
  void svPutLogicArrElem##n(svOpenArrayHandle handle, svLogic value, __VA_ARGS__);
TARO_ELEMENT_FUNCTIONS(, int i, ...)
TARO_ELEMENT_FUNCTIONS(1, int i)
TARO_ELEMENT_FUNCTIONS(2, int i, int j)
TARO_ELEMENT_FUNCTIONS(3, int i, int j, int k)
#undef TARO_ELEMENT_FUNCTIONS

svScope svGetScope(void);
svScope svSetScope(svScope scope);
const char *svGetNameFromScope(svScope scope);
svScope svGetScopeFromName(const char *name);
int svPutUserData(svScope scope, void *key, void *value);
void *svGetUserData(svScope scope, void *key);
int svGetCallerInfo(const char **file, int *line);
int svIsDisabledState(void);
void svAckDisabledState(void);

/* The unit is the top module's, for any scope. */
int svGetTime(svScope scope, svTimeVal *time);
int svGetTimeUnit(svScope scope, int32_t *unit);
int svGetTimePrecision(svScope scope, int32_t *precision);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
