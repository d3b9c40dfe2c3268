/* Running a scheduler's programs, each of which a site can replace through an option of its
 * name. A command is a GPtrArray of its words. */
#ifndef PLUGINS_COMMON_COMMAND_H
#define PLUGINS_COMMON_COMMAND_H

#include <glib.h>
#include <iops/plugin.h>

#define COMMAND_OPTION(program, purpose)                                                           \
    {                                                                                              \
        .name = (program), .type = IOPS_OPTION_STRINGS, .fallback = (program),                     \
        .help = "the command that " purpose                                                        \
    }
#define COMMAND_COMMON_OPTIONS                                                                     \
    {.name = "options",                                                                            \
     .type = IOPS_OPTION_STRINGS,                                                                  \
     .help = "options for each submission, which win over the script's directives"},               \
    {                                                                                              \
        .name = "command_timeout", .type = IOPS_OPTION_REAL, .fallback = "60", .min = 0.1,         \
        .max = 1e6, .help = "seconds that any of these commands may take"                          \
    }

GPtrArray *command_new(const struct iops_host *host, const char *program);
void command_add(GPtrArray *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
void command_add_all(GPtrArray *command, const char *const *words, size_t count);
/* Add "--name=any text" as one word, and "-n any text" as two. */
void command_add_option(GPtrArray *command, const char *text);
/* The same for each item of the `options` setting. */
void command_add_user_options(const struct iops_host *host, GPtrArray *command);
/* The words, ending with NULL. Valid until the next addition. */
const char *const *command_words(GPtrArray *command);

/* IOPS_UNAVAILABLE, with the remedy, unless the program is there. */
enum iops_status command_require(const struct iops_host *host, const char *program);
/* directory and environment may be NULL. */
const struct iops_command_result *command_run(const struct iops_host *host, GPtrArray *command,
                                              const char *directory, char **environment);
/* Report what went wrong, as a failure or as something that may pass. */
enum iops_status command_fail(const struct iops_host *host, const GPtrArray *command,
                              const struct iops_command_result *result, bool may_pass);
/* Pass on what a command that worked wrote to stderr. */
void command_log_warnings(const struct iops_host *host, const struct iops_command_result *result);

/* This process's environment without the variables whose names match. */
char **command_environment_without(const char *name_pattern);
bool command_matches(const char *pattern, const char *text);
/* The first group of the first match, or NULL. The caller frees it. */
char *command_extract(const char *pattern, const char *text);

#endif
