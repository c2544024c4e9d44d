// One description of a stream serves to write it and to read it: each call writes the value that it
// is given, or reads into it. Reading checks ranges; after the first fault, every value reads as
// the least that is allowed, so a caller need only look at `failed` before it acts on many.
#pragma once

#include "world/api/save.h"
#include "world/store/world_state.h"

enum { CW_CODEC_BUFFER = 16384 };

typedef struct {
    cw_world *world; // never changed while writing
    // Of the stream. State that format N added is coded only `if (codec->version >= N)`, and keeps
    // the value of a new world or agent when an older stream is read.
    uint32_t version;
    bool reading, hashing, failed;
    const unsigned char *at, *end; // when reading
    cw_sink sink;                  // when writing
    size_t used;
    unsigned char buffer[CW_CODEC_BUFFER];
} cw_codec;

void cw_codec_flush(cw_codec *codec);
// Fails a stream that is being read unless the condition holds. Returns whether all is still well.
bool cw_codec_require(cw_codec *codec, bool condition);

// Codes `place` with one of the functions below, and assigns to it only when reading, so that a
// save does not write to the world. Further arguments go to the function.
#define CW_CODE(function, codec, place, ...)                                                       \
    ((codec)->reading ? (void)((place) = function(codec, place, ##__VA_ARGS__))                    \
                      : (void)function(codec, place, ##__VA_ARGS__))

// Each returns the value: the given one when writing.
uint64_t cw_code_number(cw_codec *codec, uint64_t value, uint64_t most);
uint32_t cw_code_word(cw_codec *codec, uint32_t word);
// Small magnitudes of either sign take few bytes. `most` bounds twice the magnitude.
int64_t cw_code_signed(cw_codec *codec, int64_t value, uint64_t most);
uint64_t cw_code_bits(cw_codec *codec, uint64_t bits);
bool cw_code_bool(cw_codec *codec, bool value);
// Finite.
double cw_code_real(cw_codec *codec, double value);
cw_vec3 cw_code_vector(cw_codec *codec, cw_vec3 value);
// The length of a list whose items take at least a byte each.
size_t cw_code_count(cw_codec *codec, size_t count);
// Below `count`, or CW_NONE.
uint32_t cw_code_optional(cw_codec *codec, uint32_t index, uint32_t count);
// No later than the next tick, or CW_NOT_YET.
int64_t cw_code_past(cw_codec *codec, int64_t tick);
// Any tick, or CW_NEVER.
int64_t cw_code_future(cw_codec *codec, int64_t tick);
// Null, or an agent that lives or has lived.
cw_handle cw_code_handle(cw_codec *codec, cw_handle agent);
cw_value cw_code_value(cw_codec *codec, cw_type type, cw_value value);
// When reading, these point into the stream.
const char *cw_code_text(cw_codec *codec, const char *text);
cw_external_value cw_code_external(cw_codec *codec, cw_external_value external);
cw_id cw_code_id(cw_codec *codec, cw_id id);

// These code what they point to, and change it only when reading.

// Returns whether the lane is in the set.
bool cw_code_lane(cw_codec *codec, cw_lanes *lanes, uint32_t lane);
// Below `count`, or CW_UNSET. Returns whether it is set.
bool cw_code_index(cw_codec *codec, uint16_t *index, uint32_t count);
void cw_code_column(cw_codec *codec, unsigned char *column, cw_type type, uint32_t lane);
// A value of the fact. One that is read is fitted to the fact's range.
void cw_code_fact(cw_codec *codec, const cw_fact *fact, cw_value *value);
