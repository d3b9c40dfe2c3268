#include "energy/meters.h"

#include "common/sysfs.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define MICRO 1e-6
/* What the ACPI power meter gives after an error. */
#define ACPI_NO_READING 4294967295000ULL
/* More than any one RAPL zone draws. */
#define HIGHEST_WATTS 1000.0

static bool read_number(struct iops_file *file, uint64_t *value)
{
    char *text = iops_file_read(file);

    if (text)
        errno = EINVAL;
    return text && iops_next_u64(&text, value);
}

/* Returns false, with errno set, if the file gives no number. */
static bool add_meter(struct meters *meters, const char *folder, const char *name,
                      struct meter meter)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    uint64_t value;

    meter.file = iops_file_new(path);
    meter.last = NAN;
    if (meter.file && read_number(meter.file, &value)) {
        g_array_append_val(meters->all, meter);
        return true;
    }
    int cause = errno;
    iops_file_free(meter.file);
    errno = cause;
    return false;
}

/* A sum that lacks one of its parts would pass for the whole. */
static void drop_domain(struct meters *meters, enum domain domain, char *owned_reason)
{
    g_free(meters->absent[domain]);
    meters->absent[domain] = owned_reason;
    for (guint i = meters->all->len; i-- > 0;)
        if (g_array_index(meters->all, struct meter, i).domain == domain) {
            iops_file_free(g_array_index(meters->all, struct meter, i).file);
            g_array_remove_index(meters->all, i);
        }
}

static void add_zone(struct meters *meters, const char *folder, enum domain domain)
{
    g_autofree char *range = sysfs_text(folder, "max_energy_range_uj");
    struct meter meter = {METER_RAPL, domain,
                          .range = range ? g_ascii_strtod(range, NULL) * MICRO : 0};

    if (meters->absent[domain] || add_meter(meters, folder, "energy_uj", meter))
        return;
    drop_domain(meters, domain,
                g_strdup_printf("cannot read %s/energy_uj: %s%s", folder, strerror(errno),
                                errno == EACCES ? "; an administrator can allow it with chmod, or "
                                                  "use ext_sensors"
                                                : ""));
}

/* core and uncore lie inside a package, and intel-rapl-mmio repeats one. */
static void find_rapl(struct meters *meters, const char *root)
{
    g_auto(GStrv) zones = sysfs_list(root, NULL);

    for (char **zone = zones; *zone; zone++) {
        g_autofree char *folder = g_build_filename(root, *zone, NULL);
        g_autofree char *name = sysfs_text(folder, "name");

        if (!name || !g_str_has_prefix(*zone, "intel-rapl") || strstr(*zone, "-mmio"))
            continue;
        if (g_str_has_prefix(name, "package-"))
            add_zone(meters, folder, DOMAIN_PACKAGE);
        else if (strcmp(name, "dram") == 0)
            add_zone(meters, folder, DOMAIN_DRAM);
        else if (strcmp(name, "psys") == 0)
            add_zone(meters, folder, DOMAIN_PLATFORM);
    }
}

static bool find_cray(struct meters *meters, const char *folder)
{
    g_auto(GStrv) names = sysfs_list(folder, NULL);
    g_autofree char *startup = g_build_filename(folder, "startup", NULL);

    for (char **name = names; *name; name++) {
        enum domain domain = strcmp(*name, "energy") == 0                     ? DOMAIN_NODE
                             : strcmp(*name, "cpu_energy") == 0               ? DOMAIN_CPU
                             : strcmp(*name, "memory_energy") == 0            ? DOMAIN_MEMORY
                             : g_pattern_match_simple("accel*_energy", *name) ? DOMAIN_ACCELERATORS
                                                                              : DOMAINS;

        if (domain != DOMAINS && !meters->absent[domain] &&
            !add_meter(meters, folder, *name, (struct meter){METER_CRAY, .domain = domain}))
            drop_domain(meters, domain,
                        g_strdup_printf("cannot read %s/%s: %s", folder, *name, strerror(errno)));
    }
    if (!sysfs_has(folder, "energy") || meters->absent[DOMAIN_NODE])
        return false;
    meters->startup = iops_file_new(startup);
    return true;
}

