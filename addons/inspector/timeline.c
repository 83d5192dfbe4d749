/* The requests about time. */
#include "session.h"

static json_t *answer_pause(cdr_request *request)
{
    request->inspector->paused = true;
    request->inspector->steps = 0;
    return cdr_answer_status(request);
}

static json_t *answer_run(cdr_request *request)
{
    request->inspector->paused = false;
    return cdr_answer_status(request);
}

static json_t *answer_step(cdr_request *request)
{
    uint64_t ticks = 1;
    if (!cdr_take_count(request, "ticks", UINT32_MAX, &ticks))
        return NULL;
    request->inspector->paused = true;
    request->inspector->steps = ticks;
    return cdr_answer_status(request);
}

const cdr_request_kind cdr_time_requests[] = {
    {"pause", CDR_LIVE, answer_pause},
    {"run", CDR_LIVE, answer_run},
    {"step", CDR_LIVE, answer_step},
    {NULL, 0, NULL},
};

cadre_status cdr_past_start(cadre_inspector *inspector)
{
    inspector->past = NULL;
    return CADRE_OK;
}

cadre_status cdr_past_open(cadre_inspector *inspector, const char *path, cadre_error *error)
{
    (void)inspector;
    (void)path;
    *error = (cadre_error){CADRE_ERROR_VERSION, "the inspector does not read recordings"};
    return error->status;
}

void cdr_past_stop(cadre_inspector *inspector)
{
    inspector->past = NULL;
}

cadre_world *cdr_past_world(cdr_request *request, uint64_t tick)
{
    (void)tick;
    cdr_refuse(request, CADRE_ERROR_ARGUMENT, "no history is recorded");
    return NULL;
}

bool cdr_past_status(cadre_inspector *inspector, json_t *status)
{
    (void)inspector;
    return json_object_update_new(status,
               json_pack("{s:n, s:[], s:n}", "history", "watches", "hit")) == 0;
}
