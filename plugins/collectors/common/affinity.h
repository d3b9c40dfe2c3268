/* The CPUs that this process, and so the job, may use. */
#ifndef PLUGINS_COMMON_AFFINITY_H
#define PLUGINS_COMMON_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

enum { AFFINITY_CPUS = 8192 }; /* the most that Linux can be built for */

struct affinity {
    cpu_set_t sets[AFFINITY_CPUS / CPU_SETSIZE];
};

static inline bool affinity_read(struct affinity *affinity)
{
    return sched_getaffinity(0, sizeof affinity->sets, affinity->sets) == 0;
}

static inline bool affinity_has(const struct affinity *affinity, size_t cpu)
{
    return CPU_ISSET_S(cpu, sizeof affinity->sets, affinity->sets);
}

#endif
