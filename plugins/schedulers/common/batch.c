#include "common/batch.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char *after_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

char *batch_header(const char *script)
{
    const char *start = script ? script : "";

    if (g_str_has_prefix(start, "#!"))
        start = after_line(start);
    const char *end = start;
    while (*end && strchr("#\n", end[strspn(end, " \t")]))
        end = after_line(end);
    return g_strndup(start, (size_t)(end - start));
}

char *batch_options(const struct iops_host *host, const char *header, const char *prefix)
{
    GString *options = g_string_new(NULL);

    for (const char *line = header; *line; line = after_line(line))
        if (g_str_has_prefix(line, prefix)) {
            const char *text = line + strlen(prefix);

            g_string_append_printf(options, " %.*s\n", (int)strcspn(text, "#\n"), text);
        }
    for (size_t i = 0; i < host->option_count(host, "options"); i++)
        g_string_append_printf(options, " %s\n", host->option_item(host, "options", i));
    return g_string_free(options, FALSE);
}

char *batch_mark(const char *token)
{
    return g_strconcat("/__iops_batch_", token, "/", NULL);
}

char *batch_write(const struct iops_host *host, const struct iops_submission *job,
                  const char *header, const char *prologue)
{
    const size_t name_limit = 100;
    g_autofree char *mark = batch_mark(job->token);
    g_autofree char *folder = g_strconcat(job->folder, mark, NULL);
    g_autofree char *name = g_strcanon(g_strndup(job->name ? job->name : "", name_limit),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+.", '_');
    g_autofree char *path = g_strconcat(folder, g_ascii_isalnum(*name) ? "" : "job", name, NULL);
    /* -p leaves BASH_ENV and exported functions for the user's script. */
    g_autofree char *text =
        g_strconcat("#!/bin/bash -p\n", header, "\n\n", prologue, job->body, NULL);
    g_autoptr(GError) error = NULL;

    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        host->fail(host, "cannot create %s: %s", folder, g_strerror(errno));
    else if (!g_file_set_contents(path, text, -1, &error))
        host->fail(host, "%s", error->message);
    else
        return g_steal_pointer(&path);
    return NULL;
}

void batch_reply_id(const struct iops_host *host, const char *id)
{
    host->reply_job(host,
                    &(struct iops_job_report){.size = sizeof(struct iops_job_report), .id = id});
}

enum iops_status batch_refuse(const struct iops_host *host, const char *option)
{
    return host->fail(host,
                      "iops cannot follow a job submitted with %s; remove that option and use "
                      "--repetitions, or submit the script yourself with `iops run` inside it",
                      option);
}
