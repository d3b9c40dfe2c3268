/* The process that looks after one node for the supervisor.
 *
 * order                                          answer
 * (none)                                         {"event": "prepared", "environment"}
 * {"do": "start"}                                {"event": "started"}
 * {"do": "watch", "script"}
 * {"do": "finish", "seconds", "later_actions"}   {"event": "done", "actions", "cpu_seconds",
 * "error"}
 * {"do": "leave"}
 *
 * If the supervisor vanishes, the agent saves what was measured and ends what is left of the job.
 */
#ifndef CORE_JOB_AGENT_H
#define CORE_JOB_AGENT_H

#include "base/channel.h"

/* setup is a JSON object: probes, start_timeout, exit_timeout, and the info of crew.h. */
void agent_main(struct channel *supervisor, void *setup);

#endif
