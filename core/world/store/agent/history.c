// An entry is its ticks since the one before, its kind, its fields, any repeats, and last its own
// length, so that the run can be walked backwards.
#include "world/store/agent/history.h"

#include <string.h>

enum {
    LONGEST_ENTRY = 64,
    FIRST_ROOM = 64, // a first think alone may fill most of that
    ROOM_STEP = 32,
    FOLDING_REACH = 8, // in entries
    // The byte after the ticks has the kind, an action's result and aim, and this flag.
    KIND_MASK = 7,
    RESULT_SHIFT = 3,
    AIM_SHIFT = 5,
    REPEATED = 1 << 7,
    // The aim of a point whose height is 0.
    AIMED_AT_GROUND = 3,
};

static uint32_t cause_count(const cw_brain *brain) {
    return CW_CAUSE_FIRST_EVENT + brain->event_count + brain->texts.count;
}

const char *cw_cause_name(const cw_brain *brain, uint32_t cause) {
    static const char *const names[CW_CAUSE_FIRST_EVENT] = {"initial", "when", "else",
                                                            "goto",    "next", "request"};
    if (cause < CW_CAUSE_FIRST_EVENT) {
        return names[cause];
    }
    cause -= CW_CAUSE_FIRST_EVENT;
    return cause < brain->event_count ? brain->events[cause].name
                                      : brain->texts.names[cause - brain->event_count];
}

static bool moves_within(const cw_history_entry *entry, uint32_t count) {
    return entry->to < count && (entry->from == CW_NONE || entry->from < count);
}

static bool is_sound_change(const cw_machine *machine, const cw_history_entry *entry) {
    return moves_within(entry, machine->state_count) &&
           (entry->transition == CW_NONE ||
            (entry->from != CW_NONE &&
             entry->transition <
                 machine->any.count + machine->states[entry->from].transitions.count));
}

static bool is_sound_choice(const cw_utility *utility, const cw_history_entry *entry) {
    return moves_within(entry, utility->option_count) && isfinite(entry->score) &&
           isfinite(entry->rival_score) &&
           (entry->rival == CW_NONE || entry->rival < utility->option_count);
}

bool cw_history_entry_is_sound(const cw_brain *brain, const cw_history_entry *entry) {
    switch (entry->kind) {
    case CW_HISTORY_STATE:
        return entry->task < brain->machine_count && entry->cause < cause_count(brain) &&
               is_sound_change(&brain->machines[entry->task], entry);
    case CW_HISTORY_CHOICE:
        return entry->task < brain->utility_count &&
               is_sound_choice(&brain->utilities[entry->task], entry);
    case CW_HISTORY_PLAN:
    case CW_HISTORY_PLAN_FAILED:
        return entry->task < brain->goal_count;
    case CW_HISTORY_ACTION:
        return entry->task < brain->action_count && entry->result >= CW_DONE &&
               brain->actions[entry->task].declared == entry->task;
    }
    return false;
}

static unsigned char *put_number(unsigned char *at, uint32_t number) {
    for (; number >= 0x80; number >>= 7) {
        *at++ = (unsigned char)(number | 0x80);
    }
    *at = (unsigned char)number;
    return at + 1;
}

static uint32_t take_number(const unsigned char **at) {
    uint32_t number = 0;
    for (uint32_t shift = 0;; shift += 7) {
        unsigned char byte = *(*at)++;
        number |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
}

// Its highest `bytes` bytes.
static unsigned char *put_float(unsigned char *at, float value, int bytes) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    for (int index = 0; index < bytes; index++) {
        *at++ = (unsigned char)(bits >> (24 - 8 * index));
    }
    return at;
}

