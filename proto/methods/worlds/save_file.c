#include "methods/worlds/save_file.h"

#include "level/reader.h"
#include "methods/brains/library.h"
#include "methods/worlds/worlds.h"
#include "scenario/timeline_reader.h"
#include "service/levels.h"
#include "world/api/save.h"

#include <xxhash.h>
#include <zstd.h>

// The header's integers are little-endian. The checksum covers everything after itself; then comes
// one zstd frame, after a skippable frame with the world's name if the save is kept under a name.
// With HAS_TIMELINE, the timeline's text and a zero byte precede the world in it.
enum {
    FORMAT_AT = 8,
    CHECKSUM_AT = 12,
    FLAGS_AT = 20,
    PLAIN_SIZE_AT = 24,
    PACKED_SIZE_AT = 32,
    HEADER_SIZE = 40,
};

enum { SKIPPABLE_HEADER = 8 };
enum { MANUAL = 1, PAUSED = 2, HAS_TIMELINE = 4 };

static const char magic[FORMAT_AT] = {'C', 'W', 'S', 'A', 'V', 'E', '\r', '\n'};

static void store(unsigned char *bytes, size_t size, uint64_t value) {
    for (size_t index = 0; index < size; index++) {
        bytes[index] = (unsigned char)(value >> (8 * index));
    }
}

static uint64_t load(const unsigned char *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t index = 0; index < size; index++) {
        value |= (uint64_t)bytes[index] << (8 * index);
    }
    return value;
}

static uint64_t checksum(const unsigned char *save, size_t size) {
    return XXH3_64bits(save + FLAGS_AT, size - FLAGS_AT);
}

cw_save_draft cw_save_begin(const cw_hosted *hosted, cw_world_copy *copy) {
    cw_save_draft draft = {.flags = (hosted->manual ? MANUAL : 0U) |
                                    (hosted->paused ? PAUSED : 0U) |
                                    (hosted->timeline ? HAS_TIMELINE : 0U),
                           .copy = copy};
    draft.stream = cw_compressor_create();
    cw_sink sink = cw_compressor_sink(draft.stream);
    if (hosted->timeline) {
        sink.write(sink.user, hosted->timeline->text, strlen(hosted->timeline->text) + 1);
    }
    if (!copy) {
        cw_world_save(hosted->world, sink);
    }
    return draft;
}

static void write_owner(cw_writer *bytes, const char *owner) {
    unsigned char header[SKIPPABLE_HEADER];
    size_t size = strlen(owner) + 1;
    store(header, 4, ZSTD_MAGIC_SKIPPABLE_START);
    store(header + 4, 4, size);
    cw_write_bytes(bytes, (const char *)header, sizeof header);
    cw_write_bytes(bytes, owner, size);
}

bool cw_save_is_for(const cw_grant *grant, const void *bytes, size_t size) {
    enum { OWNER_AT = HEADER_SIZE + SKIPPABLE_HEADER };
    const unsigned char *save = bytes;
    bool has_owner = size > OWNER_AT && load(save + HEADER_SIZE, 4) == ZSTD_MAGIC_SKIPPABLE_START &&
                     memchr(save + OWNER_AT, 0, size - OWNER_AT);
    return has_owner ? cw_grant_allows_world(grant, (const char *)save + OWNER_AT)
                     : cw_grant_has_all_worlds(grant);
}

size_t cw_save_pack(cw_save_draft *draft, cw_writer *bytes) {
    size_t start = bytes->length;
    cw_write_bytes(bytes, (char[HEADER_SIZE]){0}, HEADER_SIZE);
    if (draft->owner) {
        write_owner(bytes, draft->owner);
    }
    if (draft->copy) {
        cw_world_copy_save(draft->copy, cw_compressor_sink(draft->stream));
    }
    size_t plain_size = cw_compressor_finish(draft->stream, bytes);
    size_t packed = bytes->length - start - HEADER_SIZE;
    unsigned char *save = (unsigned char *)bytes->bytes + start;
    memcpy(save, magic, sizeof magic);
    store(save + FORMAT_AT, 4, CW_SAVE_FORMAT);
    store(save + FLAGS_AT, 4, draft->flags);
    store(save + PLAIN_SIZE_AT, 8, plain_size);
    store(save + PACKED_SIZE_AT, 8, packed);
    store(save + CHECKSUM_AT, 8, checksum(save, HEADER_SIZE + packed));
    return plain_size;
}

