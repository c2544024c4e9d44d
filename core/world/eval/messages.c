#include "world/eval/messages.h"

#include "world/eval/events.h"
#include "world/eval/queries.h"
#include "world/store/sparse_state.h"

#include <string.h>

// A sender's allowance is several events for every agent, so that it can always address them all.
enum { LEAST_ALLOWANCE = 1024, ALLOWANCE_PER_AGENT = 4, SEQUENCE_BITS = 24 };

// Since the last commit, by lane.
struct cw_send_counts {
    cw_lanes senders;
    uint64_t sent[CW_LANES];
    uint32_t posted[CW_LANES];
    const char *last_name[CW_LANES]; // if any of a sender's events is dropped, its last is
};

// One run of a `send`.
typedef struct {
    const cw_statement *statement;
    cw_block *block;
    uint32_t lane, count;
    cw_value values[]; // the arguments, followed by the receivers' slots
} message;

static uint32_t *receivers_of(message *sent) {
    return (uint32_t *)(sent->values + sent->statement->argument_count);
}

static size_t bytes_for(const cw_statement *send, uint32_t receivers) {
    return sizeof(message) + send->argument_count * sizeof(cw_value) + receivers * sizeof(uint32_t);
}

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static uint64_t allowance_of(const cw_world *world) {
    uint64_t allowance = ALLOWANCE_PER_AGENT * (uint64_t)world->directory.agent_count;
    allowance = allowance > LEAST_ALLOWANCE ? allowance : LEAST_ALLOWANCE;
    return least(least(allowance, world->settings.max_sends), (1U << SEQUENCE_BITS) - 1);
}

static cw_send_counts *counts_of(cw_worker *worker) {
    cw_block *block = worker->block;
    if (!block->sends) {
        block->sends = cw_allocate(1, sizeof *block->sends);
    }
    if (!block->sends->senders) {
        CW_PUSH(worker->sends.blocks, block);
    }
    block->sends->senders |= cw_lane_bit(worker->lane);
    return block->sends;
}

// Keeps the messages that hold the worker's first `max_sends` events. No later one can be among
// the world's first, whatever other workers hold.
static void trim(cw_send_queue *queue, uint32_t max_sends) {
    cw_outbox spare = {0};
    cw_outbox_sort(&queue->messages, &spare);
    CW_FREE_VECTOR(spare);
    cw_arena arena = {0};
    size_t kept = 0;
    for (queue->events = 0; kept < queue->messages.count && queue->events < max_sends; kept++) {
        cw_post *post = &queue->messages.items[kept];
        const message *sent = post->item;
        queue->events += sent->count;
        post->item = cw_arena_copy(&arena, sent, bytes_for(sent->statement, sent->count));
    }
    queue->messages.count = kept;
    cw_arena_free(&queue->arena);
    queue->arena = arena;
}

// Lists the slots of those whose brains name the event, and returns how many they are.
static uint32_t list_receivers(const cw_world *world, const char *name, const cw_value *agents,
                               uint32_t count, uint32_t *slots) {
    const cw_table *table = NULL;
    bool listens = false;
    uint32_t listed = 0;
    for (uint32_t index = 0; index < count; index++) {
        cw_handle agent = cw_value_agent(agents[index]);
        const cw_slot *slot = cw_slot_of(world, agent);
        if (slot && slot->block->table != table) {
            table = slot->block->table;
            listens = (slot->block->machines || slot->block->trees) &&
                      cw_names_find(&table->brain->event_names, name) != CW_NONE;
        }
        if (slot && listens) {
            slots[listed++] = (uint32_t)(agent & CW_SLOT_MASK);
        }
    }
    return listed;
}

// `draft` has room for all of `agents`.
static void enqueue(cw_worker *worker, message *draft, const cw_value *agents, uint32_t count) {
    const cw_world *world = worker->world;
    const cw_statement *send = draft->statement;
    uint32_t listed = list_receivers(world, send->name, agents, count, receivers_of(draft));
    if (!listed) {
        return;
    }
    cw_send_counts *counts = counts_of(worker);
    uint64_t before = counts->sent[worker->lane];
    counts->sent[worker->lane] += listed;
    counts->last_name[worker->lane] = send->name;
    draft->count = (uint32_t)least(listed, allowance_of(world) - before);
    if (!draft->count) {
        return;
    }
    cw_send_queue *queue = &worker->sends;
    uint64_t key = worker->block->serial[worker->lane] << SEQUENCE_BITS | before;
    CW_PUSH(queue->messages,
            (cw_post){key, cw_arena_copy(&queue->arena, draft, bytes_for(send, draft->count))});
    queue->events += draft->count;
    if (queue->events > 2 * (uint64_t)world->settings.max_sends) {
        trim(queue, world->settings.max_sends);
    }
}

