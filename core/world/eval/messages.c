#include "world/eval/messages.h"

#include "world/eval/queries.h"
#include "world/store/sparse_state.h"
#include "world/tasks/dispatch.h"

#include <string.h>

static void address(cw_mind *mind, const cw_statement *send, const cw_value *values, cw_value to) {
    cw_intent *intent = cw_intend(mind, CW_INTEND_SEND, cw_value_agent(to));
    intent->statement = send;
    intent->values = values;
}

void cw_message_send(cw_mind *mind, const cw_statement *send) {
    cw_value *values = CW_NEW(&mind->kept, cw_value, send->argument_count);
    for (uint32_t index = 0; index < send->argument_count; index++) {
        values[index] = cw_evaluate(send->arguments[index].value, &mind->scope);
    }
    if (send->value) {
        address(mind, send, values, cw_evaluate(send->value, &mind->scope));
        return;
    }
    uint32_t count = 0;
    const cw_value *receivers = cw_query_begin(mind, send->index, UINT32_MAX, &count);
    for (uint32_t index = 0; index < count; index++) {
        address(mind, send, values, receivers[index]);
    }
    cw_query_end(mind);
}

static bool is_numeric(cw_kind kind) {
    return kind == CW_INT || kind == CW_NUMBER;
}

bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value) {
    if (from.kind == CW_ENUM && to->type.kind == CW_ENUM) {
        uint32_t label = cw_labels_find(to->type.labels, from.labels->names[(size_t)value->number]);
        value->number = label;
        return label != CW_NONE;
    }
    if (from.kind != to->type.kind && !(is_numeric(from.kind) && is_numeric(to->type.kind))) {
        return false;
    }
    cw_fact_fit(to, value);
    return true;
}

static cw_value field_value(const cw_intent *intent, const cw_fact *field) {
    for (uint32_t index = 0; index < intent->statement->argument_count; index++) {
        const cw_argument *argument = &intent->statement->arguments[index];
        cw_value value = intent->values[index];
        if (strcmp(argument->name, field->name) == 0 &&
            cw_value_translate(argument->value->type, field, &value)) {
            return value;
        }
    }
    return field->initial;
}

void cw_message_post(cw_mind *mind, const cw_intent *intent) {
    cw_world *world = mind->world;
    const cw_slot *slot = cw_slot_of(world, intent->agent);
    if (!slot || !slot->block->machines) {
        return;
    }
    const cw_brain *brain = slot->block->table->brain;
    uint32_t event = cw_names_find(&brain->event_names, intent->statement->name);
    if (event == CW_NONE) {
        return;
    }
    if (mind->stage != CW_STAGE_REQUEST && world->sends++ >= world->settings.max_sends) {
        mind->counters.sends_dropped++;
        return;
    }
    cw_note_add(slot->block, slot->lane, CW_NOTE_EVENT, event, 0);
    for (uint32_t field = 0; field < brain->events[event].field_count; field++) {
        cw_note_add(slot->block, slot->lane, CW_NOTE_FIELD, event, field)->value =
            field_value(intent, &brain->events[event].fields[field].fact);
    }
    cw_wake(slot->block, slot->lane);
}

void cw_message_deliver(cw_mind *mind, uint32_t event, const cw_value *fields) {
    const cw_event_type *type = &mind->brain->events[event];
    for (uint32_t field = 0; field < type->field_count; field++) {
        mind->scope.locals[type->fields[field].local] = fields[field];
    }
    for (uint32_t root = 0; root < mind->brain->roots.count; root++) {
        cw_task_deliver(mind, mind->brain->roots.items[root], event);
    }
    for (uint32_t field = 0; field < type->field_count; field++) {
        mind->scope.locals[type->fields[field].local] = (cw_value){.vector = {0}};
    }
}

void cw_messages_receive(cw_mind *mind) {
    if (!cw_note_find(mind, CW_NOTE_EVENT, CW_NONE, CW_NONE)) {
        return;
    }
    uint32_t count = 0;
    const cw_note *notes = cw_notes_of(mind, &count);
    notes = cw_arena_copy(&mind->scratch, notes, count * sizeof *notes); // handlers change them
    cw_notes_remove(mind, CW_NOTE_EVENT, CW_NONE, CW_NONE);
    cw_notes_remove(mind, CW_NOTE_FIELD, CW_NONE, CW_NONE);
    for (uint32_t index = 0; index < count; index++) {
        if (notes[index].kind != CW_NOTE_EVENT) {
            continue;
        }
        uint32_t event = notes[index].subject;
        const cw_event_type *type = &mind->brain->events[event];
        cw_value *fields = CW_NEW(&mind->scratch, cw_value, type->field_count);
        for (uint32_t field = 0; field < type->field_count; field++) {
            fields[field] = type->fields[field].fact.initial;
        }
        for (; index + 1 < count && notes[index + 1].kind == CW_NOTE_FIELD &&
               notes[index + 1].subject == event;
             index++) {
            fields[notes[index + 1].detail] = notes[index + 1].value;
        }
        cw_message_deliver(mind, event, fields);
    }
}
