#include "net/links.h"

#include "common/sysfs.h"

#include <string.h>

/* Ports count words of four bytes, whatever the link's width. */
enum { PORT_UNIT = 4, SENT_COLUMN = 8 };

#define TYPE_ETHERNET "1"
#define TYPE_INFINIBAND "32"

static void link_free(void *data)
{
    struct link *link = data;

    g_free(link->name);
    for (int i = 0; i < DIRECTIONS; i++)
        iops_file_free(link->files[i]);
    g_free(link);
}

static bool read_port(const struct link *port, uint64_t *words)
{
    return port->files[RECEIVED] && port->files[SENT] &&
           iops_file_read_u64(port->files[RECEIVED], &words[RECEIVED]) &&
           iops_file_read_u64(port->files[SENT], &words[SENT]);
}

static void add_port(struct links *links, const char *root, const char *device, const char *number)
{
    static const char *const names[][DIRECTIONS] = {
        {"counters_ext/port_rcv_data_64", "counters_ext/port_xmit_data_64"},
        {"counters/port_rcv_data", "counters/port_xmit_data"}};
    g_autofree char *folder = g_build_filename(root, device, "ports", number, NULL);
    struct link *port = g_new(struct link, 1);
    uint64_t words[DIRECTIONS];

    *port = (struct link){g_strconcat(device, ":", number, NULL), LINK_PORT, .counted = true};
    for (int i = 0; i < DIRECTIONS; i++) {
        g_autofree char *path =
            g_build_filename(folder, names[!sysfs_has(folder, names[0][0])][i], NULL);

        port->files[i] = iops_file_new(path);
    }
    if (read_port(port, words)) {
        g_ptr_array_add(links->ports, port);
        links->counted[LINK_PORT]++;
        return;
    }
    if (!links->port_problem)
        links->port_problem = g_strdup_printf("the port %s has no readable counters", port->name);
    link_free(port);
}

struct links *links_open(const struct iops_host *host)
{
    const char *root = host->system_path(host, "/sys/class/infiniband");
    g_auto(GStrv) devices = sysfs_list(root, NULL);
    struct links *links = g_new(struct links, 1);

    *links = (struct links){host, iops_file_new(host->system_path(host, "/proc/net/dev")),
                            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, link_free),
                            .ports = g_ptr_array_new_with_free_func(link_free)};
    for (char **device = devices; *device; device++) {
        g_autofree char *folder = g_build_filename(root, *device, NULL);
        g_auto(GStrv) numbers = sysfs_list(folder, "ports");

        for (char **number = numbers; *number; number++)
            add_port(links, root, *device, *number);
    }
    links_read(links, NULL, NULL);
    return links;
}

void links_free(struct links *links)
{
    iops_file_free(links->table);
    g_hash_table_unref(links->interfaces);
    g_ptr_array_unref(links->ports);
    g_free(links->port_problem);
    g_free(links);
}

/* Each byte counts once: bonds, VLANs, bridges, tunnels and ifb repeat what is below them, a
 * bridge's virtual ports what leaves through its real one, and IPoIB a part of its port. */
static bool carries_own_traffic(const struct links *links, const char *name)
{
    g_autofree char *folder =
        g_build_filename(links->host->system_path(links->host, "/sys/class/net"), name, NULL);
    g_autofree char *type = sysfs_text(folder, "type");
    g_auto(GStrv) entries = sysfs_list(folder, NULL);

    for (char **entry = entries; *entry; entry++)
        if (g_str_has_prefix(*entry, "lower_"))
            return false;
    if (g_strcmp0(type, TYPE_INFINIBAND) == 0)
        return links->ports->len == 0;
    if (sysfs_has(folder, "device"))
        return true;
    return strcmp(name, "lo") != 0 && !g_str_has_prefix(name, "ifb") &&
           (!type || strcmp(type, TYPE_ETHERNET) == 0) && !sysfs_has(folder, "brport") &&
           !sysfs_has(folder, "bridge");
}

static bool is_wanted(const struct links *links, const char *name)
{
    const struct iops_host *host = links->host;
    size_t count = host->option_count(host, "interfaces");

    for (size_t i = 0; i < count; i++)
        if (g_pattern_match_simple(host->option_item(host, "interfaces", i), name))
            return true;
    return count == 0 && carries_own_traffic(links, name);
}

static struct link *find_interface(struct links *links, const char *name)
{
    struct link *link = g_hash_table_lookup(links->interfaces, name);

    if (link)
        return link;
    link = g_new(struct link, 1);
    *link = (struct link){g_strdup(name), LINK_INTERFACE, .counted = is_wanted(links, name)};
    g_hash_table_insert(links->interfaces, link->name, link);
    links->counted[LINK_INTERFACE] += link->counted;
    return link;
}

bool links_next_interface(char **cursor, const char **name, uint64_t *bytes)
{
    for (char *line; (line = iops_next_line(cursor));) {
        char *numbers = strrchr(line, ':');
        int column = 0;

        if (!numbers)
            continue;
        *numbers++ = '\0';
        while (column <= SENT_COLUMN && iops_next_u64(&numbers, &bytes[column ? SENT : RECEIVED]))
            column++;
        *name = line + strspn(line, " ");
        if (column > SENT_COLUMN && **name)
            return true;
    }
    return false;
}

static void lose(struct links *links, const struct link *link, const char *why)
{
    links->host->partial(links->host, "%s: %s", link->name, why);
    links->lost[link->kind] = true;
}

static void advance(struct links *links, struct link *link, const uint64_t *now,
                    link_visitor *visit, void *data)
{
    uint64_t unit = link->kind == LINK_PORT ? PORT_UNIT : 1, added[DIRECTIONS];
    bool fell = false;

    for (int i = 0; i < DIRECTIONS; i++) {
        fell |= now[i] < link->last[i];
        added[i] = (now[i] - link->last[i]) * unit;
        link->last[i] = now[i];
        if (visit && link->kind == LINK_PORT && now[i] == UINT32_MAX)
            lose(links, link, "its 32-bit counter is stuck at its highest value");
    }
    if (visit && link->has_baseline && fell)
        lose(links, link, "its counters started over");
    else if (visit && link->has_baseline)
        visit(data, link, added);
    link->has_baseline = true;
}

void links_read(struct links *links, link_visitor *visit, void *data)
{
    char *text = links->table ? iops_file_read(links->table) : NULL;
    uint64_t now[DIRECTIONS];

    if (!text && links->counted[LINK_INTERFACE]) {
        links->host->partial(links->host, "a reading of %s failed", iops_file_path(links->table));
        links->lost[LINK_INTERFACE] = true;
    }
    for (const char *name; text && links_next_interface(&text, &name, now);) {
        struct link *link = find_interface(links, name);

        if (link->counted)
            advance(links, link, now, visit, data);
    }
    for (guint i = 0; i < links->ports->len; i++)
        if (read_port(links->ports->pdata[i], now))
            advance(links, links->ports->pdata[i], now, visit, data);
        else
            lose(links, links->ports->pdata[i], "a reading failed");
}
