/* Reading a trace as the values of its curves. */
#ifndef PLUGINS_REPORTERS_COMMON_SAMPLES_H
#define PLUGINS_REPORTERS_COMMON_SAMPLES_H

#include "common/curves.h"
#include "shared/cell.h"

#include <iops/host.h>

struct sample {
    const char *node;
    const char *label;    /* of a single row, such as "core 3"; NULL for the whole node */
    double start, end;    /* seconds since the epoch */
    const double *values; /* one for each curve; NaN if unknown */
};

struct samples_request {
    size_t index; /* in job_files */
    const json_t *file;
    const GArray *curves;
    bool with_rows; /* also report each labelled row apart */
    void (*take)(void *data, const struct sample *sample);
    void *data;
};

/* False if the trace cannot be read. */
bool samples_read(const struct iops_host *host, const struct samples_request *request);

#endif
