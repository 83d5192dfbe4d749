/* What cadre's own tool and tests use of the inspector. It is as unstable as <cadre/unstable.h>. */
#ifndef CDR_INSPECTOR_VIEWER_H
#define CDR_INSPECTOR_VIEWER_H

#include <cadre/inspector.h>

/* An inspector of the read-only `save`, or if that is NULL of the recording at `path`. The path
 * outlives it. It prints nothing, and its poll never returns. NULL, with `error`, on failure. */
CADRE_API cadre_inspector *cadre_unstable_inspector_view(cadre_world *save, const char *path,
    uint16_t port, cadre_error *error);

/* cadre_inspector_start, with timeouts that no test outlasts. */
CADRE_API cadre_inspector *cadre_unstable_inspector_start_patient(cadre_world *world,
    const cadre_inspector_options *options);

/* Has every timeout run out now. Any thread may call it. */
CADRE_API void cadre_unstable_inspector_expire(cadre_inspector *inspector);

/* Answers a request's text as if a client had sent it, and writes the body of the reply. Each of
 * its turns does the least work that it can, and `between` (which may be NULL) is called between
 * them. False if the writer failed, or there was no memory for any reply. */
CADRE_API bool cadre_unstable_inspector_ask(cadre_inspector *inspector, const char *text,
    size_t size, const cadre_writer *writer, void (*between)(void *context));

#endif
