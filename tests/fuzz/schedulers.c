/* What schedulers answer, and what scripts ask of them. */
#include "base/file.h"
#include "common/batch.h"
#include "job/script.h"
#include "oar/records.h"
#include "pbs/listing.h"
#include "slurm/hostlist.h"
#include "slurm/states.h"
#include "targets.h"

static void judge_listing(void *torque, const char *id, GHashTable *attributes)
{
    g_assert(id);
    listing_judge(attributes, torque, &(struct iops_job_report){0});
}

void fuzz_replies(char *text, size_t length, const char *scratch)
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GPtrArray) hosts = hostlist_expand(text);
    json_t *records = records_parse(text), *record;
    struct iops_job_report job = {0};
    const char *id;

    (void)length, (void)scratch;
    g_assert(!hosts || hosts->len <= HOSTLIST_LIMIT);
    json_object_foreach (records, id, record) {
        records_judge(record, &job);
        g_free(records_successor(record));
        g_free(records_wait_reason(record));
    }
    json_decref(records);
    listing_read(text, judge_listing, NULL);
    listing_read(text, judge_listing, text);
    g_assert(!states_read_squeue(copy, "^Bad", &job) || job.id);
    g_assert(!states_read_sacct(text, &job) || job.id);
}

static size_t no_options(const struct iops_host *host, const char *name)
{
    (void)host, (void)name;
    return 0;
}

void fuzz_directives(char *text, size_t length, const char *scratch)
{
    g_autofree char *header = batch_header(text), *path = g_build_filename(scratch, "job.sh", NULL);
    g_auto(GStrv) lines = g_strsplit(header, "\n", -1);

    /* A command in the header would run twice. */
    for (char **line = lines; *line; line++)
        g_assert(strchr("#", (*line)[strspn(*line, " \t")]));
    g_free(batch_options(&(struct iops_host){.option_count = no_options}, header, "#SBATCH"));
    file_replace(path, text, length, 0, NULL);
    g_auto(GStrv) command = script_command(path, (const char *const[]){NULL}, NULL);
    if (command)
        g_free(script_bash_source((const char *const *)command, scratch));
}
