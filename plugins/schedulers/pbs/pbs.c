/* The backend for OpenPBS, PBS Professional and Torque. */
#include "common/batch.h"
#include "common/command.h"
#include "common/nodes.h"
#include "pbs/listing.h"

#include <string.h>

/* The scheduler's error numbers modulo 256, as its commands exit with them. */
enum { JOB_FINISHED = 35, JOB_UNKNOWN = 153, BAD_STATE = 168, BAD_STATE_TORQUE = 170 };

static const struct iops_option options[] = {
    COMMAND_COMMON_OPTIONS,
    {.name = "flavor",
     .fallback = "auto",
     .choices = "auto|pbs|torque",
     .help = "pbs is OpenPBS or PBS Professional; auto asks qstat"},
    COMMAND_OPTION("qsub", "submits"),
    COMMAND_OPTION("qstat", "describes jobs"),
    COMMAND_OPTION("qselect", "lists the user's jobs"),
    COMMAND_OPTION("qdel", "cancels"),
    COMMAND_OPTION("pbs_tmrsh", "reaches the job's other nodes"),
    COMMAND_OPTION("pbsdsh", "does so under Torque"),
    {.name = "remote_shell",
     .type = IOPS_OPTION_STRINGS,
     .help = "a command such as ssh to use instead, which also brings node-local traces home"},
};

struct pbs {
    bool torque, no_history;
    /* Without history a job vanishes once it has exited, so what was seen just before is kept. */
    GHashTable *last_words; /* id -> struct iops_job_report, without its texts */
};

struct inquiry {
    const struct iops_host *host;
    struct pbs *pbs;
    GHashTable *unanswered;
    const char *mark;
};

static bool is_torque(const struct iops_host *host)
{
    const char *flavor = host->option_string(host, "flavor");
    g_autoptr(GPtrArray) command = command_new(host, "qstat");

    if (strcmp(flavor, "auto") != 0)
        return strcmp(flavor, "torque") == 0;
    command_add(command, "--version");
    const struct iops_command_result *result = command_run(host, command, NULL, NULL);
    return command_matches("^[Vv]ersion:", result->err) ||
           command_matches("^[Vv]ersion:", result->out);
}

static enum iops_status pbs_open(const struct iops_host *host, void **state)
{
    if (command_require(host, "qsub") != IOPS_OK || command_require(host, "qstat") != IOPS_OK)
        return IOPS_UNAVAILABLE;
    struct pbs *self = *state = g_new0(struct pbs, 1);
    self->torque = is_torque(host);
    self->last_words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return IOPS_OK;
}

static void pbs_close(void *state)
{
    g_hash_table_unref(((struct pbs *)state)->last_words);
    g_free(state);
}

static enum iops_status pbs_submit(const struct iops_host *host, void *state,
                                   const struct iops_submission *job)
{
    g_autofree char *header = batch_header(job->script);
    g_autofree char *given = batch_options(host, header, "#PBS");
    g_autofree char *refused =
        command_extract("\\s(-[Jt](?= *\\d)|-I(?=\\s)|-W *block=[Tt]\\w*)", given);
    g_autofree char *directory = g_shell_quote(job->directory);
    g_autofree char *prologue = g_strdup_printf("cd %s || exit 126\n", directory);

    if (refused)
        return batch_refuse(host, refused);
    g_autofree char *file = batch_write(host, job, header, prologue);
    if (!file)
        return IOPS_ERROR;
    g_autoptr(GPtrArray) command = command_new(host, "qsub");
    /* Otherwise qsub leaves a daemon of its own behind. */
    if (!((struct pbs *)state)->torque)
        command_add(command, "-f");
    if (job->stdout_path)
        command_add_all(command,
                        (const char *const[]){"-o", job->stdout_path, "-e", job->stderr_path}, 4);
    command_add_user_options(host, command);
    command_add(command, "%s", file);
    const struct iops_command_result *result = command_run(host, command, job->directory, NULL);
    g_autofree char *id = command_extract("^(\\d+(?:\\.\\S+)?)\\s*$", result->out);
    if (!id)
        return command_fail(host, command, result,
                            command_matches("(?i)cannot connect|end of file|timed? ?out|"
                                            "would exceed|maximum number of jobs",
                                            result->err));
    command_log_warnings(host, result);
    batch_reply_id(host, id);
    return IOPS_OK;
}

