#include "poll/pace.h"

/* Jitter moves a poll away from its nominal time and does not add up, so even a lopsided range
 * leaves the mean rate as it is. */
static void schedule(struct pace *pace, double now)
{
    const struct pace_settings *settings = &pace->settings;
    double jitter = g_rand_double_range(pace->random, settings->jitter_low, settings->jitter_high);

    pace->nominal += 1 / pace->rate;
    pace->due = MAX(pace->nominal + jitter, now + 1 / settings->rate_max);
}

struct pace pace_start(struct pace_settings settings, GRand *random, double now)
{
    struct pace pace = {.settings = settings, .random = random};

    pace_reset(&pace, now);
    return pace;
}

void pace_advance(struct pace *pace, double now)
{
    /* A slow scheduler is the last one to catch up on. */
    pace->nominal += MAX(now - pace->due, 0);
    pace->rate = MAX(pace->rate * (1 - pace->settings.decay), pace->settings.rate_min);
    schedule(pace, now);
}

void pace_reset(struct pace *pace, double now)
{
    pace->nominal = now;
    pace->rate = pace->settings.rate_max;
    schedule(pace, now);
}
