/* What users write: templates, bins and configuration. */
#include "base/error.h"
#include "config/source.h"
#include "pmpi/tracer/bins.h"
#include "study/template.h"
#include "targets.h"

static const json_t *look_up(void *four, const char *name, GError **error)
{
    return strcmp(name, "n") == 0 || error_set(error, "unknown") ? four : NULL;
}

void fuzz_templates(char *text, size_t length, const char *scratch)
{
    g_autoptr(json_t) four = json_integer(4);
    g_autoptr(GError) error = NULL;
    struct sandbox *sandbox = sandbox_new(look_up, four, 10000);
    const struct sandbox_code *code =
        template_compile(sandbox, text, (struct sandbox_origin){"t", true}, &error);
    g_autoptr(json_t) value = code ? sandbox_run(code, NULL, &error) : NULL;
    g_autofree char *rendered = json_bytes_dup(value);

    (void)length, (void)scratch;
    g_assert(!value != !error);
    g_assert(!template_is_plain(text) || g_strcmp0(rendered, text) == 0);
    sandbox_free(sandbox);
}

void fuzz_bins(char *text, size_t length, const char *scratch)
{
    FILE *file = fmemopen(text, MAX(length, 1), "r");
    struct profile profile;
    int line;
    const char *problem = bins_read(&profile, file, &line);

    (void)scratch;
    fclose(file);
    g_assert(problem || (profile.bin_count <= SEGMENT_BINS && profile.edges[0] == 0));
    for (uint32_t i = 0; !problem && i < profile.bin_count; i++)
        g_assert(profile.edges[i] < profile.edges[i + 1]);
}

void fuzz_config(char *text, size_t length, const char *scratch)
{
    g_autoptr(GError) error = NULL;
    config_t config;

    (void)scratch;
    config_init(&config);
    g_assert(source_parse(&config, "f.cfg", text, length, &error) ||
             g_str_has_prefix(error->message, "f.cfg"));
    config_destroy(&config);
}
