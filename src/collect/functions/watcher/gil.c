// A library to preload, which shows the watcher each signal of a condition variable, such as the GIL's.
//
// It stands apart from the watcher because programs other than Python load it too.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): the C library asks for this name
#include <dlfcn.h>
#include <pthread.h>

typedef int (*Signal)(pthread_cond_t *);

void (*pystats_signal_hook)(pthread_cond_t *);

static int hook_then_signal(Signal real, pthread_cond_t *condition) {
    void (*const hook)(pthread_cond_t *) = pystats_signal_hook;
    if (hook) {
        hook(condition);
    }
    return real(condition);
}

#ifdef __APPLE__

static int replacement(pthread_cond_t *condition) { return hook_then_signal(pthread_cond_signal, condition); }

__attribute__((used, section("__DATA,__interpose"))) static const Signal interposed[] = {replacement,
                                                                                         pthread_cond_signal};

#else

int pthread_cond_signal(pthread_cond_t *cond) {
    static Signal real;
#ifdef __GLIBC__
    // On x86, dlsym may find the version from before 2003, whose condition variables are different.
    if (!real) {
        real = (Signal)dlvsym(RTLD_NEXT, "pthread_cond_signal", "GLIBC_2.3.2");
    }
#endif
    if (!real) {
        real = (Signal)dlsym(RTLD_NEXT, "pthread_cond_signal");
    }
    return hook_then_signal(real, cond);
}

#endif
