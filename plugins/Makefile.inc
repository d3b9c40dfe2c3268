collectordir = $(pkglibdir)/abi-1/collector
schedulerdir = $(pkglibdir)/abi-1/scheduler

plugin_ldflags = -module -avoid-version -shared -export-symbols-regex '^iops_plugin$$' \
    -Wl,-z,now $(if $(SANITIZE),,-Wl,-z,defs)

collector_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/%D%/collectors
collector_libs = libcollectors.la libsdk.la $(GLIB_LIBS) -ldl -lm
noinst_LTLIBRARIES += libcollectors.la
libcollectors_la_SOURCES = \
    %D%/collectors/common/affinity.h %D%/collectors/common/gpus.c %D%/collectors/common/gpus.h \
    %D%/collectors/common/gpus_amd.c %D%/collectors/common/gpus_nvidia.c \
    %D%/collectors/common/meminfo.c %D%/collectors/common/meminfo.h \
    %D%/collectors/common/mounts.c %D%/collectors/common/mounts.h %D%/collectors/common/sysfs.c \
    %D%/collectors/common/sysfs.h
libcollectors_la_CPPFLAGS = $(collector_cppflags)
collector_LTLIBRARIES = gpu.la io.la resource.la sysinfo.la versions.la

gpu_la_SOURCES = \
    %D%/collectors/gpu/gpu.c
gpu_la_CPPFLAGS = $(collector_cppflags)
gpu_la_LDFLAGS = $(plugin_ldflags)
gpu_la_LIBADD = $(collector_libs)

io_la_SOURCES = \
    %D%/collectors/io/block.c %D%/collectors/io/block.h %D%/collectors/io/counters.c \
    %D%/collectors/io/counters.h %D%/collectors/io/io.c %D%/collectors/io/peak.c \
    %D%/collectors/io/peak.h %D%/collectors/io/sources.c %D%/collectors/io/sources.h \
    %D%/collectors/io/targets.c %D%/collectors/io/targets.h
io_la_CPPFLAGS = $(collector_cppflags)
io_la_LDFLAGS = $(plugin_ldflags)
io_la_LIBADD = $(collector_libs)

resource_la_SOURCES = \
    %D%/collectors/resource/resource.c %D%/collectors/resource/ticks.c \
    %D%/collectors/resource/ticks.h
resource_la_CPPFLAGS = $(collector_cppflags)
resource_la_LDFLAGS = $(plugin_ldflags)
resource_la_LIBADD = $(collector_libs)

sysinfo_la_SOURCES = \
    %D%/collectors/sysinfo/identity.c %D%/collectors/sysinfo/identity.h \
    %D%/collectors/sysinfo/sysinfo.c
sysinfo_la_CPPFLAGS = $(collector_cppflags)
sysinfo_la_LDFLAGS = $(plugin_ldflags)
sysinfo_la_LIBADD = $(collector_libs)

versions_la_SOURCES = \
    %D%/collectors/versions/versions.c
versions_la_CPPFLAGS = $(collector_cppflags)
versions_la_LDFLAGS = $(plugin_ldflags)
versions_la_LIBADD = $(collector_libs)

scheduler_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/%D%/schedulers
scheduler_libs = libsdk.la $(GLIB_LIBS) -ldl -lm
scheduler_LTLIBRARIES = local.la

local_la_SOURCES = \
    %D%/schedulers/local/local.c
local_la_CPPFLAGS = $(scheduler_cppflags)
local_la_LDFLAGS = $(plugin_ldflags)
local_la_LIBADD = $(scheduler_libs)

# An .la file holds the prefix, and would be wrong in a tree that has been moved.
install-data-hook:
	rm -f '$(DESTDIR)$(collectordir)'/*.la '$(DESTDIR)$(schedulerdir)'/*.la

uninstall-local:
	rm -f $(collector_LTLIBRARIES:%.la='$(DESTDIR)$(collectordir)/%.so') \
	    $(scheduler_LTLIBRARIES:%.la='$(DESTDIR)$(schedulerdir)/%.so')
