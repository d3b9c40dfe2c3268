/* Learning when a background transfer really ends, by asking POSIX AIO for a notice. Without one,
 * an end before the program's wait is only known to be no later than that.
 *
 * A notice is a small number; 0 is none. */
#ifndef PLUGINS_PMPI_TRACER_NOTICES_H
#define PLUGINS_PMPI_TRACER_NOTICES_H

#include "pmpi/tracer/tracer.h"

/* Around the call that issues a transfer. */
void notices_begin(void);
uint8_t notices_end(uint64_t bytes);
void notices_before_aio(struct aiocb *request);

/* When the whole transfer ended; 0 if that is not known. */
uint64_t notices_ended_at(uint8_t notice);
void notices_release(uint8_t notice);

#endif