static enum iops_status read_jobs(struct inquiry *inquiry, const char *const *ids, size_t count,
                                  listing_reader *reader)
{
    const struct iops_host *host = inquiry->host;
    struct pbs *self = inquiry->pbs;
    g_autoptr(GPtrArray) command = command_new(host, "qstat");
    bool history = !self->torque && !self->no_history;

    if (history)
        command_add(command, "-x");
    command_add(command, "-f");
    /* Whole lines, and one request for all ids. */
    if (!self->torque)
        command_add_all(command, (const char *const[]){"-w", "-E"}, 2);
    command_add_all(command, ids, count);
    const struct iops_command_result *result = command_run(host, command, NULL, NULL);
    /* It then lists no job at all, and exits 0. */
    if (history && strstr(result->err, "not configured to maintain job history")) {
        self->no_history = true;
        return read_jobs(inquiry, ids, count, reader);
    }
    if (result->exit_code != 0 && result->exit_code != JOB_FINISHED &&
        result->exit_code != JOB_UNKNOWN)
        return command_fail(host, command, result, true);
    listing_read(result->out, reader, inquiry);
    return IOPS_OK;
}

static void match_job(void *data, const char *id, GHashTable *attributes)
{
    const struct inquiry *inquiry = data;
    const char *arguments =
        g_hash_table_lookup(attributes, inquiry->pbs->torque ? "submit_args" : "submit_arguments");

    if (arguments && strstr(arguments, inquiry->mark))
        batch_reply_id(inquiry->host, id);
}

static enum iops_status pbs_find(const struct iops_host *host, void *state, const char *token)
{
    g_autoptr(GPtrArray) command = command_new(host, "qselect"), ids = g_ptr_array_new();
    g_autofree char *mark = batch_mark(token);

    command_add_all(command, (const char *const[]){"-u", g_get_user_name()}, 2);
    const struct iops_command_result *result = command_run(host, command, NULL, NULL);
    if (result->exit_code != 0)
        return command_fail(host, command, result, true);
    g_autofree char *listing = g_strdup(result->out);
    for (char *cursor = listing, *line; (line = iops_next_line(&cursor));)
        if (g_ascii_isdigit(*line))
            g_ptr_array_add(ids, g_strstrip(line));
    if (ids->len == 0)
        return IOPS_OK;
    return read_jobs(&(struct inquiry){.host = host, .pbs = state, .mark = mark},
                     (const char *const *)ids->pdata, ids->len, match_job);
}

static char *number_of(const char *id)
{
    return g_strndup(id, strcspn(id, "."));
}

/* qstat can name the server otherwise than qsub did, so jobs are matched by number. */
static void report_job(void *data, const char *listed_id, GHashTable *attributes)
{
    const struct inquiry *inquiry = data;
    g_autofree char *number = number_of(listed_id);
    const char *id = g_hash_table_lookup(inquiry->unanswered, number);
    struct iops_job_report job;

    if (!id)
        return;
    g_hash_table_remove(inquiry->pbs->last_words, id);
    if (!listing_judge(attributes, inquiry->pbs->torque, &job)) {
        struct iops_job_report *kept = g_new(struct iops_job_report, 1);

        *kept = job;
        kept->reason = NULL;
        g_hash_table_insert(inquiry->pbs->last_words, g_strdup(id), kept);
        job = (struct iops_job_report){
            .size = sizeof job, .state = IOPS_JOB_RUNNING, .restarts = job.restarts};
    }
    job.id = id;
    inquiry->host->reply_job(inquiry->host, &job);
    g_hash_table_remove(inquiry->unanswered, number);
}

