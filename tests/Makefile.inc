EXTRA_DIST += %D%/run %D%/with-installation %D%/e2e %D%/cluster %D%/mpi %D%/report %D%/doubles %D%/fixtures %D%/bench

if HAVE_CHECK
check_PROGRAMS = unit-tests
unit_tests_SOURCES = %D%/unit/main.c %D%/unit/suites.h %D%/unit/config.c %D%/unit/loader.c \
    %D%/unit/parsers.c %D%/unit/results.c %D%/unit/sdk.c %D%/unit/store.c \
    %D%/unit/backends.c %D%/unit/fanout.c %D%/unit/pace.c plugins/schedulers/oar/records.c \
    plugins/schedulers/slurm/hostlist.c plugins/schedulers/slurm/states.c \
    plugins/schedulers/pbs/listing.c %D%/unit/study.c \
    %D%/unit/mpi.c plugins/collectors/pmpi/tracer/bins.c \
    plugins/collectors/pmpi/summary/clocks.c plugins/collectors/pmpi/summary/phases.c \
    plugins/collectors/pmpi/summary/sweep.c \
    core/cli/style.c plugins/collectors/io/counters.c plugins/collectors/resource/ticks.c \
    plugins/collectors/sysinfo/identity.c
unit_tests_CPPFLAGS = $(core_cppflags) -I$(srcdir)/plugins -I$(srcdir)/plugins/collectors \
    -I$(srcdir)/plugins/schedulers $(CHECK_CFLAGS)
unit_tests_LDADD = libcollectors.la libschedulers.la $(core_libs) $(CHECK_LIBS)
endif

with_installation = MAKE='$(MAKE)' '$(srcdir)/tests/with-installation' '$(prefix)'

check-local: all $(check_PROGRAMS)
	@$(with_installation) '$(abs_srcdir)/tests/run' ./unit-tests

BENCHMARKS = sampling mpi study scale report
bench: all
	@status=0; for name in $(BENCHMARKS); do \
	    $(with_installation) '$(abs_srcdir)/tests/bench/'$$name || status=1; \
	done; exit $$status

clean-local:
	rm -rf test-logs

.PHONY: bench
