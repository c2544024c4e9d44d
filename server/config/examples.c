#include "server/config/examples.h"

const cw_embedded_file *cw_example_at(const char *path) {
    if (strncmp(path, CW_BUILT_IN_FOLDER, strlen(CW_BUILT_IN_FOLDER)) != 0) {
        return NULL;
    }
    // They lie one folder deep, so whatever precedes the last "../" cancels out.
    const char *name = path + strlen(CW_BUILT_IN_FOLDER);
    for (const char *up = strstr(name, "../"); up; up = strstr(name, "../")) {
        name = up + strlen("../");
    }
    return cw_embedded_find(cw_example_files, name);
}
