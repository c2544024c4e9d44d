#include "outbox.h"

#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLACK_BYTES = 1 << 16,
    MOST_REJECTED_BYTES = 1 << 21,
    MOST_COMMANDS = 100000,
    MOST_REDIRECTS = 20
};

static const clockwork_error no_memory = {.code = CLOCKWORK_NO_MEMORY, .message = "out of memory"};

typedef struct cwc_call {
    struct cwc_call *next;
    cwc_outbox *outbox;
    size_t place;     // in the log, while it is held
    size_t overtaken; // bytes of writes that it was sent without; they come back with its answer
    int redirects;
    cwc_finish *finish;
    void *context;
    const char *params; // follows `method`
    char method[];
} call;

// A line of writes that awaits its answer. They lie at the log's `returned` when that comes.
typedef struct {
    cwc_outbox *outbox;
    size_t bytes;
    cwc_on_frame *finish; // of a frame
} line;

static size_t larger(size_t first, size_t second) {
    return first > second ? first : second;
}

// Moves the places in the log, after bytes before all but `returned` have been erased.
static void note_erased(cwc_outbox *outbox, size_t bytes) {
    outbox->sent -= bytes;
    outbox->gathered -= outbox->gathered > bytes ? bytes : outbox->gathered;
    for (call *held = outbox->first_held; held && bytes; held = held->next) {
        held->place -= bytes;
    }
}

// Writes that came back go again once nothing is out, so that they keep their order.
static void line_ended(cwc_outbox *outbox) {
    if (--outbox->lines_out == 0) {
        outbox->returned = outbox->sent = 0;
    }
}

static void compact(cwc_outbox *outbox) {
    size_t start = larger(larger(outbox->sent, outbox->gathered),
                          outbox->last_held ? outbox->last_held->place : 0);
    if (outbox->log.length - start > 2 * outbox->compacted + SLACK_BYTES) {
        cwc_changes_compact(&outbox->log, start, outbox->merging);
        outbox->compacted = outbox->log.length - start;
    }
}

bool cwc_outbox_set(cwc_outbox *outbox, const char *agent, const char *fact, const char *value,
                    bool quoted) {
    compact(outbox);
    return cwc_changes_set(&outbox->log, agent, fact, value, quoted);
}

bool cwc_outbox_command(cwc_outbox *outbox, const char *method, const char *agent,
                        const char *members) {
    bool queued = outbox->sequence - outbox->settled < MOST_COMMANDS &&
                  cwc_changes_command(&outbox->log, outbox->sequence + 1, method, agent, members);
    outbox->sequence += queued;
    return queued;
}

static void note_settled(cwc_outbox *outbox, long long sequence) {
    if (sequence > outbox->settled && sequence <= outbox->sequence) {
        outbox->settled = sequence;
    }
}

void cwc_outbox_resume(cwc_outbox *outbox, long long applied) {
    cwc_columns_forget_lists(&outbox->columns);
    note_settled(outbox, applied);
    size_t erased = cwc_changes_drop_applied(&outbox->log, applied);
    for (call *held = outbox->first_held; held; held = held->next) {
        held->place = larger(held->place, erased) - erased;
    }
}

void cwc_outbox_clear(cwc_outbox *outbox) {
    outbox->log.length = outbox->rejected.length = outbox->gathered = 0;
    outbox->settled = outbox->sequence;
}

// A command's refusal has its path in `data`, and says nothing of its `agent`.
static void note_rejection(cwc_outbox *outbox, const clockwork_json *rejection, const char *agent) {
    cwc_buffer *list = &outbox->rejected;
    if (list->length >= MOST_REJECTED_BYTES) {
        return;
    }
    size_t start = list->length;
    cwc_write(list, "%s{\"code\":%lld", start ? "," : "", cwc_integer_of(rejection, "code"));
    static const char *const keys[] = {"message", "path", "id", "fact"};
    for (size_t key = 0; key < sizeof keys / sizeof *keys; key++) {
        if (clockwork_json_get(rejection, keys[key])) {
            cwc_write(list, ",\"%s\":\"%s\"", keys[key], cwc_text_of(rejection, keys[key]));
        }
    }
    if (agent) {
        cwc_write(list, ",\"path\":\"%s\",\"id\":\"%s\"",
                  cwc_text_of(clockwork_json_get(rejection, "data"), "path"), agent);
    }
    cwc_write(list, "}");
    cwc_commit(list, start);
}

