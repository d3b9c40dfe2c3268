/* An external sensor reads what some other system measures on the job's nodes, such as a site's
 * power database. It runs on the submitting host, in one process for all jobs of a run. Every
 * operation is optional, and no two run at once.
 *
 * Only what step_end reports is kept. A run that is resumed has a new process, so state from
 * step_start may be of a later time than the job's start.
 */
#ifndef IOPS_SENSORS_H
#define IOPS_SENSORS_H

#include <iops/host.h>

/* One job. Its texts last for the call. */
struct iops_step {
    size_t size;
    const char *id;           /* the same in step_start and step_end, and unique in this process */
    const char *const *nodes; /* as the scheduler names them */
    const char *const *hosts; /* their host names */
    size_t node_count;
    double start, end; /* seconds since the epoch; end is NaN in step_start */
    bool last_call;    /* step_end may not ask for more time */
};

struct iops_ext_sensors {
    size_t size;
    enum iops_status (*read_conf)(const struct iops_host *host, void **state);
    void (*free_conf)(void *state);
    /* Called every ext_sensors.frequency seconds with the nodes of the jobs that run. */
    enum iops_status (*update_component_data)(const struct iops_host *host, void *state,
                                              const char *const *nodes, size_t count);
    /* Called once iops has seen the job run, which can be after its end. */
    enum iops_status (*step_start)(const struct iops_host *host, void *state,
                                   const struct iops_step *step);
    /* Set the metrics of the whole job, and declare and write its series, with row_place before
     * each row. Never wait: return IOPS_AGAIN, and be called again in a second. */
    enum iops_status (*step_end)(const struct iops_host *host, void *state,
                                 const struct iops_step *step);
};

#endif
