/* Deadlines are monotonic seconds; INFINITY is "never". */
#ifndef CORE_BASE_CLOCK_H
#define CORE_BASE_CLOCK_H

#include <math.h>
#include <poll.h>

double clock_now(void);
/* Seconds since the epoch. */
double clock_wall(void);
/* The current local time in ISO 8601, with its zone. The caller frees it. */
char *clock_timestamp(void);
/* poll() until the deadline. Returns how many descriptors are ready. */
int clock_poll(struct pollfd *fds, nfds_t count, double deadline);
void clock_sleep(double seconds);

#endif
