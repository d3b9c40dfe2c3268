#include "config/sensors.h"

#include "base/error.h"
#include "config/schema.h"
#include "plugin/describe.h"
#include "plugin/module.h"

#include <string.h>

static const json_t *chosen(const json_t *sensors, struct catalog *catalog, GError **error)
{
    const char *type = json_get_text(json_object_get(sensors, "core"), "type");

    if (g_str_has_prefix(type, KIND_SENSORS "/"))
        type += sizeof KIND_SENSORS;
    return catalog_require(catalog, KIND_SENSORS, type, error);
}

/* Options may stay in a file while the sensor is off, or until a later layer names it. */
static const json_t *owner_of(const json_t *plugin, struct catalog *catalog, const char *key)
{
    g_autoptr(json_t) names = catalog_names(catalog, KIND_SENSORS);
    const json_t *owner = plugin;

    JSON_EACH_ITEM (json_get_bool(plugin, "measures") ? NULL : names, name) {
        const json_t *other = catalog_require(catalog, KIND_SENSORS, json_string_value(name), NULL);

        if (json_object_get(json_object_get(other, "options"), key))
            return other;
    }
    return owner;
}

static json_t *values_of(json_t *sensors, const json_t *plugin)
{
    return json_ensure_object(json_ensure_object(sensors, "plugins"),
                              json_get_text(plugin, "name"));
}

bool sensors_read(json_t *sensors, struct catalog *catalog, const struct origin *origin,
                  const config_setting_t *group, GError **error)
{
    static const char *const core_keys[] = {"type", "frequency", "wait", "timeout", NULL};
    g_autoptr(json_t) core_options = schema_sensors();
    json_t *core = json_ensure_object(sensors, "core");
    const json_t *plugin = NULL;

    if (!values_expect_group(origin, group, error))
        return false;
    const config_setting_t *type = config_setting_get_member(group, "type");
    if (type && !values_read_member(origin, type, core_options, NULL, core, error))
        return false;
    if (json_get_text(core, "type") && !(plugin = chosen(sensors, catalog, error)))
        return values_locate(origin, type ? type : group, error);
    VALUES_EACH (group, setting) {
        const char *key = config_setting_name(setting);
        const json_t *owner =
            g_strv_contains(core_keys, key) ? NULL : owner_of(plugin, catalog, key);

        if (owner)
            json_put(sensors, "where", values_where(origin, setting));
        if (!values_read_member(origin, setting,
                                owner ? json_object_get(owner, "options") : core_options, core_keys,
                                owner ? values_of(sensors, owner) : core, error))
            return false;
    }
    return true;
}

json_t *sensors_resolve(json_t *sensors, struct catalog *catalog, GError **error)
{
    g_autoptr(json_t) core_options = schema_sensors();
    json_t *core = json_object_get(sensors, "core");

    if (!json_get_text(core, "type")) {
        if (json_get_text(sensors, "where"))
            error_set(error, "%s: `ext_sensors` names no sensor; add one, as in type = \"rrd\"",
                      json_get_text(sensors, "where"));
        return json_get_text(sensors, "where") ? NULL : json_null();
    }
    const json_t *plugin = chosen(sensors, catalog, error);
    if (!json_get_bool(plugin, "measures"))
        return plugin ? json_null() : NULL;
    json_t *sensor = json_deep_copy(plugin), *values = values_of(sensors, plugin);
    describe_fill_defaults(json_object_get(plugin, "options"), values);
    describe_fill_defaults(core_options, core);
    json_object_set(sensor, "options", values);
    json_object_set(sensor, "settings", core);
    return sensor;
}
