#include "schedule/timeline.h"

#include "base/atomic.h"
#include "base/clock.h"
#include "schedule/document.h"

typedef struct timeline_span {
    uint64_t start, length;
    uint32_t position; /* CDR_NONE for a tick */
    uint32_t lane;
} timeline_span;

struct cdr_timeline {
    const cadre_allocator *allocator;
    timeline_span *spans;
    uint32_t capacity;
    uint32_t count; /* atomic; passes the capacity only during a tick */
    uint64_t origin, dropped;
};

cdr_timeline *cdr_timeline_create(const cadre_allocator *allocator, uint32_t capacity)
{
    cdr_timeline *const timeline = CDR_NEW(allocator, cdr_timeline, 1);
    if (!timeline)
        return NULL;
    timeline->allocator = allocator;
    timeline->spans = CDR_NEW(allocator, timeline_span, capacity);
    if (!timeline->spans) {
        cdr_timeline_destroy(timeline);
        return NULL;
    }
    timeline->capacity = capacity;
    timeline->origin = cdr_nanoseconds();
    return timeline;
}

cdr_timeline *cdr_timeline_inherit(const cdr_timeline *former, const cdr_plan *former_plan,
    const cdr_plan *plan, const cadre_allocator *allocator)
{
    cdr_timeline *const timeline = cdr_timeline_create(allocator, former->capacity);
    if (!timeline)
        return NULL;
    timeline->origin = former->origin;
    for (uint32_t i = 0; i < former->count; i++) {
        timeline_span span = former->spans[i];
        const bool tick = span.position == CDR_NONE;
        if (!tick)
            span.position =
                cdr_plan_find(plan, former_plan->steps[span.position].system->name, NULL);
        if (tick || span.position != CDR_NONE)
            timeline->spans[timeline->count++] = span;
    }
    timeline->dropped = former->dropped + (former->count - timeline->count);
    return timeline;
}

void cdr_timeline_destroy(cdr_timeline *timeline)
{
    if (!timeline)
        return;
    CDR_DELETE(timeline->allocator, timeline->spans, timeline->capacity);
    CDR_DELETE(timeline->allocator, timeline, 1);
}

void cdr_timeline_add(cdr_timeline *timeline, uint32_t position, uint32_t lane, uint64_t start,
    uint64_t end)
{
    const uint32_t index = cdr_atomic_add32(&timeline->count, 1);
    if (index < timeline->capacity)
        timeline->spans[index] =
            (timeline_span){start - timeline->origin, end - start, position, lane};
}

void cdr_timeline_add_tick(cdr_timeline *timeline, uint64_t start, uint64_t end)
{
    cdr_timeline_add(timeline, CDR_NONE, 0, start, end);
    if (timeline->count > timeline->capacity) {
        timeline->dropped += timeline->count - timeline->capacity;
        timeline->count = timeline->capacity;
    }
}

/* In microseconds, and by integers, since the locale may have a decimal comma. */
static void timeline_time(cdr_document *document, const char *key, uint64_t nanoseconds)
{
    cdr_document_format(document, ",\"%s\":%llu.%03u", key,
        (unsigned long long)(nanoseconds / 1000), (unsigned)(nanoseconds % 1000));
}

bool cdr_timeline_export(const cdr_timeline *timeline, const cdr_plan *plan, uint32_t lanes,
    const cadre_writer *writer)
{
    cdr_document document = {.writer = writer};
    cdr_document_format(&document,
        "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_spans\":%llu},\"traceEvents\":[\n"
        "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1,\"args\":{\"name\":\"cadre\"}}",
        (unsigned long long)timeline->dropped);
    /* Viewers take thread 0 for the kernel's idle task. */
    for (unsigned lane = 0; lane < lanes; lane++)
        cdr_document_format(&document,
            ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":%u,"
            "\"args\":{\"name\":\"thread %u\"}}",
            lane + 1, lane);
    for (uint32_t i = 0; i < timeline->count; i++) {
        const timeline_span *const span = &timeline->spans[i];
        const bool tick = span->position == CDR_NONE;
        cdr_document_format(&document, ",\n{\"name\":\"");
        cdr_document_json(&document, tick ? "tick" : plan->steps[span->position].system->name);
        cdr_document_format(&document, "\",\"cat\":\"%s\",\"ph\":\"X\",\"pid\":1,\"tid\":%u",
            tick ? "tick" : "system", (unsigned)span->lane + 1);
        timeline_time(&document, "ts", span->start);
        timeline_time(&document, "dur", span->length);
        cdr_document_format(&document, "}");
    }
    cdr_document_format(&document, "\n]}\n");
    return cdr_document_finish(&document);
}
