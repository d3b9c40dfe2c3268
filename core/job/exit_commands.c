#include "job/exit_commands.h"

#include "base/error.h"
#include "base/invocation.h"
#include "base/process.h"
#include "base/proctree.h"
#include "base/text.h"
#include "job/budget.h"
#include "store/status.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static char *numbered_path(const char *spool, size_t number)
{
    return g_strdup_printf("%s/action.%zu", spool, number);
}

size_t exit_commands_count(const char *spool)
{
    size_t count = 0;

    for (; spool && count < EXIT_COMMAND_LIMIT; count++) {
        g_autofree char *path = numbered_path(spool, count);

        if (access(path, F_OK) != 0)
            break;
    }
    return count;
}

/* link gives each of several callers at once a number of its own, and a whole file. */
bool exit_commands_register(const char *spool, const char *const *argv, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s/draft.%d", spool, getpid());
    bool linked = false;

    if (!invocation_save(draft, argv, error))
        return false;
    errno = EEXIST;
    for (size_t number = 0; !linked && errno == EEXIST && number < EXIT_COMMAND_LIMIT; number++) {
        g_autofree char *path = numbered_path(spool, number);

        linked = link(draft, path) == 0;
    }
    if (!linked && errno == EEXIST)
        error_set(error, "a job can have at most %d exit actions", EXIT_COMMAND_LIMIT);
    else if (!linked)
        error_from_errno(error, "cannot register the action in %s", spool);
    unlink(draft);
    return linked;
}

static void add_outcome_variables(struct invocation *command, const json_t *status)
{
    int wait_status = status_get_exit(status);
    g_autofree char *code = g_strdup_printf(
        "%d", WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));

    command->environment = g_environ_setenv(command->environment, "IOPS_EXIT_CODE", code, TRUE);
    command->environment = g_environ_setenv(command->environment, "IOPS_STATUS",
                                            json_get_text(status, "status"), TRUE);
}

static json_t *run_one(struct invocation *command, double seconds, const json_t *status)
{
    g_autofree char *name = text_shell_join((const char *const *)command->argv);
    g_autoptr(GError) error = NULL;
    double began = clock_now();
    int wait_status;

    if (seconds <= 0)
        return budget_outcome(name, "skipped", "no time left", NAN);
    add_outcome_variables(command, status);
    bool directory_gone = access(command->directory, X_OK) != 0;
    pid_t pid = process_spawn(&(struct process_spec){.argv = command->argv,
                                                     .environment = command->environment,
                                                     .directory = command->directory,
                                                     .no_input = true,
                                                     .group = PROCESS_OWN_SESSION},
                              &error);
    if (pid < 0)
        return budget_outcome(name, "failed", error->message, NAN);
    if (!process_wait(pid, began + seconds, &wait_status)) {
        g_autofree char *detail = g_strdup_printf("ended after %.3g s; see exit_timeout", seconds);
        g_autoptr(GArray) below = proctree_descendants(pid, NULL, NULL);

        proctree_signal(below, SIGKILL);
        process_kill(pid);
        return budget_outcome(name, "timeout", detail, clock_now() - began);
    }
    g_autofree char *end =
        directory_gone ? g_strdup("its directory is gone") : process_describe(wait_status);
    return budget_outcome(name, wait_status ? "failed" : "ok", wait_status ? end : NULL,
                          clock_now() - began);
}

void exit_commands_run(const char *spool, double deadline, json_t *status)
{
    size_t count = exit_commands_count(spool);

    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = numbered_path(spool, i);
        struct invocation command = {0};

        if (invocation_load(path, &command) && command.argv[0]) {
            json_t *outcome =
                run_one(&command, budget_share(deadline - clock_now(), count - i - 1), status);

            if (json_get_text(outcome, "detail"))
                status_warn(status, "exit action `%s`: %s", json_get_text(outcome, "name"),
                            json_get_text(outcome, "detail"));
            json_array_append_new(json_ensure_array(status, "exit_actions"), outcome);
        }
        invocation_clear(&command);
    }
}
