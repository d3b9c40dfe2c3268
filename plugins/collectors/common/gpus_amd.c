/* The amdgpu driver's files in sysfs. */
#include "common/gpus.h"
#include "common/sysfs.h"

#include <iops/helpers.h>
#include <stdlib.h>
#include <string.h>

#define MIB 1048576.0

struct amd {
    struct gpu gpu;
    struct reading {
        struct iops_file *file; /* NULL if the device lacks it */
        double divisor;         /* 0 for a table of clock levels */
    } readings[GPU_QUANTITIES];
};

/* The current level is starred: "1: 852Mhz *". */
static bool read_level(struct iops_file *file, uint64_t *mhz)
{
    char *text = iops_file_read(file);

    for (char *line; text && (line = iops_next_line(&text));)
        if (strchr(line, '*') && strchr(line, ':')) {
            *mhz = g_ascii_strtoull(strchr(line, ':') + 1, NULL, 10);
            return true;
        }
    return false;
}

static bool amd_read(struct gpu *gpu, double values[GPU_QUANTITIES])
{
    bool whole = true;
    uint64_t value;

    for (int i = 0; i < GPU_QUANTITIES; i++) {
        const struct reading *reading = &((struct amd *)gpu)->readings[i];

        if (!reading->file)
            continue;
        if (reading->divisor ? iops_file_read_u64(reading->file, &value)
                             : read_level(reading->file, &value))
            values[i] = (double)value / (reading->divisor ? reading->divisor : 1);
        else
            whole = false;
    }
    return whole;
}

static void amd_release(struct gpu *gpu)
{
    for (int i = 0; i < GPU_QUANTITIES; i++)
        iops_file_free(((struct amd *)gpu)->readings[i].file);
}

/* The first file that works is used. */
static void offer(struct amd *self, enum gpu_quantity quantity, const char *folder,
                  const char *name, double divisor)
{
    struct reading *reading = &self->readings[quantity];
    g_autofree char *path = g_build_filename(folder, name, NULL);
    uint64_t value;

    if (reading->file)
        return;
    *reading = (struct reading){iops_file_new(path), divisor};
    if (reading->file && !(divisor ? iops_file_read_u64 : read_level)(reading->file, &value))
        g_clear_pointer(&reading->file, iops_file_free);
}

static void find_readings(struct amd *self, const char *device)
{
    g_auto(GStrv) chips = sysfs_list(device, "hwmon");

    offer(self, GPU_UTILIZATION_PCT, device, "gpu_busy_percent", 1);
    offer(self, GPU_MEMORY_UTILIZATION_PCT, device, "mem_busy_percent", 1);
    offer(self, GPU_MEMORY_USED_MIB, device, "mem_info_vram_used", MIB);
    offer(self, GPU_MEMORY_TOTAL_MIB, device, "mem_info_vram_total", MIB);
    for (char **chip = chips; *chip; chip++) {
        g_autofree char *hwmon = g_build_filename(device, "hwmon", *chip, NULL);

        offer(self, GPU_POWER_W, hwmon, "power1_average", 1e6);
        offer(self, GPU_POWER_W, hwmon, "power1_input", 1e6);
        offer(self, GPU_TEMPERATURE_C, hwmon, "temp1_input", 1e3); /* edge */
        offer(self, GPU_TEMPERATURE_C, hwmon, "temp2_input", 1e3); /* junction */
        offer(self, GPU_CORE_CLOCK_MHZ, hwmon, "freq1_input", 1e6);
        offer(self, GPU_MEMORY_CLOCK_MHZ, hwmon, "freq2_input", 1e6);
    }
    offer(self, GPU_CORE_CLOCK_MHZ, device, "pp_dpm_sclk", 0);
    offer(self, GPU_MEMORY_CLOCK_MHZ, device, "pp_dpm_mclk", 0);
}

static int compare_addresses(const void *a, const void *b)
{
    return strverscmp((*(struct gpu *const *)a)->address, (*(struct gpu *const *)b)->address);
}

static struct amd *open_card(const struct iops_host *host, const char *device, const char *card)
{
    struct amd *self = g_new0(struct amd, 1);
    g_autofree char *product = sysfs_text(device, "product_name");
    g_autofree char *target = g_file_read_link(device, NULL);

    self->gpu = (struct gpu){
        .name = g_strdup(product && *product ? product : "AMD GPU"),
        .driver = sysfs_text(host->system_path(host, "/sys/module/amdgpu/version"), NULL),
        .address = g_path_get_basename(target ? target : card),
        .read = amd_read,
        .release = amd_release};
    find_readings(self, device);
    return self;
}

void gpus_add_amd(GPtrArray *gpus, const struct iops_host *host)
{
    const char *drm = host->system_path(host, "/sys/class/drm");
    g_auto(GStrv) cards = sysfs_list(drm, NULL);
    guint first = gpus->len;

    for (char **card = cards; *card; card++) {
        g_autofree char *device = g_build_filename(drm, *card, "device", NULL);
        g_autofree char *vendor = sysfs_text(device, "vendor");

        if (g_str_has_prefix(*card, "card") && !strchr(*card, '-') &&
            g_strcmp0(vendor, "0x1002") == 0)
            g_ptr_array_add(gpus, open_card(host, device, *card));
    }
    /* Card numbers change between boots; PCI addresses do not. */
    if (gpus->len > first)
        qsort(gpus->pdata + first, gpus->len - first, sizeof *gpus->pdata, compare_addresses);
}