bool cwc_outbox_take_rejection(cwc_outbox *outbox, clockwork_error *error) {
    if (!outbox->rejected.length) {
        return false;
    }
    cwc_buffer text = {0};
    cwc_write(&text, "{\"rejected\":[");
    cwc_append(&text, outbox->rejected.bytes, outbox->rejected.length);
    cwc_write(&text, "]}");
    free(outbox->reported);
    outbox->reported = text.failed ? NULL : cwc_parse(text.bytes, text.length);
    cwc_buffer_free(&text);
    *error = no_memory;
    const clockwork_json *first =
        clockwork_json_at(clockwork_json_get(outbox->reported, "rejected"), 0);
    if (first) {
        cwc_fail(error, (int)cwc_integer_of(first, "code"), "%s", cwc_text_of(first, "message"));
        snprintf(error->path, sizeof error->path, "%s", cwc_text_of(first, "path"));
        error->data = outbox->reported;
        outbox->rejected.length = 0;
    }
    return true;
}

// After these a write is kept for another try. An unknown brain is the fault of one write.
static bool is_passing(const clockwork_error *error) {
    return error->code == CLOCKWORK_INTERNAL || error->code == CLOCKWORK_FENCED ||
           (error->code == CLOCKWORK_NOT_FOUND && strcmp(error->path, "world") == 0);
}

// Takes the answer to one request, which was made from those records.
static bool must_repeat(cwc_outbox *outbox, const clockwork_json *answer, cwc_span records) {
    clockwork_error error;
    const clockwork_json *result = cwc_result(answer, 0, &error);
    long long sequence =
        records.start < records.end ? cwc_changes_sequence(&outbox->log, records.start) : 0;
    if (!result && (!sequence || is_passing(&error))) {
        cwc_columns_forget_lists(&outbox->columns);
        outbox->refused(outbox->owner, &error);
        return is_passing(&error);
    }
    note_settled(outbox, sequence);
    if (!result) {
        note_rejection(outbox, clockwork_json_get(answer, "error"),
                       outbox->log.bytes + records.start + 1);
    }
    const clockwork_json *rejection = clockwork_json_at(clockwork_json_get(result, "rejected"), 0);
    for (; rejection; rejection = clockwork_json_next(rejection)) {
        note_rejection(outbox, rejection, NULL);
    }
    return false;
}

// Whether the daemon refused a batch whole, for its length or for something in it.
static bool is_unreadable(const clockwork_json *reply) {
    const clockwork_json *error = clockwork_json_get(reply, "error");
    return error && cwc_integer_of(error, "code") != CLOCKWORK_INTERNAL;
}

// Halving finds the size that fits in a line, or the one write that spoils it. Returns the bytes
// that it erased.
static size_t narrow(cwc_outbox *outbox, cwc_span span, const clockwork_json *reply) {
    size_t count = 0;
    cwc_changes_skip(&outbox->log, span, (size_t)-1, &count);
    outbox->most = count / 2;
    if (outbox->most) {
        return 0;
    }
    note_rejection(outbox, clockwork_json_get(reply, "error"), NULL);
    note_settled(outbox, cwc_changes_sequence(&outbox->log, span.start));
    return cwc_changes_drop_faulty(&outbox->log, span.start);
}

// Erases what need not be sent again, and returns how many bytes that was.
static size_t settle(cwc_outbox *outbox, cwc_span span, const clockwork_json *reply) {
    if (clockwork_json_kind_of(reply) != CLOCKWORK_JSON_ARRAY) {
        must_repeat(outbox, reply, (cwc_span){0, 0});
        return 0;
    }
    size_t kept = span.start;
    cwc_span records = {span.start, span.start};
    for (const clockwork_json *answer = clockwork_json_at(reply, 0); answer;) {
        long long id = cwc_integer_of(answer, "id");
        size_t end = span.start + (size_t)(id - CWC_FIRST_WRITE_ID);
        if (id < CWC_FIRST_WRITE_ID || end < records.end || end > span.end) {
            break; // at world.step
        }
        records = (cwc_span){records.end, end};
        bool repeat = false;
        for (; cwc_integer_of(answer, "id") == id; answer = clockwork_json_next(answer)) {
            repeat |= must_repeat(outbox, answer, records);
        }
        if (repeat && records.start < records.end) {
            memmove(outbox->log.bytes + kept, outbox->log.bytes + records.start,
                    end - records.start);
            kept += end - records.start;
        }
    }
    return cwc_changes_erase(&outbox->log, (cwc_span){kept, records.end});
}

