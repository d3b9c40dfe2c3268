/* A complete scheduler backend, for a site's own queue with these commands:
 *
 *     siteq submit TOKEN OUT ERR COMMAND...   prints the job's id
 *     siteq find TOKEN                        prints the id, if there is such a job
 *     siteq list                              prints "ID queued", "ID running" or "ID done CODE"
 *     siteq cancel ID...
 *     siteq on NODE COMMAND...                in a job, which has SITEQ_NODES="node node..."
 *
 *     cc $(pkg-config --cflags --libs iops) -o siteq.so siteq.c
 *     iops --plugin-dir=. run --scheduler=siteq job.sh
 */
#define _POSIX_C_SOURCE 200809L
#include <iops/plugin.h>
#include <stdlib.h>
#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define REPORT(...) (&(struct iops_job_report){.size = sizeof(struct iops_job_report), __VA_ARGS__})

static const struct iops_option options[] = {
    {.name = "program", .fallback = "siteq", .help = "the queue's command"}};

/* Run siteq with words and then count more, and report the job on each line that it prints. */
static enum iops_status ask(const struct iops_host *host, const char *directory,
                            const char *const *words, const char *const *more, size_t count)
{
    const size_t most_words = 8;
    const char **argv = calloc(most_words + count, sizeof *argv), **next = argv;

    if (!argv)
        return host->fail(host, "out of memory");
    for (*next++ = host->option_string(host, "program"); *words;)
        *next++ = *words++;
    for (size_t i = 0; i < count; i++)
        *next++ = more[i];
    const struct iops_command_result *result =
        host->run(host, &(struct iops_command){.size = sizeof(struct iops_command),
                                               .argv = argv,
                                               .timeout = 60,
                                               .directory = directory});
    free(argv);
    char *text = result->exit_code == 0 ? strdup(result->out) : NULL;
    if (!text)
        return host->unavailable(host, "siteq did not answer: %s", result->err);
    for (char *cursor = text, *line; (line = iops_next_line(&cursor));) {
        const char *id = iops_next_word(&line), *state = iops_next_word(&line);
        uint64_t code = 0;

        if (state && strcmp(state, "done") == 0 && iops_next_u64(&line, &code))
            host->reply_job(host, REPORT(.id = id, .state = IOPS_JOB_ENDED, .has_exit_status = true,
                                         .exit_code = (int)code));
        else if (state && strcmp(state, "queued") != 0)
            host->reply_job(host, REPORT(.id = id, .state = IOPS_JOB_RUNNING));
        else if (id)
            host->reply_job(host, REPORT(.id = id, .state = IOPS_JOB_PENDING));
    }
    free(text);
    return IOPS_OK;
}

static enum iops_status siteq_submit(const struct iops_host *host, void *state,
                                     const struct iops_submission *job)
{
    (void)state;
    return ask(host, job->directory,
               WORDS("submit", job->token, job->stdout_path ? job->stdout_path : "siteq.out",
                     job->stderr_path ? job->stderr_path : "siteq.err"),
               WORDS("/bin/sh", "-c", job->body), 3);
}

static enum iops_status siteq_find(const struct iops_host *host, void *state, const char *token)
{
    (void)state;
    return ask(host, NULL, WORDS("find", token), NULL, 0);
}

/* The host ignores the jobs that it did not ask about. */
static enum iops_status siteq_poll(const struct iops_host *host, void *state,
                                   const char *const *ids, size_t count)
{
    (void)state, (void)ids, (void)count;
    return ask(host, NULL, WORDS("list"), NULL, 0);
}

static enum iops_status siteq_cancel(const struct iops_host *host, void *state,
                                     const char *const *ids, size_t count)
{
    (void)state;
    return ask(host, NULL, WORDS("cancel"), ids, count);
}

/* The script runs on the first node. */
static enum iops_status siteq_nodes(const struct iops_host *host)
{
    const char *given = getenv("SITEQ_NODES");
    char *list = strdup(given ? given : ""), *cursor = list;

    if (!list)
        return host->fail(host, "out of memory");
    for (const char *name = iops_next_word(&cursor), *first = name; name;
         name = iops_next_word(&cursor))
        host->reply_node(host, name, name == first);
    free(list);
    return IOPS_OK;
}

static enum iops_status siteq_launch(const struct iops_host *host, const char *const *nodes,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        host->reply_launcher(
            host, &(struct iops_launcher){
                      .size = sizeof(struct iops_launcher),
                      .argv = WORDS(host->option_string(host, "program"), "on", nodes[i]),
                      .nodes = &nodes[i],
                      .node_count = 1});
    return IOPS_OK;
}

static const struct iops_scheduler ops = {.size = sizeof ops,
                                          .submit = siteq_submit,
                                          .find = siteq_find,
                                          .poll = siteq_poll,
                                          .cancel = siteq_cancel,
                                          .job_variable = "SITEQ_NODES",
                                          .nodes = siteq_nodes,
                                          .launch = siteq_launch};

IOPS_PLUGIN(.type = "scheduler/siteq", .name = "siteq", .version = "1.0",
            .summary = "an example of a site's own queue", IOPS_OPTIONS(options), .ops = &ops);
