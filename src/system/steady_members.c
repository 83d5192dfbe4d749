#include "system/steady_members.h"

bool cdr_steady_members_watch(cdr_steady_member *steady, const cdr_bound *bound,
    const cdr_lane *lane)
{
    const cdr_members *const members = bound->chunks.members;
    for (uint32_t i = 0; i < members->count; i++) {
        const cdr_member *const member = &members->items[i];
        steady[i].call = (cadre_chunk){
            .args = member->args, .directory = &lane->directory, .member = member->position};
        if (!cdr_steady_watch(&steady[i].steady, bound, &member->chunks))
            return false;
    }
    return true;
}

/* Works out a member's call afresh. False if it is more than one, or needs stamps. */
CDR_NOINLINE static bool steady_members_mend(cdr_steady_member *own, cdr_member *member)
{
    cdr_chunks *const chunks = &member->chunks;
    own->steady.ready = false;
    if (cdr_chunks_cut(chunks, NULL) != CADRE_OK)
        return false;
    if (cdr_chunks_join(chunks) != 0) {
        if (!cdr_chunks_are_one_call(chunks) || cdr_steady_is_watched(&own->steady))
            return false;
        cdr_chunks_aim(chunks, &own->call, member->args);
    }
    cdr_steady_begin(&own->steady, chunks, &chunks->table->store->clock);
    return true;
}

bool cdr_steady_members_run(cdr_steady_member *steady, const cdr_bound *bound)
{
    const cdr_members *const members = bound->chunks.members;
    const cdr_steady_member *const end = steady + members->count;
    /* All are matched first, since a call may change a later member through a view. */
    for (cdr_steady_member *own = steady; own < end; own++) {
        if (CDR_UNLIKELY(!cdr_steady_holds(&own->steady)) &&
            !steady_members_mend(own, &members->items[own - steady]))
            return false;
    }
    if (bound->inputs.families)
        cdr_family_inputs_show(bound->inputs.families);
    for (const cdr_steady_member *own = steady; own < end; own++) {
        if (CDR_LIKELY(!own->steady.idle))
            own->steady.run(&own->call);
    }
    return true;
}
