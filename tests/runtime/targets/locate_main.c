/* Reads a model and then frames, and prints each back end's sightings exactly. */
#include <stdio.h>
#include <stdlib.h>

#include "locate.h"

/* Returns the next piece of input, which follows its length, or NULL at the end. */
static void *piece(void)
{
    int32_t bytes;
    if (fread(&bytes, sizeof bytes, 1, stdin) != 1) return NULL;
    void *data = malloc((size_t)bytes + !bytes);
    if (fread(data, 1, (size_t)bytes, stdin) != (size_t)bytes) exit(1);
    return data;
}

int main(void)
{
    cs_locator locator;
    locator.targets = piece(), locator.layers = piece(), locator.blocks = piece();
    locator.echoes = piece(), locator.features = piece();
    locator.buckets = piece(), locator.entries = piece();
    const int32_t *numbers = piece();
    locator.target_count = numbers[0], locator.index_bits = numbers[1];

    for (const int32_t *header; (header = piece());) {
        const cs_image frame = {piece(), header[0], header[0], header[1], header[2]};
        cs_locate_options options = {.max_copies = 8, .guesses = piece(), .guess_count = header[3]};
        for (int backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (!cs_backend_usable(options.backend = (cs_backend)backend)) continue;
            char *workspace = malloc(1 + cs_locate_workspace(&locator, frame.width, frame.height, frame.bits));
            cs_found *found = malloc(2 * sizeof *found);
            const int32_t count = cs_locate(&locator, &frame, &options, workspace + 1, found, 2, NULL);
            printf("%s", cs_backend_name(options.backend));
            for (int32_t i = 0; i < count; i++) {
                for (int k = 0; k < 9; k++) printf(" %a", found[i].homography[k]);
                printf(" %a", found[i].confidence);
            }
            printf("\n");
            free(workspace), free(found);
        }
    }
    return 0;
}
