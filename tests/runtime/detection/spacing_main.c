/* For each case on stdin, prints how many points spreading keeps, then the plain choice. */
#include <stdio.h>
#include <stdlib.h>

#include "spacing.h"

static void *read_all(size_t bytes)
{
    void *memory = malloc(bytes);
    if (fread(memory, 1, bytes, stdin) != bytes) exit(1);
    return memory;
}

int main(void)
{
    struct {
        int32_t width, height, count, tracked, quota;
    } test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        double *distance = read_all(8), *avoid = read_all(16 * test.tracked);
        float *xy = read_all(8 * test.count);
        uint32_t *keys = read_all(4 * test.count);
        const cs_spacing spacing = {*distance, avoid, test.tracked, test.width, test.height};
        void *workspace = malloc(cs_keep_apart_workspace(&spacing, test.count, test.quota));
        uint32_t *chosen = malloc(4 * (test.quota < test.count ? test.quota : test.count));

        printf("%zu", cs_keep_apart(&spacing, xy, keys, test.count, test.quota, 1, workspace, chosen));
        const size_t kept = cs_keep_apart(&spacing, xy, keys, test.count, test.quota, 0, workspace, chosen);
        for (size_t i = 0; i < kept; i++) printf(" %u", chosen[i]);
        printf("\n");
        free(distance), free(avoid), free(xy), free(keys), free(workspace), free(chosen);
    }
    return 0;
}
