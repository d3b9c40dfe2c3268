/* The plan that a command line asks for. */
#ifndef CORE_CLI_LOAD_H
#define CORE_CLI_LOAD_H

#include "cli/arguments.h"
#include "run/plan.h"

/* Merge every layer of configuration. study may be NULL. */
json_t *load_settings(const struct arguments *arguments, const char *study, GError **error);
/* The same, and plan the request. */
json_t *load_plan(const struct arguments *arguments, const struct plan_request *request,
                  GError **error);
/* The run that the operand names, or the newest in the configured workdir. */
struct run *load_run(const struct arguments *arguments, GError **error);
/* The same for a path, which may be NULL. */
struct run *load_run_at(const struct arguments *arguments, const char *path, GError **error);
/* Find again, by name, the plugins of a run whose installation has moved. */
void load_moved_plugins(const struct arguments *arguments, struct run *run);

#endif
