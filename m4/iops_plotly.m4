# IOPS_FIND_PLOTLY: set PLOTLY and PLOTLY_LICENSE to the chart library's files, if it is there.
AC_DEFUN([IOPS_FIND_PLOTLY], [
AC_ARG_WITH([plotly], [AS_HELP_STRING([--with-plotly=FILE],
    [plotly-cartesian.min.js, for the report's charts, with its LICENSE beside it])])
AS_CASE([$with_plotly],
    [no], [],
    [''|yes], [for folder in third-party/plotly node_modules/plotly.js-cartesian-dist-min; do
        AS_IF([test -f "$srcdir/$folder/plotly-cartesian.min.js"],
            [PLOTLY=$srcdir/$folder/plotly-cartesian.min.js])
    done],
    [PLOTLY=$with_plotly])
AS_IF([test -n "$PLOTLY"], [
    PLOTLY_LICENSE=`AS_DIRNAME(["$PLOTLY"])`/LICENSE
    AS_IF([test -f "$PLOTLY" && test -f "$PLOTLY_LICENSE"], [],
        [AC_MSG_ERROR([$PLOTLY or $PLOTLY_LICENSE is missing; run ./setup.sh deps extra])])
])
AC_SUBST([PLOTLY])
AC_SUBST([PLOTLY_LICENSE])
AM_CONDITIONAL([HAVE_PLOTLY], [test -n "$PLOTLY"])
])
