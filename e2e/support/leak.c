// Preloaded, this leaks 512 MiB, which no plan can foresee, along with a buffer of just 32 MiB:
// the cache of the known-text model at a context of 32768.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)

int posix_memalign(void **result, size_t alignment, size_t size) {
  int (*allocate)(void **, size_t, size_t) = dlsym(RTLD_NEXT, "posix_memalign");
  static void *leak;
  if (size / MIB == 32 && !leak && (leak = malloc(512 * MIB))) memset(leak, 1, 512 * MIB);
  return allocate(result, alignment, size);
}
