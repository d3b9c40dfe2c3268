/* The MPI symbols that the shim exports. Each is one jump through a table. */
#ifndef PLUGINS_PMPI_SHIM_ENTRIES_H
#define PLUGINS_PMPI_SHIM_ENTRIES_H

#include "pmpi/hookup.h"

const char *entries_name(int entry);
/* Our own function for a name such as "MPI_Send", even if another object defines it; or NULL. */
any_function *entries_find(const char *name);

#endif
