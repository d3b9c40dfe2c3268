#include "job/fleet.h"

#include "base/process.h"
#include "base/proctree.h"
#include "job/agent.h"

#include <signal.h>
#include <unistd.h>

struct fleet {
    struct helper agent;
    pid_t session;
    json_t *identity;
    enum fleet_stage stage;
    char *problem;
    json_t *answers; /* all that the agent has said, merged */
};

struct fleet *fleet_new(const json_t *job, const json_t *given_info)
{
    struct fleet *fleet = g_new0(struct fleet, 1);
    g_autoptr(json_t) setup = json_object();
    json_t *info = json_deep_copy(given_info);
    g_autoptr(GError) error = NULL;

    json_put_text(info, "node", g_get_host_name());
    json_put_number(info, "node_count", 1);
    json_put(info, "first_node", json_true());
    json_put_from(info, job, "flush_interval");
    json_put(setup, "info", info);
    json_put_from(setup, job, "probes");
    json_put_from(setup, job, "start_timeout");
    json_put_from(setup, job, "exit_timeout");
    fleet->answers = json_object();
    if (helper_start(&fleet->agent, "iops-agent", agent_main, setup, &error))
        fleet->identity = proctree_identity(fleet->agent.pid);
    else
        fleet->problem = g_strdup(error->message);
    fleet->session = fleet->agent.pid;
    return fleet;
}

static bool is_stray(const struct proctree_entry *entry, void *fleet)
{
    return !fleet_owns(fleet, entry->pid, entry->session);
}

void fleet_free(struct fleet *fleet)
{
    g_autoptr(json_t) leave = json_pack("{ss}", "do", "leave");

    fleet_order(fleet, leave);
    helper_stop(&fleet->agent, fleet->stage == FLEET_DONE ? clock_now() + 1 : 0);
    if (fleet->stage != FLEET_DONE) {
        g_autoptr(GArray) strays = proctree_descendants(getpid(), is_stray, fleet);

        proctree_signal(strays, SIGKILL);
    }
    json_decref(fleet->identity);
    json_decref(fleet->answers);
    g_free(fleet->problem);
    g_free(fleet);
}

static void hear(struct fleet *fleet, json_t *message)
{
    static const char *const events[] = {
        [FLEET_PREPARED] = "prepared", [FLEET_STARTED] = "started", [FLEET_DONE] = "done"};

    for (enum fleet_stage stage = FLEET_PREPARED; stage <= FLEET_DONE; stage++)
        if (json_text_is(message, "event", events[stage]))
            fleet->stage = stage;
    json_object_update(fleet->answers, message);
    if (json_get_text(message, "error") && !fleet->problem)
        fleet->problem = g_strdup(json_get_text(message, "error"));
}

void fleet_poll(struct fleet *fleet, int fd, double deadline)
{
    struct pollfd fds[] = {{.fd = -1}, {.fd = -1}, {.fd = fd, .events = POLLIN}};
    struct channel *channel = fleet->agent.channel;

    if (channel)
        channel_watch(channel, fds);
    clock_poll(fds, G_N_ELEMENTS(fds), deadline);
    if (!channel)
        return;
    channel_pump(channel, fds);
    for (json_t *message; (message = channel_receive(channel)); json_decref(message))
        hear(fleet, message);
    if (channel_ended(channel)) {
        helper_stop(&fleet->agent, clock_now() + 0.1);
        if (fleet->stage != FLEET_DONE && !fleet->problem)
            fleet->problem = g_strdup("the node's agent died");
    }
}

bool fleet_reached(const struct fleet *fleet, enum fleet_stage stage)
{
    return fleet->problem || fleet->stage >= stage;
}

void fleet_give_up(struct fleet *fleet, enum fleet_stage stage, double seconds_waited)
{
    if (fleet_reached(fleet, stage))
        return;
    fleet->problem =
        g_strdup_printf("the node's agent did not answer within %.3g s", seconds_waited);
    process_kill(fleet->agent.pid);
    fleet->agent.pid = 0;
    helper_stop(&fleet->agent, 0);
}

void fleet_order(struct fleet *fleet, const json_t *order)
{
    if (fleet->agent.channel)
        channel_send(fleet->agent.channel, order);
}

bool fleet_owns(const struct fleet *fleet, pid_t pid, pid_t session)
{
    return fleet->session > 0 && (pid == fleet->session || session == fleet->session);
}

const json_t *fleet_environment(const struct fleet *fleet)
{
    return json_object_get(fleet->answers, "environment");
}

double fleet_cpu_seconds(const struct fleet *fleet)
{
    return json_get_number(fleet->answers, "cpu_seconds");
}

void fleet_describe(const struct fleet *fleet, json_t *status)
{
    json_put(status, "nodes",
             json_pack("[{so so}]", "name", json_text(g_get_host_name()), "problem",
                       json_text(fleet->problem)));
    json_put(status, "agent", json_incref(fleet->identity));
    json_put(status, "exit_actions", json_array());
    json_array_extend(json_object_get(status, "exit_actions"),
                      json_object_get(fleet->answers, "actions"));
}
