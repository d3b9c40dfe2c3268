/* The plugin's own files in the repetition folder. */
#ifndef PLUGINS_PMPI_RECORDS_H
#define PLUGINS_PMPI_RECORDS_H

#include "shared/fields.h"

#include <iops/host.h>

#define RECORDS_TRANSFERS "io" /* the series with the intervals of file transfers */

extern const char *const records_directions[2];

/* {"processes", "untraced"} of one node. The caller frees the name. */
char *records_node_file(const struct iops_host *host, const char *node);
json_t *records_read(const struct iops_host *host, const char *name);
/* Replaces the file whole. A failure makes the probe partial. */
void records_write(const struct iops_host *host, const char *name, const json_t *record);

#endif