static enum iops_status pbs_poll(const struct iops_host *host, void *state, const char *const *ids,
                                 size_t count)
{
    struct pbs *self = state;
    g_autoptr(GHashTable) unanswered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    void *id;

    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(unanswered, number_of(ids[i]), (char *)ids[i]);
    enum iops_status status =
        read_jobs(&(struct inquiry){host, self, unanswered, NULL}, ids, count, report_job);
    for (g_hash_table_iter_init(&each, unanswered); g_hash_table_iter_next(&each, NULL, &id);) {
        struct iops_job_report *kept = g_hash_table_lookup(self->last_words, id);

        if (kept) {
            kept->id = id;
            host->reply_job(host, kept);
        }
    }
    return status;
}

static enum iops_status pbs_cancel(const struct iops_host *host, void *state,
                                   const char *const *ids, size_t count)
{
    g_autoptr(GPtrArray) command = command_new(host, "qdel");

    command_add_all(command, ids, count);
    const struct iops_command_result *result = command_run(host, command, NULL, NULL);
    int code = result->exit_code;
    if (code == 0 || code == JOB_FINISHED || code == JOB_UNKNOWN ||
        code == (((struct pbs *)state)->torque ? BAD_STATE_TORQUE : BAD_STATE))
        return IOPS_OK;
    return command_fail(host, command, result, true);
}

static enum iops_status pbs_nodes(const struct iops_host *host)
{
    return nodes_from_file(host, "PBS_NODEFILE");
}

/* A job's PATH has PBS's programs only if a login script puts them there. */
static bool locate(GPtrArray *command)
{
    const char *given = g_getenv("PBS_CONF_FILE");
    g_autofree char *found = g_find_program_in_path(command->pdata[0]), *settings = NULL;

    if (!found && g_file_get_contents(given ? given : "/etc/pbs.conf", &settings, NULL, NULL)) {
        g_autofree char *prefix = command_extract("^PBS_EXEC=(\\S+)", settings);
        g_autofree char *path =
            g_build_filename(prefix ? prefix : "/", "bin", command->pdata[0], NULL);

        found = g_find_program_in_path(path);
    }
    if (!found)
        return false;
    g_free(command->pdata[0]);
    command->pdata[0] = g_steal_pointer(&found);
    return true;
}

static enum iops_status pbs_launch(const struct iops_host *host, const char *const *nodes,
                                   size_t count)
{
    g_autoptr(GPtrArray) shell = command_new(host, "remote_shell");
    g_autoptr(GPtrArray) tmrsh = command_new(host, "pbs_tmrsh"), dsh = command_new(host, "pbsdsh");

    command_add(dsh, "-h");
    if (host->option_count(host, "remote_shell") > 0)
        nodes_launch_each(host, shell, nodes, count, IOPS_LAUNCHER_SHELL);
    else if (strcmp(host->option_string(host, "flavor"), "torque") != 0 && locate(tmrsh))
        nodes_launch_each(host, tmrsh, nodes, count, IOPS_LAUNCHER_NO_STREAMS);
    else if (locate(dsh))
        nodes_launch_each(host, dsh, nodes, count, IOPS_LAUNCHER_NO_STREAMS);
    else
        return host->fail(host, "neither pbs_tmrsh nor pbsdsh is found; set "
                                "scheduler.pbs.pbs_tmrsh or remote_shell");
    return IOPS_OK;
}

static const struct iops_scheduler ops = {.size = sizeof ops,
                                          .open = pbs_open,
                                          .close = pbs_close,
                                          .submit = pbs_submit,
                                          .find = pbs_find,
                                          .poll = pbs_poll,
                                          .cancel = pbs_cancel,
                                          .job_variable = "PBS_JOBID",
                                          .precedence = 30,
                                          .nodes = pbs_nodes,
                                          .launch = pbs_launch};

IOPS_PLUGIN(.type = "scheduler/pbs", .name = "pbs", .version = "1.0",
            .summary = "submits to OpenPBS, PBS Professional or Torque", IOPS_OPTIONS(options),
            .ops = &ops);
