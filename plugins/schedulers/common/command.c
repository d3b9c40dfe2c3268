#include "common/command.h"

#include <string.h>

enum { QUOTED_BYTES = 600 };

GPtrArray *command_new(const struct iops_host *host, const char *program)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    size_t count = host->option_count(host, program);
    const char *first = count ? host->option_item(host, program, 0) : program;
    g_auto(GStrv) words = NULL;

    if (count <= 1 && !g_file_test(first, G_FILE_TEST_IS_REGULAR) &&
        g_shell_parse_argv(first, NULL, &words, NULL)) {
        command_add_all(command, (const char *const *)words, g_strv_length(words));
        return command;
    }
    command_add(command, "%s", first);
    for (size_t i = 1; i < count; i++)
        command_add(command, "%s", host->option_item(host, program, i));
    return command;
}

void command_add(GPtrArray *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void command_add_all(GPtrArray *command, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(command, g_strdup(words[i]));
}

void command_add_option(GPtrArray *command, const char *text)
{
    g_autofree char *option = g_strstrip(g_strdup(text));
    size_t name_length = strcspn(option, " \t=");

    if (*option == '-' && g_ascii_isspace(option[name_length])) {
        command_add(command, "%.*s", (int)name_length, option);
        command_add(command, "%s", g_strchug(option + name_length));
    } else if (*option) {
        command_add(command, "%s", option);
    }
}

void command_add_user_options(const struct iops_host *host, GPtrArray *command)
{
    for (size_t i = 0; i < host->option_count(host, "options"); i++)
        command_add_option(command, host->option_item(host, "options", i));
}

const char *const *command_words(GPtrArray *command)
{
    g_ptr_array_add(command, NULL);
    command->len--;
    return (const char *const *)command->pdata;
}

enum iops_status command_require(const struct iops_host *host, const char *program)
{
    g_autoptr(GPtrArray) command = command_new(host, program);
    g_autofree char *found = g_find_program_in_path(command->pdata[0]);

    if (found)
        return IOPS_OK;
    return host->unavailable(host, "%s is not found; put it on PATH, or set scheduler.%s",
                             (char *)command->pdata[0], program);
}

const struct iops_command_result *command_run(const struct iops_host *host, GPtrArray *command,
                                              const char *directory, char **environment)
{
    const size_t output_limit = 1 << 30;
    g_auto(GStrv) own = environment ? g_strdupv(environment) : g_get_environ();

    /* oarsub and qsub take the directory from there. */
    if (directory)
        own = g_environ_setenv(own, "PWD", directory, TRUE);
    return host->run(host,
                     &(struct iops_command){.size = sizeof(struct iops_command),
                                            .argv = command_words(command),
                                            .timeout = host->option_real(host, "command_timeout"),
                                            .output_limit = output_limit,
                                            .directory = directory,
                                            .environment = (const char *const *)own});
}

static char *one_line(const char *text)
{
    return g_strstrip(g_strdelimit(g_strndup(text, QUOTED_BYTES), "\r\n\t", ' '));
}

enum iops_status command_fail(const struct iops_host *host, const GPtrArray *command,
                              const struct iops_command_result *result, bool may_pass)
{
    const char *program = command->pdata[0];
    g_autofree char *said = one_line(result->err_length ? result->err : result->out);

    if (result->timed_out)
        return host->unavailable(host, "%s did not answer within %g s (command_timeout)", program,
                                 host->option_real(host, "command_timeout"));
    return (may_pass || result->signal ? host->unavailable : host->fail)(
        host, "%s %s %d%s%s", program,
        result->signal ? "was killed by signal" : "exited with status",
        result->signal ? result->signal : result->exit_code, *said ? ": " : "", said);
}

void command_log_warnings(const struct iops_host *host, const struct iops_command_result *result)
{
    g_autofree char *said = one_line(result->err);

    if (*said)
        host->log(host, "%s", said);
}

char **command_environment_without(const char *name_pattern)
{
    g_autoptr(GRegex) unwanted = g_regex_new(name_pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) names = g_listenv();
    char **environment = g_get_environ();

    for (char **name = names; *name; name++)
        if (g_regex_match(unwanted, *name, 0, NULL))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

bool command_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

char *command_extract(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
