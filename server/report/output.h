// A file that a command writes its results to. It is opened before the work, so that a bad path
// costs no run, and what it held stays until there is something to put in its place.
#pragma once

#include "server/config/flags.h"
#include "json/writer.h"

// Start with {.path = ...}. With a NULL path, every call does nothing and succeeds.
typedef struct {
    const char *path;
    cw_writer pending; // append here; it is written by cw_output_flush and cw_output_close
    int descriptor;
    bool open, created, begun;
    int failure; // the errno of the first write that failed
} cw_output;

// Refuses a file that is, by any name, among `taken`, and then adds its path to them. Start `taken`
// with the inputs: the invocation's `sources.paths` will do. Complains on failure.
bool cw_output_open(cw_output *output, cw_texts *taken);
// Writes what is pending, once there is enough to be worth it. False after any failure.
bool cw_output_flush(cw_output *output);
// The same, however little there is.
void cw_output_drain(cw_output *output);
// Complains and returns false if anything could not be written.
bool cw_output_close(cw_output *output);
// Instead, when the work never began: leaves the path as it was found.
void cw_output_abandon(cw_output *output);