static void address(cw_worker *worker, const cw_statement *send, const cw_value *values,
                    const cw_value *agents, uint32_t count) {
    CW_RESERVE(worker->sends.draft, bytes_for(send, count) / sizeof(cw_value) + 1);
    message *draft = (message *)worker->sends.draft.items;
    *draft = (message){.statement = send, .block = worker->block, .lane = worker->lane};
    memcpy(draft->values, values, send->argument_count * sizeof *values);
    enqueue(worker, draft, agents, count);
}

void cw_message_send(cw_worker *worker, const cw_statement *send) {
    cw_send_counts *counts = worker->block->sends;
    if (counts && counts->sent[worker->lane] > allowance_of(worker->world)) {
        // Its query is what makes a chain reaction slow, so the whole send counts as one event.
        counts->sent[worker->lane]++;
        counts->last_name[worker->lane] = send->name;
        return;
    }
    cw_value values[CW_MOST_ARGUMENTS];
    for (uint32_t index = 0; index < send->argument_count; index++) {
        values[index] = cw_evaluate(send->arguments[index].value, &worker->scope);
    }
    if (send->value) {
        cw_value agent = cw_evaluate(send->value, &worker->scope);
        address(worker, send, values, &agent, 1);
        return;
    }
    uint32_t count = 0;
    const cw_value *agents = cw_query_begin(worker, send->index, UINT32_MAX, &count);
    address(worker, send, values, agents, count);
    cw_query_end(worker);
}

static cw_value field_value(const message *sent, const cw_fact *field) {
    for (uint32_t index = 0; index < sent->statement->argument_count; index++) {
        const cw_argument *argument = &sent->statement->arguments[index];
        cw_value value = sent->values[index];
        if (strcmp(argument->name, field->name) == 0 &&
            cw_value_translate(argument->value->type, field, &value)) {
            return value;
        }
    }
    return field->initial;
}

// Puts the event into the receiver's own terms.
static void post(const message *sent, const cw_slot *slot) {
    const cw_brain *brain = slot->block->table->brain;
    uint32_t event = cw_names_find(&brain->event_names, sent->statement->name);
    cw_sparse_add(slot->block, slot->lane, CW_SPARSE_EVENT, event, 0);
    for (uint32_t field = 0; field < brain->events[event].field_count; field++) {
        cw_sparse_add(slot->block, slot->lane, CW_SPARSE_FIELD, event, field)->value =
            field_value(sent, &brain->events[event].fields[field].fact);
    }
    cw_wake(slot->block, slot->lane);
}

// Returns how many events it posted.
static uint32_t post_in_order(cw_world *world, uint32_t room) {
    cw_outbox *messages = &world->tick_scratch.messages;
    cw_outbox_sort(messages, &world->tick_scratch.spare);
    uint32_t posted = 0;
    for (size_t index = 0; index < messages->count && posted < room; index++) {
        message *sent = messages->items[index].item;
        uint32_t count = (uint32_t)least(sent->count, room - posted);
        for (uint32_t receiver = 0; receiver < count; receiver++) {
            post(sent, &world->directory.slots.items[receivers_of(sent)[receiver]]);
        }
        sent->block->sends->posted[sent->lane] += count;
        posted += count;
    }
    messages->count = 0;
    return posted;
}

static void report_drops(cw_worker *worker, const cw_block *block) {
    cw_send_counts *counts = block->sends;
    CW_EACH_LANE (lane, counts->senders) {
        uint64_t dropped = counts->sent[lane] - counts->posted[lane];
        counts->sent[lane] = counts->posted[lane] = 0;
        if (!dropped) {
            continue;
        }
        worker->counters.sends_dropped += dropped;
        cw_worker_select(worker, block->handle[lane]);
        cw_event *event = cw_post_event(worker, CW_EVENT_SEND_DROPPED, counts->last_name[lane]);
        if (event) {
            event->dropped = (double)dropped;
        }
    }
    counts->senders = 0;
}

static void empty_queue(cw_worker *worker, cw_send_queue *queue) {
    for (size_t index = 0; index < queue->blocks.count; index++) {
        report_drops(worker, queue->blocks.items[index]);
    }
    queue->blocks.count = 0;
    queue->events = 0;
    cw_arena_reset(&queue->arena);
}

void cw_messages_post(cw_worker *worker) {
    cw_world *world = worker->world;
    uint32_t most = world->settings.max_sends;
    if (worker == world->request_worker) {
        if (worker->sends.blocks.count) {
            cw_outbox_gather(&world->tick_scratch.messages, &worker->sends.messages);
            world->sends_by_requests += post_in_order(world, most - world->sends_by_requests);
            empty_queue(worker, &worker->sends);
        }
        return;
    }
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_outbox_gather(&world->tick_scratch.messages,
                         &world->workers.items[thread]->sends.messages);
    }
    post_in_order(world, most);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        empty_queue(worker, &world->workers.items[thread]->sends);
    }
}
