/* A sensor that logs its calls, and misbehaves on request. */
#include <iops/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct iops_option options[] = {{.name = "log", .type = IOPS_OPTION_PATH},
                                             {.name = "fault", .fallback = "none"}};
static const struct iops_metric metrics[] = {{.name = "seconds", .unit = "s"}};

static enum iops_status note(const struct iops_host *host, const char *call, const char *node)
{
    FILE *log = fopen(host->option_string(host, "log"), "a");

    if (!log)
        return host->fail(host, "no log");
    fprintf(log, "%s %s\n", call, node);
    fclose(log);
    return IOPS_OK;
}

static enum iops_status read_conf(const struct iops_host *host, void **state)
{
    *state = (void *)host;
    return note(host, "read_conf", "-");
}

static void free_conf(void *host)
{
    note(host, "free_conf", "-");
}

static enum iops_status update(const struct iops_host *host, void *state, const char *const *nodes,
                               size_t count)
{
    (void)state;
    return note(host, "update", nodes[count - 1]);
}

static enum iops_status step_start(const struct iops_host *host, void *state,
                                   const struct iops_step *step)
{
    (void)state;
    return note(host, "step_start", step->nodes[0]);
}

static enum iops_status step_end(const struct iops_host *host, void *state,
                                 const struct iops_step *step)
{
    const char *fault = host->option_string(host, "fault");

    (void)state;
    if (strcmp(fault, "crash") == 0 && strstr(host->info(host, "folder"), "repetition_001"))
        raise(SIGKILL);
    while (strcmp(fault, "hang") == 0)
        pause();
    if (strcmp(fault, "late") == 0 && !step->last_call)
        return IOPS_AGAIN;
    host->metric(host, "seconds", step->end - step->start);
    return note(host, "step_end", step->hosts[0]);
}

static const struct iops_ext_sensors ops = {.size = sizeof ops,
                                            .read_conf = read_conf,
                                            .free_conf = free_conf,
                                            .update_component_data = update,
                                            .step_start = step_start,
                                            .step_end = step_end};

IOPS_PLUGIN(.type = "ext_sensors/sensor", .name = "sensor", .version = "1", IOPS_OPTIONS(options),
            IOPS_METRICS(metrics), .ops = &ops);
