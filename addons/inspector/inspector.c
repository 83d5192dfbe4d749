/* An inspector's life, and its share of the program's time. */
#include "order.h"
#include "requests.h"
#include "server.h"
#include "viewer.h"

#include <stdio.h>

/* A poll works this long or, in a program with slow ticks, for a tenth of the time between polls.
 */
#define LEAST_SHARE_NANOSECONDS UINT64_C(2000000)
#define MOST_SHARE_NANOSECONDS UINT64_C(20000000)

#define PATIENT_SECONDS 3600

/* Counts the ticks that the tap has slept through. */
static void catch_up(cadre_inspector *inspector)
{
    const uint64_t now = cadre_unstable_ticks(inspector->world);
    const uint64_t ticks = inspector->tap.asleep ? now - inspector->ticks_seen : 0;
    inspector->ticks_seen = now;
    inspector->tick += ticks;
    inspector->revision += ticks;
}

static void hear_world(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    cadre_inspector *const inspector = context;
    if (step->moment == CADRE_UNSTABLE_BEGAN || step->moment == CADRE_UNSTABLE_MIGRATING)
        return;
    inspector->revision++;
    if (step->moment == CADRE_UNSTABLE_MIGRATED) {
        inspector->schema++;
    } else if (step->moment == CADRE_UNSTABLE_DESTROYING) {
        catch_up(inspector);
        inspector->world = NULL;
        inspector->source = "gone";
        inspector->timing = inspector->paused = false;
    } else if (!step->flush) {
        inspector->tick++;
        inspector->steps -= inspector->steps != 0;
        if (inspector->paused && inspector->steps == 0)
            cadre_unstable_halt(world);
    }
}

static bool may_sleep(const cadre_inspector *inspector)
{
    return inspector->options.no_history && !inspector->options.unseen_partitions &&
           !inspector->paused && !inspector->watching;
}

/* While nothing needs to hear of each tick, the tap sleeps and ticks run as if it were not there.
 */
static void set_asleep(cadre_inspector *inspector, bool asleep)
{
    if (!inspector->world || inspector->tap.asleep == asleep)
        return;
    catch_up(inspector);
    (void)cadre_unstable_tap_remove(inspector->world, &inspector->tap);
    inspector->tap.asleep = asleep;
    (void)cadre_unstable_tap_add(inspector->world, &inspector->tap);
}

/* Gives back all that only clients need. */
static void rest(cadre_inspector *inspector)
{
    cdr_orders_free(inspector);
    cdr_past_rest(inspector);
    buffer_free(&inspector->matches);
    if (inspector->timing)
        cadre_unstable_time_systems(inspector->world, false);
    inspector->timing = false;
}

/* Gives each call that waits one turn, for as long as the poll's share lasts. */
static void serve(cadre_inspector *inspector)
{
    set_asleep(inspector, false);
    const uint64_t start = cadre_unstable_nanoseconds();
    uint64_t share = inspector->left_at != 0 ? (start - inspector->left_at) / 10 : 0;
    share = share < LEAST_SHARE_NANOSECONDS  ? LEAST_SHARE_NANOSECONDS
            : share > MOST_SHARE_NANOSECONDS ? MOST_SHARE_NANOSECONDS
                                             : share;
    const uint64_t mark = cdr_server_mark(inspector->server);
    uint64_t now = start;
    bool abandoned;
    for (cdr_call *call;
         now - start < share && (call = cdr_server_take(inspector->server, mark, &abandoned));
         now = cadre_unstable_nanoseconds()) {
        if (!call->begun)
            call->request = cdr_request_make(inspector, call->arguments);
        if (abandoned)
            cdr_request_end(&call->request);
        else
            cdr_request_turn(&call->request, start + share - now);
        cdr_server_put_back(inspector->server, call);
    }
    if (cdr_server_settle(inspector->server)) {
        rest(inspector);
        set_asleep(inspector, may_sleep(inspector));
    }
    inspector->left_at = atomic_load_explicit(&inspector->knock, memory_order_relaxed) ? now : 0;
}

static bool attend(cadre_inspector *inspector)
{
    for (;;) {
        if (atomic_load_explicit(&inspector->knock, memory_order_relaxed))
            serve(inspector);
        if (!inspector->paused || inspector->steps != 0)
            return true;
        if (inspector->options.no_wait)
            return false;
        cdr_server_wait(inspector->server);
    }
}

bool cadre_inspector_poll(cadre_inspector *inspector)
{
    if (!inspector ||
        (!inspector->paused && !atomic_load_explicit(&inspector->knock, memory_order_relaxed)))
        return true;
    return attend(inspector);
}

