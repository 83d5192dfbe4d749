#include "errors.h"

#include "files.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Many misspelt names among many known ones would take quadratic time. Past this many comparisons
 * of characters, errors go without suggestions. */
#define MOST_COMPARED UINT64_C(200000000)

typedef struct kept_error {
    uint32_t file, line, column, number; /* in the order of sorting */
    cadre_status status;
    const char *text;
} kept_error;

scene_errors scene_errors_make(const cadre_allocator *allocator)
{
    return (scene_errors){.arena = {.allocator = allocator}, .list = {.allocator = allocator}};
}

void scene_errors_free(scene_errors *errors)
{
    scene_arena_free(&errors->arena);
    buffer_free(&errors->list);
}

bool scene_starve(scene_errors *errors)
{
    errors->starved = errors->stopped = true;
    return false;
}

/* Ends a text after at most `most` bytes, between characters, and keeps it to one line. */
static void trim(char *text, size_t most)
{
    size_t length = strlen(text);
    if (length > most) {
        for (length = most; length != 0 && (text[length] & 0xC0) == 0x80;)
            length--;
        text[length] = '\0';
    }
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7F)
            text[i] = '?';
    }
}

bool scene_fail(scene_errors *errors, scene_node *where, cadre_status status, const char *format,
    ...)
{
    if (errors->quiet || errors->stopped || (where && where->flags & SCENE_BLAMED))
        return false;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kept_error error = {.number = errors->count, .status = status};
    if (errors->count == SCENE_MAX_ERRORS) {
        (void)snprintf(text, sizeof text, "reading stopped after %u errors", SCENE_MAX_ERRORS);
        error = (kept_error){.file = UINT32_MAX, .status = CADRE_ERROR_LIMIT};
        errors->stopped = true;
    } else if (where) {
        where->flags |= SCENE_BLAMED;
        error.file = where->file;
        error.line = where->line;
        error.column = where->column;
    }
    error.text = scene_arena_text(&errors->arena, text, strlen(text));
    if (!error.text || !buffer_put(&errors->list, &error, sizeof error))
        return scene_starve(errors);
    errors->count++;
    return false;
}

bool scene_pass_on(scene_errors *errors, scene_node *where, const cadre_error *error)
{
    if (error->status == CADRE_ERROR_MEMORY)
        return scene_starve(errors);
    return scene_fail(errors, where, error->status, "%s", error->message);
}

scene_words scene_show(const scene_node *node)
{
    scene_words words;
    char text[72];
    if (node->kind == SCENE_SCALAR && !scene_is_blank(node)) {
        (void)snprintf(text, sizeof text, "%.70s", node->text);
        trim(text, 64);
        (void)snprintf(words.text, sizeof words.text, "'%s%s'", text,
            strlen(text) < node->count ? "..." : "");
    } else if (node->kind == SCENE_LIST) {
        (void)snprintf(words.text, sizeof words.text, "a list of %u", node->count);
    } else {
        (void)snprintf(words.text, sizeof words.text, "%s",
            node->kind == SCENE_MAPPING ? "a mapping" : "nothing");
    }
    return words;
}

bool scene_expected(scene_errors *errors, scene_node *found, const char *wanted)
{
    return scene_fail(errors, found, CADRE_ERROR_SYNTAX, "expected %s, but found %s", wanted,
        scene_show(found).text);
}

scene_nearest scene_nearest_to(scene_errors *errors, const scene_node *wanted)
{
    return (scene_nearest){errors, wanted, NULL, SIZE_MAX};
}

bool scene_may_offer(scene_nearest *nearest)
{
    const scene_errors *const errors = nearest->errors;
    if (!errors->quiet && errors->compared <= MOST_COMPARED &&
        !(nearest->wanted->flags & SCENE_BLAMED))
        return true;
    nearest->best = NULL;
    return false;
}

bool scene_offer(scene_nearest *nearest, const char *name)
{
    scene_errors *const errors = nearest->errors;
    if (!scene_may_offer(nearest))
        return false;
    errors->compared += (nearest->wanted->count + 2) * (strlen(name) + 2);
    const size_t distance = cadre_unstable_distance(nearest->wanted->text, name);
    if (distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
    return true;
}

static bool is_near(const scene_nearest *nearest)
{
    const size_t length = nearest->wanted->count;
    return length <= 2 * CADRE_MAX_NAME &&
           (nearest->distance <= 2 || nearest->distance <= length / 2);
}

scene_words scene_suggest(const scene_nearest *nearest)
{
    scene_words words = {""};
    if (nearest->best) {
        const scene_node best = {.text = nearest->best, .count = (uint32_t)strlen(nearest->best)};
        (void)snprintf(words.text, sizeof words.text,
            is_near(nearest) ? "; did you mean %.80s?" : "; the nearest is %.80s",
            scene_show(&best).text);
    }
    return words;
}

bool scene_unknown_key(scene_errors *errors, scene_node *key, const char *const *known)
{
    scene_nearest nearest = scene_nearest_to(errors, key);
    char list[160] = "; expected";
    for (const char *const *name = known; *name; name++) {
        (void)scene_offer(&nearest, *name);
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s '%s'",
            name == known ? ""
            : name[1]     ? ","
                          : " or",
            *name);
    }
    return scene_fail(errors, key, CADRE_ERROR_UNKNOWN, "the key %s has no meaning here%s",
        scene_show(key).text, is_near(&nearest) ? scene_suggest(&nearest).text : list);
}

static int by_place(const void *first, const void *second)
{
    const kept_error *const a = first, *const b = second;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Leaves room for a count of the other errors. */
static cadre_error spell(const kept_error *kept, const char *file)
{
    cadre_error error = {.status = kept->status};
    if (kept->line != 0)
        (void)snprintf(error.message, sizeof error.message, "%s:%u:%u: %s", file, kept->line,
            kept->column, kept->text);
    else
        (void)snprintf(error.message, sizeof error.message, "%s: %s", file, kept->text);
    trim(error.message, sizeof error.message - 40);
    return error;
}

cadre_status scene_tell(scene_errors *errors, cadre_world *world, const scene_files *files,
    const char *path, const cadre_scene_options *options)
{
    static const kept_error starved = {
        .status = CADRE_ERROR_MEMORY, .text = "out of memory while reading the scene"};
    const bool listed = !errors->starved && errors->count != 0;
    const kept_error *const list = listed ? (const void *)errors->list.data : &starved;
    const uint32_t count = listed ? errors->count : 1;
    if (listed)
        qsort(errors->list.data, count, sizeof *list, by_place);
    cadre_error first = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *const file = list[i].file < scene_file_count(files)
                                     ? scene_file_at(files, list[i].file)->path
                                     : path;
        const cadre_error error = spell(&list[i], file);
        if (options->report)
            options->report(options->context, &(cadre_scene_error){error.status, file, list[i].line,
                                                  list[i].column, error.message});
        else
            cadre_unstable_log(world, &error);
        if (i == 0)
            first = error;
    }
    const size_t length = strlen(first.message);
    if (count > 1)
        (void)snprintf(first.message + length, sizeof first.message - length, " (and %u more)",
            count - 1);
    cadre_unstable_set_error(world, &first);
    return first.status;
}
