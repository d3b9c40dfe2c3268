/* A job's MPI profile, reduced for the page. */
#ifndef PLUGINS_REPORTERS_HTML_MPI_H
#define PLUGINS_REPORTERS_HTML_MPI_H

#include "shared/fields.h"

/* Put "launches" and "launch_count" into detail, if the job has a profile. */
void mpi_describe(const char *folder, const json_t *job, json_t *detail);

#endif
