/* PSPMPI's bins files: one "LOW HIGH" to a line, rising, with K and M for 1024 and its square. The
 * gaps between them become bins too. */
#ifndef PLUGINS_PMPI_TRACER_BINS_H
#define PLUGINS_PMPI_TRACER_BINS_H

#include "pmpi/segment.h"

void bins_set_default(struct profile *profile);
/* Returns NULL, or what is wrong and, in *line, where. The profile's bins are then undefined. */
const char *bins_read(struct profile *profile, FILE *file, int *line);

#endif
