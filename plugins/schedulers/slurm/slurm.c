/* The SLURM backend. A job's id is as `sbatch --parsable` prints it: NUMBER or NUMBER;CLUSTER. */
#include "common/batch.h"
#include "common/command.h"
#include "slurm/states.h"
#include "slurm/step.h"

#include <string.h>
#include <unistd.h>

#define TEMPORARY_ERRORS "timed out|Unable to contact|Zero Bytes|temporarily|MaxSubmit|GrpSubmit"
#define CLUSTERS_OPTION " (?:-M|--clusters?)[= ]*([\\w,.-]+)"

enum { IDS_PER_SACCT = 5000 };

static const struct iops_option options[] = {
    COMMAND_COMMON_OPTIONS,
    COMMAND_OPTION("sbatch", "submits"),
    COMMAND_OPTION("squeue", "lists jobs"),
    COMMAND_OPTION("sacct", "knows jobs that squeue has forgotten"),
    COMMAND_OPTION("scancel", "cancels"),
    COMMAND_OPTION("srun", "reaches the job's other nodes"),
    {.name = "never_runs",
     .fallback = "^(Partition(TimeLimit|NodeLimit)|DependencyNeverSatisfied|BadConstraints|"
                 "Invalid(Account|QOS)|(QOS|Assoc)Max\\w+PerJob(Limit)?)$",
     .help = "a pattern for the pending reasons of a job that is to be given up"},
};

struct slurm {
    char **query_environment, **submit_environment;
    char *clusters; /* where jobs are sent, if not to the local cluster */
    bool no_accounting;
};

static enum iops_status slurm_open(const struct iops_host *host, void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) never_runs =
        g_regex_new(host->option_string(host, "never_runs"), G_REGEX_RAW, 0, &error);

    if (!never_runs)
        return host->fail(host, "scheduler.never_runs: %s", error->message);
    if (command_require(host, "sbatch") != IOPS_OK || command_require(host, "squeue") != IOPS_OK)
        return IOPS_UNAVAILABLE;
    struct slurm *self = *state = g_new0(struct slurm, 1);
    g_autofree char *given = batch_options(host, "", "#SBATCH");
    /* These filter even what is asked for by id. */
    self->query_environment = command_environment_without("^(SQUEUE|SACCT|SCANCEL)_");
    /* Sites set other SBATCH_ variables on purpose. An enclosing job's would break srun. */
    self->submit_environment = command_environment_without(
        g_getenv("SLURM_JOB_ID") ? "^(SBATCH_(WAIT|ARRAY_INX)$|" STEP_JOB_VARIABLES ")"
                                 : "^SBATCH_(WAIT|ARRAY_INX)$");
    self->clusters = command_extract(CLUSTERS_OPTION, given);
    return IOPS_OK;
}

static void slurm_close(void *state)
{
    struct slurm *self = state;

    g_strfreev(self->query_environment);
    g_strfreev(self->submit_environment);
    g_free(self->clusters);
    g_free(self);
}

/* % starts a pattern, unless the path has a backslash, which turns patterns off and is dropped. */
static void add_path(GPtrArray *command, const char *option, const char *path)
{
    const char *special = strchr(path, '\\') ? "\\" : "%", twice[] = {*special, *special, '\0'};
    g_auto(GStrv) parts = g_strsplit(path, special, -1);
    g_autofree char *literal = g_strjoinv(twice, parts);

    command_add(command, "%s=%s", option, literal);
}