/* Other chips with power readings, such as a GPU's, measure only a part of the node. */
static void find_power_meter(struct meters *meters, const char *root)
{
    static const char *const files[] = {"power1_average", "power1_input", "device/power1_average",
                                        "device/power1_input"};
    g_auto(GStrv) chips = sysfs_list(root, NULL);
    int found = 0;

    for (char **chip = chips; *chip; chip++) {
        g_autofree char *folder = g_build_filename(root, *chip, NULL);
        g_autofree char *name =
            sysfs_text(folder, sysfs_has(folder, "name") ? "name" : "device/name");

        for (size_t i = 0; g_strcmp0(name, "power_meter") == 0 && i < G_N_ELEMENTS(files); i++) {
            if (!sysfs_has(folder, files[i]))
                continue;
            found++;
            if (!add_meter(meters, folder, files[i],
                           (struct meter){METER_WATTS, .domain = DOMAIN_NODE}))
                drop_domain(
                    meters, DOMAIN_NODE,
                    g_strdup_printf("cannot read %s/%s: %s", folder, files[i], strerror(errno)));
            break;
        }
    }
    if (found > 1)
        drop_domain(meters, DOMAIN_NODE,
                    g_strdup_printf("the node has %d power meters, which may overlap", found));
}

struct meters *meters_find(const struct iops_host *host)
{
    struct meters *meters = g_new(struct meters, 1);

    *meters =
        (struct meters){.all = g_array_new(FALSE, FALSE, sizeof(struct meter)), .started = NAN};
    find_rapl(meters, host->system_path(host, "/sys/class/powercap"));
    if (!find_cray(meters, host->system_path(host, "/sys/cray/pm_counters")))
        find_power_meter(meters, host->system_path(host, "/sys/class/hwmon"));
    return meters;
}

void meters_free(struct meters *meters)
{
    for (int domain = 0; domain < DOMAINS; domain++)
        drop_domain(meters, domain, NULL);
    g_array_unref(meters->all);
    iops_file_free(meters->startup);
    g_free(meters);
}

static double read_level(const struct meter *meter)
{
    uint64_t value;

    if (!read_number(meter->file, &value) ||
        (meter->kind == METER_WATTS && value == ACPI_NO_READING))
        return NAN;
    return (double)value * (meter->kind == METER_CRAY ? 1 : MICRO);
}

/* A counter loses nothing by a failed reading, since the next one makes up for it. */
static double advance(struct meter *meter, const struct iops_host *host, bool *doubt)
{
    double level = read_level(meter), last = meter->last;
    double seconds = host->sample_time(host) - meter->last_time;
    const char *path = iops_file_path(meter->file);

    if (isnan(level)) {
        host->partial(host, "a reading of %s failed", path);
        *doubt = true;
        return NAN;
    }
    meter->last = level;
    meter->last_time = host->sample_time(host);
    if (meter->kind == METER_WATTS || isnan(last))
        return (level + last) / 2 * seconds;
    if (meter->range > 0 && seconds * HIGHEST_WATTS > meter->range) {
        host->partial(host, "%s may have wrapped unseen; sample more often", path);
        *doubt = true;
    }
    if (level >= last || meter->range >= last)
        return level - last + (level < last ? meter->range : 0);
    host->partial(host, "%s started over", path);
    *doubt = true;
    return NAN;
}

static void notice_restart(struct meters *meters, const struct iops_host *host, bool *doubt)
{
    uint64_t startup;

    if (!meters->startup || !read_number(meters->startup, &startup))
        return;
    bool restarted = !isnan(meters->started) && (double)startup != meters->started;
    meters->started = (double)startup;
    for (guint i = 0; restarted && i < meters->all->len; i++) {
        struct meter *meter = &g_array_index(meters->all, struct meter, i);

        if (meter->kind == METER_CRAY) {
            host->partial(host, "the pm_counters started over");
            meter->last = NAN;
            doubt[meter->domain] = true;
        }
    }
}

void meters_read(struct meters *meters, const struct iops_host *host, double *joules, bool *doubt)
{
    bool has_meter[DOMAINS] = {false};

    notice_restart(meters, host, doubt);
    for (int domain = 0; domain < DOMAINS; domain++)
        joules[domain] = NAN;
    for (guint i = 0; i < meters->all->len; i++) {
        struct meter *meter = &g_array_index(meters->all, struct meter, i);
        enum domain domain = meter->domain;

        joules[domain] =
            (has_meter[domain] ? joules[domain] : 0) + advance(meter, host, &doubt[domain]);
        has_meter[domain] = true;
    }
}
