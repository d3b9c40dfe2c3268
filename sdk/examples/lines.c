/* A complete reporter: each job's whole record on a line of its own.
 *
 *     cc $(pkg-config --cflags --libs iops) -o lines.so lines.c
 *     iops --plugin-dir=. export --format=lines
 */
#include <iops/plugin.h>
#include <stdio.h>

static enum iops_status lines_job(const struct iops_host *host, void *state, const char *job)
{
    FILE *out = fopen(host->info(host, "output"), "a");

    (void)state;
    if (!out || (fprintf(out, "%s\n", job) < 0) | (fclose(out) != 0))
        return host->fail(host, "cannot write %s", host->info(host, "output"));
    return IOPS_OK;
}

static const struct iops_reporter ops = {
    .size = sizeof ops, .file_name = "jobs.jsonl", .job = lines_job};

IOPS_PLUGIN(.type = "reporter/lines", .name = "lines", .version = "1.0",
            .summary = "each job's record as a line of JSON", .ops = &ops);
