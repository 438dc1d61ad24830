/* Reads sets of features, and writes each back end's matches and its homography. */
#include <stdio.h>
#include <stdlib.h>

#include "matching.h"

static void *take(size_t count, size_t size)
{
    void *items = calloc(count, size);
    return fread(items, size, count, stdin) == count ? items : NULL;
}

int main(void)
{
    for (int32_t head[4]; fread(head, sizeof head, 1, stdin);) {
        const size_t count = (size_t)head[0], size = (size_t)head[2] * (head[3] ? sizeof(float) : 1);
        const uint8_t *a = take(count, size), *b = take(count, size);
        const cs_vec2 *a_xy = take(count, sizeof *a_xy), *b_xy = take(count, sizeof *b_xy);
        const cs_search search = {a, b, head[0], head[0], head[2], head[3], head[1] ? a_xy : NULL, b_xy, head[1]};
        const cs_correspondences points = {a_xy, b_xy, head[0]};
        const cs_prosac_options options = {3, 0.999, 5000, 1, 0};
        for (int backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (!cs_backend_usable(backend)) continue;
            int32_t *pairs = malloc(8 * count), *distances = malloc(4 * count);
            char *workspace = malloc(cs_match_workspace_size(&search) + 1);
            const size_t found = cs_match(backend, &search, 0, 1e9, 1, pairs, distances, workspace + 1);
            fwrite(pairs, 8, found, stdout);

            double matrix[9];
            workspace = malloc(cs_homography_workspace_size(head[0]) + 1);
            if (cs_find_homography(backend, &points, &options, matrix, NULL, workspace + 1))
                fwrite(matrix, sizeof matrix, 1, stdout);
        }
    }
    return 0;
}
