/* A launch in plain sentences. */
#ifndef PLUGINS_PMPI_SUMMARY_REMARKS_H
#define PLUGINS_PMPI_SUMMARY_REMARKS_H

#include <iops/host.h>
#include <jansson.h>

/* launch is an entry of __iops_mpi.json, and title starts each line. */
void remarks_on_calls(const struct iops_host *host, const json_t *launch, const char *title);
void remarks_on_io(const struct iops_host *host, const json_t *launch, const char *title);
/* Mark the probe as partial for what the launch lacks. */
void remarks_on_gaps(const struct iops_host *host, const json_t *launch, const char *title);

#endif
