/* Loading the libraries that hold kernels. */
#include "internal.h"

#include <dlfcn.h>

void *rc_library_open(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
void *rc_library_symbol(void *library, const char *name) { return dlsym(library, name); }
const char *rc_library_error(void) { return dlerror(); }
void rc_library_close(void *library) { dlclose(library); }
