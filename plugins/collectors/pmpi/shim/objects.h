/* The shared objects that this process has loaded. */
#ifndef PLUGINS_PMPI_SHIM_OBJECTS_H
#define PLUGINS_PMPI_SHIM_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>

/* False past the last. The program's own path is empty. */
bool objects_path(int index, char *path, size_t size);
/* Whether any was linked with a library whose name starts so. */
bool objects_need(const char *library);
/* MPI's Fortran bindings call PMPI_X directly. Point those imports at our MPI_X, so that each call
 * is seen once, after the library has converted its handles. */
void objects_redirect_fortran(void);

#endif
