/** @file
 * The inspector: a page in the browser that shows a running world, its past, and who changed what.
 * Link cadre::inspector.
 *
 * It listens on 127.0.0.1 alone, and answers only to its address, which holds a random token. A
 * thread of its own serves the sockets; the world is touched only inside cadre_inspector_poll. Call
 * these functions on the thread that uses the world, and between ticks. */
#ifndef CADRE_INSPECTOR_H
#define CADRE_INSPECTOR_H

#include <cadre/world.h>

typedef struct cadre_inspector cadre_inspector;

/** How to inspect. */
typedef struct cadre_inspector_options {
    uint16_t port CADRE_IMPL_ZERO; /**< 0 picks a free one. */
    /** Clients may edit, create, delete, switch systems and resume from a past tick. Without it
     * they can look and pause, and the program's results, last error and log do not change. */
    bool allow_changes CADRE_IMPL_ZERO;
    /** Memory for the latest ticks, which are recorded so that clients can go back. 0 is 64 MiB or,
     * for a world that cannot be saved or does not fit, none. While it records, systems run one at
     * a time. */
    size_t history_bytes CADRE_IMPL_ZERO;
    bool no_history CADRE_IMPL_ZERO; /**< Records nothing: clients see only the present. */
    /** While the program is paused, a poll returns false at once, so that a window stays alive. */
    bool no_wait CADRE_IMPL_ZERO;
    bool paused CADRE_IMPL_ZERO; /**< Starts paused, so that a client sees the first tick. */
    bool quiet CADRE_IMPL_ZERO;  /**< Prints nothing on stderr. */
    /** For a program that draws by cadre_tick_partition: the text that it passes. Those ticks are
     * not counted, recorded or stepped through, so they can go on during a pause. What they change
     * counts as the host's. It must outlive the inspector. */
    const char *unseen_partitions CADRE_IMPL_ZERO;
} cadre_inspector_options;

/** Starts to serve the world, and prints the address. `options` may be NULL. Gives NULL and the
 * world's last error on failure, as for a port that is in use. The inspector follows the world
 * through loads, restores and migrations, and may outlive it. A forked child must not use it. */
CADRE_API cadre_inspector *cadre_inspector_start(cadre_world *world,
    const cadre_inspector_options *options);

/** Answers the requests that wait; with none it reads one flag. After 2 ms, or a tenth of a slow
 * tick, it ends the piece of work that it is at. A piece takes longer in a large world: the longest
 * are opening a past tick's keyframe, resuming from one, and indexing a field's holders.
 *
 * Returns whether the program should tick. While a client has paused the program it keeps
 * answering, and returns only once the client lets a tick run; but see
 * cadre_inspector_options::no_wait. For NULL it returns true.
 *
 * With `allow_changes`, pointers and references into the world last no longer than over a tick. */
CADRE_API bool cadre_inspector_poll(cadre_inspector *inspector);

/** The page's address, as "http://127.0.0.1:PORT/TOKEN/". Good until the inspector stops. */
CADRE_API const char *cadre_inspector_address(const cadre_inspector *inspector);

/** Closes the connections and frees the inspector, before or after the world's end. NULL is
 * accepted. */
CADRE_API void cadre_inspector_stop(cadre_inspector *inspector);

#endif
