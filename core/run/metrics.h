/* What each published metric means: unit, label, scope, detail, and the probe that it is from. */
#ifndef CORE_RUN_METRICS_H
#define CORE_RUN_METRICS_H

#include "store/run.h"

#define METRICS_SUPERVISOR "supervisor"

/* Refuse probes that would publish a name twice. */
bool metrics_check_names(const json_t *probes, GError **error);

/* The supervisor's metrics and all that the run has stored, by published name. */
json_t *metrics_load(const struct run *run);
bool metrics_save(const json_t *catalog, const struct run *run, GError **error);
/* Fails if the name belongs to another probe. */
bool metrics_add(json_t *catalog, const char *name, const char *probe, const json_t *metric,
                 GError **error);

#endif
