EXTRA_DIST += %D%/run %D%/e2e %D%/cluster %D%/doubles %D%/fixtures %D%/bench

if HAVE_CHECK
check_PROGRAMS = unit-tests
unit_tests_SOURCES = %D%/unit/main.c %D%/unit/suites.h %D%/unit/config.c %D%/unit/loader.c \
    %D%/unit/parsers.c %D%/unit/results.c %D%/unit/sdk.c %D%/unit/store.c \
    %D%/unit/backends.c %D%/unit/fanout.c %D%/unit/pace.c plugins/schedulers/oar/records.c \
    plugins/schedulers/slurm/hostlist.c plugins/schedulers/slurm/states.c \
    plugins/schedulers/pbs/listing.c \
    core/cli/style.c plugins/collectors/io/counters.c plugins/collectors/resource/ticks.c \
    plugins/collectors/sysinfo/identity.c
unit_tests_CPPFLAGS = $(core_cppflags) -I$(srcdir)/plugins/collectors \
    -I$(srcdir)/plugins/schedulers $(CHECK_CFLAGS)
unit_tests_LDADD = libcollectors.la libschedulers.la $(core_libs) $(CHECK_LIBS)
endif

# Tests and benchmarks drive an installation, as users do.
staged = $(abs_builddir)/staged
stage: all
	@rm -rf '$(staged)'
	@$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(staged)' LIBTOOLFLAGS=--silent >stage.log 2>&1 || \
	    { cat stage.log; exit 1; }

check-local: stage $(check_PROGRAMS)
	@IOPS_PREFIX='$(staged)$(prefix)' '$(abs_srcdir)/tests/run' ./unit-tests

bench: stage
	@IOPS_PREFIX='$(staged)$(prefix)' '$(abs_srcdir)/tests/bench/sampling'
	@IOPS_PREFIX='$(staged)$(prefix)' '$(abs_srcdir)/tests/bench/scale'

clean-local:
	rm -rf '$(staged)' stage.log test-logs

.PHONY: stage bench
