#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness.h"

taro_witness *taro_own_witness;

/* open and close would count as the user's. */
void witness_open(void) {
  const char *path = runtime.services->find_path(runtime.host, "", PATH_WITNESS, &(int){0});
  int file = path ? (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC) : -1;
  if (!path)
    return;
  void *start =
      mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  syscall(SYS_close, file);
  if (start == MAP_FAILED)
    runtime_fail("there is no room to record the ports: lower --sample");
  taro_witness_begin(taro_own_witness = start);
}
