/* How a scheduler backend answers. */
#include "plugin/context.h"
#include "plugin/services.h"

#include <sys/wait.h>

static void reply_job(const struct iops_host *host, const struct iops_job_report *given)
{
    struct iops_job_report job;

    module_copy_sized(&job, sizeof job, given, given->size);
    if (!job.id || !*job.id) {
        host->fail(host, "it reported a job without an id");
        return;
    }
    json_t *entry =
        json_ensure_object(json_ensure_object(context_of(host)->record, "jobs"), job.id);
    json_put_number(entry, "state", job.state);
    if (job.restarts > 0)
        json_put_number(entry, "restarts", job.restarts);
    if (job.reason)
        json_put_text(entry, "reason", job.reason);
    if (job.has_exit_status)
        json_put_number(entry, "wait_status",
                        job.signal ? job.signal & 0x7f : W_EXITCODE(job.exit_code & 0xff, 0));
}

void services_add_replies(struct iops_host *host)
{
    host->reply_job = reply_job;
}