static bool check_header(const unsigned char *save, size_t size, cw_error *error) {
    if (size == 0 || memcmp(save, magic, size < sizeof magic ? size : sizeof magic) != 0) {
        return cw_fail(error, CW_INVALID, "this is not a Clockwork save");
    }
    if (size < HEADER_SIZE) {
        return cw_fail(error, CW_INVALID, "the save is truncated, within its header");
    }
    uint64_t format = load(save + FORMAT_AT, 4);
    if (format > CW_SAVE_FORMAT) {
        return cw_fail(error, CW_INVALID,
                       "the save is of a newer format, %u; this release reads up to %d",
                       (unsigned)format, CW_SAVE_FORMAT);
    }
    uint64_t packed = load(save + PACKED_SIZE_AT, 8);
    if (packed > size - HEADER_SIZE) {
        return cw_fail(error, CW_INVALID, "the save is truncated, after %zu bytes", size);
    }
    if (format == 0 || packed != size - HEADER_SIZE ||
        load(save + CHECKSUM_AT, 8) != checksum(save, size)) {
        return cw_fail(error, CW_INVALID, "the save is corrupt: its checksum does not match");
    }
    return true;
}

static bool reserve(void *service, uint64_t bytes, cw_error *error) {
    return cw_service_reserve_memory(service, CW_MEMORY_LASTING, bytes, "this save", error);
}

// A new level also gets an index, whose radius is not known yet.
static const cw_level *compile_level(void *service, const char *source, cw_error *error) {
    const cw_level *level = cw_service_find_level(service, source);
    if (level || !reserve(service, cw_bytes_to_compile_level(source), error)) {
        return level;
    }
    level = cw_level_compile_text(source, error);
    if (level && !reserve(service, cw_bytes_to_index(level, 1), error)) {
        cw_level_release(level);
        return NULL;
    }
    return level;
}

static const cw_brain *compile(void *user, const char *source, cw_error *error) {
    const cw_service *service = user;
    cw_brain_limits limits = cw_limits_for_brains(&service->options.limits);
    if (!reserve(user, strlen(source) * CW_COMPILED_BYTES_PER_BYTE, error)) {
        return NULL;
    }
    return cw_brain_compile_text(source, &(cw_brain_options){.limits = &limits}, error);
}

// A save brings its own settings, which must not get round the daemon's limits.
static bool admit(void *user, const cw_world_settings *settings, cw_error *error) {
    const cw_limits *limits = &((const cw_service *)user)->options.limits;
    return cw_check_world_settings(limits, settings, error) &&
           CW_WITHIN_LIMIT(limits, search_nodes, settings->max_nodes, "search nodes", error) &&
           CW_WITHIN_LIMIT(limits, contexts, settings->max_contexts, "contexts", error) &&
           CW_WITHIN_LIMIT(limits, chain, settings->max_chain, "transitions in a row", error) &&
           CW_WITHIN_LIMIT(limits, sends, settings->max_sends, "sends in a tick", error) &&
           CW_WITHIN_LIMIT(limits, tags, settings->max_tags, "tags", error);
}

static bool read_plain(cw_service *service, const char *plain, size_t size, bool has_timeline,
                       cw_saved *saved, cw_error *error) {
    size_t start = has_timeline ? strnlen(plain, size) + 1 : 0;
    if (start > size) {
        return cw_fail(error, CW_INVALID, "the save is corrupt: its timeline has no end");
    }
    cw_world_options options = cw_service_world_options(service);
    cw_world *world = cw_world_load(
        plain + start, size - start,
        (cw_brain_compiler){service, compile, admit, compile_level, reserve}, &options, error);
    if (!world) {
        return false;
    }
    bool valid = CW_WITHIN_LIMIT(&service->options.limits, agents, cw_world_agent_count(world),
                                 "agents", error);
    saved->timeline =
        valid && has_timeline ? cw_timeline_parse(plain, start - 1, world, error) : NULL;
    if (!valid || (has_timeline && !saved->timeline)) {
        cw_world_destroy(world);
        return false;
    }
    saved->world = world;
    return true;
}

bool cw_save_unpack(cw_service *service, const void *bytes, size_t size, cw_saved *saved,
                    cw_error *error) {
    const unsigned char *save = bytes;
    if (!check_header(save, size, error)) {
        return false;
    }
    uint64_t plain_size = load(save + PLAIN_SIZE_AT, 8);
    if (!CW_WITHIN_LIMIT(&service->options.limits, save_bytes, plain_size, "bytes in the save",
                         error) ||
        !reserve(service, plain_size, error)) {
        return false;
    }
    uint64_t flags = load(save + FLAGS_AT, 4);
    *saved = (cw_saved){.manual = flags & MANUAL, .paused = flags & PAUSED};
    void *plain = cw_reallocate(NULL, plain_size + 1, 1);
    bool valid =
        ZSTD_decompress(plain, plain_size, save + HEADER_SIZE, size - HEADER_SIZE) == plain_size
            ? read_plain(service, plain, plain_size, flags & HAS_TIMELINE, saved, error)
            : cw_fail(error, CW_INVALID, "the save is corrupt: it does not decompress");
    free(plain);
    return valid;
}