static void line_answered(void *context, clockwork_json *reply, const clockwork_error *failure) {
    line answered = *(line *)context;
    free(context);
    cwc_outbox *outbox = answered.outbox;
    cwc_span span = {outbox->returned, outbox->returned + answered.bytes};
    if (cwc_redirect_in(reply)) { // nothing in it has run
        free(reply);
        reply = NULL;
    }
    if (clockwork_json_kind_of(reply) != CLOCKWORK_JSON_ARRAY) {
        cwc_columns_forget_lists(&outbox->columns);
    }
    bool again = answered.bytes && is_unreadable(reply);
    size_t erased = failure || !reply ? 0 : (again ? narrow : settle)(outbox, span, reply);
    note_erased(outbox, erased);
    outbox->returned = span.end - erased;
    if (again && answered.finish) {
        outbox->gathered = outbox->returned;
    }
    outbox->part_is_out = outbox->part_is_out && outbox->sent > outbox->returned;
    line_ended(outbox);
    if (answered.finish) {
        answered.finish(outbox->owner, reply, again);
    }
    free(reply);
}

static bool send_line(cwc_outbox *outbox, size_t end, long long ticks, cwc_on_frame *finish) {
    line *made = malloc(sizeof *made);
    if (!made) {
        return false;
    }
    *made = (line){outbox, end - outbox->sent, finish};
    cwc_buffer *output = &outbox->link->output;
    size_t start = output->length;
    cwc_write(output, "[");
    cwc_columns_begin_line(&outbox->columns, !outbox->lines_out);
    cwc_changes_write(&outbox->log, (cwc_span){outbox->sent, end}, outbox->world->bytes,
                      &outbox->columns, output);
    if (ticks) {
        cwc_write(output, "," CWC_REQUEST "{\"world\":\"%s\",\"ticks\":%lld,\"events\":false}}",
                  "world.step", outbox->world->bytes, ticks);
    }
    cwc_write(output, "]");
    if (!cwc_link_send(outbox->link, start, line_answered, made)) {
        cwc_columns_forget_lists(&outbox->columns);
        free(made);
        return false;
    }
    outbox->sent = end;
    outbox->lines_out++;
    return true;
}

// Sends the writes before `end`, or only the first of them if they are too many for one line.
static cwc_sending send_writes(cwc_outbox *outbox, size_t end, long long ticks,
                               cwc_on_frame *finish) {
    if (outbox->part_is_out || outbox->returned) {
        return CWC_NOT_YET;
    }
    size_t count = 0;
    size_t part = outbox->most ? cwc_changes_skip(&outbox->log, (cwc_span){outbox->sent, end},
                                                  outbox->most, &count)
                               : end;
    if (part < end) {
        outbox->part_is_out = send_line(outbox, part, 0, NULL);
        return outbox->part_is_out ? CWC_NOT_YET : CWC_NO_MEMORY;
    }
    bool needed = finish || end > outbox->sent;
    return !needed || send_line(outbox, end, ticks, finish) ? CWC_SENT : CWC_NO_MEMORY;
}

cwc_sending cwc_outbox_send_frame(cwc_outbox *outbox, long long ticks, cwc_on_frame *finish) {
    if (outbox->first_held) {
        return CWC_NOT_YET;
    }
    size_t end = outbox->gathered ? larger(outbox->gathered, outbox->sent) : outbox->log.length;
    cwc_sending outcome = send_writes(outbox, end, ticks, finish);
    outbox->gathered = outcome == CWC_SENT ? 0 : end;
    outbox->merging = outcome == CWC_SENT ? CWC_BETWEEN_REPORTS : outbox->merging;
    return outcome;
}

