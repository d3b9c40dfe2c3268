/* Linked into each program by -lpspmpi, so that `ld --as-needed` keeps the library even if the
 * program calls none of its functions. */
#define PSPMPI_WITHOUT_MPI
#include <pspmpi.h>

__attribute__((used)) static void (*const anchor)(void) = ps_pmpi_closeAllProfiles;
