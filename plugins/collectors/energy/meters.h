/* The energy counters and power meters of a node. */
#ifndef PLUGINS_ENERGY_METERS_H
#define PLUGINS_ENERGY_METERS_H

#include <glib.h>
#include <iops/plugin.h>

/* What a meter covers. The meters of one domain never overlap; domains do. */
enum domain {
    DOMAIN_NODE,
    DOMAIN_PACKAGE,
    DOMAIN_DRAM,
    DOMAIN_PLATFORM,
    DOMAIN_CPU,
    DOMAIN_MEMORY,
    DOMAIN_ACCELERATORS,
    DOMAINS
};

enum meter_kind { METER_RAPL, METER_CRAY, METER_WATTS };

struct meter {
    enum meter_kind kind;
    enum domain domain;
    struct iops_file *file;
    double range;           /* joules at which the counter wraps */
    double last, last_time; /* the last good reading, in joules or watts; NaN before the first */
};

struct meters {
    GArray *all;               /* of struct meter */
    char *absent[DOMAINS];     /* why a domain has no meter, where there is more to say than that */
    struct iops_file *startup; /* Cray's; it changes when the counters start over */
    double started;
};

struct meters *meters_find(const struct iops_host *host);
void meters_free(struct meters *meters);
/* Joules since the last call, by domain; NaN where any meter has no figure. *doubt gets, by domain,
 * whether energy may have been missed. */
void meters_read(struct meters *meters, const struct iops_host *host, double *joules, bool *doubt);

#endif
