/* When to ask a scheduler for news. Times are the caller's, so a simulated clock works too. */
#ifndef CORE_POLL_PACE_H
#define CORE_POLL_PACE_H

#include <glib.h>

struct pace_settings {
    double rate_max, rate_min;      /* polls per second */
    double decay;                   /* the share of the rate that each poll takes away */
    double jitter_low, jitter_high; /* seconds */
};

struct pace {
    struct pace_settings settings;
    GRand *random;
    double rate;
    double nominal; /* when the next poll would be without jitter */
    double due;
};

/* random is borrowed for as long as the pace is used. */
struct pace pace_start(struct pace_settings settings, GRand *random, double now);
/* Set the time of the next poll, after one that ended now. */
void pace_advance(struct pace *pace, double now);
/* The same when a job has ended: back to the highest rate. */
void pace_reset(struct pace *pace, double now);

#endif
