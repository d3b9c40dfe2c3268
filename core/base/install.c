#include "base/install.h"

#include <glib.h>
#include <string.h>

char *install_program(void)
{
    static const char replaced[] = " (deleted)";
    char *path = g_file_read_link("/proc/self/exe", NULL);

    if (!path)
        return g_strdup("iops");
    /* The kernel's mark on a program that was upgraded while it ran. */
    if (g_str_has_suffix(path, replaced))
        path[strlen(path) - strlen(replaced)] = '\0';
    return path;
}

static char *from_bindir(const char *folder, const char *name)
{
    g_autofree char *program = install_program();
    g_autofree char *base = g_path_get_dirname(program);

    if (g_path_is_absolute(folder))
        return g_build_filename(folder, name, NULL);
    for (; g_str_has_prefix(folder, "../"); folder += strlen("../")) {
        char *parent = g_path_get_dirname(base);

        g_free(base);
        base = parent;
    }
    return g_build_filename(base, folder, name, NULL);
}

char *install_plugin_folder(void)
{
    return from_bindir(BINDIR_TO_PKGLIBDIR, NULL);
}

char *install_data_file(const char *name)
{
    return from_bindir(BINDIR_TO_PKGDATADIR, name);
}

char *install_site_file(void)
{
    return from_bindir(BINDIR_TO_SYSCONFDIR, "iops/iops.cfg");
}
