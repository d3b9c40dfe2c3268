#include "config/settings.h"

#include "base/error.h"
#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "config/probes.h"
#include "config/schema.h"
#include "config/source.h"
#include "plugin/describe.h"
#include "plugin/module.h"

#include <string.h>
#include <unistd.h>

struct settings {
    struct catalog *catalog;
    json_t *job, *benchmark, *probes, *scheduler;
    json_t *scheduler_options; /* by backend: a site's SLURM options must not reach `local` */
};

struct settings *settings_new(struct catalog *catalog)
{
    struct settings *settings = g_new(struct settings, 1);
    g_autoptr(json_t) scheduler = schema_scheduler();

    *settings = (struct settings){.catalog = catalog,
                                  .job = json_object(),
                                  .benchmark = json_object(),
                                  .probes = probes_new(),
                                  .scheduler = json_object(),
                                  .scheduler_options = json_object()};
    describe_fill_defaults(scheduler, settings->scheduler);
    return settings;
}

void settings_free(struct settings *settings)
{
    if (!settings)
        return;
    json_decref(settings->job);
    json_decref(settings->benchmark);
    json_decref(settings->probes);
    json_decref(settings->scheduler);
    json_decref(settings->scheduler_options);
    g_free(settings);
}

static bool is_named(const config_setting_t *setting, const char *name)
{
    return strcmp(config_setting_name(setting), name) == 0;
}

static bool read_benchmark(struct settings *settings, const struct origin *origin,
                           const config_setting_t *group, GError **error)
{
    static const char *const groups[] = {"probes", NULL};
    g_autoptr(json_t) options = schema_benchmark();

    if (!values_expect_group(origin, group, error))
        return false;
    VALUES_EACH (group, setting)
        if (is_named(setting, "probes")
                ? !probes_read(settings->probes, settings->catalog, origin, setting, error)
                : !values_read_member(origin, setting, options, groups, settings->benchmark, error))
            return false;
    return true;
}

static const json_t *chosen_backend(struct settings *settings, GError **error)
{
    g_autofree char *name = json_get_bytes_dup(settings->scheduler, "name");

    return catalog_require(settings->catalog, KIND_SCHEDULER, name, error);
}

static json_t *backend_values(struct settings *settings, const json_t *backend)
{
    return json_ensure_object(settings->scheduler_options, json_get_text(backend, "name"));
}

static bool read_scheduler(struct settings *settings, const struct origin *origin,
                           const config_setting_t *group, GError **error)
{
    g_autoptr(json_t) core = schema_scheduler();

    if (!values_expect_group(origin, group, error))
        return false;
    const config_setting_t *name = config_setting_get_member(group, "name");
    if (name && !values_read_member(origin, name, core, NULL, settings->scheduler, error))
        return false;
    const json_t *backend = chosen_backend(settings, error);
    if (!backend)
        return values_locate(origin, name ? name : group, error);
    g_autoptr(json_t) options = json_copy(json_object_get(backend, "options"));
    json_object_update(options, core);
    VALUES_EACH (group, setting) {
        bool own = json_object_get(core, config_setting_name(setting));
        json_t *into = own ? settings->scheduler : backend_values(settings, backend);

        if (!values_read_member(origin, setting, options, NULL, into, error))
            return false;
    }
    return true;
}

static bool read_job(struct settings *settings, const struct origin *origin,
                     const config_setting_t *setting, GError **error)
{
    static const char *const groups[] = {"benchmark", "scheduler", NULL};
    g_autoptr(json_t) options = schema_top();
    const config_setting_t *root = config_setting_parent(setting);

    if (is_named(setting, "script") && config_setting_get_member(root, "command")) {
        error_set(error, "set either 'command' or 'script', not both");
        return values_locate(origin, setting, error);
    }
    json_object_clear(settings->job);
    if (!values_read_member(origin, setting, options, groups, settings->job, error))
        return false;
    g_autofree char *script = json_get_bytes_dup(settings->job, "script");
    if (script && access(script, R_OK) != 0) {
        error_from_errno(error, "cannot read the script %s", script);
        return values_locate(origin, setting, error);
    }
    return true;
}

