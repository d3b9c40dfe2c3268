/* The node's GPUs, whoever made them. Whatever a device does not tell is NaN. */
#ifndef PLUGINS_COMMON_GPUS_H
#define PLUGINS_COMMON_GPUS_H

#include <glib.h>
#include <iops/host.h>

enum gpu_quantity {
    GPU_UTILIZATION_PCT,
    GPU_MEMORY_UTILIZATION_PCT,
    GPU_MEMORY_USED_MIB,
    GPU_MEMORY_TOTAL_MIB,
    GPU_TEMPERATURE_C,
    GPU_POWER_W,
    GPU_CORE_CLOCK_MHZ,
    GPU_MEMORY_CLOCK_MHZ,
    GPU_THROTTLE_REASONS,
    GPU_QUANTITIES,
};

struct gpu {
    char *name, *driver, *address; /* the last two may be NULL */
    /* Sets the values that it gets. False if a reading that the device offers has failed. */
    bool (*read)(struct gpu *gpu, double values[GPU_QUANTITIES]);
    /* The device's own counter, which is slow to read; NULL if it has none. */
    double (*joules)(struct gpu *gpu);
    void (*release)(struct gpu *gpu); /* may be NULL */
};

/* An array of struct gpu. If it is empty, *why_none says why; the caller frees that. */
GPtrArray *gpus_open(const struct iops_host *host, char **why_none);
bool gpus_read(struct gpu *gpu, double values[GPU_QUANTITIES]);

/* Each adds its maker's devices. */
void gpus_add_nvidia(GPtrArray *gpus, char **why_none);
void gpus_add_amd(GPtrArray *gpus, const struct iops_host *host);

#endif
