/* Where the installation's files are. All is found from the running program, so that the tree can
 * be moved. The caller frees each path. */
#ifndef CORE_BASE_INSTALL_H
#define CORE_BASE_INSTALL_H

char *install_program(void);
char *install_plugin_folder(void);
char *install_data_file(const char *name);
char *install_site_file(void);

#endif
