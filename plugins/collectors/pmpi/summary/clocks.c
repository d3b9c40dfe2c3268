#include "pmpi/summary/clocks.h"

#include "shared/fields.h"

void clocks_add(struct clock *clock, const json_t *marks)
{
    for (size_t i = 0; i < MIN(json_array_size(marks), SEGMENT_MARKS); i++) {
        double entered = json_number_value(json_array_get(json_array_get(marks, i), 0));
        double left = json_number_value(json_array_get(json_array_get(marks, i), 1));
        bool known = i < clock->count;

        clock->entered[i] = known ? fmax(clock->entered[i], entered) : entered;
        clock->left[i] = known ? fmin(clock->left[i], left) : left;
        clock->count += !known;
    }
}

struct alignment clocks_align(const struct clock *reference, const struct clock *clock)
{
    size_t count = MIN(reference->count, clock->count);
    double low = -INFINITY, high = INFINITY;

    /* MPI_Init synchronises in practice but not by the standard, so it counts only when alone. */
    for (size_t i = count > 1; i < count; i++) {
        low = fmax(low, reference->entered[i] - clock->left[i]);
        high = fmin(high, reference->left[i] - clock->entered[i]);
    }
    if (low > high) /* the clocks drifted */
        return (struct alignment){(low + high) / 2, (low - high) / 2};
    double offset = CLAMP(0, low, high);
    return (struct alignment){offset, fmax(offset - low, high - offset)};
}
