#include "oar/request.h"

#include "common/batch.h"
#include "common/command.h"

#include <string.h>

#define DIRECTIVE "#OAR"

/* `oarsub -S` takes no path with a space, so its reading of a script is repeated here: all lines
 * count, provided that the first is a comment. */
static void add_directives(GPtrArray *words, const char *script)
{
    g_autofree char *text = g_strdup(script && *script == '#' ? script : "");

    for (char *cursor = text, *line; (line = iops_next_line(&cursor));)
        if (g_str_has_prefix(line, DIRECTIVE) && g_ascii_isspace(line[strlen(DIRECTIVE)]))
            command_add_option(words, line + strlen(DIRECTIVE));
}

/* The value that the last of these two options has, or NULL. */
static const char *last_value(const GPtrArray *words, const char *letter, const char *name)
{
    const char *value = NULL;

    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];

        if ((strcmp(word, letter) == 0 || strcmp(word, name) == 0) && i + 1 < words->len)
            value = words->pdata[i + 1];
        else if (g_str_has_prefix(word, name) && word[strlen(name)] == '=')
            value = word + strlen(name) + 1;
        else if (g_str_has_prefix(word, letter))
            value = word + strlen(letter);
    }
    return value;
}

/* OAR pastes it into code on the node. If that breaks, it takes the node out of service. */
static bool is_harmless(const struct iops_host *host, const char *directory)
{
    if (!directory || !strpbrk(directory, "'\\\n"))
        return true;
    host->fail(host,
               "OAR would take a node out of service for the apostrophe, backslash or line break "
               "in %s; use a folder without one",
               directory);
    return false;
}

static bool is_followable(const struct iops_host *host, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        if (command_matches("^(--array|--interactive|--connect|-[ICS]$|--scanscript|--resubmit)",
                            words->pdata[i])) {
            batch_refuse(host, words->pdata[i]);
            return false;
        }
    return true;
}

/* One argument, for the user's shell. The file is not copied, so the node may not see it. */
static char *command_line(const struct iops_submission *job, const char *file, const char *redirect)
{
    g_autofree char *code =
        g_strconcat(redirect, "test -r \"$0\" && exec /bin/bash -p \"$0\"; exec \"$@\"", NULL);
    g_autofree char *quoted_code = g_shell_quote(code), *quoted_file = g_shell_quote(file);
    GString *line = g_string_new(NULL);

    g_string_printf(line, "exec /bin/sh -c %s %s", quoted_code, quoted_file);
    for (const char *const *word = job->bare_argv; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);

        g_string_append_printf(line, " %s", quoted);
    }
    return g_string_free(line, FALSE);
}

/* OAR takes few characters in the names of output files. For others the job redirects its own. */
static char *add_output(GPtrArray *words, const struct iops_submission *job)
{
    if (!job->stdout_path)
        return g_strdup("");
    bool plain = !command_matches("[^A-Za-z0-9 _./-]", job->stdout_path) &&
                 !command_matches("[^A-Za-z0-9 _./-]", job->stderr_path);
    g_autofree char *out = g_shell_quote(job->stdout_path), *err = g_shell_quote(job->stderr_path);
    command_add(words, "--stdout=%s", plain ? job->stdout_path : "/dev/null");
    command_add(words, "--stderr=%s", plain ? job->stderr_path : "/dev/null");
    return plain ? g_strdup("") : g_strdup_printf("exec >>%s 2>>%s; ", out, err);
}

GPtrArray *request_new(const struct iops_host *host, const struct iops_submission *job)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    add_directives(words, job->script);
    command_add_user_options(host, words);
    const char *elsewhere = last_value(words, "-d", "--directory");
    if (!is_followable(host, words) || !is_harmless(host, job->directory) ||
        !is_harmless(host, elsewhere))
        return NULL;
    g_autofree char *file = batch_write(host, job, "", "");
    if (!file)
        return NULL;
    g_autofree char *redirect = add_output(words, job);
    GPtrArray *command = command_new(host, "oarsub");
    command_add_all(command, command_words(words), words->len);
    g_ptr_array_add(command, command_line(job, file, redirect));
    return command;
}
