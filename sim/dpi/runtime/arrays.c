/* The functions of svdpi.h for vectors and open arrays. */
#include <stdarg.h>
#include <string.h>

#include "runtime.h"

svBit svGetBitselBit(const svBitVecVal *from, int index) {
  return from[index / 32] >> index % 32 & 1;
}

svLogic svGetBitselLogic(const svLogicVecVal *from, int index) {
  return (svLogic)(svGetBitselBit(&from[index / 32].aval, index % 32) |
                   svGetBitselBit(&from[index / 32].bval, index % 32) << 1);
}

void svPutBitselBit(svBitVecVal *to, int index, svBit value) {
  to[index / 32] = (to[index / 32] & ~(1U << index % 32)) | (value & 1U) << index % 32;
}

void svPutBitselLogic(svLogicVecVal *to, int index, svLogic value) {
  svPutBitselBit(&to[index / 32].aval, index % 32, value);
  svPutBitselBit(&to[index / 32].bval, index % 32, value >> 1);
}

void svGetPartselBit(svBitVecVal *to, const svBitVecVal *from, int lsb, int width) {
  memset(to, 0, SV_PACKED_DATA_NELEMS(width) * sizeof *to);
  for (int i = 0; i < width; i++)
    svPutBitselBit(to, i, svGetBitselBit(from, lsb + i));
}

void svGetPartselLogic(svLogicVecVal *to, const svLogicVecVal *from, int lsb, int width) {
  memset(to, 0, SV_PACKED_DATA_NELEMS(width) * sizeof *to);
  for (int i = 0; i < width; i++)
    svPutBitselLogic(to, i, svGetBitselLogic(from, lsb + i));
}

void svPutPartselBit(svBitVecVal *to, svBitVecVal from, int lsb, int width) {
  for (int i = 0; i < width && i < 32; i++)
    svPutBitselBit(to, lsb + i, svGetBitselBit(&from, i));
}

void svPutPartselLogic(svLogicVecVal *to, svLogicVecVal from, int lsb, int width) {
  for (int i = 0; i < width && i < 32; i++)
    svPutBitselLogic(to, lsb + i, svGetBitselLogic(&from, i));
}

/* ---- The shape of an open array. Dimension 0 is the packed one ---- */

static const parameter *shape_of(svOpenArrayHandle handle) {
  if (!handle)
    runtime_fail("the handle of an open array is null");
  return ((const open_array *)handle)->shape;
}

static int bound(svOpenArrayHandle handle, int dimension, int side) {
  const parameter *p = shape_of(handle);
  if (dimension == 0)
    return p->ranges[p->rank][side];
  return (uint32_t)dimension <= p->rank ? p->ranges[dimension - 1][side] : 0;
}

int svLeft(svOpenArrayHandle handle, int dimension) {
  return bound(handle, dimension, 0);
}

int svRight(svOpenArrayHandle handle, int dimension) {
  return bound(handle, dimension, 1);
}

int svIncrement(svOpenArrayHandle handle, int dimension) {
  return svLeft(handle, dimension) >= svRight(handle, dimension) ? 1 : -1;
}

int svLow(svOpenArrayHandle handle, int dimension) {
  return bound(handle, dimension, svIncrement(handle, dimension) > 0);
}

int svHigh(svOpenArrayHandle handle, int dimension) {
  return bound(handle, dimension, svIncrement(handle, dimension) < 0);
}

int svSize(svOpenArrayHandle handle, int dimension) {
  return (uint32_t)dimension > shape_of(handle)->rank
             ? 0
             : svHigh(handle, dimension) - svLow(handle, dimension) + 1;
}

int svDimensions(svOpenArrayHandle handle) {
  return (int)shape_of(handle)->rank;
}

/* Four-state elements do not lie as the standard says. */
void *svGetArrayPtr(svOpenArrayHandle handle) {
  return shape_of(handle)->is_four_state ? NULL : ((open_array *)handle)->data;
}

int svSizeOfArray(svOpenArrayHandle handle) {
  const open_array *array = handle;
  return svGetArrayPtr(handle) ? (int)(array->count * array->element_bytes) : 0;
}

/* ---- Elements ---- */

/* NULL if there is none at these indexes. */
static char *find_element(svOpenArrayHandle handle, int count, const int *indexes) {
  const open_array *array = handle;
  size_t at = 0;
  if (count != svDimensions(handle))
    return NULL;
  for (int i = 0; i < count; i++) {
    if (indexes[i] < svLow(handle, i + 1) || indexes[i] > svHigh(handle, i + 1))
      return NULL;
    at = at * (size_t)svSize(handle, i + 1) + (size_t)(indexes[i] - svLow(handle, i + 1));
  }
  return array->data + at * array->element_bytes;
}

