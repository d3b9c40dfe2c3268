/* What a collector's summarize operation can read back. */
#include "plugin/context.h"
#include "plugin/services.h"
#include "store/csv.h"

#include <string.h>

static size_t node_count(const struct iops_host *host)
{
    return json_array_size(context_of(host)->nodes);
}

static const char *node_name(const struct iops_host *host, size_t node)
{
    return json_get_text(json_array_get(context_of(host)->nodes, node), "name");
}

static const json_t *section(const struct iops_host *host, size_t node, const char *name)
{
    const json_t *entry = json_array_get(context_of(host)->nodes, node);

    return json_object_get(json_object_get(entry, "record"), name);
}

static double node_metric(const struct iops_host *host, size_t node, const char *name)
{
    return json_get_number(section(host, node, "metrics"), name);
}

static const char *node_fact(const struct iops_host *host, size_t node, const char *key)
{
    g_autofree char *text = json_scalar_dup(json_object_get(section(host, node, "facts"), key));

    return text ? g_string_chunk_insert_const(context_of(host)->strings, text) : NULL;
}

static bool read_rows(FILE *file, const char *const *columns, iops_row_reader *reader, void *data)
{
    size_t count = g_strv_length((char **)columns);
    g_autoptr(GString) row = g_string_new(NULL);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));

    if (!csv_read_row(file, row))
        return false;
    csv_split(row->str, cells);
    guint width = cells->len, position;
    for (size_t i = 0; i < count; i++) {
        if (!g_ptr_array_find_with_equal_func(cells, columns[i], g_str_equal, &position))
            return false;
        g_array_append_val(positions, position);
    }
    g_ptr_array_set_size(chosen, (int)count);
    while (csv_read_row(file, row)) {
        csv_split(row->str, cells);
        if (cells->len != width)
            continue;
        for (size_t i = 0; i < count; i++)
            chosen->pdata[i] = cells->pdata[g_array_index(positions, guint, i)];
        reader(data, (const char *const *)chosen->pdata);
    }
    return true;
}

static bool read_series(const struct iops_host *host, size_t node, const char *series,
                        const char *const *columns, iops_row_reader *reader, void *data)
{
    const json_t *declared = json_object_get(section(host, node, "series"), series ? series : "");
    const char *name = json_get_text(declared, "file");
    g_autofree char *folder = json_get_bytes_dup(context_of(host)->info, "folder");

    if (!name || !folder)
        return false;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = read_rows(file, columns, reader, data);
    fclose(file);
    return found;
}

void services_add_readers(struct iops_host *host)
{
    host->node_count = node_count;
    host->node_name = node_name;
    host->node_metric = node_metric;
    host->node_fact = node_fact;
    host->read_series = read_series;
}
