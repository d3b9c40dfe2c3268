/* A complete external sensor: a log with lines of "EPOCH NODE WATTS", as a rack's PDU may write.
 *
 *     cc $(pkg-config --cflags --libs iops) -o pdulog.so pdulog.c
 *     iops --plugin-dir=. run --set ext_sensors.type=pdulog --set ext_sensors.log=pdu.log -- ./app
 */
#include <iops/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct iops_option options[] = {
    {.name = "log", .type = IOPS_OPTION_PATH, .fallback = "/var/log/pdu.log", .help = "the log"}};
static const struct iops_column columns[] = {
    {.name = "power", .unit = "W", .combine = IOPS_COMBINE_SUM}};

static enum iops_status step_end(const struct iops_host *host, void *state,
                                 const struct iops_step *step)
{
    const char *path = host->option_string(host, "log");
    FILE *log = fopen(path, "r");
    double newest = 0;
    char line[512];

    (void)state;
    if (!log)
        return host->fail(host, "cannot read %s", path);
    /* iops makes pdulog_power_avg and pdulog_power_max of the series. */
    struct iops_series *series =
        host->series_declare(host, &(struct iops_series_spec){IOPS_COLUMNS(columns)});
    while (fgets(line, sizeof line, log) && strchr(line, '\n')) {
        char *rest;
        double time = newest = strtod(line, &rest);
        const char *node = iops_next_word(&rest);

        for (size_t i = 0; node && i < step->node_count; i++)
            if (time >= step->start && time <= step->end && strcmp(node, step->nodes[i]) == 0) {
                host->row_place(series, node, time);
                host->row_real(series, strtod(rest, NULL));
                host->row_end(series);
            }
    }
    fclose(log);
    return newest < step->end && !step->last_call ? IOPS_AGAIN : IOPS_OK;
}

static const struct iops_ext_sensors ops = {.size = sizeof ops, .step_end = step_end};

IOPS_PLUGIN(.type = "ext_sensors/pdulog", .name = "pdulog", .version = "1.0",
            .summary = "power from a PDU's log", IOPS_OPTIONS(options), .ops = &ops);
