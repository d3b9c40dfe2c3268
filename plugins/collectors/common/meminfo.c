#include "common/meminfo.h"

#include <iops/helpers.h>
#include <string.h>

bool meminfo_parse(char *text, struct meminfo *memory)
{
    uint64_t value;

    *memory = (struct meminfo){.estimated = true};
    for (char *line; (memory->estimated || !memory->total_kb) && (line = iops_next_line(&text));) {
        const char *key = iops_next_word(&line);

        if (!key || !iops_next_u64(&line, &value))
            continue;
        if (strcmp(key, "MemTotal:") == 0) {
            memory->total_kb = value;
        } else if (strcmp(key, "MemAvailable:") == 0) {
            memory->available_kb = value;
            memory->estimated = false;
        } else if (memory->estimated &&
                   (strcmp(key, "MemFree:") == 0 || strcmp(key, "Buffers:") == 0 ||
                    strcmp(key, "Cached:") == 0)) {
            memory->available_kb += value;
        }
    }
    return memory->total_kb > 0;
}
