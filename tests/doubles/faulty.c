/* A collector that goes wrong on request: FAULT is crash, hang, exit or fail, and FAULT_IN names
 * the operation. The macros below change what its descriptor claims. */
#include <iops/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME "faulty"
#endif
#ifndef ABI
#define ABI IOPS_ABI_MAJOR
#endif
#ifndef METRIC
#define METRIC "answer"
#endif

static const struct iops_column columns[] = {{.name = "step", .kind = IOPS_DELTA}};
static const struct iops_metric metrics[] = {{.name = METRIC, .flags = IOPS_METRIC_BARE_NAME}};
static const struct iops_option options[] = {
    {.name = "number", .type = IOPS_OPTION_INT, .fallback = "42"}};

static int is_set_to(const char *variable, const char *text)
{
    const char *value = getenv(variable);

    return value && strcmp(value, text) == 0;
}

static enum iops_status act(const struct iops_host *host, const char *operation)
{
    if (!is_set_to("FAULT_IN", operation))
        return IOPS_OK;
    printf("noise that must not reach the job's output\n");
    fflush(stdout);
    if (is_set_to("FAULT", "crash"))
        raise(SIGSEGV);
    if (is_set_to("FAULT", "exit"))
        _exit(0);
    while (is_set_to("FAULT", "hang"))
        pause();
    return host->fail(host, "it was told to fail");
}

static enum iops_status exit_action(const struct iops_host *host, void *data)
{
    (void)data;
    return act(host, "action");
}

static enum iops_status faulty_open(const struct iops_host *host, void **state)
{
    *state = host->series_declare(host, &(struct iops_series_spec){IOPS_COLUMNS(columns)});
    host->at_exit(host, "goodbye", exit_action, NULL);
    host->env_set(host, "FROM_COLLECTOR", "yes");
    return act(host, "open");
}

static enum iops_status faulty_start(const struct iops_host *host, void *state)
{
    (void)state;
    return act(host, "start");
}

static enum iops_status faulty_sample(const struct iops_host *host, void *state)
{
    static int samples;

    host->row_u64(state, 1);
    host->row_end(state);
    host->metric(host, METRIC, (double)host->option_int(host, "number"));
    return ++samples > 2 ? act(host, "sample") : IOPS_OK;
}

static enum iops_status faulty_summarize(const struct iops_host *host)
{
    return act(host, "summarize");
}

static const struct iops_collector ops = {.size = sizeof ops,
                                          .open = faulty_open,
                                          .start = faulty_start,
                                          .sample = faulty_sample,
                                          .summarize = faulty_summarize};

const struct iops_plugin iops_plugin = {.abi_major = ABI,
                                        .size = sizeof iops_plugin,
                                        .type = "collector/" NAME,
                                        .name = NAME,
                                        .version = "1",
                                        IOPS_OPTIONS(options),
                                        IOPS_METRICS(metrics),
                                        .ops = &ops};
