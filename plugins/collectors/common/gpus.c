#include "common/gpus.h"

#include <math.h>

static void gpu_free(void *data)
{
    struct gpu *gpu = data;

    if (gpu->release)
        gpu->release(gpu);
    g_free(gpu->name);
    g_free(gpu->driver);
    g_free(gpu->address);
    g_free(gpu);
}

GPtrArray *gpus_open(const struct iops_host *host, char **why_none)
{
    GPtrArray *gpus = g_ptr_array_new_with_free_func(gpu_free);

    gpus_add_nvidia(gpus, why_none);
    gpus_add_amd(gpus, host);
    return gpus;
}

bool gpus_read(struct gpu *gpu, double values[GPU_QUANTITIES])
{
    for (int i = 0; i < GPU_QUANTITIES; i++)
        values[i] = NAN;
    return gpu->read(gpu, values);
}
