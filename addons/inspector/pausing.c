/* Steering the program in time, and the table of all requests about time. */
#include "past.h"

static json_t *pausing_pause(cdr_request *request)
{
    request->inspector->paused = true;
    request->inspector->steps = 0;
    return cdr_answer_status(request);
}

static json_t *pausing_run(cdr_request *request)
{
    request->inspector->paused = false;
    request->inspector->steps = 0;
    cdr_watches_go_on(request->inspector, false);
    return cdr_answer_status(request);
}

static json_t *pausing_step(cdr_request *request)
{
    cadre_inspector *const inspector = request->inspector;
    uint64_t ticks = 1;
    if (!cdr_take_count(request, "ticks", UINT32_MAX, &ticks))
        return NULL;
    inspector->paused = true;
    inspector->steps += ticks; /* so that quick presses of a key all count */
    cdr_watches_go_on(inspector, false);
    return cdr_answer_status(request);
}

static json_t *pausing_resume(cdr_request *request)
{
    cadre_inspector *const inspector = request->inspector;
    cadre_recording_info info;
    uint64_t tick = UINT64_MAX;
    if (!cdr_past_extent(request, &info) || !cdr_take_count(request, "tick", INT64_MAX, &tick))
        return NULL;
    if (tick == UINT64_MAX)
        return cdr_refuse(request, CADRE_ERROR_ARGUMENT, "'tick' is missing");
    /* If the recorder ends in the call, the world has gone back all the same; `status` tells. */
    cadre_recorder *const recorder = inspector->past->recorder;
    const bool ended = cadre_recorder_error(recorder)->status != CADRE_OK;
    if (cadre_recorder_rewind(recorder, tick) != CADRE_OK &&
        (ended || cadre_recorder_error(recorder)->status == CADRE_OK))
        return cdr_refuse_as_world(request);
    inspector->tick = tick;
    inspector->steps = 0;
    inspector->revision++;
    inspector->era++;
    cdr_watches_go_on(inspector, true);
    return cdr_answer_status(request);
}

const cdr_request_kind cdr_time_requests[] = {
    {"pause", CDR_LIVE, pausing_pause},
    {"run", CDR_LIVE, pausing_run},
    {"step", CDR_LIVE, pausing_step},
    {"resume", CDR_CHANGES, pausing_resume},
    {"watch", CDR_LIVE, cdr_answer_watch},
    {"unwatch", CDR_LIVE, cdr_answer_unwatch},
    {"timeline", 0, cdr_answer_timeline},
    {"steps", 0, cdr_answer_steps},
    {"history", 0, cdr_answer_history},
    {NULL, 0, NULL},
};
