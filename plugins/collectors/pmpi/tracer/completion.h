/* The calls that complete requests. Their wrappers are declared with the others in tracer.h. */
#ifndef PLUGINS_PMPI_TRACER_COMPLETION_H
#define PLUGINS_PMPI_TRACER_COMPLETION_H

#include "pmpi/tracer/tracer.h"

/* After the call that ends a split collective. */
void completion_end_split(const struct call *call, MPI_File file, const MPI_Status *status);

#endif
