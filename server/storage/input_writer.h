// Turns what one view does into records, for the logs of what it changed, for the recording and
// for rewinding. The functions implement the service's hooks of the same names.
#pragma once

#include "server/storage/logs.h"
#include "server/storage/recording.h"

// What a change to the library has done to one world.
typedef struct {
    cw_hosted *world;
    cw_writer records;
} cw_world_change;

// Set the first four; the rest start as zero.
typedef struct {
    cw_service *service;
    cw_logs *logs;                 // may be NULL
    cw_recording *recording;       // may be NULL
    cw_background_pool *snapshots; // compresses those for rewinding

    // The request that is running.
    bool in_request;
    cw_change change;
    cw_log *log;     // NULL if there is none to write
    size_t reserved; // in it
    // What it has taken from outside its world.
    cw_writer draws, save;
    CW_VECTOR(const cw_brain *) brains;
    CW_VECTOR(const cw_level *) levels;
    // If it changes the library.
    cw_library *library_before;
    CW_VECTOR(cw_world_change) worlds;

    cw_writer record;
    uint64_t started; // the running request or tick
} cw_input_writer;

void cw_input_writer_free(cw_input_writer *writer);

bool cw_input_before_write(cw_input_writer *writer, const cw_change *change, cw_error *error);
// An epoch or a date.
void cw_input_drew(cw_input_writer *writer, uint64_t word);
bool cw_input_read_save(cw_input_writer *writer, const char *bytes, size_t size, cw_error *error);
bool cw_input_take_brain(cw_input_writer *writer, const cw_brain *brain, cw_error *error);
bool cw_input_take_level(cw_input_writer *writer, const cw_level *level, cw_error *error);
bool cw_input_reserve(cw_input_writer *writer, size_t bytes, cw_error *error);
void cw_input_upgrade_world(cw_input_writer *writer, cw_hosted *world, const cw_brain *brain,
                            const cw_renames *renames);
void cw_input_set_world_level(cw_input_writer *writer, cw_hosted *world, const cw_level *level);
void cw_input_after_write(cw_input_writer *writer, bool succeeded);

bool cw_input_before_tick(cw_input_writer *writer, cw_hosted *world, cw_error *error);
void cw_input_after_tick(cw_input_writer *writer, cw_hosted *world);
void cw_input_store_interest(cw_input_writer *writer, cw_hosted *world);
// The view holds the library.
void cw_input_store_digests(cw_input_writer *writer);
