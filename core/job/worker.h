/* The process in which one collector runs.
 *
 * It prepares at once, then takes orders: {"do": "start" | "flush" | "finish" | "action"}. It
 * answers the preparation and each order but flush with {"done": true, "record": ...}, and sends
 * {"record": ...} unasked while it samples.
 */
#ifndef CORE_JOB_WORKER_H
#define CORE_JOB_WORKER_H

#include "base/channel.h"

struct worker_setup {
    const json_t *probe; /* path, options, interval, samples */
    json_t *info;        /* for the plugin; also has flush_interval */
};

/* data is a struct worker_setup. */
void worker_main(struct channel *agent, void *data);

#endif
