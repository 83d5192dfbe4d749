/* The public face of deltas, and of the steps that add-ons use. */
#include "state/delta.h"
#include "world/snapshot.h"
#include "world/world.h"

#include <cadre/delta.h>

static cadre_status delta_write(cadre_world *world, const cadre_snapshot *base,
    cdr_delta_request *request, cdr_sink *sink)
{
    CDR_TRY(cdr_world_recall(world, base, &request->history));
    /* A tick has checked the host's writes, and to look at every global again costs each step. */
    if (!(world->taps.calling && world->taps.open))
        CDR_TRY(cdr_refs_preview_host(world->refs, &world->scratch));
    request->world = world->store;
    request->base = base->store;
    return cdr_delta_write(request, sink, &world->scratch);
}

static cadre_status delta_write_framed(cadre_world *world, const cadre_snapshot *base,
    cadre_unstable_buffer buffer, size_t *size)
{
    if (!size)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT,
            "cadre_delta_write was given no place for the size");
    cdr_sink sink = {buffer, .fixed = true};
    CDR_TRY(delta_write(world, base, &(cdr_delta_request){.framed = true}, &sink));
    *size = sink.buffer.size;
    if (buffer.data && sink.failed)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_LIMIT,
            "the delta takes %llu bytes, but there is room for %llu", (unsigned long long)*size,
            (unsigned long long)buffer.capacity);
    return CADRE_OK;
}

cadre_status cadre_delta_write(cadre_world *world, cadre_snapshot *base, void *buffer,
    size_t capacity, size_t *size)
{
    if (size)
        *size = 0;
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    const cadre_unstable_buffer room = {.data = buffer, .capacity = capacity};
    return cdr_world_leave(world, delta_write_framed(world, base, room, size), NULL);
}

static cadre_status delta_check_bytes(cadre_world *world, cdr_span bytes)
{
    if (!bytes.bytes && bytes.size != 0)
        return CDR_FAIL(&world->scratch, CADRE_ERROR_ARGUMENT, "the delta's bytes are null");
    return CADRE_OK;
}

static cadre_status delta_apply(cadre_world *world, cdr_span bytes, bool framed)
{
    cadre_error *const error = &world->scratch;
    uint64_t base = 0, state = 0;
    CDR_TRY(delta_check_bytes(world, bytes));
    if (framed)
        CDR_TRY(cdr_delta_unframe(world->store, bytes, &bytes, &base, error));
    /* A bad reference of the host's is put back, and so is no reason to refuse. */
    if (cdr_refs_check_host(world->refs, error) != CADRE_OK)
        (void)cdr_world_report(world, NULL);
    if (framed)
        CDR_TRY(cdr_delta_sums(world->store, NULL, &state, error));
    if (state != base)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "the world is not in the state of the delta's base");
    CDR_TRY(cdr_delta_apply(world->store, world->refs, bytes, error));
    /* A delta may lead anywhere, even to the state of another game. */
    cdr_world_state_replaced(world, world->lease.origin * UINT64_C(0x9E3779B97F4A7C15) + 1);
    return CADRE_OK;
}

cadre_status cadre_delta_apply(cadre_world *world, const void *bytes, size_t size)
{
    if (!cdr_world_enter(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, delta_apply(world, (cdr_span){bytes, size}, true), NULL);
}

cadre_status cadre_unstable_step_write(cadre_world *world, cadre_snapshot *shadow,
    cadre_unstable_buffer *buffer, bool *new_cell)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    cdr_delta_request request = {0};
    cdr_sink sink = {.buffer = *buffer};
    cadre_status status = delta_write(world, shadow, &request, &sink);
    if (status == CADRE_OK && sink.failed)
        status = CDR_NO_MEMORY(&world->scratch, "writing a step");
    if (status == CADRE_OK)
        status = cdr_world_exchange(world, shadow, &request.history, false);
    if (status != CADRE_OK)
        sink.buffer.size = buffer->size;
    else if (new_cell && request.new_cell)
        *new_cell = true;
    *buffer = sink.buffer;
    return cdr_world_leave(world, status, NULL);
}

cadre_status cadre_unstable_step_apply(cadre_world *world, const void *bytes, size_t size)
{
    if (!(world && world->store->model->save ? cdr_world_enter_to_read(world, __func__, NULL)
                                             : cdr_world_enter(world, __func__, NULL)))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, delta_apply(world, (cdr_span){bytes, size}, false), NULL);
}

cadre_status cadre_unstable_sums(cadre_world *world, uint64_t *schema, uint64_t *state)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world, cdr_delta_sums(world->store, schema, state, &world->scratch),
        NULL);
}

cadre_status cadre_unstable_step_list(cadre_world *world, const void *bytes, size_t size,
    const cadre_unstable_subject *subject,
    bool (*visit)(void *context, const cadre_unstable_change *change), void *context)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    const cdr_span step = {bytes, size};
    cadre_status status = delta_check_bytes(world, step);
    if (status == CADRE_OK)
        status = cdr_delta_list(world->store, step, subject, visit, context, &world->scratch);
    return cdr_world_leave(world, status, NULL);
}

cadre_status cadre_unstable_focus_on(cadre_world *world, const cadre_unstable_subject *subject,
    cadre_weak entity, cadre_unstable_focus *focus)
{
    if (!cdr_world_enter_to_read(world, __func__, NULL))
        return cdr_world_refusal(world);
    return cdr_world_leave(world,
        cdr_delta_focus(world->store, subject, entity, focus, &world->scratch), NULL);
}

static cadre_status delta_check_both_rest(const cadre_world *a, const cadre_world *b,
    cadre_error *error)
{
    if (cdr_activity_is_rest(a->activity) && cdr_activity_is_rest(b->activity))
        return CADRE_OK;
    return CDR_FAIL(error, CADRE_ERROR_BUSY, "steps pass between worlds only between ticks");
}

cadre_status cadre_unstable_steps_pass(cadre_world *recorded, cadre_world *present, bool *same,
    cadre_error *error)
{
    CDR_TRY(delta_check_both_rest(recorded, present, error));
    return cdr_delta_check_schemas(recorded->store, present->store, same, error);
}

cadre_status cadre_unstable_step_translate(cadre_world *from, cadre_world *to, const void *bytes,
    size_t size, cadre_unstable_buffer *buffer, cadre_error *error)
{
    CDR_TRY(delta_check_both_rest(from, to, error));
    cdr_sink sink = {.buffer = *buffer};
    const cadre_status status =
        cdr_delta_translate(from->store, to->store, (cdr_span){bytes, size}, &sink, error);
    if (status != CADRE_OK)
        sink.buffer.size = buffer->size;
    *buffer = sink.buffer;
    return status;
}
