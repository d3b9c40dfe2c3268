/* A complete collector: the node's load average over time, and how many threads it has.
 *
 *     cc $(pkg-config --cflags --libs iops) -o loadavg.so loadavg.c
 *     iops --plugin-dir=. --plugins=loadavg run -- sleep 3
 */
#include <iops/plugin.h>
#include <stdlib.h>
#include <string.h>

static const struct iops_column columns[] = {{.name = "load", .kind = IOPS_GAUGE, .decimals = 2}};
static const struct iops_metric metrics[] = {
    {.name = "threads", .label = "threads at the end", .combine = IOPS_COMBINE_SUM}};

struct loadavg {
    struct iops_file *file;
    struct iops_series *series;
};

static enum iops_status loadavg_open(const struct iops_host *host, void **state)
{
    struct loadavg *self = *state = calloc(1, sizeof *self);

    if (!self || !(self->file = iops_file_new(host->system_path(host, "/proc/loadavg"))))
        return host->fail(host, "out of memory");
    self->series = host->series_declare(host, &(struct iops_series_spec){IOPS_COLUMNS(columns)});
    return IOPS_OK;
}

static enum iops_status loadavg_sample(const struct iops_host *host, void *state)
{
    struct loadavg *self = state;
    const char *text = iops_file_read(self->file); /* "0.42 0.31 0.30 2/811 12345" */

    if (!text || !strchr(text, '/'))
        return host->unavailable(host, "cannot read %s", iops_file_path(self->file));
    host->row_real(self->series, strtod(text, NULL));
    host->row_end(self->series);
    host->metric(host, "threads", strtod(strchr(text, '/') + 1, NULL));
    return IOPS_OK;
}

static void loadavg_close(void *state)
{
    iops_file_free(((struct loadavg *)state)->file);
    free(state);
}

static const struct iops_collector ops = {
    .size = sizeof ops, .open = loadavg_open, .sample = loadavg_sample, .close = loadavg_close};

IOPS_PLUGIN(.type = "collector/loadavg", .name = "loadavg", .version = "1.0",
            .summary = "load average", IOPS_METRICS(metrics), .ops = &ops);
