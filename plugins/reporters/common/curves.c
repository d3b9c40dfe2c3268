#include "common/curves.h"

#define KIB 1024.0
#define HOW(rows, nodes) IOPS_COMBINE_##rows, IOPS_COMBINE_##nodes
#define AVERAGE CURVE_AVERAGE
#define MAPPED CURVE_MAPPED
#define TRAFFIC(panel, name, column, flags)                                                        \
    {                                                                                              \
        panel, name, "B/s", column, NULL, 0, 1, HOW(SUM, SUM), CURVE_RATE | (flags)                \
    }
#define POWER(name, column, flags)                                                                 \
    {                                                                                              \
        "Power", name, "W", column, NULL, 0, 1, HOW(SUM, SUM), flags                               \
    }

/* The bundled probes' series share panels, and leave out columns that tell little. */
static const struct {
    const char *probe, *series;
    struct curve curve;
} known[] = {
    {"resource",
     "",
     {"CPU", "busy", "%", "cpu_user_pct", "cpu_system_pct", 1, 1, HOW(MEAN, MEAN),
      AVERAGE | MAPPED}},
    {"resource",
     "",
     {"CPU", "in the kernel", "%", "cpu_system_pct", NULL, 0, 1, HOW(MEAN, MEAN), AVERAGE}},
    {"resource",
     "",
     {"CPU", "waiting for I/O", "%", "cpu_iowait_pct", NULL, 0, 1, HOW(MEAN, MEAN), AVERAGE}},
    {"resource",
     "",
     {"Memory", "in use", "B", "mem_total_kb", "mem_available_kb", -1, KIB, HOW(MAX, MAX), MAPPED}},
    {"io", "", TRAFFIC("Storage", "read", "read_bytes", MAPPED)},
    {"io", "", TRAFFIC("Storage", "write", "write_bytes", MAPPED)},
    {"net", "", TRAFFIC("Network", "received", "rx_bytes", MAPPED)},
    {"net", "", TRAFFIC("Network", "sent", "tx_bytes", MAPPED)},
    {"net", "ib", TRAFFIC("Network", "InfiniBand received", "rx_bytes", MAPPED)},
    {"net", "ib", TRAFFIC("Network", "InfiniBand sent", "tx_bytes", MAPPED)},
    {"gpu", "", {"GPU", "busy", "%", "utilization_gpu_pct", NULL, 0, 1, HOW(MEAN, MEAN), MAPPED}},
    {"gpu", "", {"GPU", "memory busy", "%", "utilization_mem_pct", NULL, 0, 1, HOW(MEAN, MEAN), 0}},
    {"gpu",
     "",
     {"GPU memory", "in use", "B", "memory_used_mib", NULL, 0, KIB *KIB, HOW(MAX, MAX), 0}},
    {"gpu", "", {"GPU clock", "SM", "MHz", "clock_sm_mhz", NULL, 0, 1, HOW(MEAN, MEAN), 0}},
    {"gpu", "", {"Temperature", "GPU", "C", "temperature_c", NULL, 0, 1, HOW(MAX, MAX), 0}},
    {"gpu", "", POWER("GPUs", "power_draw_w", MAPPED)},
    {"energy", "", POWER("node", "node_w", AVERAGE | MAPPED)},
    {"energy", "", POWER("platform", "platform_w", AVERAGE)},
    {"energy", "", POWER("CPU packages", "package_w", AVERAGE | MAPPED)},
    {"energy", "", POWER("DRAM", "dram_w", AVERAGE)},
    {"energy", "", POWER("CPUs", "cpu_w", AVERAGE)},
    {"energy", "", POWER("memory", "memory_w", AVERAGE)},
    {"energy", "", POWER("accelerators", "accelerators_w", AVERAGE)},
    {"rrd", "power", POWER("sensor", "power_w", MAPPED)},
    {"rrd",
     "temperature",
     {"Temperature", "sensor", "C", "temperature_c", NULL, 0, 1, HOW(MAX, MAX), 0}},
    {"pmpi",
     "",
     {"MPI", "time in MPI", "%", "mpi_time_pct", NULL, 0, 1, HOW(MEAN, MEAN),
      AVERAGE | MAPPED | CURVE_SPARSE}},
    {"pmpi", "", TRAFFIC("MPI-IO", "read", "mpiio_read_bytes", CURVE_SPARSE)},
    {"pmpi", "", TRAFFIC("MPI-IO", "write", "mpiio_write_bytes", CURVE_SPARSE)},
};

static enum iops_combine combine_named(const char *name)
{
    return g_str_equal(name, "sum")   ? IOPS_COMBINE_SUM
           : g_str_equal(name, "max") ? IOPS_COMBINE_MAX
           : g_str_equal(name, "min") ? IOPS_COMBINE_MIN
                                      : IOPS_COMBINE_MEAN;
}

static void add_declared(GArray *curves, const json_t *file, GStringChunk *strings)
{
    const char *series = text_of(file, "series");
    g_autofree char *panel = g_strconcat(text_of(file, "probe"), *series ? " " : "", series, NULL);

    EACH_MEMBER (json_object_get(file, "columns"), name, column) {
        const char *kind = text_of(column, "kind");
        bool level = g_str_equal(kind, "gauge");
        g_autofree char *unit = g_strconcat(text_of(column, "unit"), level ? "" : "/s", NULL);
        enum iops_combine how =
            level ? combine_named(text_of(column, "combine")) : IOPS_COMBINE_SUM;
        struct curve curve = {.panel = g_string_chunk_insert_const(strings, panel),
                              .name = name,
                              .unit = g_string_chunk_insert_const(strings, unit),
                              .column = name,
                              .factor = 1,
                              .across_rows = how,
                              .across_nodes = how,
                              .flags = MAPPED | (level ? 0 : CURVE_RATE) |
                                       (g_str_equal(kind, "counter") ? CURVE_COUNTER : 0)};

        if (!g_str_equal(kind, "label") && !g_str_equal(name, "interval_s"))
            g_array_append_val(curves, curve);
    }
}

GArray *curves_of(const json_t *file, GStringChunk *strings)
{
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(struct curve));

    if (is_set(file, "events"))
        return curves;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(known[i].probe, text_of(file, "probe")) &&
            g_str_equal(known[i].series, text_of(file, "series")) &&
            json_object_get(json_object_get(file, "columns"), known[i].curve.column))
            g_array_append_val(curves, known[i].curve);
    if (curves->len == 0)
        add_declared(curves, file, strings);
    return curves;
}

void curves_combine(enum iops_combine how, double *sum, double *count, double value)
{
    if (!isfinite(value))
        return;
    if ((*count)++ == 0)
        *sum = value;
    else
        *sum = how == IOPS_COMBINE_MAX   ? MAX(*sum, value)
               : how == IOPS_COMBINE_MIN ? MIN(*sum, value)
                                         : *sum + value;
}

double curves_combined(enum iops_combine how, double sum, double count)
{
    return count == 0 ? NAN : how == IOPS_COMBINE_MEAN ? sum / count : sum;
}
