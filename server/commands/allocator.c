// jemalloc reads its options from this symbol; MALLOC_CONF overrides them. By default it returns
// freed pages only during later allocations, so an idle daemon would keep a deleted world's memory.
__attribute__((used, visibility("default"))) const char *malloc_conf =
    "background_thread:true,max_background_threads:1,dirty_decay_ms:3000";
