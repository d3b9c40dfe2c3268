/* Reads nothing: the host stubs every operation. It turns a site's sensor off. */
#include <iops/plugin.h>

static const struct iops_ext_sensors ops = {.size = sizeof ops};

IOPS_PLUGIN(.type = "ext_sensors/none", .name = "none", .version = "1.0",
            .summary = "no external sensor", .ops = &ops);
