/* Profiles for the phases and communicators of an MPI program. Link with -lpspmpi.
 *
 * A profile records the MPI calls made while it is active. It is suspended when created, and cannot
 * be resumed once it is closed. The profile "PS_Default" always exists and is always active. Ranks
 * may create profiles in any order; those of one name are merged.
 *
 * From Fortran each is a subroutine, with or without a last argument for the error:
 *     call ps_pmpi_startProfile('solve', ierror)
 */
#ifndef PSPMPI_H
#define PSPMPI_H

#ifndef PSPMPI_WITHOUT_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PS_OK = 0,
    PS_SUCCESS = 0,
    PS_ERR_NAME,    /* NULL, empty, longer than 63 bytes, or with a control character */
    PS_ERR_EXISTS,  /* there is a profile of that name already */
    PS_ERR_UNKNOWN, /* there is none */
    PS_ERR_CLOSED,
    PS_ERR_DEFAULT, /* PS_Default cannot be suspended or closed */
    PS_ERR_COMM,    /* not an intracommunicator, or MPI is not running */
    PS_ERR_LIMIT    /* a rank can have 32 profiles */
} PS_Err;

PS_Err ps_pmpi_profilePhase(const char *name);
#ifndef PSPMPI_WITHOUT_MPI
/* This profile records only the calls that name comm. Freeing comm closes it. */
PS_Err ps_pmpi_profileComm(MPI_Comm comm, const char *name);
#endif

PS_Err ps_pmpi_startProfile(const char *name);
PS_Err ps_pmpi_suspendProfile(const char *name);
PS_Err ps_pmpi_resumeProfile(const char *name);
PS_Err ps_pmpi_closeProfile(const char *name);

/* These leave PS_Default and closed profiles as they are. */
void ps_pmpi_resumeAllProfiles(void);
void ps_pmpi_suspendAllProfiles(void);
void ps_pmpi_closeAllProfiles(void);

#ifdef __cplusplus
}
#endif

#endif
