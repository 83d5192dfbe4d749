/* The sections of a file, and the files that it includes. */
#include "document.h"

#include <stdio.h>

static const char *const sections[] = {"entities", "prefabs", "globals", "include", "external",
    "keys", "define", "version", "$schema", NULL};

typedef struct gathering {
    scene_documents *documents;
    scene_files *files;
    scene_errors *errors;
    uint32_t open[SCENE_MAX_INCLUDES + 1], depth;
    uint32_t parsed; /* files are numbered as they are met, so these are the first so many */
    bool whole;
} gathering;

static bool check_sections(scene_node *root, scene_errors *errors)
{
    if (root->kind != SCENE_MAPPING)
        return scene_expected(errors, root, "a mapping of sections, such as 'entities'");
    scene_node *const version = scene_member(root, "version");
    if (version && !scene_is(version, "1"))
        return scene_fail(errors, version, CADRE_ERROR_VERSION,
            "expected version 1 of the format, but found %s", scene_show(version).text);
    for (uint32_t i = 0; i < root->count; i++) {
        const char *const *section = sections;
        while (*section && !scene_is(scene_key_at(root, i), *section))
            section++;
        if (!*section)
            scene_unknown_key(errors, scene_key_at(root, i), sections);
    }
    return true;
}

static void refuse_circle(const gathering *job, scene_node *name, uint32_t file)
{
    uint32_t first = 0;
    while (first < job->depth && job->open[first] != file)
        first++;
    char way[800] = "";
    for (size_t i = first, length = 0; i < job->depth && length < sizeof way; i++)
        length += (size_t)snprintf(way + length, sizeof way - length, "%s -> ",
            scene_file_at(job->files, job->open[i])->path);
    if (first != job->depth)
        scene_fail(job->errors, name, CADRE_ERROR_CYCLE, "a circle of files: %s%s", way,
            scene_file_at(job->files, file)->path);
}

static void gather(gathering *job, uint32_t file)
{
    scene_node root;
    job->parsed = file + 1;
    if (!scene_parse(job->documents, job->files, file, &root, job->errors) ||
        !check_sections(&root, job->errors)) {
        job->whole = false;
        return;
    }
    job->open[job->depth++] = file;
    scene_node *const includes = scene_member(&root, "include");
    for (uint32_t i = 0; i < scene_item_count(includes) && !job->errors->stopped; i++) {
        scene_node *const name = scene_item_at(includes, i);
        const uint32_t included = scene_files_include(job->files, name, job->errors);
        if (included == SCENE_NONE)
            job->whole = false;
        else if (included < job->parsed)
            refuse_circle(job, name, included);
        else if (job->depth <= SCENE_MAX_INCLUDES)
            gather(job, included);
        else
            job->whole = scene_fail(job->errors, name, CADRE_ERROR_LIMIT,
                "files include each other more than %u levels deep", SCENE_MAX_INCLUDES);
    }
    job->depth--;
    if (!buffer_put(&job->documents->roots, &root, sizeof root))
        scene_starve(job->errors);
}

bool scene_documents_read(scene_documents *documents, scene_files *files, scene_errors *errors)
{
    gathering job = {documents, files, errors, .whole = true};
    gather(&job, 0);
    return job.whole && !errors->stopped;
}

void scene_documents_free(scene_documents *documents)
{
    scene_arena_free(&documents->arena);
    buffer_free(&documents->roots);
}
