#include "world/store/codec.h"

#include <string.h>

enum { LONGEST_NUMBER = 10 };
// Far beyond any run, and low enough that ticks convert to doubles and add without overflow.
static const uint64_t LAST_TICK = (uint64_t)1 << 50;

void cw_codec_flush(cw_codec *codec) {
    if (codec->used) {
        codec->sink.write(codec->sink.user, codec->buffer, codec->used);
    }
    codec->used = 0;
}

bool cw_codec_require(cw_codec *codec, bool condition) {
    codec->failed |= codec->reading && !condition;
    return !codec->failed;
}

static unsigned char *room_for(cw_codec *codec, size_t bytes) {
    if (codec->used + bytes > CW_CODEC_BUFFER) {
        cw_codec_flush(codec);
    }
    return codec->buffer + codec->used;
}

// Seven bits to a byte, lowest first.
uint64_t cw_code_number(cw_codec *codec, uint64_t value, uint64_t most) {
    if (!codec->reading) {
        unsigned char *to = room_for(codec, LONGEST_NUMBER);
        uint64_t rest = value;
        for (; rest >= 0x80; rest >>= 7) {
            *to++ = (unsigned char)(rest | 0x80);
        }
        *to++ = (unsigned char)rest;
        codec->used = (size_t)(to - codec->buffer);
        return value;
    }
    value = 0;
    for (uint32_t shift = 0; cw_codec_require(codec, shift < 64 && codec->at < codec->end);
         shift += 7) {
        unsigned char byte = *codec->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return cw_codec_require(codec, value <= most) ? value : 0;
}

// Lowest byte first.
static inline uint64_t code_fixed(cw_codec *codec, uint64_t bits, size_t bytes) {
    if (!codec->reading) {
        unsigned char *to = room_for(codec, bytes);
        for (size_t index = 0; index < bytes; index++) {
            to[index] = (unsigned char)(bits >> (8 * index));
        }
        codec->used += bytes;
        return bits;
    }
    bits = 0;
    if (cw_codec_require(codec, (size_t)(codec->end - codec->at) >= bytes)) {
        for (size_t index = 0; index < bytes; index++) {
            bits |= (uint64_t)*codec->at++ << (8 * index);
        }
    }
    return bits;
}

uint64_t cw_code_bits(cw_codec *codec, uint64_t bits) {
    return code_fixed(codec, bits, sizeof bits);
}

bool cw_code_bool(cw_codec *codec, bool value) {
    return cw_code_number(codec, value, 1);
}

double cw_code_real(cw_codec *codec, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = cw_code_bits(codec, bits);
    memcpy(&value, &bits, sizeof bits);
    return cw_codec_require(codec, isfinite(value)) ? value : 0;
}

static float code_float(cw_codec *codec, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = (uint32_t)code_fixed(codec, bits, sizeof bits);
    memcpy(&value, &bits, sizeof bits);
    return cw_codec_require(codec, isfinite(value)) ? value : 0;
}

cw_vec3 cw_code_vector(cw_codec *codec, cw_vec3 value) {
    value.x = code_float(codec, value.x);
    value.y = code_float(codec, value.y);
    value.z = code_float(codec, value.z);
    return value;
}

size_t cw_code_count(cw_codec *codec, size_t count) {
    return cw_code_number(codec, count, codec->reading ? (uint64_t)(codec->end - codec->at) : 0);
}

uint32_t cw_code_optional(cw_codec *codec, uint32_t index, uint32_t count) {
    return (uint32_t)cw_code_number(codec, (uint32_t)(index + 1), count) - 1;
}

int64_t cw_code_past(cw_codec *codec, int64_t tick) {
    uint64_t next = (uint64_t)codec->world->tick + 1;
    return (int64_t)(next - cw_code_number(codec, next - (uint64_t)tick, next + 1));
}

int64_t cw_code_future(cw_codec *codec, int64_t tick) {
    uint64_t code = cw_code_number(codec, tick == CW_NEVER ? 0 : (uint64_t)tick + 1, LAST_TICK);
    return code ? (int64_t)code - 1 : CW_NEVER;
}

cw_handle cw_code_handle(cw_codec *codec, cw_handle agent) {
    return cw_code_number(codec, agent,
                          (uint64_t)CW_LAST_GENERATION << CW_SLOT_BITS | CW_SLOT_MASK);
}

int64_t cw_code_signed(cw_codec *codec, int64_t value, uint64_t most) {
    uint64_t folded = value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
    folded = cw_code_number(codec, folded, most);
    return folded & 1 ? -(int64_t)(folded >> 1) - 1 : (int64_t)(folded >> 1);
}

const char *cw_code_text(cw_codec *codec, const char *text) {
    if (!codec->reading) {
        assert(text);
        const char *letter = text;
        do {
            code_fixed(codec, (unsigned char)*letter, 1);
        } while (*letter++);
        return text;
    }
    const unsigned char *end = memchr(codec->at, 0, (size_t)(codec->end - codec->at));
    if (!cw_codec_require(codec, end != NULL) || !end) {
        return "";
    }
    text = (const char *)codec->at;
    codec->at = end + 1;
    return text;
}

cw_external_value cw_code_external(cw_codec *codec, cw_external_value external) {
    external.kind = (cw_external_kind)cw_code_number(codec, external.kind, CW_EXTERNAL_TEXT);
    switch (external.kind) {
    case CW_EXTERNAL_NULL:
        break;
    case CW_EXTERNAL_BOOL:
    case CW_EXTERNAL_NUMBER:
        external.number = cw_code_real(codec, external.number);
        break;
    case CW_EXTERNAL_VEC3:
        external.vector = cw_code_vector(codec, external.vector);
        break;
    case CW_EXTERNAL_TEXT:
        external.text = cw_code_text(codec, external.text);
        break;
    }
    return external;
}

cw_id cw_code_id(cw_codec *codec, cw_id id) {
    if (cw_code_bool(codec, id.text != NULL)) {
        return (cw_id){.text = cw_code_text(codec, id.text)};
    }
    return (cw_id){.number = cw_code_signed(codec, id.number, 2000000000000000U)};
}

uint32_t cw_code_word(cw_codec *codec, uint32_t word) {
    return (uint32_t)cw_code_number(codec, word, UINT32_MAX);
}

bool cw_code_lane(cw_codec *codec, cw_lanes *lanes, uint32_t lane) {
    bool set = cw_code_bool(codec, cw_has_lane(*lanes, lane));
    if (codec->reading) {
        cw_set_lane(lanes, lane, set);
    }
    return set;
}

bool cw_code_index(cw_codec *codec, uint16_t *index, uint32_t count) {
    uint32_t coded = cw_code_optional(codec, cw_widen(*index), count);
    if (codec->reading) {
        *index = (uint16_t)coded;
    }
    return *index != CW_UNSET;
}

void cw_code_column(cw_codec *codec, unsigned char *column, cw_type type, uint32_t lane) {
    cw_value value = cw_code_value(codec, type, cw_column_load(column, type.kind, lane));
    if (codec->reading) {
        cw_column_store(column, type.kind, lane, value);
    }
}

void cw_code_fact(cw_codec *codec, const cw_fact *fact, cw_value *value) {
    cw_value coded = cw_code_value(codec, fact->type, *value);
    if (codec->reading) {
        cw_fact_fit(fact, &coded);
        *value = coded;
    }
}
