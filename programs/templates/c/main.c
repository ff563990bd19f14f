/* Slide the pink block into every crate before the time runs out. Build it with: python build.py */
#define DREAMBOX_RUNTIME
#include "dreambox.h"

typedef struct { float position[3], normal[3], u, v; } Vertex;
typedef struct { float x, z; bool taken; } Crate;

enum { CRATES = 5, PAUSE_FRAMES = 120 };
static const float SPEED = 0.12f; /* a frame */
/* For row vectors. It looks down at the origin from (0, 9, 12), and depth runs from 0 to 1 at infinity. */
static const DbMatrix CAMERA = {{{1.3f, 0, 0, 0}, {0, 1.386f, -0.6f, -0.6f}, {0, -1.04f, -0.8f, -0.8f}, {0, 0, 14, 15}}};

static Vertex cube[36];
static Crate crates[CRATES] = {{0, 0}, {-6, 0}, {-6, -6}, {6, -6}, {6, 0}};
static float player_x, player_z;
static DbColor sky;
static int wood, frames_left, pause_left;

static uint32_t read_file(const char *path, void *target, uint32_t room) {
    int file = fs_open(path, DB_READ);
    DB_ASSERT(file != 0);
    uint32_t length = fs_read(file, target, room);
    DB_ASSERT(length < room); /* or else there may be more */
    fs_close(file);
    return length;
}

/* For a picture of your own, up to 256x256: dreambox convert picture.png crate.ktx --format rgb565 */
static int load_ktx(const char *path) {
    enum { WIDTH = 9, HEIGHT = 10, METADATA_BYTES = 15, HEADER_WORDS = 16 };
    static uint32_t file[1 << 16];
    read_file(path, file, sizeof file);
    const uint32_t *level = file + HEADER_WORDS + file[METADATA_BYTES] / 4; /* its size, then its texels */
    int texture = vdp_allocTexture(false, DB_RGB565, (int)file[WIDTH], (int)file[HEIGHT]);
    DB_ASSERT(texture != DB_NO_TEXTURE);
    vdp_setTextureData(texture, 0, level + 1, level[0]);
    return texture;
}

static void load_program(const char *path) {
    static uint32_t words[65];
    vdp_uploadVUProgram(words, read_file(path, words, sizeof words));
    vdp_setVUStride(sizeof(Vertex));
    vdp_setVULayout(0, offsetof(Vertex, position), DB_FLOAT3);
    vdp_setVULayout(1, offsetof(Vertex, normal), DB_FLOAT3);
    vdp_setVULayout(2, offsetof(Vertex, u), DB_FLOAT2);
}

static void make_cube(void) {
    static const int CORNERS[6] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 36; i++) {
        Vertex *vertex = &cube[i];
        int axis = i / 12, corner = CORNERS[i % 6];
        vertex->u = (float)(corner % 2);
        vertex->v = (float)(corner / 2);
        vertex->normal[axis] = i / 6 % 2 ? 1 : -1;
        vertex->position[axis] = vertex->normal[axis] / 2;
        vertex->position[(axis + 1) % 3] = vertex->u - 0.5f;
        vertex->position[(axis + 2) % 3] = vertex->v - 0.5f;
    }
}

static void draw_box(DbVec4 place, DbVec4 size, DbVec4 color, int texture) {
    vdp_setVUCData(4, &size);
    vdp_setVUCData(5, &place);
    vdp_setVUCData(8, &color);
    vdp_bindTexture(texture);
    vdp_submitVU(DB_TRIANGLES, cube, sizeof cube);
}

/* The original console lacks the game_* calls, and refuses a program that names one. */
static void start_round(void) {
#ifdef LAUNCHER
    const int difficulty = game_get_difficulty();
#else
    const int difficulty = 3;
#endif
    frames_left = 60 * (22 - difficulty);
    sky = (DbColor){120, 190, 255, 255};
    player_x = 0;
    player_z = 5;
    for (Crate *crate = crates; crate < crates + CRATES; crate++) crate->taken = false;
}

static void end_round(bool won) {
    db_log(won ? "You win!" : "Time is up.");
#ifdef LAUNCHER
    won ? game_win() : game_lose();
#endif
    sky = won ? (DbColor){255, 220, 90, 255} : (DbColor){90, 20, 30, 255};
    pause_left = PAUSE_FRAMES;
}

static void update(void) {
    if (pause_left) {
        if (--pause_left == 0) start_round();
        return;
    }

    DbPad pad;
    gamepad_readState(0, &pad);
    player_x += SPEED * (!!(pad.buttons & DB_BUTTON_RIGHT) - !!(pad.buttons & DB_BUTTON_LEFT));
    player_z += SPEED * (!!(pad.buttons & DB_BUTTON_DOWN) - !!(pad.buttons & DB_BUTTON_UP));

    int taken = 0;
    for (Crate *crate = crates; crate < crates + CRATES; crate++) {
        float dx = crate->x - player_x, dz = crate->z - player_z;
        crate->taken |= dx * dx + dz * dz < 2;
        taken += crate->taken;
    }
    if (taken == CRATES || --frames_left == 0) end_round(taken == CRATES);
}

static void frame(void) {
    const DbVec4 size = {1.5f, 1.5f, 1.5f, 1}, time_bar = {frames_left / 64.0f, 0.6f, 0.6f, 1};
    vdp_clearColor(&sky);
    vdp_clearDepth(1);
    /* After a clear or a new VU program, the original crashes unless the culling and the texture are set again. */
    vdp_setCulling(false);
    draw_box((DbVec4){0, -1.25f, -1, 0}, (DbVec4){18, 1, 16, 1}, (DbVec4){0.4f, 0.75f, 0.35f, 1}, DB_NO_TEXTURE);
    draw_box((DbVec4){0, 4, -9, 0}, time_bar, (DbVec4){1, 0.85f, 0.3f, 1}, DB_NO_TEXTURE);
    draw_box((DbVec4){player_x, 0, player_z, 0}, size, (DbVec4){1, 0.3f, 0.5f, 1}, DB_NO_TEXTURE);
    for (Crate *crate = crates; crate < crates + CRATES; crate++)
        if (!crate->taken) draw_box((DbVec4){crate->x, 0, crate->z, 0}, size, (DbVec4){1, 1, 1, 1}, wood);
    update();
}

int db_main(int argc, char **argv) {
    make_cube();
    wood = load_ktx("/cd/crate.ktx");
    load_program("/cd/light.bin");
    for (int row = 0; row < 4; row++) vdp_setVUCData(row, &CAMERA.rows[row]);
    vdp_setVUCData(6, &(DbVec4){0.2f, 0.6f, 0.35f, 0});
    vdp_setVUCData(7, &(DbVec4){0.4f, 0.42f, 0.5f, 1});
    vdp_depthWrite(true);
    vdp_depthFunc(DB_LESS);
    start_round();
    vdp_setVsyncHandler(frame);
    return 0;
}
