#include "base/invocation.h"

#include "base/file.h"

#include <unistd.h>

enum { SIZE_LIMIT = 64 << 20 };

bool invocation_save(const char *path, const char *const *argv, GError **error)
{
    g_autofree char *directory = g_get_current_dir();
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new("(^aay^aay^ay)", argv, environ, directory));

    return file_replace(path, g_variant_get_data(packed), g_variant_get_size(packed), 0, error);
}

bool invocation_load(const char *path, struct invocation *invocation)
{
    size_t size;
    char *data = file_read(path, SIZE_LIMIT, &size, NULL);

    if (!data)
        return false;
    g_autoptr(GVariant) packed = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE("(aayaayay)"), data, size, FALSE, g_free, data));
    g_variant_get(packed, "(^aay^aay^ay)", &invocation->argv, &invocation->environment,
                  &invocation->directory);
    return true;
}

void invocation_clear(struct invocation *invocation)
{
    g_strfreev(invocation->argv);
    g_strfreev(invocation->environment);
    g_free(invocation->directory);
    *invocation = (struct invocation){0};
}
