#include "config/study.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "config/schema.h"
#include "config/variables.h"
#include "plugin/describe.h"
#include "store/layout.h"

#include <string.h>

enum { TEMPLATE_LIMIT = 16 << 20 };

const char *const study_keys[] = {"vars", "constraints", "inputs", "files", "metrics", NULL};

json_t *study_keys_source(const struct origin *origin, const config_setting_t *setting,
                          GError **error)
{
    const char *text = config_setting_get_string(setting);

    if (config_setting_type(setting) == CONFIG_TYPE_INT64)
        return json_pack("{so so}", "text", json_textf("%lld", config_setting_get_int64(setting)),
                         "where", values_where(origin, setting));
    if (text)
        return json_pack("{so so}", "text", json_bytes(text), "where",
                         values_where(origin, setting));
    values_refuse(origin, setting, error, "this must be text in double quotes");
    return NULL;
}

static json_t *source_in_file(const struct origin *origin, const config_setting_t *setting,
                              const char *path, GError **error)
{
    size_t length;
    g_autofree char *raw = file_read(path, TEMPLATE_LIMIT, &length, error);

    if (raw && strlen(raw) < length)
        error_set(error, "%s is not a text file; save it as UTF-8", path);
    if (!raw || strlen(raw) < length) {
        values_locate(origin, setting, error);
        return NULL;
    }
    g_autofree char *text = text_normalize(raw);
    return json_pack("{so so sb}", "text", json_bytes(text), "where", json_text(path), "is_file",
                     true);
}

static const config_setting_t *item_at(const config_setting_t *setting, int index)
{
    if (config_setting_is_list(setting))
        return config_setting_get_elem(setting, (unsigned)index);
    return index == 0 ? setting : NULL;
}

static bool read_sources(json_t *study, const struct origin *origin,
                         const config_setting_t *setting, GError **error)
{
    g_autofree char *folder = file_absolute(".", origin->folder);
    json_t *sources = json_array();
    const config_setting_t *item;

    json_put(study, config_setting_name(setting), sources);
    for (int i = 0; (item = item_at(setting, i)); i++) {
        json_t *source = study_keys_source(origin, item, error);

        if (!source)
            return false;
        json_put(source, "folder", json_bytes(folder));
        json_array_append_new(sources, source);
    }
    return true;
}

static json_t *read_group(const struct origin *origin, const config_setting_t *group,
                          json_t *owned_options, GError **error)
{
    g_autoptr(json_t) options = owned_options, values = json_object();

    if (!values_expect_group(origin, group, error))
        return NULL;
    VALUES_EACH (group, member)
        if (!values_read_member(origin, member, options, NULL, values, error))
            return NULL;
    describe_fill_defaults(options, values);
    return g_steal_pointer(&values);
}

static bool read_file(json_t *files, const struct origin *origin, const config_setting_t *item,
                      GError **error)
{
    const char *plain = config_setting_get_string(item);
    g_autoptr(json_t) values = plain ? NULL : read_group(origin, item, schema_file(), error);
    g_autofree char *path =
        plain ? file_absolute(plain, origin->folder) : json_get_bytes_dup(values, "template");
    g_autofree char *name = json_get_text(values, "name") ? g_strdup(json_get_text(values, "name"))
                            : path                        ? g_path_get_basename(path)
                                                          : NULL;

    if (!plain && !values)
        return false;
    if (!name || !path == !json_object_get(values, "text"))
        return values_refuse(origin, item, error,
                             "a file needs a 'template', or a 'name' and a 'text'");
    if (!*name || strchr(name, '/') || g_str_has_prefix(name, LAYOUT_PREFIX) ||
        g_strv_contains((const char *const[]){".", "..", "stdout", "stderr", NULL}, name))
        return values_refuse(origin, item, error,
                             "'%s' cannot be a file's name; it goes into the repetition's folder",
                             name);
    return json_object_set_new(
               files, name,
               path ? source_in_file(origin, item, path, error)
                    : study_keys_source(origin, config_setting_get_member(item, "text"), error)) ==
           0;
}

static bool read_metric(json_t *metrics, const struct origin *origin, const config_setting_t *group,
                        GError **error)
{
    const char *const ways[] = {"regex", "json", "lua", "lua_file"};
    const char *name = config_setting_name(group);
    g_autoptr(json_t) metric = read_group(origin, group, schema_metric(), error);
    g_autofree char *code_file = json_get_bytes_dup(metric, "lua_file");
    int given = 0;

    if (!metric)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        given += json_object_get(metric, ways[i]) != NULL;
    if (given != 1)
        return values_refuse(origin, group, error,
                             "'%s' needs one of 'regex', 'json', 'lua' and 'lua_file'", name);
    if (!text_is_name(name, ""))
        return values_refuse(origin, group, error,
                             "a metric's name can have letters, digits and _");
    if ((code_file || json_object_get(metric, "lua")) &&
        json_object_set_new(
            metric, "lua",
            code_file
                ? source_in_file(origin, group, code_file, error)
                : study_keys_source(origin, config_setting_get_member(group, "lua"), error)) != 0)
        return false;
    json_object_del(metric, "lua_file");
    json_put(metric, "where", values_where(origin, group));
    json_object_set(metrics, name, metric);
    return true;
}

bool study_keys_read(json_t *study, const struct origin *origin, const config_setting_t *setting,
                     GError **error)
{
    const char *key = config_setting_name(setting);
    const config_setting_t *item;

    if (strcmp(key, "constraints") == 0 || strcmp(key, "inputs") == 0)
        return read_sources(study, origin, setting, error);
    json_t *entries = json_ensure_object(study, key);
    if (strcmp(key, "files") == 0) {
        for (int i = 0; (item = item_at(setting, i)); i++)
            if (!read_file(entries, origin, item, error))
                return false;
        return true;
    }
    if (!values_expect_group(origin, setting, error))
        return false;
    VALUES_EACH (setting, member)
        if (!(strcmp(key, "vars") == 0 ? variables_read : read_metric)(entries, origin, member,
                                                                       error))
            return false;
    return true;
}