static enum iops_status slurm_submit(const struct iops_host *host, void *state,
                                     const struct iops_submission *job)
{
    struct slurm *self = state;
    g_autofree char *header = batch_header(job->script);
    g_autofree char *given = batch_options(host, header, "#SBATCH");
    g_autofree char *refused =
        command_extract("\\s(--array|--wait(?=\\s)|-W(?=\\s)|-a(?= *\\d))", given);

    if (refused)
        return batch_refuse(host, refused);
    g_autofree char *file = batch_write(host, job, header, "");
    if (!file)
        return IOPS_ERROR;
    if (!self->clusters)
        self->clusters = command_extract(CLUSTERS_OPTION, given);
    g_autoptr(GPtrArray) command = command_new(host, "sbatch");
    command_add(command, "--parsable");
    /* It would obey such a line even inside one of the job's arguments. */
    if (!command_matches("^#(PBS|BSUB)", header))
        command_add(command, "--ignore-pbs");
    if (job->stdout_path) {
        add_path(command, "--output", job->stdout_path);
        add_path(command, "--error", job->stderr_path);
        command_add(command, "--open-mode=append");
    }
    command_add_user_options(host, command);
    command_add(command, "%s", file);
    const struct iops_command_result *result =
        command_run(host, command, job->directory, self->submit_environment);
    g_autofree char *id =
        command_extract("^(?:Submitted batch job )?(\\d+(?:;\\S+)?)$", result->out);
    if (!id)
        return command_fail(host, command, result, command_matches(TEMPORARY_ERRORS, result->err));
    command_log_warnings(host, result);
    batch_reply_id(host, id);
    return IOPS_OK;
}

static GPtrArray *query(const struct iops_host *host, const char *program, const char *cluster)
{
    GPtrArray *command = command_new(host, program);

    if (cluster && *cluster)
        command_add(command, "--clusters=%s", cluster);
    return command;
}

/* All the user's jobs: without --user the whole cluster's would be fetched, and with --jobs one
 * unknown id would look like a failure. NULL if there is no news. */
static char *list_jobs(const struct iops_host *host, const struct slurm *self, const char *cluster,
                       const char *format)
{
    static const char *const everything[] = {"--noheader", "--all", "--states=all"};
    g_autoptr(GPtrArray) command = query(host, "squeue", cluster);

    command_add_all(command, everything, IOPS_COUNT(everything));
    command_add(command, "--user=%u", getuid());
    command_add(command, "--Format=%s", format);
    const struct iops_command_result *result =
        command_run(host, command, NULL, self->query_environment);
    if (result->exit_code == 0)
        return g_strdup(result->out);
    command_fail(host, command, result, true);
    return NULL;
}

static enum iops_status slurm_find(const struct iops_host *host, void *state, const char *token)
{
    struct slurm *self = state;
    g_autofree char *mark = batch_mark(token), *cluster = NULL;
    g_autofree char *listing = list_jobs(host, self, self->clusters, "JobID:|,Command:");

    if (!listing)
        return IOPS_UNAVAILABLE;
    for (char *cursor = listing, *line; (line = iops_next_line(&cursor));) {
        if (g_str_has_prefix(line, "CLUSTER: ")) {
            g_free(cluster);
            cluster = g_strconcat(";", line + strlen("CLUSTER: "), NULL);
        } else if (strstr(line, mark)) {
            g_autofree char *id = g_strdup_printf("%.*s%s", (int)strspn(line, G_CSET_DIGITS), line,
                                                  cluster ? cluster : "");

            batch_reply_id(host, id);
            break;
        }
    }
    return IOPS_OK;
}

/* Maps each cluster's name, "" for the local one, to a table from job numbers to whole ids. */
static GHashTable *by_cluster(const char *const *ids, size_t count)
{
    GHashTable *clusters =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);

    for (size_t i = 0; i < count; i++) {
        size_t digits = strcspn(ids[i], ";");
        const char *cluster = ids[i] + digits + (ids[i][digits] == ';');

        if (!g_hash_table_contains(clusters, cluster))
            g_hash_table_insert(clusters, (char *)cluster,
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        g_hash_table_insert(g_hash_table_lookup(clusters, cluster), g_strndup(ids[i], digits),
                            (char *)ids[i]);
    }
    return clusters;
}

static void reply_if_asked(const struct iops_host *host, GHashTable *asked,
                           struct iops_job_report *job)
{
    const char *number = job->id;

    if ((job->id = g_hash_table_lookup(asked, number)))
        host->reply_job(host, job);
    g_hash_table_remove(asked, number);
}