static cadre_inspector *create(cadre_world *world, const cadre_inspector_options *options,
    uint32_t timeout_seconds, cadre_error *error)
{
    const cadre_allocator allocator = *cadre_unstable_allocator(world);
    cadre_inspector *const inspector =
        cadre_unstable_resize(&allocator, NULL, 0, sizeof *inspector);
    if (!inspector) {
        cdr_describe_error(error, CADRE_ERROR_MEMORY, "out of memory while starting the inspector");
        return NULL;
    }
    *inspector = (cadre_inspector){.world = world,
        .allocator = allocator,
        .options = *options,
        .source = "program",
        .paused = options->paused,
        .ticks_seen = world ? cadre_unstable_ticks(world) : 0,
        .tap = {.call = hear_world, .context = inspector, .ignores = options->unseen_partitions},
        .matches = {.allocator = &inspector->allocator}};
    inspector->tap.asleep = may_sleep(inspector);
    if (world && cadre_unstable_tap_add(world, &inspector->tap) != CADRE_OK) {
        cdr_describe_error(error, CADRE_ERROR_BUSY, "an inspector starts only between ticks");
        inspector->world = NULL;
    } else {
        inspector->server =
            cdr_server_start(options->port, timeout_seconds, &inspector->knock, error);
    }
    if (inspector->server)
        return inspector;
    cadre_inspector_stop(inspector);
    return NULL;
}

static cadre_inspector *attach(cadre_world *world, const cadre_inspector_options *options,
    uint32_t timeout_seconds)
{
    if (!world)
        return NULL;
    cadre_inspector_options chosen = options ? *options : (cadre_inspector_options){0};
    const bool save = cadre_save_describe(world) != NULL;
    chosen.no_history |= save;
    chosen.allow_changes &= !save;
    cadre_error error;
    cadre_inspector *const inspector = create(world, &chosen, timeout_seconds, &error);
    if (!inspector) {
        (void)cadre_unstable_fail(world, error.status, "%s", error.message);
        return NULL;
    }
    if (save)
        inspector->source = "save";
    if (cdr_past_start(inspector) != CADRE_OK) {
        cadre_inspector_stop(inspector);
        return NULL;
    }
    if (!chosen.quiet && inspector->unrecorded.status != CADRE_OK)
        (void)fprintf(stderr, "cadre: the inspector shows only the present: %s\n",
            inspector->unrecorded.message);
    if (!chosen.quiet)
        (void)fprintf(stderr, "cadre: the inspector is at %s\n",
            cadre_inspector_address(inspector));
    return inspector;
}

cadre_inspector *cadre_inspector_start(cadre_world *world, const cadre_inspector_options *options)
{
    return attach(world, options, CDR_TIMEOUT_SECONDS);
}

cadre_inspector *cadre_unstable_inspector_start_patient(cadre_world *world,
    const cadre_inspector_options *options)
{
    return attach(world, options, PATIENT_SECONDS);
}

void cadre_unstable_inspector_expire(cadre_inspector *inspector)
{
    cdr_server_expire(inspector->server);
}

cadre_inspector *cadre_unstable_inspector_view(cadre_world *save, const char *path, uint16_t port,
    cadre_error *error)
{
    cadre_inspector *const inspector = create(save,
        &(cadre_inspector_options){.port = port, .paused = true}, CDR_TIMEOUT_SECONDS, error);
    if (!inspector)
        return NULL;
    inspector->source = save ? "save" : "recording";
    inspector->title = path;
    for (const char *at = path; *at != '\0'; at++) {
        if (*at == '/' || *at == '\\')
            inspector->title = at + 1;
    }
    if (save || cdr_past_open(inspector, path, error) == CADRE_OK)
        return inspector;
    cadre_inspector_stop(inspector);
    return NULL;
}

bool cadre_unstable_inspector_ask(cadre_inspector *inspector, const char *text, size_t size,
    const cadre_writer *writer, void (*between)(void *context))
{
    cadre_error error = {0};
    json_t *const arguments = cdr_parse_request(text, size, &error);
    cdr_request request = cdr_request_make(inspector, arguments);
    request.error = error;
    set_asleep(inspector, false);
    for (bool working = arguments != NULL; working; working = request.again) {
        if (request.again && between)
            between(writer->context);
        cdr_request_turn(&request, 0);
    }
    bool binary;
    const bool written = cdr_write_answer(&request, writer, &binary);
    cdr_forget_answer(&request);
    json_decref(arguments);
    return written;
}

const char *cadre_inspector_address(const cadre_inspector *inspector)
{
    return inspector ? cdr_server_address(inspector->server) : "";
}

void cadre_inspector_stop(cadre_inspector *inspector)
{
    if (!inspector)
        return;
    cdr_server *const server = inspector->server;
    if (server) {
        cdr_server_stop(server);
        bool abandoned;
        for (cdr_call *call; (call = cdr_server_take(server, UINT64_MAX, &abandoned)) != NULL;) {
            cdr_request_end(&call->request);
            cdr_server_put_back(server, call);
        }
        cdr_server_free(server);
    }
    rest(inspector);
    cdr_past_stop(inspector);
    if (inspector->world)
        (void)cadre_unstable_tap_remove(inspector->world, &inspector->tap);
    const cadre_allocator allocator = inspector->allocator;
    cadre_unstable_release(&allocator, inspector, sizeof *inspector);
}
