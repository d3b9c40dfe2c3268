/* A reporter's file. */
#ifndef PLUGINS_REPORTERS_COMMON_OUTPUT_H
#define PLUGINS_REPORTERS_COMMON_OUTPUT_H

#include "shared/fields.h"

#include <errno.h>
#include <fcntl.h>
#include <iops/host.h>

static inline enum iops_status output_open(const struct iops_host *host, FILE **out)
{
    const char *path = host->info(host, "output");

    /* There is no path when iops only asks whether the plugin works. */
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666) : -1;
    *out = fd < 0 ? NULL : fdopen(fd, "w");
    return *out || !path ? IOPS_OK
                         : host->fail(host, "cannot write %s: %s", path, g_strerror(errno));
}

/* Closes *out and sets it to NULL. */
static inline enum iops_status output_finish(const struct iops_host *host, FILE **out)
{
    FILE *file = g_steal_pointer(out);

    return ferror(file) | fclose(file)
               ? host->fail(host, "cannot write its file: %s", g_strerror(errno))
               : IOPS_OK;
}

static inline void output_json(FILE *out, json_t *owned)
{
    json_dumpf(owned, out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(owned);
}

/* Rounded, so that it is short when written. Whole numbers are only rounded if exact is false. */
static inline json_t *output_rounded(double value, int digits, bool exact)
{
    if (!isfinite(value) || value == 0 || (exact && value == floor(value)))
        return figure(value);
    double places = digits - 1 - floor(log10(fabs(value))), scale = pow(10, fabs(places));
    return figure(places > 300 ? value
                  : places > 0 ? round(value * scale) / scale
                               : round(value / scale) * scale);
}

#endif
