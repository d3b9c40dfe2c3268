/* Which of the segment's files an open handle is. Slot 0 stands for all that do not fit. */
#ifndef PLUGINS_PMPI_TRACER_FILES_H
#define PLUGINS_PMPI_TRACER_FILES_H

#include "pmpi/tracer/tracer.h"

void files_open(MPI_File handle, const char *name);
int files_slot(MPI_File handle);
/* Returns the slot that it had. handle may be NULL. */
int files_close(const MPI_File *handle);

#endif
