// The searches that wait or run, in the world's stream.
#include "world/save/sections.h"
#include "world/tick/long_searches.h"

static void code_search_queue(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->searches.queue.count - world->searches.queue_head);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(world->searches.queue, 0);
        }
        cw_handle *agent = &world->searches.queue.items[world->searches.queue_head + index];
        CW_CODE(cw_code_handle, codec, *agent);
    }
    CW_CODE(cw_code_bool, codec, world->searches.backlog);
    CW_CODE(cw_code_word, codec, world->searches.last_id);
}

static void code_targets(cw_codec *codec, const cw_long_search *job, cw_waiter *waiter) {
    uint32_t count = cw_domain_binding_count(job->domain);
    if (codec->reading && count) {
        waiter->targets = cw_allocate(count, sizeof(cw_value));
    }
    for (uint32_t binding = 0; binding < count; binding++) {
        const cw_action *action =
            &job->table->brain->actions[cw_domain_binding_action(job->domain, binding)];
        if (!action->has_target) {
            continue;
        }
        cw_value target = cw_code_value(codec, action->target_type, waiter->targets[binding]);
        if (codec->reading) {
            waiter->targets[binding] = target;
        }
    }
}

static void code_waiters(cw_codec *codec, cw_long_search *job) {
    size_t count = cw_code_count(codec, job->waiters.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(job->waiters, (cw_waiter){0});
        }
        cw_waiter *waiter = &job->waiters.items[index];
        CW_CODE(cw_code_handle, codec, waiter->agent);
        CW_CODE(cw_code_bits, codec, waiter->signature);
        CW_CODE(cw_code_bits, codec, waiter->retry_digest);
        code_targets(codec, job, waiter);
    }
}

static void queue_again(cw_world *world, cw_handle agent, uint32_t job) {
    const cw_slot *slot = cw_slot_of(world, agent);
    cw_goal_state *state =
        slot && slot->block->goal_states ? &slot->block->goal_states[slot->lane] : NULL;
    if (!state || state->job != job) {
        return;
    }
    state->job = 0;
    if (!(state->flags & CW_GOAL_FLAG_QUEUED)) {
        state->flags |= CW_GOAL_FLAG_QUEUED;
        CW_PUSH(world->searches.queue, agent);
    }
}

// A format 1 input has one target for each action, and does not say which. The agents that waited
// for it go back in the queue, to be frozen afresh.
static void restart_format_1_search(cw_codec *codec) {
    for (size_t words = cw_code_count(codec, 0); words; words--) {
        cw_code_bits(codec, 0);
    }
    uint32_t id = cw_code_word(codec, 0);
    cw_code_number(codec, 0, (uint64_t)1 << 62); // the work granted
    for (size_t waiters = cw_code_count(codec, 0); waiters && !codec->failed; waiters--) {
        queue_again(codec->world, cw_code_handle(codec, 0), id);
        cw_code_bits(codec, 0); // its signature
        cw_code_bits(codec, 0); // its retry digest
    }
}

static size_t index_of_table(const cw_world *world, const cw_table *table) {
    size_t index = 0;
    while (index < world->tables.count && world->tables.items[index] != table) {
        index++;
    }
    return index;
}

// A search's nodes are not saved: running it for the work granted so far makes them again.
static void code_long_search(cw_codec *codec, cw_long_search *job) {
    cw_world *world = codec->world;
    cw_long_search key = job ? *job : (cw_long_search){0};
    size_t number = cw_code_number(codec, index_of_table(world, key.table), UINT32_MAX);
    if (!cw_codec_require(codec, number < world->tables.count)) {
        return;
    }
    cw_table *table = world->tables.items[number];
    key.planner =
        (uint16_t)cw_code_optional(codec, cw_widen(key.planner), table->brain->planner_count);
    uint32_t goal = cw_code_optional(codec, key.goal, table->brain->goal_count);
    if (!cw_codec_require(codec, goal != CW_NONE && cw_table_pursues(table, key.planner, goal))) {
        return;
    }
    if (codec->version < 2) {
        restart_format_1_search(codec);
        return;
    }
    uint32_t width = cw_code_word(codec, job ? cw_domain_width(job->domain) : 0);
    const cw_domain *domain = cw_domain_widen(cw_table_domain(table, key.planner, goal), width);
    if (!cw_codec_require(codec, domain != NULL)) {
        return;
    }
    size_t words = cw_code_count(codec, cw_domain_input_words(domain));
    uint64_t *input = job ? job->input : cw_allocate(words, sizeof *input);
    for (size_t word = 0; word < words; word++) {
        CW_CODE(cw_code_bits, codec, input[word]);
    }
    if (!job && cw_codec_require(codec, words == cw_domain_input_words(domain) &&
                                            cw_domain_input_is_sound(domain, input,
                                                                     world->settings.max_nodes))) {
        job = cw_long_search_add(world, table, key.planner, goal, domain, input);
    }
    if (codec->reading) {
        free(input);
    }
    if (job) {
        CW_CODE(cw_code_word, codec, job->id);
        CW_CODE(cw_code_number, codec, job->granted, (uint64_t)1 << 62);
        code_waiters(codec, job);
    }
}

void cw_code_searches(cw_codec *codec) {
    cw_world *world = codec->world;
    code_search_queue(codec);
    size_t count = cw_code_count(codec, world->searches.long_running.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        code_long_search(codec, codec->reading ? NULL : &world->searches.long_running.items[index]);
    }
}
