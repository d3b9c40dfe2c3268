#include "io/counters.h"

#include "common/mounts.h"

#include <iops/helpers.h>
#include <string.h>

enum { SECTOR_BYTES = 512 }; /* whatever the device's own sectors are */

static int read_numbers(char *text, uint64_t *numbers, int most)
{
    int count = 0;

    while (count < most && iops_next_u64(&text, &numbers[count]))
        count++;
    return count;
}

bool counters_next_disk(char **cursor, struct disk_row *row)
{
    while ((row->numbers = iops_next_line(cursor)))
        if (iops_next_u64(&row->numbers, &row->major) &&
            iops_next_u64(&row->numbers, &row->minor) &&
            (row->name = iops_next_word(&row->numbers)))
            return true;
    return false;
}

bool counters_of_disk(const struct disk_row *row, struct counters *counters)
{
    enum {
        READS,
        SECTORS_READ = 2,
        WRITES = 4,
        SECTORS_WRITTEN = 6,
        NEEDED = 8,
        OLD_PARTITION = 4
    };
    uint64_t fields[NEEDED];
    int count = read_numbers(row->numbers, fields, NEEDED);

    if (count == NEEDED)
        *counters = (struct counters){{fields[SECTORS_READ] * SECTOR_BYTES,
                                       fields[SECTORS_WRITTEN] * SECTOR_BYTES, fields[READS],
                                       fields[WRITES]}};
    else if (count == OLD_PARTITION)
        *counters = (struct counters){
            {fields[1] * SECTOR_BYTES, fields[3] * SECTOR_BYTES, fields[0], fields[2]}};
    return count == NEEDED || count == OLD_PARTITION;
}

/* "device SOURCE mounted on POINT with fstype TYPE" */
static bool read_heading(char *line, struct nfs_entry *entry)
{
    enum { SOURCE = 1, POINT = 4, TYPE = 7, WORDS };
    char *words[WORDS];

    if (!strstr(line, " with fstype nfs"))
        return false;
    for (int i = 0; i < WORDS; i++)
        if (!(words[i] = iops_next_word(&line)))
            return false;
    *entry = (struct nfs_entry){.source = mounts_unescape(words[SOURCE]),
                                .point = mounts_unescape(words[POINT]),
                                .type = words[TYPE],
                                .age = UINT64_MAX};
    return strcmp(entry->type, "nfs") == 0 || strcmp(entry->type, "nfs4") == 0;
}

/* Returns whether it was the line with the bytes. */
static bool read_detail(char *line, struct nfs_entry *entry)
{
    enum { SERVER_READ = 4, SERVER_WRITTEN, NEEDED };
    const char *key = iops_next_word(&line);
    uint64_t numbers[NEEDED];
    int count = key ? read_numbers(line, numbers, NEEDED) : 0;

    if (count == 0)
        return false;
    if (strcmp(key, "READ:") == 0 || strcmp(key, "READ_PLUS:") == 0)
        entry->counters.of[READ_OPS] += numbers[0];
    else if (strcmp(key, "WRITE:") == 0)
        entry->counters.of[WRITE_OPS] = numbers[0];
    else if (strcmp(key, "age:") == 0)
        entry->age = numbers[0];
    if (strcmp(key, "bytes:") != 0 || count < NEEDED)
        return false;
    entry->counters.of[READ_BYTES] = numbers[SERVER_READ];
    entry->counters.of[WRITE_BYTES] = numbers[SERVER_WRITTEN];
    return true;
}

bool counters_next_nfs(char **cursor, struct nfs_entry *entry)
{
    for (char *line; (line = iops_next_line(cursor));) {
        bool counted = false;

        if (!read_heading(line, entry))
            continue;
        while (**cursor && !g_str_has_prefix(*cursor, "device ") &&
               !g_str_has_prefix(*cursor, "no device "))
            counted |= read_detail(iops_next_line(cursor), entry);
        if (counted)
            return true;
    }
    return false;
}

/* "read_bytes COUNT samples [bytes] MIN MAX SUM". A row that would be zero is left out. */
bool counters_of_lustre(char *text, struct counters *counters)
{
    enum { SUM = 2, NEEDED };
    bool recognised = false;

    *counters = (struct counters){0};
    for (char *line; (line = iops_next_line(&text));) {
        const char *name = iops_next_word(&line);
        uint64_t calls, sizes[NEEDED];

        if (!name)
            continue;
        bool reads = strcmp(name, "read_bytes") == 0;
        recognised |= strcmp(name, "snapshot_time") == 0;
        if (!reads && strcmp(name, "write_bytes") != 0)
            continue;
        if (!iops_next_u64(&line, &calls) || !iops_next_word(&line) || !iops_next_word(&line) ||
            read_numbers(line, sizes, NEEDED) < NEEDED)
            return false;
        counters->of[reads ? READ_OPS : WRITE_OPS] = calls;
        counters->of[reads ? READ_BYTES : WRITE_BYTES] = sizes[SUM];
        recognised = true;
    }
    return recognised;
}
