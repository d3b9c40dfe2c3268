/* Names from the files that describe a machine. The text is altered; the caller frees the result.
 */
#ifndef PLUGINS_SYSINFO_IDENTITY_H
#define PLUGINS_SYSINFO_IDENTITY_H

/* From /proc/cpuinfo; NULL if it names no model. *cpus is how many it lists. */
char *identity_cpu_model(char *cpuinfo, int *cpus);
/* PRETTY_NAME of os-release, or NULL. */
char *identity_os_name(char *os_release);

#endif
