// Gathers facts into the columns of agent.set, and writes the requests that they need.
#pragma once

#include "buffer.h"

// As CWC_REQUEST, with an id after the method's name.
#define CWC_NUMBERED_REQUEST "{\"jsonrpc\":\"2.0\",\"method\":\"%s\",\"id\":%lld,\"params\":"

// A value is JSON, or this and the base64 of three floats. That needs no padding, so values join.
#define CWC_VECTOR "\x01"
enum { CWC_VECTOR_BYTES = 18, CWC_MOST_COLUMNS = 32, CWC_MOST_ID_LISTS = 16 };

// False for NaN and the infinities.
bool cwc_pack_vector(char value[CWC_VECTOR_BYTES], const float axes[3]);

typedef struct {
    const char *fact; // NULL once it is written
    bool is_vector;
    bool has_bad_id; // which would fail a stored list as a whole
    size_t count;
    cwc_buffer ids, values;
} cwc_column;

// Empty when zeroed. It keeps its memory from one frame to the next.
typedef struct {
    cwc_column items[CWC_MOST_COLUMNS];
    size_t count;
    // The lists of ids that the world keeps: one for each long request of the last frame.
    cwc_buffer id_lists[CWC_MOST_ID_LISTS];
    int next_list;
} cwc_columns;

// Unless the line is `alone`, it is not known which lists the world will have when it arrives.
void cwc_columns_begin_line(cwc_columns *columns, bool alone);
void cwc_columns_forget_lists(cwc_columns *columns);
// Borrows `fact`. False if it has to follow the columns so far, in a later request.
bool cwc_columns_add(cwc_columns *columns, const char *agent, const char *fact, const char *value);
// Empties them into requests with that id, each followed by a comma.
void cwc_columns_write(cwc_columns *columns, const char *world, long long id, cwc_buffer *output);
void cwc_columns_free(cwc_columns *columns);
