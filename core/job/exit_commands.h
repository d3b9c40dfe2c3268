/* The exit actions that a script registers with `iops at-exit`. */
#ifndef CORE_JOB_EXIT_COMMANDS_H
#define CORE_JOB_EXIT_COMMANDS_H

#include "base/json.h"

enum { EXIT_COMMAND_LIMIT = 1000 };

/* The command will run in the caller's present environment and directory. */
bool exit_commands_register(const char *spool, const char *const *argv, GError **error);
/* spool may be NULL here and below. */
size_t exit_commands_count(const char *spool);
/* Run them in order, and append their outcomes to the status record's "exit_actions". */
void exit_commands_run(const char *spool, double deadline, json_t *status);

#endif
