EXTRA_DIST += %D%/run %D%/e2e %D%/doubles %D%/fixtures %D%/bench

if HAVE_CHECK
check_PROGRAMS = unit-tests
unit_tests_SOURCES = %D%/unit/main.c %D%/unit/suites.h %D%/unit/config.c %D%/unit/loader.c \
    %D%/unit/parsers.c %D%/unit/results.c %D%/unit/sdk.c %D%/unit/store.c \
    core/cli/style.c plugins/collectors/io/counters.c plugins/collectors/resource/ticks.c \
    plugins/collectors/sysinfo/identity.c
unit_tests_CPPFLAGS = $(core_cppflags) -I$(srcdir)/plugins/collectors $(CHECK_CFLAGS)
unit_tests_LDADD = libcollectors.la $(core_libs) $(CHECK_LIBS)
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

clean-local:
	rm -rf '$(staged)' stage.log test-logs

.PHONY: stage bench