bool cwc_outbox_hold(cwc_outbox *outbox, const char *method, const char *params, cwc_finish *finish,
                     void *context) {
    size_t name = strlen(method) + 1;
    size_t rest = strlen(params) + 1;
    call *made = malloc(sizeof *made + name + rest);
    if (!made) {
        return false;
    }
    *made = (call){NULL, outbox, outbox->log.length, 0, 0, finish, context, NULL};
    memcpy(made->method, method, name);
    made->params = memcpy(made->method + name, params, rest);
    *(outbox->last_held ? &outbox->last_held->next : &outbox->first_held) = made;
    outbox->last_held = made;
    return true;
}

static call *take_held(cwc_outbox *outbox) {
    call *taken = outbox->first_held;
    outbox->first_held = taken->next;
    outbox->last_held = taken->next ? outbox->last_held : NULL;
    return taken;
}

// Answers come in order, so the writes that have come back were all made before the call.
static void drop_overwritten(cwc_outbox *outbox, const call *made) {
    bool sets = strcmp(made->method, "agent.set") == 0;
    if (!sets && strcmp(made->method, "agent.remove") != 0 &&
        strcmp(made->method, "agent.spawn") != 0) {
        return;
    }
    clockwork_json *params = cwc_parse(made->params, strlen(made->params));
    const char *world = *cwc_text_of(params, "world") ? cwc_text_of(params, "world") : "default";
    if (!outbox->world->length || strcmp(outbox->world->bytes, world) == 0) {
        size_t erased = cwc_changes_drop_overwritten(&outbox->log, outbox->returned, sets, params);
        note_erased(outbox, erased);
        outbox->returned -= erased;
        for (call *each = outbox->redirected; each && erased; each = each->next) {
            each->place = outbox->returned;
        }
    }
    free(params);
}

static void call_answered(void *context, clockwork_json *reply, const clockwork_error *failure) {
    call *made = context;
    cwc_outbox *outbox = made->outbox;
    outbox->returned += made->overtaken;
    if (cwc_redirect_in(reply) && made->redirects++ < MOST_REDIRECTS) {
        made->place = outbox->returned;
        made->next = outbox->redirected;
        outbox->redirected = made;
        line_ended(outbox);
        free(reply);
        return;
    }
    if (outbox->returned && (failure || cwc_result(reply, 0, NULL))) {
        drop_overwritten(outbox, made);
    }
    line_ended(outbox);
    made->finish(made->context, reply, failure);
    free(made);
}

static void fail_call(call *made, const clockwork_error *failure) {
    made->finish(made->context, NULL, failure);
    free(made);
}

static void send_call(cwc_outbox *outbox, call *made) {
    size_t start = outbox->link->output.length;
    cwc_write(&outbox->link->output, CWC_REQUEST "%s}", made->method, made->params);
    if (!cwc_link_send(outbox->link, start, call_answered, made)) {
        fail_call(made, &no_memory);
        return;
    }
    made->overtaken = made->place - outbox->sent;
    outbox->sent = made->place;
    outbox->lines_out++;
}

bool cwc_outbox_calls_are_behind_writes(const cwc_outbox *outbox) {
    return outbox->last_held && outbox->last_held->place > 0;
}

void cwc_outbox_send_calls(cwc_outbox *outbox, bool with_writes) {
    while (outbox->first_held && !outbox->link->moving[0]) {
        cwc_sending outcome =
            with_writes ? send_writes(outbox, outbox->first_held->place, 0, NULL) : CWC_SENT;
        if (outcome == CWC_NOT_YET) {
            return;
        }
        if (outcome == CWC_SENT) {
            send_call(outbox, take_held(outbox));
        } else {
            fail_call(take_held(outbox), &no_memory);
        }
    }
}

void cwc_outbox_fail_calls(cwc_outbox *outbox, const clockwork_error *failure) {
    outbox->gathered = 0;
    while (outbox->redirected) {
        call *again = outbox->redirected;
        outbox->redirected = again->next;
        again->next = outbox->first_held;
        outbox->first_held = again;
        outbox->last_held = again->next ? outbox->last_held : again;
    }
    while (outbox->first_held && failure->code != CLOCKWORK_MOVED) {
        fail_call(take_held(outbox), failure);
    }
}

void cwc_outbox_free(cwc_outbox *outbox) {
    cwc_buffer_free(&outbox->log);
    cwc_columns_free(&outbox->columns);
    cwc_buffer_free(&outbox->rejected);
    free(outbox->reported);
}
