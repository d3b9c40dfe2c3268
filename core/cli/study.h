/* The plan that a command line asks for. */
#ifndef CORE_CLI_STUDY_H
#define CORE_CLI_STUDY_H

#include "cli/arguments.h"
#include "run/plan.h"

/* Merge every layer of configuration. study may be NULL. */
json_t *study_settings(const struct arguments *arguments, const char *study, GError **error);
/* The same, and plan the request. */
json_t *study_plan(const struct arguments *arguments, const struct plan_request *request,
                   GError **error);
/* The run that the operand names, or the newest in the configured workdir. */
struct run *study_open_run(const struct arguments *arguments, GError **error);
/* Find again, by name, the plugins of a run whose installation has moved. */
void study_relocate_plugins(const struct arguments *arguments, struct run *run);

#endif
