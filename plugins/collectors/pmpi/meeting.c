#include "pmpi/meeting.h"

#include "pmpi/segment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

bool meeting_begin(struct meeting_file *file)
{
    char folder[PATH_MAX / 2];
    struct stat info;

    /* Anyone can make a folder of that name on a node where our worker has not. */
    if (!segment_folder(folder, sizeof folder, getenv(SEGMENT_VARIABLE)) ||
        lstat(folder, &info) != 0 || !S_ISDIR(info.st_mode) || info.st_uid != geteuid())
        return false;
    snprintf(file->draft, sizeof file->draft, "%s/XXXXXX", folder);
    file->fd = mkostemp(file->draft, O_CLOEXEC);
    return file->fd >= 0;
}

void meeting_end(struct meeting_file *file, const char *suffix)
{
    char final[sizeof file->draft + 16];

    close(file->fd);
    snprintf(final, sizeof final, "%s%s", file->draft, suffix ? suffix : "");
    if (!suffix || rename(file->draft, final) != 0)
        unlink(file->draft);
}

bool meeting_leave_note(const char *text)
{
    struct meeting_file file;

    if (!meeting_begin(&file))
        return false;
    dprintf(file.fd, "%s", text);
    meeting_end(&file, SEGMENT_NOTE_SUFFIX);
    return true;
}
