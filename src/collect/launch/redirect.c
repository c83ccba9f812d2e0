/* Preloaded into a benchmark's processes. It sends the dumps that they open in /tmp/py_stats to the launch's folder. */

/* On macOS, fopen must be the variant that CPython calls. On Linux, it must not be renamed to fopen64. */
#define _DARWIN_C_SOURCE
#define _GNU_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SHARED_FOLDER[] = "/tmp/py_stats/";
static char *launch_folder;

/* The program may change its environment later. */
__attribute__((constructor)) static void find_launch_folder(void) {
    const char *folder = getenv("PYSTATS_LAUNCH");
    launch_folder = folder ? strdup(folder) : NULL;
}

static FILE *open_redirected(FILE *(*original)(const char *, const char *), const char *path, const char *mode) {
    char ours[PATH_MAX];
    size_t length = strlen(SHARED_FOLDER);
    if (!launch_folder || strncmp(path, SHARED_FOLDER, length) != 0) {
        return original(path, mode);
    }
    int written = snprintf(ours, sizeof ours, "%s/dumps/%s", launch_folder, path + length);
    return written > 0 && (size_t)written < sizeof ours ? original(ours, mode) : NULL;
}

#ifdef __APPLE__

static FILE *our_fopen(const char *path, const char *mode) { return open_redirected(fopen, path, mode); }

__attribute__((used, section("__DATA,__interpose"))) static const void *const INTERPOSED[] = {our_fopen, fopen};

#else

FILE *fopen(const char *path, const char *mode) { return open_redirected(dlsym(RTLD_NEXT, "fopen"), path, mode); }

#ifdef __GLIBC__
FILE *fopen64(const char *path, const char *mode) { return open_redirected(dlsym(RTLD_NEXT, "fopen64"), path, mode); }
#endif

#endif
