/* GPU use, memory, temperature, power and energy. */
#include "common/gpus.h"

#include <iops/plugin.h>
#include <math.h>

#define NOT_TOLD "the device does not report it"

static const struct iops_column columns[] = {
    {.name = "gpu_index", .kind = IOPS_LABEL},
    {.name = "gpu_name", .kind = IOPS_LABEL},
    /* In the order of enum gpu_quantity. */
    {.name = "utilization_gpu_pct", .unit = "%"},
    {.name = "utilization_mem_pct", .unit = "%"},
    {.name = "memory_used_mib", .unit = "MiB", .combine = IOPS_COMBINE_SUM},
    {.name = "memory_total_mib", .unit = "MiB", .combine = IOPS_COMBINE_SUM},
    {.name = "temperature_c", .unit = "C", .combine = IOPS_COMBINE_MAX},
    {.name = "power_draw_w", .unit = "W", .combine = IOPS_COMBINE_SUM},
    {.name = "clock_sm_mhz", .unit = "MHz"},
    {.name = "clock_mem_mhz", .unit = "MHz"},
    {.name = "throttle_reasons", .combine = IOPS_COMBINE_MAX},
};

#define METRIC(name, unit, label, combine, flags)                                                  \
    {                                                                                              \
        name, unit, label, IOPS_SCOPE_DEVICE, IOPS_COMBINE_##combine, flags                        \
    }
#define DETAIL IOPS_METRIC_DETAIL

static const struct iops_metric metrics[] = {
    METRIC("count", NULL, "devices", SUM, 0),
    METRIC("mean_utilization_pct", "%", "busy, mean", MEAN, 0),
    METRIC("avg_utilization_pct", "%", "busy, mean of the busiest device", MAX, DETAIL),
    METRIC("max_utilization_pct", "%", "busy, peak", MAX, DETAIL),
    METRIC("mean_mem_utilization_pct", "%", "memory busy, mean", MEAN, DETAIL),
    METRIC("avg_mem_utilization_pct", "%", "memory busy, highest device mean", MAX, DETAIL),
    METRIC("mem_peak_mib", "MiB", "memory, peak on one device", MAX, 0),
    METRIC("mean_temperature_c", "C", "temperature, mean", MEAN, DETAIL),
    METRIC("avg_temperature_c", "C", "temperature, highest device mean", MAX, DETAIL),
    METRIC("max_temperature_c", "C", "temperature, peak", MAX, 0),
    METRIC("mean_power_w", "W", "power per device, mean", MEAN, 0),
    METRIC("avg_power_w", "W", "power, highest device mean", MAX, DETAIL),
    METRIC("max_power_w", "W", "power, peak on one device", MAX, DETAIL),
    METRIC("energy_j", "J", "energy", SUM, 0),
    METRIC("samples_collected", NULL, "rows", SUM, DETAIL),
    METRIC("trace_duration_s", "s", "time traced", MAX, DETAIL),
};

/* The metrics that each quantity gives. */
static const struct summary {
    enum gpu_quantity quantity;
    const char *unit;
    const char *mean, *highest_mean, *peak;
    const char *device_mean, *device_peak;
} summaries[] = {
    {GPU_UTILIZATION_PCT, "%", "mean_utilization_pct", "avg_utilization_pct", "max_utilization_pct",
     "avg_utilization_pct", NULL},
    {GPU_MEMORY_UTILIZATION_PCT, "%", "mean_mem_utilization_pct", "avg_mem_utilization_pct", NULL,
     NULL, NULL},
    {GPU_MEMORY_USED_MIB, "MiB", NULL, NULL, "mem_peak_mib", NULL, "mem_peak_mib"},
    {GPU_TEMPERATURE_C, "C", "mean_temperature_c", "avg_temperature_c", "max_temperature_c",
     "avg_temperature_c", NULL},
    {GPU_POWER_W, "W", "mean_power_w", "avg_power_w", "max_power_w", "avg_power_w", NULL},
};

struct device {
    struct iops_gauge gauges[GPU_QUANTITIES];
    double first_joules, last_joules;
    double slowed, capped; /* samples */
};

struct sampler {
    GPtrArray *gpus;
    struct device *devices;
    struct iops_series *series;
    double started, rows;
    bool finished;
};

