#include "rrd/track.h"

#include <math.h>
#include <rrd.h>
#include <string.h>

struct archive {
    char function[sizeof "AVERAGE"];
    double steps, rows;
};

/* What a file's header says. */
struct layout {
    double step, last_update, heartbeat;
    GArray *archives;
};

struct track *track_new(const char *path, double start)
{
    struct track *track = g_new(struct track, 1);

    *track = (struct track){.path = g_strdup(path),
                            .rows = g_array_new(FALSE, FALSE, sizeof(struct row)),
                            .read_to = floor(start)};
    return track;
}

void track_free(void *data)
{
    struct track *track = data;

    g_free(track->path);
    g_array_unref(track->rows);
    g_free(track->error);
    g_free(track);
}

static bool take_library_error(struct track *track)
{
    const char *cause = rrd_get_error();

    track->error = strstr(cause, track->path) ? g_strdup(cause)
                                              : g_strdup_printf("%s: %s", track->path, cause);
    rrd_clear_error();
    return false;
}

static void read_entry(struct layout *layout, const rrd_info_t *entry)
{
    GArray *archives = layout->archives;
    bool of_archive = g_str_has_prefix(entry->key, "rra[");

    if (of_archive && g_str_has_suffix(entry->key, "].cf")) {
        struct archive archive = {0};

        g_strlcpy(archive.function, entry->value.u_str, sizeof archive.function);
        g_array_append_val(archives, archive);
    }
    if (entry->type != RD_I_CNT)
        return;
    double value = (double)entry->value.u_cnt;
    if (strcmp(entry->key, "step") == 0)
        layout->step = value;
    else if (strcmp(entry->key, "last_update") == 0)
        layout->last_update = value;
    else if (g_str_has_suffix(entry->key, "].minimal_heartbeat"))
        layout->heartbeat = MAX(layout->heartbeat, value);
    else if (of_archive && archives->len && g_str_has_suffix(entry->key, "].rows"))
        g_array_index(archives, struct archive, archives->len - 1).rows = value;
    else if (of_archive && archives->len && g_str_has_suffix(entry->key, "].pdp_per_row"))
        g_array_index(archives, struct archive, archives->len - 1).steps = value;
}

static bool read_layout(struct track *track, struct layout *layout)
{
    rrd_info_t *info = rrd_info_r(track->path);

    if (!info)
        return take_library_error(track);
    for (const rrd_info_t *entry = info; entry; entry = entry->next)
        read_entry(layout, entry);
    rrd_info_free(info);
    return true;
}

static const char *choose_function(const struct layout *layout, const struct quantity *quantity)
{
    for (guint i = 0; quantity->peaks && i < layout->archives->len; i++)
        if (strcmp(g_array_index(layout->archives, struct archive, i).function, "MAX") == 0)
            return "MAX";
    return "AVERAGE";
}

/* One archive serves a whole request, so a request must end where a finer archive begins. */
static double next_archive_start(const struct layout *layout, double after, double limit)
{
    for (guint i = 0; i < layout->archives->len; i++) {
        const struct archive *archive = &g_array_index(layout->archives, struct archive, i);
        double step = layout->step * archive->steps;
        double start = (floor(layout->last_update / step) - archive->rows) * step;

        if (start > after)
            limit = MIN(limit, start);
    }
    return limit;
}

static long find_source(struct track *track, const struct quantity *quantity, char **names,
                        unsigned long count)
{
    g_autoptr(GString) list = g_string_new(NULL);

    if (count == 1 && (!quantity->source || quantity->sole_source_serves))
        return 0;
    for (unsigned long i = 0; i < count; i++) {
        if (g_strcmp0(names[i], quantity->source) == 0)
            return (long)i;
        g_string_append_printf(list, "%s%s", i ? ", " : "", names[i]);
    }
    track->error = quantity->source ? g_strdup_printf("%s has no data source '%s'; it has %s",
                                                      track->path, quantity->source, list->str)
                                    : g_strdup_printf("%s has several data sources; name one of %s",
                                                      track->path, list->str);
    return -1;
}

static void add_row(struct track *track, const struct quantity *quantity, struct row row)
{
    track->coarsest = MAX(track->coarsest, row.to - row.from);
    row.from = MAX(row.from, track->read_to);
    track->read_to = row.to;
    if (row.value >= quantity->min && row.value <= quantity->max && isfinite(row.value))
        g_array_append_val(track->rows, row);
    else
        track->rejected += !isnan(row.value);
}

/* The mean of a coarse row's part before cut, where a finer archive has the rest. */
static double mean_before(const struct track *track, const struct quantity *quantity,
                          struct row row, double cut)
{
    struct quantity unlimited = *quantity;
    struct track *rest = track_new(track->path, cut);
    double amount = row.value * (row.to - row.from), seconds = row.to - row.from;

    unlimited.min = -INFINITY;
    unlimited.max = INFINITY;
    track_advance(rest, &unlimited, row.to);
    for (guint i = 0; i < rest->rows->len; i++) {
        const struct row *fine = &g_array_index(rest->rows, struct row, i);

        amount -= fine->value * (MIN(fine->to, row.to) - fine->from);
        seconds -= MIN(fine->to, row.to) - fine->from;
    }
    track_free(rest);
    return amount / seconds;
}

/* Returns whether it got to the end of the piece. */
static bool fetch_piece(struct track *track, const struct quantity *quantity, const char *function,
                        double piece_end, bool is_last)
{
    time_t start = (time_t)track->read_to, end = (time_t)ceil(piece_end);
    unsigned long step = 1, count = 0;
    char **names = NULL;
    rrd_value_t *values = NULL;

    if (rrd_fetch_r(track->path, function, &start, &end, &step, &count, &names, &values) != 0)
        return take_library_error(track);
    long source = find_source(track, quantity, names, count);
    const rrd_value_t *cells = values;
    for (time_t from = start; source >= 0 && from < end && track->read_to < piece_end;
         from += (time_t)step, cells += count) {
        struct row row = {(double)from, (double)from + (double)step, cells[source]};

        if (is_last && row.to > track->last_update)
            break;
        if (!is_last && row.to > piece_end) {
            row.value = quantity->peaks ? row.value : mean_before(track, quantity, row, piece_end);
            row.to = piece_end;
        }
        add_row(track, quantity, row);
    }
    track->silence = MAX(track->silence, (double)step);
    for (unsigned long i = 0; i < count; i++)
        rrd_freemem(names[i]);
    rrd_freemem(names);
    rrd_freemem(values);
    return track->read_to >= piece_end;
}

void track_advance(struct track *track, const struct quantity *quantity, double until)
{
    g_autoptr(GArray) archives = g_array_new(FALSE, FALSE, sizeof(struct archive));
    struct layout layout = {.archives = archives};

    g_clear_pointer(&track->error, g_free);
    if (track->read_to >= until || !read_layout(track, &layout))
        return;
    track->last_update = layout.last_update;
    track->silence = layout.heartbeat;
    for (bool going = true; going && track->read_to < until;) {
        double end = next_archive_start(&layout, track->read_to, until);

        going = fetch_piece(track, quantity, choose_function(&layout, quantity), end, end == until);
    }
}
