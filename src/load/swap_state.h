/* Giving a store the state of another, whole or not at all. */
#ifndef CDR_SWAP_STATE_H
#define CDR_SWAP_STATE_H

#include "store/store.h"

/* Swaps the states of two stores of one model and allocator, transient cells aside. The
 * columns and globals of `store` keep their addresses; `other` must have each key that it pins.
 * Afterwards `other` is fit only for cdr_store_destroy. On failure neither has changed. */
cadre_status cdr_store_swap_state(cdr_store *store, cdr_store *other, cadre_error *error);

#endif
