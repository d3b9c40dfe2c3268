# The tracer's parts live in the job's processes. They need only libc, are linked without libtool,
# and cannot have ASan, whose runtime has to be loaded first.
BUILT_SOURCES = pmpi-calls.inc
CLEANFILES += pmpi-calls.inc pspmpi.pc
EXTRA_DIST += %D%/calls.def %D%/calls.awk %D%/shim/anchor.c %D%/shim/libpspmpi.ld sdk/pspmpi.pc.in
pmpi-calls.inc: %D%/calls.def %D%/calls.awk
	$(AM_V_GEN)$(AWK) -f $(srcdir)/%D%/calls.awk $(srcdir)/%D%/calls.def >$@.new && mv $@.new $@

if HAVE_MPI
collector_LTLIBRARIES += pmpi.la
include_HEADERS = sdk/include/pspmpi.h
pkgconfig_DATA += pspmpi.pc
dist_pkgdata_DATA += %D%/pspmpi.dtd %D%/pspmpi.xsl

shimdir = $(libdir)
shim_PROGRAMS = libpspmpi.so.0
shim_DATA = libpspmpi.so
tracerdir = $(pkglibdir)/mpi
tracer_PROGRAMS = link.so start-rank
tracer_DATA = anchor.o
CLEANFILES += libpspmpi.so anchor.o
if HAVE_OPENMPI
tracer_PROGRAMS += openmpi.so
endif
if HAVE_MPICH
tracer_PROGRAMS += mpich.so
endif
endif

pmpi_la_SOURCES = \
    %D%/pmpi.c %D%/process.c %D%/process.h %D%/records.c %D%/records.h %D%/segment.h \
    %D%/ticks.h %D%/transfer.c %D%/transfer.h %D%/watch.c %D%/watch.h %D%/summary/bandwidth.c \
    %D%/summary/bandwidth.h %D%/summary/clocks.c %D%/summary/clocks.h %D%/summary/launches.c \
    %D%/summary/launches.h %D%/summary/merge.c %D%/summary/merge.h %D%/summary/phases.c \
    %D%/summary/phases.h %D%/summary/remarks.c %D%/summary/remarks.h %D%/summary/summary.c \
    %D%/summary/summary.h %D%/summary/sweep.c %D%/summary/sweep.h %D%/summary/tmio.c \
    %D%/summary/tmio.h
pmpi_la_CPPFLAGS = $(collector_cppflags) $(JANSSON_CFLAGS)
pmpi_la_LDFLAGS = $(plugin_ldflags)
pmpi_la_LIBADD = $(collector_libs) $(JANSSON_LIBS)

in_job_cppflags = -D_GNU_SOURCE -I$(srcdir)/sdk/include -I$(srcdir)/plugins/collectors
in_job_sanitize = $(if $(SANITIZE),-fsanitize=undefined -fno-sanitize-recover=all)
in_job_cflags = $(filter-out $(SANITIZE),$(AM_CFLAGS)) -fPIC -fvisibility=hidden
link_in_job = $(CCLD) $(CFLAGS) $(LDFLAGS) -o $@
link_as_shim = $(link_in_job) -shared -pthread -Wl,-soname,libpspmpi.so.0,-z,defs,-z,now

libpspmpi_so_0_SOURCES = %D%/hookup.h %D%/meeting.c %D%/meeting.h \
    %D%/shim/aio.c %D%/shim/api.c %D%/shim/binding.c %D%/shim/binding.h %D%/shim/entries.c \
    %D%/shim/entries.h %D%/shim/objects.c %D%/shim/objects.h
libpspmpi_so_0_CPPFLAGS = $(in_job_cppflags)
libpspmpi_so_0_CFLAGS = $(in_job_cflags)
libpspmpi_so_0_LINK = $(link_as_shim)
libpspmpi_so_0_LDADD = -ldl

link_so_SOURCES = %D%/shim/api.c %D%/shim/unbound.c
link_so_CPPFLAGS = $(in_job_cppflags)
link_so_CFLAGS = $(in_job_cflags)
link_so_LINK = $(link_as_shim)

anchor.o: %D%/shim/anchor.c sdk/include/pspmpi.h
	$(AM_V_CC)$(CC) $(in_job_cppflags) $(in_job_cflags) -c -o $@ $<
libpspmpi.so: %D%/shim/libpspmpi.ld
	$(AM_V_GEN)cp $< $@

start_rank_SOURCES = %D%/shim/start_rank.c %D%/shim/start_rank.h
start_rank_CPPFLAGS = $(in_job_cppflags)
start_rank_CFLAGS = $(in_job_cflags)
start_rank_LINK = $(link_in_job)

tracer_sources = %D%/meeting.c \
    %D%/tracer/bins.c %D%/tracer/bins.h %D%/tracer/collectives.c %D%/tracer/collectives.h \
    %D%/tracer/completion.c %D%/tracer/completion.h %D%/tracer/files.c %D%/tracer/files.h \
    %D%/tracer/io.c %D%/tracer/io.h %D%/tracer/launch.c %D%/tracer/launch.h %D%/tracer/life.c \
    %D%/tracer/messages.c %D%/tracer/messages.h %D%/tracer/notices.c %D%/tracer/notices.h \
    %D%/tracer/parts.c %D%/tracer/parts.h %D%/tracer/profiles.c %D%/tracer/profiles.h \
    %D%/tracer/requests.c %D%/tracer/requests.h %D%/tracer/tracer.c %D%/tracer/tracer.h \
    %D%/tracer/wrappers.c %D%/tracer/wrappers.h %D%/tracer/xml.c %D%/tracer/xml.h
# Lazy binding, as a library of the same ABI can lack calls that the one built against has.
link_tracer = $(link_in_job) $(in_job_sanitize) -shared -Wl,-z,lazy

openmpi_so_SOURCES = $(tracer_sources)
openmpi_so_CPPFLAGS = $(in_job_cppflags) $(OPENMPI_CFLAGS)
openmpi_so_CFLAGS = $(in_job_cflags) $(in_job_sanitize)
openmpi_so_LINK = $(link_tracer)

mpich_so_SOURCES = $(tracer_sources)
mpich_so_CPPFLAGS = $(in_job_cppflags) $(MPICH_CFLAGS)
mpich_so_CFLAGS = $(in_job_cflags) $(in_job_sanitize)
mpich_so_LINK = $(link_tracer)
