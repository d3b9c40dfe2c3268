/* The oarsub command for a job. */
#ifndef PLUGINS_OAR_REQUEST_H
#define PLUGINS_OAR_REQUEST_H

#include <glib.h>
#include <iops/plugin.h>

/* NULL, after host->fail, for a job that iops cannot follow or that would harm the cluster. */
GPtrArray *request_new(const struct iops_host *host, const struct iops_submission *job);

#endif