static float take_float(const unsigned char **at, int bytes) {
    uint32_t bits = 0;
    for (int index = 0; index < bytes; index++) {
        bits |= (uint32_t) * (*at)++ << (24 - 8 * index);
    }
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static unsigned char *put_aim(unsigned char *at, const cw_history_entry *entry, uint32_t aim) {
    if (aim == CW_AIMED_AT_AGENT) {
        at = put_number(at, (uint32_t)(entry->target & CW_SLOT_MASK));
        return put_number(at, (uint32_t)(entry->target >> CW_SLOT_BITS));
    }
    if (aim != CW_AIMED_NOWHERE) {
        at = put_float(put_float(at, entry->position.x, 4), entry->position.z, 4);
    }
    return aim == CW_AIMED_AT_POINT ? put_float(at, entry->position.y, 4) : at;
}

static void take_aim(const unsigned char **at, cw_history_entry *entry, uint32_t aim) {
    entry->aim = aim == AIMED_AT_GROUND ? CW_AIMED_AT_POINT : (cw_history_aim)aim;
    if (aim == CW_AIMED_AT_AGENT) {
        entry->target = take_number(at);
        entry->target |= (cw_handle)take_number(at) << CW_SLOT_BITS;
    } else if (aim != CW_AIMED_NOWHERE) {
        entry->position.x = take_float(at, 4);
        entry->position.z = take_float(at, 4);
        entry->position.y = aim == CW_AIMED_AT_POINT ? take_float(at, 4) : 0;
    }
}

// Optional indexes are stored one higher, so that CW_NONE takes a byte. Returns its length.
static uint32_t encode(unsigned char *bytes, const cw_history_entry *entry, uint32_t ticks) {
    bool is_action = entry->kind == CW_HISTORY_ACTION;
    bool on_ground = entry->aim == CW_AIMED_AT_POINT && entry->position.y == 0;
    uint32_t aim = on_ground ? AIMED_AT_GROUND : entry->aim;
    unsigned char *at = put_number(bytes, ticks);
    *at++ = (unsigned char)(entry->kind | (entry->repeats ? REPEATED : 0) | aim << AIM_SHIFT |
                            (is_action ? (entry->result - CW_DONE) << RESULT_SHIFT : 0));
    at = put_number(at, entry->task);
    if (entry->kind == CW_HISTORY_STATE || entry->kind == CW_HISTORY_CHOICE) {
        at = put_number(put_number(at, entry->from + 1), entry->to);
    }
    if (entry->kind == CW_HISTORY_STATE) {
        at = put_number(put_number(at, entry->cause), entry->transition + 1);
    } else if (entry->kind == CW_HISTORY_CHOICE) {
        at = put_number(put_float(at, entry->score, 3), entry->rival + 1);
        at = entry->rival == CW_NONE ? at : put_float(at, entry->rival_score, 3);
    } else if (is_action) {
        at = put_aim(put_number(at, entry->duration), entry, aim);
    }
    if (entry->repeats) {
        at = put_number(put_number(at, entry->repeats), entry->span);
    }
    *at = (unsigned char)(at + 1 - bytes);
    return *at;
}

// Its `tick` is the ticks since the one before.
static cw_history_entry decode(const unsigned char **at) {
    cw_history_entry entry = {.tick = take_number(at)};
    uint32_t head = *(*at)++;
    entry.kind = (cw_history_kind)(head & KIND_MASK);
    entry.task = take_number(at);
    if (entry.kind == CW_HISTORY_STATE || entry.kind == CW_HISTORY_CHOICE) {
        entry.from = take_number(at) - 1;
        entry.to = take_number(at);
    }
    if (entry.kind == CW_HISTORY_STATE) {
        entry.cause = take_number(at);
        entry.transition = take_number(at) - 1;
    } else if (entry.kind == CW_HISTORY_CHOICE) {
        entry.score = take_float(at, 3);
        entry.rival = take_number(at) - 1;
        entry.rival_score = entry.rival == CW_NONE ? 0 : take_float(at, 3);
    } else if (entry.kind == CW_HISTORY_ACTION) {
        entry.result = (cw_result)((head >> RESULT_SHIFT & 3) + CW_DONE);
        entry.duration = take_number(at);
        take_aim(at, &entry, head >> AIM_SHIFT & 3);
    }
    if (head & REPEATED) {
        entry.repeats = take_number(at);
        entry.span = take_number(at);
    }
    ++*at;
    return entry;
}

static unsigned char *run_of(const cw_block *block, uint32_t lane) {
    return block->history + (size_t)lane * block->history_room;
}

static uint32_t most_entries(const cw_block *block) {
    return block->table->world->settings.history;
}

void cw_history_prefetch(const cw_block *block, uint32_t lane) {
    if (block->history) {
        cw_prefetch(run_of(block, lane) + block->thoughts->history_end[lane]);
    }
}

static void grow(cw_block *block, uint32_t needed) {
    uint32_t room = (needed + needed / 4 + ROOM_STEP - 1) / ROOM_STEP * ROOM_STEP;
    room = room < FIRST_ROOM ? FIRST_ROOM : room;
    unsigned char *history = cw_reallocate(NULL, CW_LANES, room);
    for (uint32_t lane = 0; block->history && lane < CW_LANES; lane++) {
        memcpy(history + (size_t)lane * room, run_of(block, lane),
               block->thoughts->history_end[lane]);
    }
    block->table->history_bytes += (uint64_t)CW_LANES * (room - block->history_room);
    free(block->history);
    block->history = history;
    block->history_room = room;
}

// Entries that are too old to be shown stay until their room is needed. Without some slack after
// dropping them, every append would have to.
static void make_room(cw_block *block, uint32_t lane, uint32_t bytes) {
    uint32_t *end = &block->thoughts->history_end[lane];
    if (*end + bytes <= block->history_room) {
        return;
    }
    uint32_t start = *end;
    for (uint32_t kept = 0; start && kept < most_entries(block); kept++) {
        start -= run_of(block, lane)[start - 1];
    }
    if (start) {
        *end -= start;
        memmove(run_of(block, lane), run_of(block, lane) + start, *end);
    }
    if (*end + bytes + *end / 8 > block->history_room) {
        grow(block, *end + bytes);
    }
}

void cw_history_append(cw_block *block, uint32_t lane, const cw_history_entry *entry) {
    if (!most_entries(block)) {
        return;
    }
    cw_thought_columns *columns = block->thoughts;
    unsigned char bytes[LONGEST_ENTRY];
    uint32_t length = encode(bytes, entry, (uint32_t)entry->tick - columns->history_tick[lane]);
    make_room(block, lane, length);
    memcpy(run_of(block, lane) + columns->history_end[lane], bytes, length);
    columns->history_end[lane] += length;
    columns->history_tick[lane] = (uint32_t)entry->tick;
}

static bool stays_put(const cw_history_entry *entry) {
    return entry->from == entry->to || (entry->kind == CW_HISTORY_CHOICE && entry->from == CW_NONE);
}

// An action that aims at another point is a repeat, or a wanderer's would fill its history.
static bool is_repeat(const cw_history_entry *entry, const cw_history_entry *earlier) {
    return entry->kind == earlier->kind && entry->task == earlier->task &&
           entry->to == earlier->to && entry->result == earlier->result &&
           entry->target == earlier->target &&
           (entry->kind != CW_HISTORY_STATE ||
            (stays_put(earlier) && entry->cause == earlier->cause &&
             entry->transition == earlier->transition));
}

// Whether the agent decided something else in between, so that a repeat would be out of its place.
static bool separates(const cw_history_entry *entry, const cw_history_entry *earlier) {
    if (earlier->kind == CW_HISTORY_STATE) {
        return !stays_put(earlier);
    }
    bool is_own = entry->kind != CW_HISTORY_CHOICE || entry->task == earlier->task;
    return earlier->kind == CW_HISTORY_CHOICE && is_own;
}

// The entry has `length` bytes, and `after` more follow it.
static void replace(cw_block *block, uint32_t lane, const cw_history_entry *entry, uint32_t length,
                    uint32_t after) {
    unsigned char bytes[LONGEST_ENTRY];
    uint32_t grown = encode(bytes, entry, (uint32_t)entry->tick);
    assert(grown >= length);
    make_room(block, lane, grown - length);
    uint32_t *end = &block->thoughts->history_end[lane];
    unsigned char *start = run_of(block, lane) + *end - after - length;
    memmove(start + grown, start + length, after);
    memcpy(start, bytes, grown);
    *end += grown - length;
}

static bool fold(cw_block *block, uint32_t lane, const cw_history_entry *entry) {
    uint32_t end = block->thoughts->history_end[lane];
    uint32_t age = (uint32_t)entry->tick - block->thoughts->history_tick[lane];
    uint32_t reach = most_entries(block) < FOLDING_REACH ? most_entries(block) : FOLDING_REACH;
    for (uint32_t start = end; start && reach; reach--) {
        uint32_t length = run_of(block, lane)[start - 1];
        start -= length;
        const unsigned char *at = run_of(block, lane) + start;
        cw_history_entry earlier = decode(&at);
        if (is_repeat(entry, &earlier) && earlier.repeats < UINT32_MAX && age >= earlier.span) {
            earlier.repeats++;
            earlier.span = age;
            replace(block, lane, &earlier, length, end - start - length);
            return true;
        }
        if (separates(entry, &earlier)) {
            break;
        }
        age += (uint32_t)earlier.tick;
    }
    return false;
}

void cw_history_record(cw_worker *worker, cw_history_entry *entry) {
    entry->tick = worker->world->tick + (worker->stage == CW_STAGE_REQUEST);
    if (!stays_put(entry) || !fold(worker->block, worker->lane, entry)) {
        cw_history_append(worker->block, worker->lane, entry);
    }
}

cw_history_cursor cw_history_open(const cw_block *block, uint32_t lane) {
    cw_history_cursor cursor = {0};
    if (!block->history) {
        return cursor;
    }
    int64_t latest = block->table->world->tick + 1;
    cursor.tick = latest - (uint32_t)((uint32_t)latest - block->thoughts->history_tick[lane]);
    cursor.next = run_of(block, lane) + block->thoughts->history_end[lane];
    for (; cursor.next > run_of(block, lane) && cursor.left < most_entries(block); cursor.left++) {
        cursor.next -= cursor.next[-1];
        const unsigned char *at = cursor.next;
        cursor.tick -= take_number(&at);
    }
    return cursor;
}

cw_history_entry cw_history_next(cw_history_cursor *cursor) {
    assert(cursor->left);
    cursor->left--;
    cw_history_entry entry = decode(&cursor->next);
    entry.tick = cursor->tick += entry.tick;
    return entry;
}