/* The jobs are over whatever this says, so its failure only costs the scheduler's verdict. */
static void ask_accounting(const struct iops_host *host, struct slurm *self, const char *cluster,
                           GHashTable *asked)
{
    static const char *const plain[] = {"--noheader", "--parsable2", "--allocations",
                                        "--format=" STATES_SACCT_FORMAT};
    g_autofree char **keys = (char **)g_hash_table_get_keys_as_array(asked, NULL);
    g_auto(GStrv) numbers = g_strdupv(keys);
    struct iops_job_report job;

    for (char **next = numbers; *next && !self->no_accounting;) {
        g_autoptr(GPtrArray) command = query(host, "sacct", cluster);
        g_autoptr(GString) list = g_string_new(NULL);

        for (int i = 0; *next && i < IDS_PER_SACCT; i++)
            g_string_append_printf(list, ",%s", *next++);
        command_add_all(command, plain, IOPS_COUNT(plain));
        command_add(command, "--jobs=%s", list->str + 1);
        const struct iops_command_result *result =
            command_run(host, command, NULL, self->query_environment);
        g_autofree char *listing = g_strdup(result->out);
        self->no_accounting = result->exit_code == 127 || strstr(result->err, "is disabled");
        for (char *cursor = listing, *line; (line = iops_next_line(&cursor));)
            if (states_read_sacct(line, &job))
                reply_if_asked(host, asked, &job);
    }
}

static enum iops_status slurm_poll(const struct iops_host *host, void *state,
                                   const char *const *ids, size_t count)
{
    g_autoptr(GHashTable) clusters = by_cluster(ids, count);
    const char *never_runs = host->option_string(host, "never_runs");
    GHashTableIter each;
    void *cluster, *asked;
    struct iops_job_report job;

    for (g_hash_table_iter_init(&each, clusters);
         g_hash_table_iter_next(&each, &cluster, &asked);) {
        g_autofree char *listing = list_jobs(host, state, cluster, STATES_SQUEUE_FORMAT);

        if (!listing)
            return IOPS_UNAVAILABLE;
        for (char *cursor = listing, *line; (line = iops_next_line(&cursor));)
            if (states_read_squeue(line, never_runs, &job))
                reply_if_asked(host, asked, &job);
        ask_accounting(host, state, cluster, asked);
    }
    return IOPS_OK;
}

static enum iops_status slurm_cancel(const struct iops_host *host, void *state,
                                     const char *const *ids, size_t count)
{
    const struct slurm *self = state;
    g_autoptr(GHashTable) clusters = by_cluster(ids, count);
    GHashTableIter each;
    void *cluster, *asked;

    for (g_hash_table_iter_init(&each, clusters);
         g_hash_table_iter_next(&each, &cluster, &asked);) {
        g_autoptr(GPtrArray) command = query(host, "scancel", cluster);
        guint length;
        g_autofree const char **numbers =
            (const char **)g_hash_table_get_keys_as_array(asked, &length);

        command_add_all(command, numbers, length);
        const struct iops_command_result *result =
            command_run(host, command, NULL, self->query_environment);
        if (result->exit_code != 0)
            return command_fail(host, command, result, true);
    }
    return IOPS_OK;
}

static const struct iops_scheduler ops = {.size = sizeof ops,
                                          .open = slurm_open,
                                          .close = slurm_close,
                                          .submit = slurm_submit,
                                          .find = slurm_find,
                                          .poll = slurm_poll,
                                          .cancel = slurm_cancel,
                                          .job_variable = "SLURM_JOB_ID",
                                          .precedence = 10,
                                          .nodes = step_nodes,
                                          .launch = step_launch,
                                          .option_variables = "SBATCH_"};

IOPS_PLUGIN(.type = "scheduler/slurm", .name = "slurm", .version = "1.0",
            .summary = "submits to SLURM, and reaches a job's nodes with srun",
            IOPS_OPTIONS(options), .ops = &ops);
