#include "slurm/step.h"

#include "common/command.h"
#include "common/nodes.h"
#include "slurm/hostlist.h"

#include <string.h>

/* A heterogeneous job is several jobs, each with variables of its own. NULL past the last. */
static const char *of_part(const char *variable, int part)
{
    g_autofree char *name = g_strdup_printf("%s_HET_GROUP_%d", variable, part);

    if (g_getenv("SLURM_JOB_ID_HET_GROUP_0"))
        return g_getenv(name);
    return part == 0 ? g_getenv(variable) : NULL;
}

enum iops_status step_nodes(const struct iops_host *host)
{
    const char *list;

    if (nodes_one_of_many_ranks())
        return IOPS_OK;
    for (int part = 0; (list = of_part("SLURM_JOB_NODELIST", part)); part++) {
        g_autoptr(GPtrArray) names = hostlist_expand(list);

        if (!names)
            return host->fail(host, "SLURM_JOB_NODELIST is no list of up to %d hosts: %.200s",
                              HOSTLIST_LIMIT, list);
        for (guint i = 0; i < names->len; i++)
            host->reply_node(host, names->pdata[i],
                             g_strcmp0(names->pdata[i], g_getenv("SLURMD_NODENAME")) == 0);
    }
    return IOPS_OK;
}

/* With GPUs asked for by task, a step of one task sees only that task's. */
static void add_gpus(GPtrArray *command, int part)
{
    const char *per_node = g_getenv("SLURM_GPUS_ON_NODE");
    const char *tasks = of_part("SLURM_TASKS_PER_NODE", part);
    bool by_task = of_part("SLURM_GPUS_PER_TASK", part) || of_part("SLURM_NTASKS_PER_GPU", part);

    /* Only this node's count is known, and asking another for more than it has would fail. */
    if (part == 0 && by_task && per_node && tasks && !strchr(tasks, ','))
        command_add(command, "--gpus-per-node=%s", per_node);
}

static void launch_part(const struct iops_host *host, int part, GHashTable *wanted)
{
    static const char *const beside_the_job[] = {"--overlap",
                                                 "--ntasks-per-node=1",
                                                 "--whole",
                                                 "--cpu-bind=none",
                                                 "--mem=0",
                                                 "--mpi=none",
                                                 "--kill-on-bad-exit=0",
                                                 "--wait=0",
                                                 "--no-kill",
                                                 "--export=ALL",
                                                 "--job-name=iops",
                                                 "--quiet"};
    g_autoptr(GPtrArray) names = hostlist_expand(of_part("SLURM_JOB_NODELIST", part));
    g_autoptr(GPtrArray) reached = g_ptr_array_new(), command = command_new(host, "srun");
    g_autoptr(GString) excluded = g_string_new(NULL);
    /* srun reads some hundred of them, and several would make this step fail. */
    g_auto(GStrv) environment = command_environment_without("^(SRUN_|" STEP_JOB_VARIABLES ")");

    for (guint i = 0; names && i < names->len; i++)
        if (g_hash_table_remove(wanted, names->pdata[i]))
            g_ptr_array_add(reached, names->pdata[i]);
        else
            g_string_append_printf(excluded, ",%s", (char *)names->pdata[i]);
    if (reached->len == 0)
        return;
    command_add(command, "--jobid=%s", of_part("SLURM_JOB_ID", 0));
    if (of_part("SLURM_JOB_ID", 1))
        command_add(command, "--het-group=%d", part);
    command_add(command, "--nodes=%u", reached->len);
    command_add(command, "--ntasks=%u", reached->len);
    if (excluded->len)
        command_add(command, "--exclude=%s", excluded->str + 1);
    command_add_all(command, beside_the_job, IOPS_COUNT(beside_the_job));
    add_gpus(command, part);
    host->reply_launcher(host,
                         &(struct iops_launcher){.size = sizeof(struct iops_launcher),
                                                 .argv = command_words(command),
                                                 .environment = (const char *const *)environment,
                                                 .nodes = (const char *const *)reached->pdata,
                                                 .node_count = reached->len,
                                                 .node_variable = "SLURMD_NODENAME"});
}

enum iops_status step_launch(const struct iops_host *host, const char *const *nodes, size_t count)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 0; i < count; i++)
        g_hash_table_add(wanted, (char *)nodes[i]);
    for (int part = 0; of_part("SLURM_JOB_NODELIST", part); part++)
        launch_part(host, part, wanted);
    return IOPS_OK;
}
