#include "config/settings.h"

#include "base/error.h"
#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "config/probes.h"
#include "config/schedulers.h"
#include "config/schema.h"
#include "config/source.h"
#include "plugin/describe.h"

#include <string.h>
#include <unistd.h>

struct settings {
    struct catalog *catalog;
    json_t *job, *benchmark, *probes, *schedulers;
};

struct settings *settings_new(struct catalog *catalog)
{
    struct settings *settings = g_new(struct settings, 1);

    *settings = (struct settings){.catalog = catalog,
                                  .job = json_object(),
                                  .benchmark = json_object(),
                                  .probes = probes_new(),
                                  .schedulers = schedulers_new()};
    return settings;
}

void settings_free(struct settings *settings)
{
    if (!settings)
        return;
    json_decref(settings->job);
    json_decref(settings->benchmark);
    json_decref(settings->probes);
    json_decref(settings->schedulers);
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
            ok = schedulers_read(settings->schedulers, settings->catalog, origin, setting, error);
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
    bool ok = (access(site, F_OK) != 0 || settings_add_file(settings, site, error)) &&
              (access(user, F_OK) != 0 || settings_add_file(settings, user, error));

    schedulers_end_defaults(settings->schedulers);
    return ok;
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

bool settings_add_environment(struct settings *settings, GError **error)
{
    static const char *const keys[][2] = {
        {"IOPS_POLL_RATE_MAX", "scheduler.poll_rate_max"},
        {"IOPS_POLL_RATE_MIN", "scheduler.poll_rate_min"},
        {"IOPS_POLL_RATE_DECAY", "scheduler.poll_rate_decay"},
        {"IOPS_POLL_RANDOMIZE", "scheduler.poll_randomize_ms"},
        {"IOPS_POLL_RANDOMIZE_MS", "scheduler.poll_randomize_ms"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *given = g_getenv(keys[i][0]);

        if (!given || !*given)
            continue;
        bool bare_pair = g_str_has_suffix(keys[i][1], "_ms") && !strpbrk(given, "([");
        g_autofree char *value = g_strdup_printf(bare_pair ? "(%s)" : "%s", given);
        if (!settings_assign(settings, keys[i][0], keys[i][1], value, false, error))
            return false;
    }
    return true;
}

bool settings_select_plugins(struct settings *settings, const char *list, GError **error)
{
    return probes_select(settings->probes, settings->catalog, list, error);
}

json_t *settings_resolve(struct settings *settings, GError **error)
{
    g_autoptr(json_t) benchmark_options = schema_benchmark(), probe_options = schema_probes();
    json_t *scheduler = schedulers_resolve(settings->schedulers, settings->catalog, error);

    if (!scheduler)
        return NULL;
    json_t *resolved = json_deep_copy(settings->job);
    json_t *benchmark = json_deep_copy(settings->benchmark);
    describe_fill_defaults(benchmark_options, benchmark);
    describe_fill_defaults(probe_options, settings->probes);
    json_put_from(benchmark, settings->probes, "flush_interval");
    json_put(resolved, "benchmark", benchmark);
    json_put(resolved, "probes", probes_resolve(settings->probes, settings->catalog));
    json_put(resolved, "allocations",
             schedulers_allocations(settings->schedulers, settings->catalog));
    json_put(resolved, "scheduler", scheduler);
    return resolved;
}
