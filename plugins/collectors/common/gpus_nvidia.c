/* NVML, opened at run time. Its few types that are needed are declared here. */
#include "common/gpus.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

#define LIBRARY "libnvidia-ml.so.1"
#define MIB 1048576.0

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NO_PERMISSION = 4, FUNCTION_NOT_FOUND = 13 };
enum { TEMPERATURE_GPU = 0, CLOCK_SM = 1, CLOCK_MEMORY = 2, TEXT_SIZE = 96 };

struct utilization {
    unsigned gpu, memory;
};

struct memory_v1 {
    unsigned long long total, free, used;
};

struct memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

struct nvml {
    int (*init)(void);
    const char *(*error_string)(int code);
    int (*driver)(char *text, unsigned size);
    int (*count)(unsigned *count);
    int (*handle)(unsigned index, void **device);
    int (*name)(void *device, char *text, unsigned size);
    int (*utilization)(void *device, struct utilization *rates);
    int (*memory_v1)(void *device, struct memory_v1 *memory);
    int (*memory_v2)(void *device, struct memory_v2 *memory);
    int (*temperature)(void *device, int sensor, unsigned *celsius);
    int (*power)(void *device, unsigned *milliwatts);
    int (*clock)(void *device, int type, unsigned *mhz);
    int (*throttle)(void *device, unsigned long long *reasons);
    int (*energy)(void *device, unsigned long long *millijoules);
};

struct nvidia {
    struct gpu gpu;
    struct nvml nvml; /* a copy: what this device does not support is struck out */
    void *device;
    bool failed;
};

/* Whether a call succeeded. An unsupported one is slow to say so, and is not made again. */
#define ASK(self, function, ...)                                                                   \
    __extension__({                                                                                \
        int code = (self)->nvml.function ? (self)->nvml.function((self)->device, __VA_ARGS__)      \
                                         : NOT_SUPPORTED;                                          \
        if (code == NOT_SUPPORTED || code == NO_PERMISSION || code == FUNCTION_NOT_FOUND)          \
            (self)->nvml.function = NULL;                                                          \
        else if (code != SUCCESS)                                                                  \
            (self)->failed = true;                                                                 \
        code == SUCCESS;                                                                           \
    })

/* The older call counts the driver's reserve as used. */
static void read_memory(struct nvidia *self, double *values)
{
    struct memory_v2 memory = {.version = sizeof memory | 2 << 24};
    struct memory_v1 older;

    if (ASK(self, memory_v2, &memory)) {
        values[GPU_MEMORY_USED_MIB] = (double)memory.used / MIB;
        values[GPU_MEMORY_TOTAL_MIB] = (double)memory.total / MIB;
    } else if (!self->nvml.memory_v2 && ASK(self, memory_v1, &older)) {
        values[GPU_MEMORY_USED_MIB] = (double)older.used / MIB;
        values[GPU_MEMORY_TOTAL_MIB] = (double)older.total / MIB;
    }
}

static bool nvidia_read(struct gpu *gpu, double values[GPU_QUANTITIES])
{
    struct nvidia *self = (struct nvidia *)gpu;
    struct utilization rates;
    unsigned long long reasons;
    unsigned value;

    self->failed = false;
    if (ASK(self, utilization, &rates)) {
        values[GPU_UTILIZATION_PCT] = rates.gpu;
        values[GPU_MEMORY_UTILIZATION_PCT] = rates.memory;
    }
    read_memory(self, values);
    if (ASK(self, temperature, TEMPERATURE_GPU, &value))
        values[GPU_TEMPERATURE_C] = value;
    if (ASK(self, power, &value))
        values[GPU_POWER_W] = value / 1000.0;
    if (ASK(self, clock, CLOCK_SM, &value))
        values[GPU_CORE_CLOCK_MHZ] = value;
    if (ASK(self, clock, CLOCK_MEMORY, &value))
        values[GPU_MEMORY_CLOCK_MHZ] = value;
    if (ASK(self, throttle, &reasons))
        values[GPU_THROTTLE_REASONS] = (double)reasons;
    return !self->failed;
}

static double nvidia_joules(struct gpu *gpu)
{
    struct nvidia *self = (struct nvidia *)gpu;
    unsigned long long millijoules;

    return ASK(self, energy, &millijoules) ? (double)millijoules / 1000 : NAN;
}

static void bind_functions(void *library, struct nvml *nvml)
{
#define BIND(member, symbol) (nvml->member = (__typeof__(nvml->member))dlsym(library, symbol))
    BIND(init, "nvmlInit_v2");
    BIND(error_string, "nvmlErrorString");
    BIND(driver, "nvmlSystemGetDriverVersion");
    BIND(count, "nvmlDeviceGetCount_v2");
    BIND(handle, "nvmlDeviceGetHandleByIndex_v2");
    BIND(name, "nvmlDeviceGetName");
    BIND(utilization, "nvmlDeviceGetUtilizationRates");
    BIND(memory_v1, "nvmlDeviceGetMemoryInfo");
    BIND(memory_v2, "nvmlDeviceGetMemoryInfo_v2");
    BIND(temperature, "nvmlDeviceGetTemperature");
    BIND(power, "nvmlDeviceGetPowerUsage");
    BIND(clock, "nvmlDeviceGetClockInfo");
    BIND(energy, "nvmlDeviceGetTotalEnergyConsumption");
    if (!BIND(throttle, "nvmlDeviceGetCurrentClocksThrottleReasons"))
        BIND(throttle, "nvmlDeviceGetCurrentClocksEventReasons");
#undef BIND
}

static int add_device(GPtrArray *gpus, const struct nvml *nvml, unsigned index)
{
    char name[TEXT_SIZE] = "", driver[TEXT_SIZE] = "";
    void *device;
    int code = nvml->handle(index, &device);

    if (code != SUCCESS)
        return code;
    if (nvml->name)
        nvml->name(device, name, sizeof name - 1);
    if (nvml->driver)
        nvml->driver(driver, sizeof driver - 1);
    struct nvidia *self = g_new(struct nvidia, 1);
    *self = (struct nvidia){.gpu = {.name = g_strdup(*name ? name : "NVIDIA GPU"),
                                    .driver = g_strdup(driver),
                                    .read = nvidia_read,
                                    .joules = nvidia_joules},
                            .nvml = *nvml,
                            .device = device};
    g_ptr_array_add(gpus, self);
    return SUCCESS;
}

/* The library stays loaded and initialised; its process ends soon after. */
void gpus_add_nvidia(GPtrArray *gpus, char **why_none)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    struct nvml nvml;
    unsigned count = 0;

    if (!library) {
        const char *cause = dlerror();

        *why_none = g_str_has_prefix(cause, LIBRARY ": cannot open")
                        ? g_strdup("no GPU driver (" LIBRARY " not found, no AMD card in sysfs)")
                        : g_strconcat("the NVIDIA driver cannot be loaded: ", cause, NULL);
        return;
    }
    bind_functions(library, &nvml);
    int code = nvml.init && nvml.count && nvml.handle ? nvml.init() : FUNCTION_NOT_FOUND;
    if (code == SUCCESS)
        code = nvml.count(&count);
    for (unsigned i = 0; i < count; i++)
        code = add_device(gpus, &nvml, i);
    if (code == SUCCESS)
        *why_none = g_strdup("the NVIDIA driver shows no GPU");
    else
        *why_none = g_strdup_printf("NVML: %s (error %d)",
                                    nvml.error_string ? nvml.error_string(code) : "failed", code);
}
