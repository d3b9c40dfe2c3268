#include "job/environment.h"

#include "base/install.h"
#include "job/script.h"
#include "plugin/snapshot.h"

#include <string.h>
#include <unistd.h>

static void set(char ***environment, const char *name, const char *value)
{
    if (value && *name && !strchr(name, '='))
        *environment = g_environ_setenv(*environment, name, value, TRUE);
}

static void set_from(char ***environment, const char *name, const json_t *value)
{
    g_autofree char *text = json_scalar_dup(value);

    set(environment, name, text);
}

static void apply_change(char ***environment, const json_t *change)
{
    const char *name = json_get_text(change, "name");
    g_autofree char *value = json_get_bytes_dup(change, "value");

    if (!name || !value)
        return;
    const char *old =
        json_text_is(change, "how", "prepend") ? g_environ_getenv(*environment, name) : NULL;
    g_autofree char *joined = g_strconcat(value, old && *old ? ":" : NULL, old, NULL);
    set(environment, name, joined);
}

/* So that `iops at-exit` works in a script whose iops was called by its path. */
static void make_iops_reachable(char ***environment)
{
    const char *path = g_environ_getenv(*environment, "PATH");
    g_autofree char *found = g_find_program_in_path("iops");

    if (found || !path)
        return;
    g_autofree char *program = install_program();
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *longer = g_strconcat(path, ":", folder, NULL);
    if (!strchr(folder, ':'))
        set(environment, "PATH", longer);
}

/* "full", "exit" or NULL. */
static const char *hook_mode(const json_t *job, const char *directory)
{
    const char *setting = json_get_text(job, "shell_hook");
    bool wanted = false;

    JSON_EACH_ITEM (json_object_get(job, "probes"), probe)
        wanted |= json_get_bool(probe, "final_environment");
    if (!wanted || !setting || strcmp(setting, "off") == 0 || g_getenv("POSIXLY_CORRECT"))
        return NULL;
    /* Any other interpreter would pass BASH_ENV on to some unrelated bash. */
    g_auto(GStrv) argv = json_bytes_list_dup(json_object_get(job, "argv"));
    g_autofree char *source = script_bash_source((const char *const *)argv, directory);
    if (!source)
        return NULL;
    if (strcmp(setting, "auto") != 0)
        return setting;
    return g_regex_match_simple("\\b(trap|exec)\\b", source, G_REGEX_RAW, 0) ? "full" : "exit";
}

static void install_hook(char ***environment, const char *mode, const char *spool)
{
    g_autofree char *hook = install_data_file("hook.bash");
    g_autofree char *snapshot = snapshot_path(spool, SNAPSHOT_SHELL);

    if (access(hook, R_OK) != 0)
        return;
    set(environment, "IOPS_BASH_ENV", g_getenv("BASH_ENV"));
    set(environment, "IOPS_SNAPSHOT", snapshot);
    set(environment, "IOPS_HOOK_MODE", mode);
    set(environment, "IOPS_HOOK", hook);
    /* bash expands this value, so a path that holds $ or ` cannot stand in it directly. */
    set(environment, "BASH_ENV", "${IOPS_HOOK}");
}

char **environment_for_script(const json_t *job, const json_t *info, const json_t *changes)
{
    char **environment = g_get_environ();
    g_autofree char *spool = json_get_bytes_dup(info, "spool");
    g_autofree char *directory = json_get_bytes_dup(job, "directory");
    const char *mode = spool ? hook_mode(job, directory) : NULL;

    JSON_EACH_MEMBER (json_object_get(job, "variables"), name, value)
        set_from(&environment, name, value);
    set(&environment, "PWD", directory);
    set_from(&environment, "IOPS_ATTEMPT_ID", json_object_get(info, "attempt"));
    set_from(&environment, "IOPS_EXECUTION_DIR", json_object_get(info, "folder"));
    environment = g_environ_unsetenv(environment, ENVIRONMENT_SPOOL);
    set(&environment, ENVIRONMENT_SPOOL, spool);
    make_iops_reachable(&environment);
    JSON_EACH_ITEM (changes, change)
        apply_change(&environment, change);
    if (mode)
        install_hook(&environment, mode, spool);
    return environment;
}
