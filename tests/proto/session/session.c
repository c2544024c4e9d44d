// The order in which sessions take turns, which sockets cannot show exactly.
#include "rig.h"

#define STEP "{'jsonrpc':'2.0','id':1,'method':'world.step'}"
#define GET "{'jsonrpc':'2.0','id':2,'method':'world.get'}"
#define SOLVE                                                                                      \
    "{'brain':{'name':'b','facts':{'x':false},'actions':{'a':{'effects':['x = true']}},"           \
    "'goals':{'g':{'wants':'x'}}}}"

TestSuite(session, .init = rig_start, .fini = rig_stop);

static peer *connect_with_world(void) {
    peer *client = rig_connect();
    ASSERT_HAS(rig_call(client, "world.create", "{'clock':'manual'}"), "'result'");
    rig.journal.length = 0;
    return client;
}

Test(session, a_step_yields_between_ticks) {
    peer *game = connect_with_world();
    peer *other = rig_connect();
    rig_request(game, "world.step", "{'ticks':5}");
    rig_send(game, GET "\n");
    cr_assert_eq(cw_session_run(game->session), CW_SESSION_READY);
    cr_assert_eq(cw_session_run(game->session), CW_SESSION_READY);
    cr_assert_eq(cw_session_output(game->session)->length, 0);
    ASSERT_HAS(rig_call(other, "world.get", "{}"), "'tick':2");
    ASSERT_HAS(rig_drain(game), "'tick':5,'stepped':5}}\n{'jsonrpc':'2.0','id':2");
    cr_assert_eq(cw_session_queued(game->session), 0);
}

Test(session, a_frame_takes_one_turn_and_a_turn_one_tick) {
    peer *game = connect_with_world();
    rig_send(game, "[" GET "," STEP "," GET "]\n[" STEP "," STEP "," STEP "]\n");
    cw_session_run(game->session);
    cr_assert_gt(cw_session_output(game->session)->length, 0);
    cw_session_run(game->session);
    cr_assert_str_eq(cw_writer_text(&rig.journal), "tick;tick;");
    ASSERT_HAS(rig_drain(game), "'tick':4,'stepped':1}}]\n");
}

Test(session, a_step_ends_early_when_its_world_is_replaced) {
    peer *game = connect_with_world();
    peer *other = rig_connect();
    rig_request(game, "world.step", "{'ticks':5}");
    cw_session_run(game->session);
    rig_call(other, "world.delete", "{}");
    rig_call(other, "world.create", "{'clock':'manual'}");
    ASSERT_HAS(rig_drain(game), "'tick':1,'stepped':1");
    ASSERT_HAS(rig_call(other, "world.get", "{}"), "'tick':0");
}

Test(session, a_step_ends_early_when_it_is_fenced) {
    peer *game = connect_with_world();
    rig_call(game, "world.attach", "{}");
    rig_request(game, "world.step", "{'ticks':5}");
    cw_session_run(game->session);
    rig_call(rig_connect(), "world.attach", "{}");
    ASSERT_HAS(rig_drain(game), "'tick':1,'stepped':1");
    rig.journal.length = 0;
    ASSERT_HAS(rig_call(game, "agent.spawn", "{'brain':'marker','count':1}"), "-32005");
    cr_assert_eq(rig.journal.length, 0, "a replay has no fences, so it must not see this");
}

Test(session, only_its_own_session_waits_for_a_search) {
    peer *asker = connect_with_world();
    rig_request(asker, "plan.solve", SOLVE);
    rig_send(asker, GET "\n");
    cr_assert_str_empty(rig_drain(asker));
    cr_assert_eq(cw_session_get_state(asker->session), CW_SESSION_WAITING);
    ASSERT_HAS(rig_call(rig_connect(), "world.step", "{}"), "'tick':1");
    cw_background_run(rig.job);
    cw_background_finish(rig.job);
    cr_assert_eq(asker->wakes, 1);
    const char *replies = rig_drain(asker);
    ASSERT_HAS(replies, "'found'");
    cr_assert_lt(strstr(replies, "'found'"), strstr(replies, "'id':2"));
}

Test(session, a_search_may_outlive_its_session) {
    peer *asker = rig_connect();
    rig_call(asker, "plan.solve", SOLVE);
    rig_disconnect(asker);
    cr_assert_eq(rig.service->stats.background_jobs, 1);
    cw_background_run(rig.job);
    cw_background_finish(rig.job);
    cr_assert_eq(rig.service->stats.background_jobs, 0);
    cr_assert_eq(asker->wakes, 0);
}

