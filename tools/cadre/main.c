/* Looks inside saves, without the program that wrote them. */
#include "base/text.h"
#include "tool.h"

#include <stdlib.h>

static const char usage[] =
    "usage: cadre info FILE   what a save holds, and how large each part is\n"
    "       cadre json FILE   all of it, as JSON\n"
    "       cadre diff A B    each difference between two saves\n"
    "       cadre --version\n"
    "Exits with 0, with 1 if the saves differ, or with 2 on an error.\n";

void *allocate(size_t size)
{
    void *const block = malloc(size != 0 ? size : 1);
    if (!block) {
        (void)fputs("cadre: out of memory\n", stderr);
        exit(EXIT_TROUBLE);
    }
    return block;
}

static bool open_save(cdr_image *image, const char *path)
{
    cadre_error error;
    if (cdr_image_read_file(image, NULL, path, &error) == CADRE_OK)
        return true;
    cdr_make_printable(error.message);
    (void)fprintf(stderr, "cadre: %s\n", error.message);
    return false;
}

static int run(int argc, char **argv, cdr_image *first, cdr_image *second)
{
    const char *const command = argc > 1 ? argv[1] : "";
    if (argc == 3 && strcmp(command, "info") == 0)
        return open_save(first, argv[2]) ? run_info(first) : EXIT_TROUBLE;
    if (argc == 3 && strcmp(command, "json") == 0)
        return open_save(first, argv[2]) ? run_json(first) : EXIT_TROUBLE;
    if (argc == 4 && strcmp(command, "diff") == 0) {
        const bool opened = open_save(first, argv[2]) && open_save(second, argv[3]);
        return opened ? run_diff(first, second) : EXIT_TROUBLE;
    }
    if (argc == 2 && strcmp(command, "--version") == 0) {
        printf("cadre %s, save format %d\n", cadre_version(), CADRE_SAVE_VERSION);
        return EXIT_SUCCESS;
    }
    const bool asked = argc == 2 && (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0);
    (void)fputs(usage, asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate, free);
    cdr_image first = {0}, second = {0};
    const int status = run(argc, argv, &first, &second);
    cdr_image_close(&first);
    cdr_image_close(&second);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("cadre: cannot write the output");
    return EXIT_TROUBLE;
}