static enum iops_status gpu_open(const struct iops_host *host, void **state)
{
    g_autofree char *why_none = NULL;
    g_autoptr(GPtrArray) gpus = gpus_open(host, &why_none);

    if (gpus->len == 0)
        return host->unavailable(host, "%s", why_none);
    struct sampler *self = *state = g_new0(struct sampler, 1);
    self->devices = g_new0(struct device, gpus->len);
    self->gpus = g_steal_pointer(&gpus);
    self->series = host->series_declare(
        host, &(struct iops_series_spec){IOPS_COLUMNS(columns), .scope = IOPS_SCOPE_DEVICE,
                                         .flags = IOPS_SERIES_NO_SUMMARY});
    return IOPS_OK;
}

static void gpu_close(void *state)
{
    struct sampler *self = state;

    g_ptr_array_unref(self->gpus);
    g_free(self->devices);
    g_free(self);
}

/* A card at full load touches its power cap, which matters only if the clock falls. */
static void note_throttling(struct device *device, const double *values)
{
    enum { POWER_CAP = 0x4, HEAT_OR_POWER_SUPPLY = 0x8 | 0x20 | 0x40 | 0x80 };
    double mask = values[GPU_THROTTLE_REASONS];
    unsigned reasons = isnan(mask) ? 0 : (unsigned)fmod(mask, 256);

    if (reasons & HEAT_OR_POWER_SUPPLY)
        device->slowed++;
    else if (reasons & POWER_CAP &&
             values[GPU_CORE_CLOCK_MHZ] < 0.9 * iops_gauge_max(&device->gauges[GPU_CORE_CLOCK_MHZ]))
        device->capped++;
}

static enum iops_status gpu_sample(const struct iops_host *host, void *state)
{
    struct sampler *self = state;
    double values[GPU_QUANTITIES];

    for (guint i = 0; i < self->gpus->len; i++) {
        struct gpu *gpu = self->gpus->pdata[i];

        if (!gpus_read(gpu, values))
            host->partial(host, "some readings of GPU %u failed", i);
        host->row_u64(self->series, i);
        host->row_text(self->series, gpu->name);
        for (int quantity = 0; quantity < GPU_QUANTITIES; quantity++) {
            host->row_real(self->series, values[quantity]);
            iops_gauge_add(&self->devices[i].gauges[quantity], host->sample_time(host),
                           values[quantity]);
        }
        host->row_end(self->series);
        note_throttling(&self->devices[i], values);
        self->rows++;
    }
    return IOPS_OK;
}

static void read_energy(struct sampler *self)
{
    for (guint i = 0; i < self->gpus->len; i++) {
        struct gpu *gpu = self->gpus->pdata[i];

        self->devices[i].last_joules = gpu->joules ? gpu->joules(gpu) : NAN;
    }
}

static enum iops_status gpu_start(const struct iops_host *host, void *state)
{
    struct sampler *self = state;

    self->started = host->sample_time(host);
    gpu_sample(host, self);
    read_energy(self);
    for (guint i = 0; i < self->gpus->len; i++)
        self->devices[i].first_joules = self->devices[i].last_joules;
    return IOPS_OK;
}

static enum iops_status gpu_finish(const struct iops_host *host, void *state,
                                   const struct iops_outcome *outcome)
{
    struct sampler *self = state;

    (void)host, (void)outcome;
    read_energy(self);
    self->finished = true;
    return IOPS_OK;
}

static void set(const struct iops_host *host, const char *name, double value, double weight)
{
    if (name && isnan(value))
        host->metric_missing(host, name, NOT_TOLD);
    else if (name)
        host->metric_weighted(host, name, value, weight);
}

static void set_for_device(const struct iops_host *host, guint index, const char *suffix,
                           const char *unit, double value)
{
    if (!suffix)
        return;
    g_autofree char *name = g_strdup_printf("gpu%u_%s", index, suffix);
    g_autofree char *label = g_strdup_printf("device %u", index);
    struct iops_metric metric = METRIC(name, unit, label, EACH, DETAIL | IOPS_METRIC_BARE_NAME);
    host->metric_declare(host, &metric, sizeof metric);
    set(host, name, value, 1);
}

