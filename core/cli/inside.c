/* The commands that run on a job's nodes. */
#include "base/error.h"
#include "base/file.h"
#include "base/signals.h"
#include "cli/commands.h"
#include "job/environment.h"
#include "job/exit_commands.h"
#include "job/supervisor.h"
#include "plugin/snapshot.h"
#include "store/layout.h"

#include <unistd.h>

static const char *find_spool(const struct arguments *arguments, GError **error)
{
    const char *spool = g_getenv(ENVIRONMENT_SPOOL);

    if (spool && access(spool, W_OK) == 0)
        return spool;
    error_set(error, "`iops %s` works only in a job that iops runs, on the node of its script",
              arguments->command);
    return NULL;
}

int command_at_exit(const struct arguments *arguments, GError **error)
{
    const char *spool = find_spool(arguments, error);

    if (spool && !arguments_operands(arguments)[0])
        error_set(error, "usage: iops at-exit -- COMMAND [ARG...]");
    if (*error)
        return EXIT_WITH(EXIT_USAGE);
    bool ok = exit_commands_register(spool, arguments_operands(arguments), error);
    return EXIT_WITH(ok ? EXIT_OK : EXIT_SOME_FAILED);
}

int command_snapshot(const struct arguments *arguments, GError **error)
{
    const char *spool = find_spool(arguments, error);

    if (!spool)
        return EXIT_WITH(EXIT_USAGE);
    g_autofree char *path = snapshot_path(spool, SNAPSHOT_EXPLICIT);
    return EXIT_WITH(invocation_save(path, (const char *const[]){NULL}, error) ? EXIT_OK
                                                                               : EXIT_SOME_FAILED);
}

/* iops job FOLDER TOKEN [check]. The token is there to be seen in the process table. */
int command_job(const struct arguments *arguments, GError **error)
{
    const char *const *operands = arguments_operands(arguments);

    if (!operands[0] || !operands[1]) {
        error_set(error, "`iops job` is how iops starts a job; use `iops run`");
        return EXIT_WITH(EXIT_USAGE);
    }
    signals_block();
    g_autofree char *path = g_build_filename(operands[0], LAYOUT_JOB, NULL);
    g_autoptr(json_t) job = file_read_json(path, error);
    if (job && json_array_size(json_object_get(job, "argv")) == 0)
        error_set(error, "%s: damaged record (no command)", path);
    if (*error)
        return EXIT_WITH(126);
    return operands[2] ? EXIT_WITH(EXIT_OK) : supervisor_run(operands[0], job);
}