static bool read_layer(struct settings *settings, const struct origin *origin,
                       const config_t *config, GError **error)
{
    VALUES_EACH (config_root_setting(config), setting) {
        bool ok;

        if (is_named(setting, "benchmark"))
            ok = read_benchmark(settings, origin, setting, error);
        else if (is_named(setting, "scheduler"))
            ok = read_scheduler(settings, origin, setting, error);
        else
            ok = read_job(settings, origin, setting, error);
        if (!ok)
            return false;
    }
    return true;
}

bool settings_add_file(struct settings *settings, const char *path, GError **error)
{
    size_t length;
    g_autofree char *text = file_read(path, SOURCE_LIMIT, &length, error);
    g_autofree char *absolute = file_absolute(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    config_t config;

    if (!text)
        return false;
    config_init(&config);
    bool ok = source_parse(&config, path, text, length, error) &&
              read_layer(settings, &(struct origin){path, folder, true}, &config, error);
    config_destroy(&config);
    return ok;
}

bool settings_add_defaults(struct settings *settings, GError **error)
{
    g_autofree char *site = install_site_file();
    g_autofree char *user = g_build_filename(g_get_user_config_dir(), "iops", "iops.cfg", NULL);

    return (access(site, F_OK) != 0 || settings_add_file(settings, site, error)) &&
           (access(user, F_OK) != 0 || settings_add_file(settings, user, error));
}

/* The text of a file that holds just this one setting. */
static char *nest(char **keys, const char *value)
{
    GString *text = g_string_new(NULL);

    for (char **key = keys; *key; key++)
        g_string_append_printf(text, "%s = %s", *key, key[1] ? "{ " : value);
    for (char **key = keys + 1; *key; key++)
        g_string_append(text, "; }");
    return g_string_free(g_string_append_c(text, ';'), FALSE);
}

bool settings_assign(struct settings *settings, const char *flag, const char *key,
                     const char *value, bool verbatim, GError **error)
{
    g_auto(GStrv) keys = g_strsplit(key, ".", -1);
    config_t config;

    if (!text_is_name(key, ".-"))
        return error_set(error, "%s: '%s' is not a key, such as benchmark.timeout", flag, key);
    g_autofree char *typed = nest(keys, value);
    g_autofree char *as_text = nest(keys, "\"\"");
    config_init(&config);
    bool ok = !verbatim && source_parse(&config, flag, typed, strlen(typed), NULL);
    if (!ok) {
        config_destroy(&config);
        config_init(&config);
        ok = source_parse(&config, flag, as_text, strlen(as_text), error) &&
             config_setting_set_string(config_lookup(&config, key), value);
    }
    ok = ok && read_layer(settings, &(struct origin){.name = flag}, &config, error);
    config_destroy(&config);
    return ok;
}

bool settings_select_plugins(struct settings *settings, const char *list, GError **error)
{
    return probes_select(settings->probes, settings->catalog, list, error);
}

json_t *settings_resolve(struct settings *settings, GError **error)
{
    g_autoptr(json_t) benchmark_options = schema_benchmark(), probe_options = schema_probes();
    const json_t *backend = chosen_backend(settings, error);

    if (!backend)
        return NULL;
    json_t *resolved = json_deep_copy(settings->job);
    json_t *benchmark = json_deep_copy(settings->benchmark);
    describe_fill_defaults(benchmark_options, benchmark);
    describe_fill_defaults(probe_options, settings->probes);
    json_put_from(benchmark, settings->probes, "flush_interval");
    json_put(resolved, "benchmark", benchmark);
    json_put(resolved, "probes", probes_resolve(settings->probes, settings->catalog));

    json_t *scheduler = json_deep_copy(backend), *values = backend_values(settings, backend);
    describe_fill_defaults(json_object_get(backend, "options"), values);
    json_object_set(scheduler, "options", values);
    json_object_set(scheduler, "settings", settings->scheduler);
    json_put(resolved, "scheduler", scheduler);
    return resolved;
}