static void *get_pointer(svOpenArrayHandle handle, char *element) {
  return svGetArrayPtr(handle) ? element : NULL;
}

static void get_bits(svOpenArrayHandle handle, const char *element, svBitVecVal *to) {
  if (!element)
    return;
  *to = 0;
  memcpy(to, element, ((const open_array *)handle)->element_bytes);
}

static void put_bits(svOpenArrayHandle handle, char *element, const svBitVecVal *from) {
  if (element)
    memcpy(element, from, ((const open_array *)handle)->element_bytes);
}

static void get_logics(svOpenArrayHandle handle, const char *element, svLogicVecVal *to) {
  size_t size = ((const open_array *)handle)->element_bytes;
  for (size_t at = 0; element && at < size; at += 4, to++) {
    *to = (svLogicVecVal){0};
    memcpy(&to->aval, element + at, size < 4 ? size : 4);
  }
}

static void put_logics(svOpenArrayHandle handle, char *element, const svLogicVecVal *from) {
  size_t size = ((const open_array *)handle)->element_bytes;
  for (size_t at = 0; element && at < size; at += 4, from++)
    memcpy(element + at, &from->aval, size < 4 ? size : 4);
}

static svScalar get_scalar(const char *element) {
  return element ? *element & 1 : 0;
}

static void put_scalar(char *element, svScalar value) {
  if (element)
    *element = (char)(value & 1);
}

#define FIXED(...)                                                                                 \
  find_element(handle, sizeof((int[]){__VA_ARGS__}) / sizeof(int), (int[]){__VA_ARGS__})

#define VARIADIC(first)                                                                            \
  ({                                                                                               \
    int count = svDimensions(handle), indexes[count];                                              \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    for (int next = 0; next < count; next++)                                                       \
      indexes[next] = next ? va_arg(rest, int) : (first);                                          \
    va_end(rest);                                                                                  \
    find_element(handle, count, indexes);                                                          \
  })

/* The functions for one number of indexes, which are the rest of the arguments. */
#define ELEMENT_FUNCTIONS(n, element, ...)                                                         \
  void *svGetArrElemPtr##n(svOpenArrayHandle handle, __VA_ARGS__) {                                \
    return get_pointer(handle, element);                                                           \
  }                                                                                                \
  void svGetBitArrElem##n##VecVal(svBitVecVal *to, svOpenArrayHandle handle, __VA_ARGS__) {        \
    get_bits(handle, element, to);                                                                 \
  }                                                                                                \
  void svPutBitArrElem##n##VecVal(svOpenArrayHandle handle, const svBitVecVal *from,               \
                                  __VA_ARGS__) {                                                   \
    put_bits(handle, element, from);                                                               \
  }                                                                                                \
  void svGetLogicArrElem##n##VecVal(svLogicVecVal *to, svOpenArrayHandle handle, __VA_ARGS__) {    \
    get_logics(handle, element, to);                                                               \
  }                                                                                                \
  void svPutLogicArrElem##n##VecVal(svOpenArrayHandle handle, const svLogicVecVal *from,           \
                                    __VA_ARGS__) {                                                 \
    put_logics(handle, element, from);                                                             \
  }                                                                                                \
  svBit svGetBitArrElem##n(svOpenArrayHandle handle, __VA_ARGS__) {                                \
    return get_scalar(element);                                                                    \
  }                                                                                                \
  svLogic svGetLogicArrElem##n(svOpenArrayHandle handle, __VA_ARGS__) {                            \
    return get_scalar(element);                                                                    \
  }                                                                                                \
  void svPutBitArrElem##n(svOpenArrayHandle handle, svBit value, __VA_ARGS__) {                    \
    put_scalar(element, value);                                                                    \
  }                                                                                                \
  void svPutLogicArrElem##n(svOpenArrayHandle handle, svLogic value, __VA_ARGS__) {                \
    put_scalar(element, value);                                                                    \
  }

ELEMENT_FUNCTIONS(, VARIADIC(i), int i, ...)
ELEMENT_FUNCTIONS(1, FIXED(i), int i)
ELEMENT_FUNCTIONS(2, FIXED(i, j), int i, int j)
ELEMENT_FUNCTIONS(3, FIXED(i, j, k), int i, int j, int k)
