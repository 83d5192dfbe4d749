/* What the inspector's requests about time share. */
#ifndef CDR_INSPECTOR_PAST_H
#define CDR_INSPECTOR_PAST_H

#include "record/place.h"
#include "record/reader.h"
#include "requests.h"

/* About how many numbers a value in a change or an event may have. */
#define CDR_PAST_VALUE_BUDGET 64

/* Histories that are kept, so that asking again costs only the ticks since. Each has a world. */
#define CDR_CHRONICLES 4

typedef struct cdr_chronicle cdr_chronicle;

struct cdr_past {
    cadre_recorder *recorder; /* NULL for a file */
    cadre_recording *recording;
    size_t budget;
    /* A seek takes many polls, and must not be undone by one for another tick. */
    bool seeking;
    uint64_t sought;
    uint32_t patience; /* how often others still wait for its request to come back */
    cdr_chronicle *chronicles[CDR_CHRONICLES];
    uint64_t asked; /* how many histories were */
};

/* past.c. Each that gives a bool has refused the request when it gives false. */

/* Passes on the recording's last error, and gives NULL. */
json_t *cdr_refuse_as_recording(cdr_request *request);

/* Stores the extent of the history, if there is one. */
bool cdr_past_extent(cdr_request *request, cadre_recording_info *info);

/* Takes `from` and `to`, and cuts them to the extent. */
bool cdr_take_range(cdr_request *request, uint64_t *from, uint64_t *to);

/* A place as a client gave it. Its texts point into this, the arguments and the world. */
typedef struct cdr_asked_place {
    cadre_place place;
    cdr_identity identity;
    const char *field; /* or NULL */
} cdr_asked_place;

/* Its names are those of the request's world, in which the entity need not exist. */
bool cdr_take_timeless_place(cdr_request *request, cdr_asked_place *asked);

json_t *cdr_author(cadre_step_kind kind, const char *system);

/* `{tick, by}`. */
json_t *cdr_deed(uint64_t tick, cadre_step_kind kind, const char *system);

/* Adds `old` and `new` to a deed, unless they are NULL. It takes the deed, and shares those. */
json_t *cdr_change(json_t *deed, json_t *before, json_t *after);

/* A value that is present: a tag has no type. */
json_t *cdr_present_json(cadre_world *world, const cadre_part *value);

/* timeline.c */

json_t *cdr_answer_timeline(cdr_request *request);
json_t *cdr_answer_steps(cdr_request *request);

/* chronicles.c */

json_t *cdr_answer_history(cdr_request *request);

/* Frees them all. No request may be using one. */
void cdr_chronicles_free(cdr_past *past);

/* watches.c */

json_t *cdr_answer_watch(cdr_request *request);
json_t *cdr_answer_unwatch(cdr_request *request);

/* Forgets why the program paused. If the state was `replaced`, that is no change. */
void cdr_watches_go_on(cadre_inspector *inspector, bool replaced);

/* Adds `watches` and `hit`. False without memory. */
bool cdr_watches_status(const cadre_inspector *inspector, json_t *status);

void cdr_watches_free(cadre_inspector *inspector);

#endif
