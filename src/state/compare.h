/* Finding where two stores first differ. */
#ifndef CDR_COMPARE_H
#define CDR_COMPARE_H

#include "store/store.h"

#include <cadre/snapshot.h>

/* `desync` is zeroed. */
cadre_status cdr_compare(const cdr_store *a, const cdr_store *b, cadre_desync *desync,
    cadre_error *error);

#endif
