#include "base/clock.h"

#include <glib.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

char *clock_timestamp(void)
{
    struct timespec now;
    struct tm local;
    char date[32], zone[8];

    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &local);
    strftime(zone, sizeof zone, "%z", &local);
    return g_strdup_printf("%s.%06ld%.3s:%s", date, now.tv_nsec / 1000, zone, zone + 3);
}

int clock_poll(struct pollfd *fds, nfds_t count, double deadline)
{
    const double day = 86400;
    double seconds = CLAMP(deadline - clock_now(), 0, day);
    struct timespec timeout = {.tv_sec = (time_t)seconds};

    timeout.tv_nsec = (long)((seconds - (double)timeout.tv_sec) * 1e9);
    int ready = ppoll(fds, count, &timeout, NULL);
    return MAX(ready, 0);
}

void clock_sleep(double seconds)
{
    clock_poll(NULL, 0, clock_now() + seconds);
}
