/* A job's traces, combined across nodes and reduced for the page. */
#ifndef PLUGINS_REPORTERS_HTML_TIMELINE_H
#define PLUGINS_REPORTERS_HTML_TIMELINE_H

#include "shared/fields.h"

#include <iops/host.h>

/* Put "seconds", "curves" and "unreadable" into detail. A curve has at most about `points` values.
 */
void timeline_describe(const struct iops_host *host, const json_t *job, int points, json_t *detail);

#endif
