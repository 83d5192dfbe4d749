/* The parts of the `cadre` tool. Each function that gives JSON gives a new reference, and ends the
 * program if memory runs out. */
#ifndef TOOL_H
#define TOOL_H

#include "save/image.h"

#include <jansson.h>
#include <stdio.h>

enum {
    EXIT_DIFFERENT = 1,
    EXIT_TROUBLE = 2
};

/* main.c */

/* Never NULL. */
void *allocate(size_t size);

/* values.c */

/* A name from a save, made safe for a terminal and for a JSON key. The caller frees it. */
char *printable(const char *name);

/* Moves `value` into an object, under the printable form of `name`. */
void put(json_t *object, const char *name, json_t *value);

/* A string or, for bytes that are not UTF-8, an object that also has them in hexadecimal. */
json_t *text_json(const void *text, size_t size);

json_t *weak_json(cadre_weak weak);

/* The value at `*at`, which moves past it. */
json_t *value_json(const cdr_image_type *type, const unsigned char **at);

/* Writes JSON on one line, with no more digits than its numbers need. */
void print_json(const json_t *json);

/* entities.c */

/* Goes through the entities of a table in slot order. */
typedef struct entity_walk entity_walk;
entity_walk *entity_walk_start(const cdr_image_table *table);
void entity_walk_end(entity_walk *walk);

/* The next entity, or NULL. */
json_t *entity_walk_next(entity_walk *walk, uint32_t *slot);

/* json.c */

json_t *types_json(const cdr_image *image);

/* All about a table but its entities. */
json_t *table_json(const cdr_image_table *table);

/* An object with a member for each kind of cell. */
json_t *cells_json(const cdr_image *image);

/* The commands, which give the exit status. */
int run_info(const cdr_image *image);
int run_json(const cdr_image *image);
int run_diff(const cdr_image *left, const cdr_image *right);

#endif
