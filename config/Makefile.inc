dist_pkgdata_DATA += %D%/starter.cfg %D%/site.cfg

examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = %D%/examples/fio.cfg %D%/examples/mpiio.c %D%/examples/mpiio.cfg \
    %D%/examples/slurm.cfg %D%/examples/slurm.sh
