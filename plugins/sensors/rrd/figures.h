/* From the tracks of a job's nodes to its metrics and series. tracks has one for each node. */
#ifndef PLUGINS_RRD_FIGURES_H
#define PLUGINS_RRD_FIGURES_H

#include "rrd/track.h"

#include <iops/plugin.h>

/* Each returns NULL if it had data, or else the reason, for the caller to free. */
char *figures_of_power(const struct iops_host *host, const struct iops_step *step,
                       const GPtrArray *tracks);
char *figures_of_temperature(const struct iops_host *host, const struct iops_step *step,
                             const GPtrArray *tracks);

#endif