Test(session, unread_output_holds_back_requests) {
    peer *client = connect_with_world();
    client->unsent = rig.options.limits.output_bytes;
    cr_assert_str_empty(rig_call(client, "world.step", "{}"));
    cr_assert_eq(cw_session_get_state(client->session), CW_SESSION_BLOCKED);
    client->unsent = 0;
    ASSERT_HAS(rig_drain(client), "'tick':1");
}

Test(session, a_subscriber_that_falls_behind_is_dropped) {
    peer *game = connect_with_world();
    peer *viewer = rig_connect();
    rig_call(viewer, "subscribe", "{}");
    viewer->unsent = rig.options.limits.output_bytes + 1;
    ASSERT_HAS(rig_call(game, "world.step", "{'ticks':3}"), "'stepped':3");
    cr_assert_eq(cw_session_get_state(viewer->session), CW_SESSION_DROPPED);
    cr_assert(viewer->wakes == 1 && rig.service->stats.sessions_dropped == 1);
}

Test(session, the_host_sees_each_write_as_it_was_sent) {
    peer *game = connect_with_world();
    rig_send(game, "[" GET ", {'jsonrpc':'2.0', 'method':'world.create'} ," STEP
                   ",{'jsonrpc':'2.0','method':'world.attach','params':{'wrold':1}}]\n");
    rig_drain(game);
    cr_assert_str_eq(cw_writer_text(&rig.journal),
                     "{\"jsonrpc\":\"2.0\", \"method\":\"world.create\"} failed;tick;");
}

Test(session, what_the_host_refuses_does_not_happen) {
    peer *game = connect_with_world();
    rig.disk_full = true;
    ASSERT_HAS(rig_call(game, "agent.spawn", "{'brain':'marker','count':1}"), "disk is full");
    ASSERT_HAS(rig_call(game, "world.step", "{}"), "'id':1,'error':{'code':-32603");
    const cw_world *world = rig.service->worlds.items[0]->world;
    cr_assert(cw_world_tick(world) == 0 && cw_world_agent_count(world) == 0);
}

Test(session, requests_apply_without_a_session) {
    static const char step[] = "{\"method\":\"world.step\",\"params\":{\"ticks\":3}}";
    connect_with_world();
    cw_writer result = {0};
    cw_error error;
    cr_assert_not(cw_service_call(rig.service, "subscribe", NULL, &result, &error));
    cr_assert(cw_service_apply(rig.service, step, sizeof step - 1, &result, &error));
    cr_assert_str_eq(cw_writer_text(&result), "{\"events\":[],\"tick\":3,\"stepped\":3}");
    cw_writer_free(&result);
}

Test(session, any_split_of_the_bytes_gives_the_same_replies) {
    static const char stream[] =
        "\xEF\xBB\xBF{'jsonrpc':'2.0','id':'é','method':'world.list'}\r\n \n[1]\n"
        "{'padding':'a line that is longer than the limit of sixty-four bytes'}\n{\n"
        "GET / HTTP/1.1\r\n[]\n";
    rig.options.limits.line_bytes = 64;
    peer *whole = rig_connect();
    rig_send(whole, stream);
    const char *expected = rig_drain(whole);
    ASSERT_HAS(expected, "-32004");
    ASSERT_HAS(expected, "-32700");
    for (size_t size = 1; size < sizeof stream; size++) {
        rig.peer_count = 1;
        peer *client = rig_connect();
        for (size_t at = 0; at < sizeof stream; at += size) {
            rig_send(client, cw_arena_text(&rig.arena, stream + at, strnlen(stream + at, size)));
        }
        cr_assert_str_eq(rig_drain(client), expected);
        cr_assert_eq(cw_session_get_state(client->session), CW_SESSION_CLOSING);
        rig_disconnect(client);
    }
}

Test(session, a_right_token_lifts_the_limit_before_the_session_has_run) {
    cw_token token = {"full", "secret", .rights = CW_RIGHTS_FULL};
    rig.options.keyring = cw_keyring_create();
    cw_keyring_replace(rig.options.keyring, &(cw_token_list){.items = &token, .count = 1});
    rig.options.limits.unauthenticated_bytes = 100;
    peer *client = rig_connect();
    cr_assert_not(cw_framer_is_trusted(client->framer));
    rig_request(client, "server.auth", "{'token':'secret'}");
    rig_send(client, "[" GET "," GET "," GET "]\n");
    cr_assert(cw_framer_is_trusted(client->framer));
    ASSERT_HAS(rig_drain(client), "unknown world");
}
