/* The number in a trace's cell. */
#ifndef PLUGINS_SHARED_CELL_H
#define PLUGINS_SHARED_CELL_H

#include <glib.h>
#include <math.h>
#include <stdint.h>

/* NaN unless the whole text is a finite number. strtod would take a third of a report's time, so
 * plain decimals are converted here: one division of exact operands rounds just as it does. */
static inline double cell_number(const char *text)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const char *next = text, *point = NULL;
    uint64_t digits = 0;
    char *end;

    for (; digits < 1ULL << 53 && (g_ascii_isdigit(*next) || (*next == '.' && !point)); next++)
        if (*next == '.')
            point = next;
        else
            digits = 10 * digits + (uint64_t)(*next - '0');
    size_t decimals = point ? (size_t)(next - point - 1) : 0;
    if (!*next && g_ascii_isdigit(*text) && digits < 1ULL << 53 && decimals < G_N_ELEMENTS(powers))
        return (double)digits / powers[decimals];
    double value = g_ascii_strtod(text, &end);
    return end > text && !*end && isfinite(value) ? value : NAN;
}

#endif
