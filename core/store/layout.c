#include "store/layout.h"

#include "base/text.h"

char *layout_repetition(const char *run, int execution, bool warmup, int repetition)
{
    return g_strdup_printf("%s/runs/exec_%04d/%s_%03d", run, execution,
                           warmup ? "warmup" : "repetition", repetition);
}

static char *per_node(const char *folder, const char *kind, const char *node, const char *attempt,
                      const char *extension)
{
    g_autofree char *safe_node = text_for_file_name(node ? node : "");
    g_autofree char *safe_attempt = text_for_file_name(attempt ? attempt : "");

    return g_strdup_printf("%s/" LAYOUT_PREFIX "%s_%s_%s.%s", folder, kind, safe_node, safe_attempt,
                           extension);
}

char *layout_trace(const char *folder, const char *series, const char *node, const char *attempt)
{
    g_autofree char *kind = g_strconcat(series, *series ? "_" : "", "trace", NULL);

    return per_node(folder, kind, node, attempt, "csv");
}

char *layout_node_record(const char *folder, const char *node, const char *attempt)
{
    return per_node(folder, "node", node, attempt, "json");
}

char *layout_facts(const char *folder, const char *probe, const char *node, const char *attempt)
{
    if (node)
        return per_node(folder, probe, node, attempt, "json");
    return g_strdup_printf("%s/" LAYOUT_PREFIX "%s.json", folder, probe);
}
