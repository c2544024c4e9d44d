// Tries a cue's request on no agents, so that a mistake shows when the scenario starts rather than
// an hour into it.
#include "scenario/timeline_reader.h"
#include "json/tree.h"

static bool try_on_nobody(cw_service *service, const cw_hosted *world, const cw_cue *cue,
                          const char *method, cw_error *error) {
    cw_arena arena = {0};
    cJSON *params = cw_cue_params(cue, world->name, &arena);
    cw_json_insert(params, NULL, "ids", cw_json_new(&arena, cJSON_Array));
    bool valid = cw_service_call(service, method, params, NULL, error);
    cw_arena_free(&arena);
    return valid;
}

static bool prepare_spawn(cw_service *service, cw_hosted *world, const cw_cue *cue,
                          cw_error *error) {
    if (!try_on_nobody(service, world, cue, "agent.spawn", error)) {
        return false;
    }
    const cJSON *tags = cw_json_member(cue->body, "tags");
    const cJSON *tag = NULL;
    cJSON_ArrayForEach (tag, tags) {
        cw_world_reserve_tag(world->world, tag->valuestring);
    }
    return true;
}

static const cw_brain *brain_at(const cw_world *world, size_t index) {
    size_t agents = 0;
    return cw_world_brain_at(world, index, &agents);
}

static bool check_selector(const cw_world *world, const cw_selector *selector, cw_error *error) {
    if (selector->brain && !cw_world_brain(world, selector->brain)) {
        cw_nearest nearest = {.wanted = selector->brain};
        for (size_t index = 0; index < cw_world_brain_count(world); index++) {
            cw_nearest_offer(&nearest, brain_at(world, index)->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "spawned brain", selector->brain, nearest.best);
        return cw_fail_within(error, "brain");
    }
    const cw_names *tags = cw_world_tags(world);
    if (selector->tag && cw_names_find(tags, selector->tag) == CW_NONE) {
        cw_fail_unknown(error, CW_NOT_FOUND, "tag", selector->tag,
                        cw_names_nearest(tags, selector->tag));
        return cw_fail_within(error, "tag");
    }
    return true;
}

// agent.event checks values only against the brains of the agents that it is given.
static bool check_event(const cw_world *world, const cw_brain *brain, const cw_cue *cue,
                        cw_error *error) {
    cw_arena arena = {0};
    cw_cue_event read;
    bool valid = cw_cue_read_event(cue, world, brain, &arena, &read, error);
    cw_arena_free(&arena);
    if (valid && read.event == CW_NONE && cue->selector.brain) {
        cw_fail(error, CW_INVALID, "the brain '%s' does not name the event '%s'", brain->name,
                cue->selector.event);
        return cw_fail_within(error, "brain");
    }
    return valid;
}

static bool check_send(cw_service *service, const cw_hosted *world, const cw_cue *cue,
                       cw_error *error) {
    bool valid = try_on_nobody(service, world, cue, "agent.event", error);
    const char *only = cue->selector.brain;
    for (size_t index = 0; valid && index < cw_world_brain_count(world->world); index++) {
        const cw_brain *brain = brain_at(world->world, index);
        valid = (only && strcmp(only, brain->name) != 0) ||
                check_event(world->world, brain, cue, error);
    }
    return valid;
}

bool cw_cue_prepare(cw_service *service, cw_hosted *world, const cw_cue *cue, cw_error *error) {
    bool valid = cue->kind == CW_CUE_SPAWN
                     ? prepare_spawn(service, world, cue, error)
                     : check_selector(world->world, &cue->selector, error) &&
                           (cue->kind != CW_CUE_SEND || check_send(service, world, cue, error));
    return valid ||
           cw_fail_within(error, "[%td].%s", cue - world->timeline->cues, cue->body->string);
}
