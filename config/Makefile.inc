dist_pkgdata_DATA += %D%/starter.cfg %D%/site.cfg
