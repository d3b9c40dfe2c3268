#include "sysinfo/identity.h"

#include <glib.h>
#include <iops/helpers.h>
#include <string.h>

/* 64-bit ARM kernels give numbers only. These are the cores of servers and common boards. */
static char *arm_core_name(unsigned implementer, unsigned part)
{
    static const struct {
        unsigned implementer, part;
        const char *name;
    } cores[] = {
        {0x41, 0xd03, "ARM Cortex-A53"},         {0x41, 0xd05, "ARM Cortex-A55"},
        {0x41, 0xd07, "ARM Cortex-A57"},         {0x41, 0xd08, "ARM Cortex-A72"},
        {0x41, 0xd0b, "ARM Cortex-A76"},         {0x41, 0xd0c, "ARM Neoverse-N1"},
        {0x41, 0xd40, "ARM Neoverse-V1"},        {0x41, 0xd41, "ARM Cortex-A78"},
        {0x41, 0xd42, "ARM Cortex-A78AE"},       {0x41, 0xd46, "ARM Cortex-A510"},
        {0x41, 0xd47, "ARM Cortex-A710"},        {0x41, 0xd49, "ARM Neoverse-N2"},
        {0x41, 0xd4d, "ARM Cortex-A715"},        {0x41, 0xd4e, "ARM Cortex-X3"},
        {0x41, 0xd4f, "ARM Neoverse-V2"},        {0x41, 0xd84, "ARM Neoverse-V3"},
        {0x41, 0xd8e, "ARM Neoverse-N3"},        {0x43, 0x0a1, "Cavium ThunderX"},
        {0x43, 0x0af, "Cavium ThunderX2"},       {0x46, 0x001, "Fujitsu A64FX"},
        {0x48, 0xd01, "HiSilicon TaiShan-v110"}, {0x4e, 0x004, "NVIDIA Carmel"},
        {0xc0, 0xac3, "Ampere AmpereOne"},       {0xc0, 0xac4, "Ampere AmpereOne-A"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cores); i++)
        if (cores[i].implementer == implementer && cores[i].part == part)
            return g_strdup(cores[i].name);
    return g_strdup_printf("ARM implementer 0x%02x part 0x%03x", implementer, part);
}

static void add_arm_core(GPtrArray *names, unsigned implementer, const char *part)
{
    char *name = arm_core_name(implementer, (unsigned)g_ascii_strtoull(part, NULL, 16));

    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

char *identity_cpu_model(char *cpuinfo, int *cpus)
{
    /* By preference: x86, POWER, and two for RISC-V. */
    const char *const keys[] = {"model name", "cpu", "uarch", "isa"};
    const char *found[G_N_ELEMENTS(keys)] = {0};
    g_autoptr(GPtrArray) arm_cores = g_ptr_array_new_with_free_func(g_free);
    unsigned implementer = 0;

    *cpus = 0;
    for (char *key; (key = iops_next_line(&cpuinfo));) {
        char *value = strchr(key, ':');

        if (!value)
            continue;
        *value++ = '\0';
        g_strstrip(key);
        g_strstrip(value);
        *cpus += strcmp(key, "processor") == 0;
        if (strcmp(key, "CPU implementer") == 0)
            implementer = (unsigned)g_ascii_strtoull(value, NULL, 16);
        if (strcmp(key, "CPU part") == 0)
            add_arm_core(arm_cores, implementer, value);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (!found[i] && *value && strcmp(key, keys[i]) == 0)
                found[i] = value;
    }
    if (arm_cores->len > 0) {
        g_ptr_array_add(arm_cores, NULL);
        return g_strjoinv(" + ", (char **)arm_cores->pdata);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (found[i])
            return g_strdup(found[i]);
    return NULL;
}

char *identity_os_name(char *os_release)
{
    const char *key = "PRETTY_NAME=", *value = NULL;

    for (char *line; (line = iops_next_line(&os_release));)
        if (g_str_has_prefix(g_strstrip(line), key))
            value = line + strlen(key);
    return value ? g_shell_unquote(value, NULL) : NULL;
}
