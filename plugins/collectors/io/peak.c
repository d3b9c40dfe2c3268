#include "io/peak.h"

#include "shared/cell.h"

enum { TIMESTAMP, INTERVAL, BYTES };
enum { BIN_LIMIT = 1 << 22, DIRECTIONS = 2 };

struct timeline {
    double first, last;
    double *bins; /* a pair for each; NULL during the pass that finds the span */
    size_t count;
};

/* A row's bytes are spread evenly over its interval. */
static void read_row(void *data, const char *const *cells)
{
    struct timeline *timeline = data;
    double end = cell_number(cells[TIMESTAMP]), begin = end - cell_number(cells[INTERVAL]);

    if (!timeline->bins) {
        timeline->first = fmin(timeline->first, begin);
        timeline->last = fmax(timeline->last, end);
        return;
    }
    double per_second = (double)timeline->count / (timeline->last - timeline->first);
    double from = (begin - timeline->first) * per_second, to = (end - timeline->first) * per_second;
    for (size_t direction = 0; direction < DIRECTIONS && from >= 0 && to > from; direction++) {
        double bytes = cell_number(cells[BYTES + direction]);

        for (size_t bin = (size_t)from; bytes > 0 && bin < timeline->count && (double)bin < to;
             bin++)
            timeline->bins[DIRECTIONS * bin + direction] +=
                bytes * (MIN(to, (double)bin + 1) - MAX(from, (double)bin)) / (to - from);
    }
}

static bool read_all(const struct iops_host *host, struct timeline *timeline)
{
    const char *const columns[] = {"timestamp", "interval_s", "read_bytes", "write_bytes", NULL};

    for (size_t node = 0; node < host->node_count(host); node++)
        if (host->node_metric(host, node, "read_bytes") +
                    host->node_metric(host, node, "write_bytes") >
                0 &&
            !host->read_series(host, node, NULL, columns, read_row, timeline))
            return false;
    return true;
}

bool peaks_of_all_nodes(const struct iops_host *host, double *peaks)
{
    struct timeline timeline = {.first = NAN, .last = NAN};

    if (!read_all(host, &timeline))
        return false;
    double span = timeline.last - timeline.first;
    if (!(span > 0))
        return true;
    timeline.count =
        (size_t)fmin(fmax(round(span / host->info_number(host, "interval")), 1), BIN_LIMIT);
    g_autofree double *bins = timeline.bins = g_new0(double, DIRECTIONS *timeline.count);
    if (!read_all(host, &timeline))
        return false;
    for (size_t i = 0; i < DIRECTIONS * timeline.count; i++)
        peaks[i % DIRECTIONS] =
            fmax(peaks[i % DIRECTIONS], bins[i] * (double)timeline.count / span);
    return true;
}
