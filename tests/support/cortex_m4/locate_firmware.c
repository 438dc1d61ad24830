/* Prints the homography and the confidence of each target in the frame, as 32-bit words. */
#include "board.h"
#include "cs.h"

#define STACK 100000

static uint8_t workspace[3 << 20];
static cs_found found[2];

static void print_exactly(double number)
{
    uint32_t words[2];
    __builtin_memcpy(words, &number, sizeof words);
    print(words[0]), print(words[1]);
}

void reset(void)
{
    static const cs_image image = {.pixels = frame, .stride = WIDTH, .width = WIDTH, .height = HEIGHT, .bits = 8};
    static const cs_locate_options options = {.max_copies = 8};
    volatile uint8_t *stack = start(STACK);
    const uint32_t before = instructions();
    const int32_t count = cs_locate(cs_targets(), &image, &options, workspace, found, 2, NULL);
    const uint32_t spent = instructions() - before;
    for (int32_t i = 0; i < count; i++) {
        for (int k = 0; k < 9; k++) print_exactly(found[i].homography[k]);
        print_exactly(found[i].confidence);
    }
    finish(cs_locate_workspace(cs_targets(), WIDTH, HEIGHT, 8), stack, STACK, spent);
}
