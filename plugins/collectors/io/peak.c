#include "io/peak.h"

#include <glib.h>
#include <math.h>

enum { TIMESTAMP, INTERVAL, BYTES };
enum { BIN_LIMIT = 1 << 22 };

struct timeline {
    double first, last;
    double *bins; /* NULL during the pass that finds the span */
    size_t count;
};

/* A row's bytes are spread evenly over its interval. */
static void read_row(void *data, const char *const *cells)
{
    struct timeline *timeline = data;
    double end = g_ascii_strtod(cells[TIMESTAMP], NULL);
    double begin = end - g_ascii_strtod(cells[INTERVAL], NULL);
    double bytes = g_ascii_strtod(cells[BYTES], NULL);

    if (!timeline->bins) {
        timeline->first = fmin(timeline->first, begin);
        timeline->last = fmax(timeline->last, end);
        return;
    }
    double per_second = (double)timeline->count / (timeline->last - timeline->first);
    double from = (begin - timeline->first) * per_second, to = (end - timeline->first) * per_second;
    if (!(from >= 0 && to > from && bytes > 0))
        return;
    for (size_t bin = (size_t)from; bin < timeline->count && (double)bin < to; bin++)
        timeline->bins[bin] +=
            bytes * (MIN(to, (double)bin + 1) - MAX(from, (double)bin)) / (to - from);
}

static bool read_all(const struct iops_host *host, const char *column, struct timeline *timeline)
{
    const char *const columns[] = {"timestamp", "interval_s", column, NULL};

    for (size_t node = 0; node < host->node_count(host); node++)
        if (host->node_metric(host, node, column) > 0 &&
            !host->read_series(host, node, NULL, columns, read_row, timeline))
            return false;
    return true;
}

double peak_of_all_nodes(const struct iops_host *host, const char *column)
{
    struct timeline timeline = {.first = NAN, .last = NAN};
    double most = 0;

    if (!read_all(host, column, &timeline))
        return NAN;
    double span = timeline.last - timeline.first;
    if (!(span > 0))
        return 0;
    timeline.count =
        (size_t)fmin(fmax(round(span / host->info_number(host, "interval")), 1), BIN_LIMIT);
    g_autofree double *bins = timeline.bins = g_new0(double, timeline.count);
    if (!read_all(host, column, &timeline))
        return NAN;
    for (size_t bin = 0; bin < timeline.count; bin++)
        most = MAX(most, bins[bin]);
    return most * (double)timeline.count / span;
}
