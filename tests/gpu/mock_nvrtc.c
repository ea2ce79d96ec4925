/* A stand-in for NVRTC, which compiles nothing, for sm_88. */
#include <string.h>

static const char magic[] = "\177ELF";

int nvrtcVersion(int *major, int *minor) {
  *major = *minor = 0;
  return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
  *architectures = 88;
  return 0;
}

int nvrtcGetCUBINSize(void *program, size_t *size) {
  (void)program;
  *size = sizeof magic;
  return 0;
}

int nvrtcGetCUBIN(void *program, char *image) {
  (void)program;
  memcpy(image, magic, sizeof magic);
  return 0;
}

#define SUCCEEDS(name)                                                                             \
  int name(void) {                                                                                 \
    return 0;                                                                                      \
  }
SUCCEEDS(nvrtcCreateProgram)
SUCCEEDS(nvrtcDestroyProgram)
SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize)
SUCCEEDS(nvrtcGetProgramLog)
SUCCEEDS(nvrtcGetPTXSize)
SUCCEEDS(nvrtcGetPTX)
