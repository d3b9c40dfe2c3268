#ifndef PLUGINS_COMMON_MEMINFO_H
#define PLUGINS_COMMON_MEMINFO_H

#include <stdbool.h>
#include <stdint.h>

struct meminfo {
    uint64_t total_kb, available_kb;
    bool estimated; /* the kernel has no MemAvailable */
};

/* text is that of /proc/meminfo, and is altered. */
bool meminfo_parse(char *text, struct meminfo *memory);

#endif
