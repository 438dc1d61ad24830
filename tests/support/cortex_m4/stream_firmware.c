/* Prints the corners of the frame, which it feeds a row at a time. */
#include "board.h"
#include "cs.h"

#define CAPACITY 128
#define STACK 1024

static uint8_t workspace[CS_STREAM_WORKSPACE(WIDTH)];
static cs_stream stream;
static cs_point points[CAPACITY];
static int32_t scores[CAPACITY];

void reset(void)
{
    volatile uint8_t *stack = start(STACK);
    uint32_t spent = 0;
    cs_stream_start(&stream, workspace, WIDTH, HEIGHT, 20, CS_BREAK_TIES);
    for (int y = 0; y < HEIGHT; y++) {
        spent -= instructions();
        const size_t count = cs_stream_row(&stream, frame[y], points, scores, CAPACITY);
        spent += instructions();
        for (size_t i = 0; i < count; i++) print(points[i].x), print(points[i].y), print(scores[i]);
    }
    finish(sizeof workspace + sizeof stream, stack, STACK, spent);
}
