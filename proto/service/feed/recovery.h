// Storing a feed, so that its cursors outlive the process.
//
// A checkpoint holds the whole feed. After it, only changes of interest need to be stored: a replay
// of the world's inputs then builds the same events, and records them again.
#pragma once

#include "service/feed/feed.h"
#include "wire/binary.h"

void cw_feed_save(const cw_feed *feed, cw_writer *writer);
// Into a new feed, whose world is at the tick of the save. False if the bytes are malformed.
bool cw_feed_load(cw_feed *feed, cw_cursor *bytes);

// Whether a subscription has begun or ended since cw_feed_mark_interest_stored.
bool cw_feed_interest_changed(const cw_feed *feed);
void cw_feed_mark_interest_stored(cw_feed *feed);
// The feed without its events.
void cw_feed_save_interest(const cw_feed *feed, cw_writer *writer);
bool cw_feed_load_interest(cw_feed *feed, cw_cursor *bytes);

// Ends a recovery. The subscriptions of the last process end now, and new cursors get a new key.
// Old cursors can resume only if the replay was `exact`.
void cw_feed_restart(cw_feed *feed, uint64_t key, bool exact);
