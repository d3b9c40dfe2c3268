/* The least that a GPU sampler can do: wake ten times a second and make six NVML calls a device. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define CALL(name, ...) ((int (*)())dlsym(nvml, name))(__VA_ARGS__)

enum { DEVICE_LIMIT = 16, PERIOD_US = 100000, CLOCK_SM = 1, CLOCK_MEMORY = 2 };

struct memory {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

int main(void)
{
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW), *devices[DEVICE_LIMIT];
    unsigned long long answer[8];
    struct memory memory = {.version = sizeof memory | 2 << 24};
    unsigned count = 0;

    if (!nvml || CALL("nvmlInit_v2", 0) != 0)
        return EXIT_FAILURE;
    while (count < DEVICE_LIMIT &&
           CALL("nvmlDeviceGetHandleByIndex_v2", count, &devices[count]) == 0)
        count++;
    while (count > 0 && usleep(PERIOD_US) == 0)
        for (unsigned i = 0; i < count; i++) {
            CALL("nvmlDeviceGetUtilizationRates", devices[i], answer);
            CALL("nvmlDeviceGetMemoryInfo_v2", devices[i], &memory);
            CALL("nvmlDeviceGetTemperature", devices[i], 0, answer);
            CALL("nvmlDeviceGetPowerUsage", devices[i], answer);
            CALL("nvmlDeviceGetClockInfo", devices[i], CLOCK_SM, answer);
            CALL("nvmlDeviceGetClockInfo", devices[i], CLOCK_MEMORY, answer);
        }
    return EXIT_FAILURE;
}
