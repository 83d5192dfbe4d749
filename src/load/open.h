/* Opening a save without its program: a model is made from the save's own types, and the save is
 * then loaded into a store of that model. */
#ifndef CDR_OPEN_H
#define CDR_OPEN_H

#include "load/load.h"

/* A model with the image's archetypes, components and cells in their order, no system, and `save`
 * set. It takes over all that was parsed: the image can be loaded only while the model lives, and
 * after a failure it can only be closed. The image's allocator is the model's. */
cadre_status cdr_model_of_image(cdr_image *image, cdr_model **model, cadre_error *error);

/* Fills a new store of that model from the image. After a success, cdr_refs_state_replaced must
 * follow; after a failure, the store can only be destroyed. */
cadre_status cdr_load_opened(cdr_store *store, const cdr_image *image, cadre_error *error);

#endif
