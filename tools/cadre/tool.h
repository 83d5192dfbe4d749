/* The parts of the `cadre` tool. Each function that gives JSON gives a new reference, and ends the
 * program if memory runs out. */
#ifndef TOOL_H
#define TOOL_H

#include <cadre/cadre.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum {
    WRONG_USAGE = -1, /* from a command: the tool prints its usage, and exits with EXIT_TROUBLE */
    EXIT_DIFFERENT = 1,
    EXIT_TROUBLE = 2
};

/* main.c */

_Noreturn void run_out_of_memory(void);

/* Never NULL. `block` is NULL or an earlier result. */
void *resize(void *block, size_t count, size_t size);
void *allocate(size_t count, size_t size);

/* NULL once the cause has been printed. */
cadre_world *open_save(const char *path);

/* The exit status of `run` on the save at `path`. */
int run_on_save(const char *path, int (*run)(cadre_world *));

/* Says that `what` is not in this build for want of `lacks`, and gives EXIT_TROUBLE. */
int report_lack(const char *what, const char *lacks);

/* files.c */

/* Stores the save, or NULL if the file is a recording. False once the cause has been printed. */
bool open_either(const char *path, cadre_world **save);

int info_command(int count, char **operands);
int json_command(int count, char **operands);
int diff_command(int count, char **operands);

/* info.c */

/* Writes `before`, and then the printable form of a name, filled up to `width`. */
void print_name(const char *before, const char *name, int width);

/* values.c */

/* Whether a UTF-8 character is DEL or a C1 control, which a terminal would obey. */
bool is_high_control(const unsigned char *character);

/* A name from a save, made safe for a terminal and for a JSON key. The caller frees it. */
char *printable(const char *name);

/* Moves `value` into an object, under the printable form of `name`. */
void put(json_t *object, const char *name, json_t *value);

/* A string or, for bytes that are not UTF-8, an object that also has them in hexadecimal. */
json_t *text_json(const void *text, size_t size);

json_t *weak_json(cadre_weak weak);

/* A number or, where a double would round it, a string of its digits. */
json_t *integer_json(uint64_t bits, bool with_sign);

/* Whether an integer type has a sign. An enum does if one of its enumerators is negative. */
bool is_signed(const cadre_type *type);

json_t *value_json(const cadre_type *type, const void *value);

/* print.c */

/* Writes JSON on one line, with no more digits in each number than it needs. */
void print_json(const json_t *json);

/* Writes the printable form of a name as a key, with its colon. */
void print_key(const char *name);

/* entities.c */

const char *component_kind_name(cadre_component_kind kind);
bool is_isotope(const cadre_component_desc *component);

/* An archetype of an opened save. */
typedef struct saved_table {
    cadre_world *world;
    cadre_archetype archetype;
    cadre_archetype_info info;
    cadre_component deleting;
    uint32_t end;
} saved_table;

saved_table table_of(cadre_world *world, cadre_archetype archetype);

/* Its components in the order of the save: the program's, `deleting`, and then those of change
 * tracking. Null past the end. */
cadre_component table_component(const saved_table *table, uint32_t index);

/* The keys of a component's columns: 0 alone, unless it is an isotope. The caller frees them. */
uint32_t *column_keys(cadre_world *world, cadre_component component, uint32_t *count);

/* Goes through the entities of a table in slot order. */
typedef struct entity_walk entity_walk;
entity_walk *entity_walk_start(const saved_table *table);
void entity_walk_end(entity_walk *walk);

/* The next entity; or NULL, and UINT32_MAX for its slot. */
json_t *entity_walk_next(entity_walk *walk, uint32_t *slot);

/* json.c */

json_t *types_json(cadre_world *world);

/* All about a table but its entities. */
json_t *table_json(const saved_table *table);

/* An object with a member for each kind of cell. */
json_t *cells_json(cadre_world *world);

/* scene/commands.c */

int check_command(int count, char **operands);
int scene_command(int count, char **operands);
int schema_command(int count, char **operands);

/* The commands, which give the exit status. */
int run_info(cadre_world *world);
int run_json(cadre_world *world);
int run_diff(cadre_world *left, cadre_world *right);

#endif
