#include <iops/helpers.h>

#include <math.h>

void iops_gauge_add(struct iops_gauge *gauge, double time, double value)
{
    if (isnan(value))
        return;
    if (gauge->count) {
        gauge->integral += (gauge->last + value) / 2 * (time - gauge->last_time);
        gauge->seconds += time - gauge->last_time;
    }
    if (!gauge->count || value > gauge->max)
        gauge->max = value;
    gauge->last = value;
    gauge->last_time = time;
    gauge->count++;
}

double iops_gauge_mean(const struct iops_gauge *gauge)
{
    if (gauge->seconds > 0)
        return gauge->integral / gauge->seconds;
    return gauge->count ? gauge->last : NAN;
}

double iops_gauge_max(const struct iops_gauge *gauge)
{
    return gauge->count ? gauge->max : NAN;
}

void iops_peak_add(struct iops_peak *peak, double amount, double span, double min_span)
{
    peak->amount += amount;
    peak->span += span;
    if (peak->span <= 0 || peak->span < min_span)
        return;
    if (peak->amount / peak->span > peak->best)
        peak->best = peak->amount / peak->span;
    peak->closed_amount = peak->amount;
    peak->closed_span = peak->span;
    peak->amount = peak->span = 0;
}

double iops_peak_value(const struct iops_peak *peak)
{
    double span = peak->closed_span + peak->span;

    if (span <= 0)
        return NAN;
    double tail = (peak->closed_amount + peak->amount) / span;
    return tail > peak->best ? tail : peak->best;
}
