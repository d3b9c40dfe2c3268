/* PSPMPI's profiles. The functions that return an int return a PS_Err. */
#ifndef PLUGINS_PMPI_TRACER_PROFILES_H
#define PLUGINS_PMPI_TRACER_PROFILES_H

#include "pmpi/tracer/tracer.h"

int profiles_change(enum profile_action action, const char *name);
int profiles_create_for(word communicator, bool fortran, const char *name);
void profiles_change_all(enum profile_action action);
/* Create PS_Default unless it is there. It waits until it is needed, as does its bins file. */
void profiles_begin(void);
/* For a caller that holds the lock. */
void profiles_close_communicator(MPI_Comm comm);
/* In a linked program, print the notes that rank 0 has not printed yet. */
void profiles_print_notes(void);

#endif
