/* From settings and operands to the record that a run folder starts with. */
#ifndef CORE_RUN_PLAN_H
#define CORE_RUN_PLAN_H

#include "store/run.h"

struct plan_request {
    const char *const *operands; /* a command or script from the command line; NULL for a study */
    bool is_script;              /* the first operand names a file */
    const char *study;           /* the study's file; may be NULL */
    bool detach;
};

/* settings is from settings_resolve. The record's "job" holds "argv", or "script_text" with
 * "arguments", or for a batch script that runs in place both; and "directory", "foreground" and
 * "own_output". */
json_t *plan_new(json_t *settings, const struct plan_request *request, GError **error);
/* Make the run folder for a plan. */
struct run *plan_store(json_t *plan, GError **error);

#endif
