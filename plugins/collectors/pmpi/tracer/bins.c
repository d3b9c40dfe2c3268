#include "pmpi/tracer/bins.h"

#include <string.h>

#define BLANKS " \t\r"

/* The two last edges are fixed. */
enum { EDGE_LIMIT = SEGMENT_BINS - 1, LINE_BYTES = 1024, LINE_LIMIT = 10000 };

static void close_bins(struct profile *profile)
{
    if (profile->edges[profile->bin_count - 1] < SEGMENT_HUGE_BYTES)
        profile->edges[profile->bin_count++] = SEGMENT_HUGE_BYTES;
    profile->edges[profile->bin_count] = UINT64_MAX;
}

void bins_set_default(struct profile *profile)
{
    profile->edges[0] = 0;
    profile->bin_count = 1;
    for (uint64_t edge = 16; edge < SEGMENT_HUGE_BYTES; edge *= 4)
        profile->edges[profile->bin_count++] = edge;
    close_bins(profile);
}

static bool read_size(const char **at, uint64_t *size)
{
    const size_t most_digits = 12;
    size_t digits = strspn(*at += strspn(*at, BLANKS), "0123456789");

    if (digits == 0 || digits > most_digits)
        return false;
    for (*size = 0; digits > 0; digits--)
        *size = *size * 10 + (uint64_t)(*(*at)++ - '0');
    if (**at == 'K' || **at == 'M')
        *size <<= *(*at)++ == 'K' ? 10 : 20;
    return !**at || strchr(BLANKS, **at);
}

static bool add_edge(struct profile *profile, uint64_t edge)
{
    if (edge == profile->edges[profile->bin_count - 1])
        return true;
    if (profile->bin_count == EDGE_LIMIT)
        return false;
    profile->edges[profile->bin_count++] = edge;
    return true;
}

static const char *read_line(struct profile *profile, char *text)
{
    const char *at = text;
    uint64_t low, high;

    text[strcspn(text, "#\n")] = '\0';
    if (!at[strspn(at, BLANKS)])
        return NULL;
    if (!read_size(&at, &low) || !read_size(&at, &high) || at[strspn(at, BLANKS)])
        return "expected two whole sizes, such as 512 4K, with K and M in capitals";
    if (low >= high)
        return "the second size must be larger than the first";
    if (low < profile->edges[profile->bin_count - 1])
        return "bins must rise and must not overlap";
    return add_edge(profile, low) && add_edge(profile, high)
               ? NULL
               : "there can be at most 63 bins, gaps included";
}

const char *bins_read(struct profile *profile, FILE *file, int *line)
{
    static const char mark[] = "\xEF\xBB\xBF";
    char text[LINE_BYTES];

    profile->edges[0] = 0;
    profile->bin_count = 1;
    for (*line = 1; fgets(text, sizeof text, file); ++*line) {
        if (*line > LINE_LIMIT || (!strchr(text, '\n') && !feof(file)))
            return "this is not a short text file; save it as ASCII or UTF-8";
        const char *problem =
            read_line(profile, text + (strncmp(text, mark, strlen(mark)) ? 0 : strlen(mark)));
        if (problem)
            return problem;
    }
    *line = 1;
    if (profile->bin_count == 1)
        return "it lists no bins";
    close_bins(profile);
    return NULL;
}
