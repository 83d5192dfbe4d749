/* What the parts of the inspector share. All of it belongs to the thread that polls. */
#ifndef CDR_INSPECTOR_SESSION_H
#define CDR_INSPECTOR_SESSION_H

#include "common/bytes.h"

#include <cadre/cadre.h>
#include <cadre/inspector.h>
#include <cadre/record.h>
#include <cadre/unstable.h>
#include <jansson.h>
#include <stdatomic.h>

typedef struct cdr_server cdr_server;
typedef struct cdr_past cdr_past;
typedef struct cdr_orders cdr_orders;
typedef struct cdr_watches cdr_watches;

struct cadre_inspector {
    /* The present: the program's world, a save's, or NULL for a recording or once it is gone. */
    cadre_world *world;
    cadre_allocator allocator;
    cadre_inspector_options options;
    const char *source; /* as `status` gives it */
    const char *title;
    uint64_t tick;     /* ticks so far, counted by the inspector's tap */
    uint64_t revision; /* grows whenever the present may have changed */
    uint64_t schema;   /* grows with each migration */
    uint64_t era;      /* grows when a past tick's number comes to mean another state */
    bool paused;
    uint64_t steps; /* while paused: ticks that may still run; the tap counts them down */
    bool timing;    /* the inspector has turned on the systems' timings */
    cdr_server *server;
    cdr_past *past;         /* NULL without a history */
    cadre_error unrecorded; /* why it has none, if it tried */
    cdr_orders *orders;
    cdr_watches *watches; /* NULL until the first is set */
    bool watching;        /* there is a watch, so `tick` must be kept up even without clients */
    atomic_bool knock;    /* the server has something for a poll */
    cadre_unstable_tap tap;
    uint64_t ticks_seen; /* the world's own count, when the tap fell asleep */
    uint64_t edits;      /* changes that clients have made */
    uint64_t left_at;    /* when a poll last left work undone; else 0 */
    byte_buffer matches; /* of the latest query */
};

/* One request, while it is answered. */
typedef struct cdr_request {
    cadre_inspector *inspector;
    const json_t *arguments;
    cadre_world *world;      /* under CDR_READS, the one that `tick` chose; else the present */
    uint64_t tick;           /* that `world` shows */
    bool past;               /* `world` is not the present */
    const cadre_world *home; /* in which its query is read; see cdr_query_subject */
    uint64_t deadline;       /* of this poll's work, by cdr_request_late */
    /* The answer: `reply`, or else `error`. With neither, memory ran out. */
    json_t *reply;
    cadre_error error;
    int64_t position; /* in a query, of the error; else -1 */
    /* Binary data after the reply, from malloc. */
    void *bytes;
    size_t byte_count;
    /* A handler that sets `again` is called once more, in this poll or a later one, by when the
     * world may be another. It keeps what it needs in `job`, which `end_job` frees afterwards, also
     * if the client has left. */
    bool again;
    uint64_t epoch; /* of the schema and the past that `job` belongs to */
    void *job;
    void (*end_job)(cadre_inspector *inspector, void *job);
} cdr_request;

/* Gives the reply; or NULL after cdr_refuse, after setting `again`, or without memory. */
typedef json_t *cdr_handler(cdr_request *request);

enum {
    CDR_READS = 1,  /* takes `tick`, and has a world */
    CDR_LIVE = 2,   /* needs the program's world */
    CDR_CHANGES = 4 /* needs that, and allow_changes */
};

typedef struct cdr_request_kind {
    const char *name;
    unsigned needs;
    cdr_handler *handler;
} cdr_request_kind;

/* request.c. Each that gives a bool has refused the request when it gives false. */

/* These give NULL, for a handler to return. The second passes on the world's last error. */
json_t *cdr_refuse(cdr_request *request, cadre_status status, const char *format, ...)
    CADRE_IMPL_PRINTF(3, 4);
json_t *cdr_refuse_as_world(cdr_request *request);

/* Whether this poll has had its share of time. It reads a clock. */
bool cdr_request_late(const cdr_request *request);

/* Arguments. One that is missing or null leaves the result as it was, unless it is `required`. */
bool cdr_take_text(cdr_request *request, const char *name, bool required, const char **text);
bool cdr_take_count(cdr_request *request, const char *name, uint64_t most, uint64_t *count);
bool cdr_take_flag(cdr_request *request, const char *name, bool *flag);

json_t *cdr_answer_status(cdr_request *request);

/* names.c */

/* An entity as clients name it. */
typedef struct cdr_identity {
    char archetype[CADRE_MAX_NAME + 1];
    cadre_weak weak;
} cdr_identity;

/* A field of an archetype. `path` points into the text that named it. */
typedef struct cdr_field {
    cadre_component component;
    const cadre_component_desc *desc;
    uint32_t key;
    const char *path;
} cdr_field;

bool cdr_take_identity(cdr_request *request, const char *name, cdr_identity *identity);

/* The entity's slot, even if it is deleting; 0, with no error, if the world has no such entity. */
uint32_t cdr_identity_slot(cadre_world *world, const cdr_identity *identity);

/* The entity that an argument names, which must exist in the request's world. */
bool cdr_take_entity(cdr_request *request, const char *name, cadre_entity *entity);

/* Resolves the component and the key of a field's text, in the request's world. */
bool cdr_find_field(cdr_request *request, cadre_archetype archetype, const char *text,
    cdr_field *field);

json_t *cdr_entity_name(const char *archetype, cadre_weak weak);
json_t *cdr_link(cadre_world *world, cadre_archetype archetype, uint32_t slot);

/* A value or a fixed array, with its references as links into `world`. About `budget` numbers are
 * given, and the rest is omitted. */
json_t *cdr_part_json(cadre_world *world, const cadre_part *part, size_t budget);

/* past.c and pausing.c: time */

/* Ends with a NULL name. */
extern const cdr_request_kind cdr_time_requests[];

/* Sets `inspector->past`, unless the options say no_history. Errors go to the world. */
cadre_status cdr_past_start(cadre_inspector *inspector);

/* The same for the recording in a file, when there is no world. It sets `inspector->tick`. */
cadre_status cdr_past_open(cadre_inspector *inspector, const char *path, cadre_error *error);

/* Gives back what it keeps for clients, none of which is waiting. */
void cdr_past_rest(cadre_inspector *inspector);

/* Called once, perhaps after the world's end. `inspector->past` may be NULL, here and below. */
void cdr_past_stop(cadre_inspector *inspector);

/* NULL without a history. */
cadre_recording *cdr_past_recording(const cadre_inspector *inspector);

/* The state after a recorded tick, good until the next call; or NULL, with the request refused or
 * to be called again. */
cadre_world *cdr_past_world(cdr_request *request, uint64_t tick);

/* Adds `history`, `watches` and `hit` to a status. False without memory. */
bool cdr_past_status(cadre_inspector *inspector, json_t *status);

#endif
