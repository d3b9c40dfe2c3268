/* A time axis cut into equal cells, so that the samples of several nodes can be combined. */
#ifndef PLUGINS_REPORTERS_HTML_CELLS_H
#define PLUGINS_REPORTERS_HTML_CELLS_H

#include <glib.h>
#include <math.h>

struct cells {
    int count;
    double step;
};

/* All NaN. */
static inline double *cells_new_row(struct cells cells)
{
    double *row = g_new(double, cells.count);

    for (int i = 0; i < cells.count; i++)
        row[i] = NAN;
    return row;
}

/* A sample sets the cells whose middles it covers, or else the one that it lies in. The highest
 * value in a cell stands. */
static inline void cells_fill(struct cells cells, double *row, double from, double to, double value)
{
    double first = floor(from / cells.step + 0.5), last = floor(to / cells.step - 0.5);

    if (to <= 0 || from >= cells.count * cells.step)
        return;
    if (last < first)
        first = last = floor((from + to) / 2 / cells.step);
    for (int i = (int)CLAMP(first, 0, cells.count - 1); i <= (int)CLAMP(last, 0, cells.count - 1);
         i++)
        row[i] = fmax(row[i], value);
}

#endif
