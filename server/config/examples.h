// The files of config/, built into the program, so that it needs none on the disk.
#pragma once

#include "server/os/embedded.h"

// The folder that they appear to be in.
#define CW_BUILT_IN_FOLDER "(built in)/"
#define CW_DEMO_SCENARIO CW_BUILT_IN_FOLDER "scenarios/village.json"

// Each is named FOLDER/FILE.
extern const cw_embedded_file cw_example_files[];

// NULL unless the path leads to one of them.
const cw_embedded_file *cw_example_at(const char *path);
