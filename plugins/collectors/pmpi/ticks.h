/* The tracer's clock. Reading it is most of what tracing costs, so it is the processor's own
 * counter where that runs evenly on all cores, and otherwise nanoseconds. */
#ifndef PLUGINS_PMPI_TICKS_H
#define PLUGINS_PMPI_TICKS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#if defined(__x86_64__)
#define TICKS_HAVE_COUNTER 1
#else
#define TICKS_HAVE_COUNTER 0
#endif

static inline uint64_t ticks_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t ticks_read(bool counter)
{
#if TICKS_HAVE_COUNTER
    if (__builtin_expect(counter, 1))
        return __builtin_ia32_rdtsc();
#endif
    (void)counter;
    return ticks_nanoseconds();
}

/* One instant on both clocks. */
struct ticks_anchor {
    uint64_t ticks, nanoseconds;
};

/* The closest of a few tries, since any one can be interrupted. */
static inline struct ticks_anchor ticks_anchor(bool counter)
{
    struct ticks_anchor best = {0};
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < 5; i++) {
        uint64_t before = ticks_read(counter), nanoseconds = ticks_nanoseconds();
        uint64_t width = ticks_read(counter) - before;

        if (width < narrowest) {
            narrowest = width;
            best = (struct ticks_anchor){before + width / 2, nanoseconds};
        }
    }
    return best;
}

static inline double ticks_seconds_each(struct ticks_anchor from, struct ticks_anchor to)
{
    return (double)(to.nanoseconds - from.nanoseconds) / 1e9 / (double)(to.ticks - from.ticks);
}

#endif
