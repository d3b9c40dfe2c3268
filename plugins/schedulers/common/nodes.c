#include "common/nodes.h"

#include "common/command.h"

bool nodes_one_of_many_ranks(void)
{
    const char *const sizes[] = {"SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};

    for (size_t i = 0; i < IOPS_COUNT(sizes); i++)
        if (g_getenv(sizes[i]) && g_ascii_strtoll(g_getenv(sizes[i]), NULL, 10) > 1)
            return true;
    return false;
}

enum iops_status nodes_from_file(const struct iops_host *host, const char *variable)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;

    if (!g_getenv(variable) || nodes_one_of_many_ranks())
        return IOPS_OK;
    if (!g_file_get_contents(g_getenv(variable), &text, NULL, &error))
        return host->fail(host, "%s: %s", variable, error->message);
    for (char *cursor = text, *line; (line = iops_next_line(&cursor));)
        if (*g_strstrip(line))
            host->reply_node(host, line, false);
    return IOPS_OK;
}

void nodes_launch_each(const struct iops_host *host, GPtrArray *command, const char *const *nodes,
                       size_t count, unsigned flags)
{
    for (size_t i = 0; i < count; i++) {
        command_add(command, "%s", nodes[i]);
        host->reply_launcher(host, &(struct iops_launcher){.size = sizeof(struct iops_launcher),
                                                           .argv = command_words(command),
                                                           .nodes = &nodes[i],
                                                           .node_count = 1,
                                                           .flags = flags});
        g_ptr_array_remove_index(command, command->len - 1);
    }
}
