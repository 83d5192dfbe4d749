/* What the tests of the schedule share: a small schema, hosts' job systems, and meeting points. */
#ifndef SCHEDULE_SUPPORT_H
#define SCHEDULE_SUPPORT_H

#include "base/thread.h"
#include "check.h"

#ifdef CDR_THREADS_NONE
#define HAS_THREADS false
#else
#define HAS_THREADS true
#endif

/* Types of four bytes. The last three are references into A, B and C. */
static const cadre_type word_type = {
    .name = "Word", .kind = CADRE_TYPE_UINT, .size = 4, .alignment = 4};
static const cadre_type score_type = {
    .name = "Score", .kind = CADRE_TYPE_UINT, .size = 4, .alignment = 4};
static const cadre_type ping_type = {
    .name = "Ping", .kind = CADRE_TYPE_UINT, .size = 4, .alignment = 4};
static const cadre_type sum_type = {
    .name = "Sum", .kind = CADRE_TYPE_FLOAT, .size = 4, .alignment = 4};
static const cadre_type ref_types[] = {
    {.name = "ARef", .kind = CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "A"},
    {.name = "BRef", .kind = CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "B"},
    {.name = "CRef", .kind = CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "C"}};

static const char *const archetype_names[] = {"A", "B", "C"};

/* Archetypes A, B and C with the same components, but that A links to B, and B and C to C. The
 * globals Word, Score, Sum and ARef. The events Ping, Word and ARef. */
static inline cadre_schema *sample_schema(void)
{
    cadre_schema *schema = cadre_schema_create();
    for (uint32_t i = 0; i < 3; i++) {
        const cadre_component_desc all[] = {{.name = "x", .type = &word_type},
            {.name = "y", .type = &word_type, .tracked = true},
            {.name = "maybe", .type = &word_type, .kind = CADRE_COMPONENT_OPTIONAL},
            {.name = "rare", .type = &word_type, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true},
            {.name = "stock", .type = &word_type, .kind = CADRE_COMPONENT_ISOTOPE},
            {.name = "link", .type = &ref_types[i == 0 ? 1 : 2], .on_delete = CADRE_CLEAR},
            {.name = "flag", .kind = CADRE_COMPONENT_TAG}};
        const cadre_component_desc *components[LENGTH(all)];
        for (uint32_t j = 0; j < LENGTH(all); j++)
            components[j] = &all[j];
        cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){archetype_names[i], components, LENGTH(all)}, NULL);
    }
    cadre_schema_add_global(schema, &word_type, NULL);
    cadre_schema_add_global(schema, &score_type, NULL);
    cadre_schema_add_global(schema, &sum_type, NULL);
    cadre_schema_add_global(schema, &ref_types[0], NULL);
    cadre_schema_add_event(schema, &ping_type);
    cadre_schema_add_event(schema, &word_type);
    cadre_schema_add_event(schema, &ref_types[0]);
    return schema;
}

static inline cadre_archetype archetype_of(cadre_world *world, const char *name)
{
    return cadre_archetype_find(world, name);
}

static inline cadre_component component_of(cadre_world *world, const char *archetype,
    const char *name)
{
    return cadre_component_find(world, archetype_of(world, archetype), name);
}

static inline void merge_sums(void *total, const void *part)
{
    *(float *)total += *(const float *)part;
}

/* A count that threads raise and wait for. A test whose systems fail to overlap hangs here. */
typedef struct meeting {
    cdr_mutex lock;
    cdr_condition changed;
    uint32_t arrivals;
} meeting;

static inline void meeting_open(meeting *place)
{
    place->arrivals = 0;
    CHECK_OK(cdr_mutex_create(&place->lock, NULL));
    CHECK_OK(cdr_condition_create(&place->changed, NULL));
}

static inline void meeting_close(meeting *place)
{
    cdr_condition_destroy(&place->changed);
    cdr_mutex_destroy(&place->lock);
}

/* Arrives, and waits until `party` have. */
static inline void meet(meeting *place, uint32_t party)
{
    cdr_mutex_lock(&place->lock);
    place->arrivals++;
    while (place->arrivals < party)
        cdr_condition_wait(&place->changed, &place->lock);
    cdr_condition_signal(&place->changed);
    cdr_mutex_unlock(&place->lock);
}

typedef enum host_kind {
    HOST_NONE,    /* the world's own threads */
    HOST_INLINE,  /* runs a job inside enqueue */
    HOST_REVERSE, /* runs all that are queued, last first, when any is waited for */
    HOST_LAZY,    /* runs a job only when it is waited for */
    HOST_THREADS  /* starts a thread for each job */
} host_kind;

typedef struct host_job {
    cdr_thread thread;
    bool used, started;
} host_job;

typedef struct host {
    host_kind kind;
    host_job jobs[32];
    uint32_t enqueued, finished;
} host;

static inline void host_run(host_job *job)
{
    if (!job->used || job->started)
        return;
    job->started = true;
    job->thread.run(job->thread.argument);
}

static inline void *host_enqueue(void *context, void (*run)(void *), void *argument)
{
    host *self = context;
    host_job *job = self->jobs;
    while (job->used)
        CHECK(++job < self->jobs + LENGTH(self->jobs));
    *job = (host_job){{.run = run, .argument = argument}, true, false};
    self->enqueued++;
    if (self->kind == HOST_INLINE) {
        host_run(job);
    } else if (self->kind == HOST_THREADS) {
        job->started = true;
        CHECK_EQ(cdr_thread_start(&job->thread), 0);
    }
    return job;
}

static inline void host_finish(void *context, void *ticket)
{
    host *self = context;
    host_job *job = ticket;
    CHECK(job->used);
    for (uint32_t i = LENGTH(self->jobs); self->kind == HOST_REVERSE && i-- > 0;)
        host_run(&self->jobs[i]);
    host_run(job);
    cdr_thread_join(&job->thread);
    job->used = false;
    self->finished++;
}

static inline cadre_jobs host_jobs(host *self, host_kind kind)
{
    *self = (host){.kind = kind};
    return kind == HOST_NONE ? (cadre_jobs){0} : (cadre_jobs){host_enqueue, host_finish, self};
}

/* Makes the world or fails the test, and destroys the schema. */
static inline cadre_world *world_with(cadre_schema *schema, cadre_world_desc desc)
{
    cadre_error error;
    desc.log = desc.log ? desc.log : quiet_log;
    cadre_world *world = cadre_world_create(schema, &desc, &error);
    cadre_schema_destroy(schema);
    if (!world)
        check_failed(__FILE__, __LINE__, "no world: %s", error.message);
    return world;
}

/* What a writer was given, as a string. */
typedef struct page {
    char text[1 << 16];
    size_t length;
} page;

static inline bool page_write(void *context, const void *bytes, size_t size)
{
    page *self = context;
    if (size >= sizeof self->text - self->length)
        return false;
    memcpy(self->text + self->length, bytes, size);
    self->length += size;
    self->text[self->length] = '\0';
    return true;
}

/* Good until the next call. */
static inline const char *written_by(cadre_status (*write)(cadre_world *, const cadre_writer *),
    cadre_world *world)
{
    static page sheet;
    sheet.length = 0;
    CHECK_OK(write(world, &(cadre_writer){page_write, &sheet}));
    return sheet.text;
}

static inline uint32_t occurrences(const char *text, const char *part)
{
    uint32_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

#endif
