#include "store/heartbeat.h"

#include "base/clock.h"
#include "base/proctree.h"

#include <sys/stat.h>
#include <utime.h>

void heartbeat_touch(const char *path)
{
    utime(path, NULL);
}

bool heartbeat_alive(const char *path, const json_t *identity)
{
    enum proctree_life life = proctree_life(identity);
    struct stat info;

    if (life != PROCTREE_ELSEWHERE)
        return life == PROCTREE_ALIVE;
    return stat(path, &info) == 0 &&
           clock_wall() - (double)info.st_mtime < HEARTBEAT_SILENCE_SECONDS;
}