static void report_quantity(const struct iops_host *host, const struct sampler *self,
                            const struct summary *summary)
{
    double means = 0, told = 0, highest_mean = NAN, peak = NAN;

    for (guint i = 0; i < self->gpus->len; i++) {
        const struct iops_gauge *gauge = &self->devices[i].gauges[summary->quantity];
        double mean = iops_gauge_mean(gauge);

        set_for_device(host, i, summary->device_mean, summary->unit, mean);
        set_for_device(host, i, summary->device_peak, summary->unit, iops_gauge_max(gauge));
        means += gauge->count ? mean : 0;
        told += gauge->count > 0;
        highest_mean = fmax(highest_mean, mean);
        peak = fmax(peak, iops_gauge_max(gauge));
    }
    set(host, summary->mean, told ? means / told : NAN, told);
    set(host, summary->highest_mean, highest_mean, 1);
    set(host, summary->peak, peak, 1);
}

/* Power is a moving average, so its integral runs low on bursts; the counter is preferred. */
static void report_energy(const struct iops_host *host, const struct sampler *self)
{
    double total = NAN;
    guint integrated = 0, silent = 0;

    for (guint i = 0; i < self->gpus->len; i++) {
        const struct device *device = &self->devices[i];
        const struct iops_gauge *power = &device->gauges[GPU_POWER_W];
        double joules = device->last_joules - device->first_joules;

        if (!(joules >= 0)) {
            joules = power->count > 1 ? power->integral : NAN;
            integrated += !isnan(joules);
            silent += isnan(joules);
        }
        set_for_device(host, i, "energy_j", "J", joules);
        total = isnan(total) ? joules : isnan(joules) ? total : total + joules;
    }
    set(host, "energy_j", total, 1);
    if (!isnan(total))
        host->annotate(host, "gpu_energy_j", "method",
                       integrated ? "integral of sampled power, an estimate"
                                  : "the device's counter");
    if (integrated && self->finished)
        host->finding(host, "gpu_energy_estimated",
                      "GPU energy is an estimate: without an energy counter, sampled power was "
                      "integrated");
    if (silent && !isnan(total) && self->finished)
        host->partial(host, "%u of %u GPUs report no power, so gpu_energy_j is a lower bound",
                      silent, self->gpus->len);
}

static void give_advice(const struct iops_host *host, const struct sampler *self)
{
    const double least_samples = 10, idle_pct = 5;
    g_autoptr(GString) idle = g_string_new(NULL);
    double worst = 0.1, busiest = 0;

    for (guint i = 0; i < self->gpus->len; i++) {
        const struct device *device = &self->devices[i];
        const struct iops_gauge *use = &device->gauges[GPU_UTILIZATION_PCT];
        double throttled = (device->slowed + device->capped) / (self->rows / self->gpus->len);

        if ((double)use->count <= least_samples)
            continue;
        if (iops_gauge_mean(use) < idle_pct) {
            g_string_append_printf(idle, "%s%u", idle->len ? ", " : "", i);
            busiest = fmax(busiest, iops_gauge_mean(use));
        }
        if (throttled >= worst)
            host->finding(
                host, "gpu_throttled", "GPU %u was throttled for %.0f %% of the time, by %s", i,
                100 * (worst = throttled),
                device->slowed >= device->capped ? "heat or its power supply" : "its power cap");
    }
    if (idle->len)
        host->finding(host, "gpu_idle", "GPU %s stood idle: busy for at most %.1f %% of %.1f s",
                      idle->str, busiest, host->sample_time(host) - self->started);
}

static enum iops_status gpu_report(const struct iops_host *host, void *state)
{
    struct sampler *self = state;

    if (!self->finished)
        read_energy(self);
    for (size_t i = 0; i < IOPS_COUNT(summaries); i++)
        report_quantity(host, self, &summaries[i]);
    report_energy(host, self);
    if (self->finished)
        give_advice(host, self);
    host->metric(host, "count", self->gpus->len);
    host->metric(host, "samples_collected", self->rows);
    host->metric(host, "trace_duration_s", host->sample_time(host) - self->started);
    return IOPS_OK;
}

static const struct iops_collector ops = {.size = sizeof ops,
                                          .open = gpu_open,
                                          .close = gpu_close,
                                          .start = gpu_start,
                                          .sample = gpu_sample,
                                          .finish = gpu_finish,
                                          .report = gpu_report};

IOPS_PLUGIN(.type = "collector/gpu", .name = "gpu", .version = "1.0",
            .summary = "use, memory, power and energy of NVIDIA and AMD GPUs",
            IOPS_METRICS(metrics), .ops = &ops);
