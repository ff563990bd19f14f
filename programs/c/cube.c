/* A textured cube that the pad spins: a tour of the console from C. docs/webassembly.md builds it. */
#define DREAMBOX_RUNTIME
#include "dreambox.h"

enum { SIDE = 8, CORNERS = 4, FACES = 6, STEPS_A_TURN = 120, TURNS_TO_WIN = 3 };
static const float STEP_COSINE = 0.99862953f, STEP_SINE = 0.05233596f; /* of 3 degrees */
static const char SAVE[] = "/ma/cube-wins";

static const DbMatrix TILT = {{{1, 0, 0, 0}, {0, 0.9f, 0.436f, 0}, {0, -0.436f, 0.9f, 0}, {0, 0, 0, 1}}};
/* Looks down -z from 5 units away. Depth runs from 0 at distance 1, to 1 at infinity. */
static const DbMatrix CAMERA = {{{1.5f, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, -1, -1}, {0, 0, 4, 5}}};
static DbMatrix spin = {{{0.8f, 0, -0.6f, 0}, {0, 1, 0, 0}, {0.6f, 0, 0.8f, 0}, {0, 0, 0, 1}}};
static int steps;

static void log_greeting(void) {
    static char text[128];
    int file = fs_open("/cd/content/greeting.txt", DB_READ);
    DB_ASSERT(file != 0);
    fs_read(file, text, sizeof text - 1);
    fs_close(file);
    db_log(text);
}

static void bind_chequers(void) {
    uint16_t texels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) texels[i] = (i + i / SIDE) % 2 ? 0xFFFF : 0x8410;
    int texture = vdp_allocTexture(false, DB_RGB565, SIDE, SIDE);
    vdp_setTextureData(texture, 0, texels, sizeof texels);
    vdp_bindTexture(texture);
    vdp_setSampleParams(DB_NEAREST, DB_CLAMP, DB_CLAMP);
}

static void load_beep(void) {
    static int8_t wave[4000];
    for (int i = 0; i < 4000; i++) wave[i] = (int8_t)((i / 25 % 2 ? 1 : -1) * (4000 - i) / 64);
    audio_queueSetParam_i(0, DB_VOICE_SAMPLE, audio_alloc(wave, sizeof wave, DB_PCM_S8), 0);
}

static void count_win(void) {
    static const uint8_t icon[128] = {0};
    static const uint16_t palette[16] = {0xFD20};
    uint32_t wins = 0;
    int file = fs_open(SAVE, DB_READ);
    if (file) {
        fs_read(file, &wins, sizeof wins);
        fs_close(file);
    }
    wins++;
    file = file ? fs_open(SAVE, DB_WRITE) : fs_allocMemoryCard(SAVE, icon, palette, 1);
    fs_write(file, &wins, sizeof wins);
    fs_close(file);
}

static void turn(int direction) {
    float sine = STEP_SINE * (float)direction;
    DbMatrix step = {{{STEP_COSINE, 0, -sine, 0}, {0, 1, 0, 0}, {sine, 0, STEP_COSINE, 0}, {0, 0, 0, 1}}};
    mat4_loadSIMD(&spin);
    mat4_mulSIMD(&step);
    mat4_storeSIMD(&spin);
    steps += direction;
    if (steps % STEPS_A_TURN == 0) audio_queueStartVoice(0, 0);
}

static void draw_face(int face) {
    static const DbColor colors[3] = {{255, 90, 60, 255}, {90, 220, 90, 255}, {80, 140, 255, 255}};
    DbPackedVertex corners[CORNERS];
    int axis = face / 2;
    for (int i = 0; i < CORNERS; i++) {
        float u = (float)(i % 2), v = (float)(i / 2), p[3];
        p[axis] = face % 2 ? 1 : -1;
        p[(axis + 1) % 3] = 2 * u - 1;
        p[(axis + 2) % 3] = 2 * v - 1;
        corners[i] = (DbPackedVertex){{p[0], p[1], p[2], 1}, u, v, colors[axis], {0, 0, 0, 0}};
    }
    mat4_transformSIMD(&corners->position, &corners->position, CORNERS, sizeof *corners);
    vdp_drawGeometryPacked(DB_TRIANGLE_STRIP, 0, CORNERS, corners);
}

static void frame(void) {
    DbPad pad;
    gamepad_readState(0, &pad);
    if (pad.buttons & DB_BUTTON_RIGHT) turn(1);
    if (pad.buttons & DB_BUTTON_LEFT) turn(-1);

    vdp_clearColor(&(DbColor){16, 20, 48, 255});
    vdp_clearDepth(1);
    mat4_loadSIMD(&spin);
    mat4_mulSIMD(&TILT);
    mat4_mulSIMD(&CAMERA);
    for (int face = 0; face < FACES; face++) draw_face(face);

    if (steps / STEPS_A_TURN == TURNS_TO_WIN || steps / STEPS_A_TURN == -TURNS_TO_WIN) {
        count_win();
        game_win();
    }
}

int db_main(int argc, char **argv) {
    (void)argc, (void)argv;
    log_greeting();
    bind_chequers();
    load_beep();
    vdp_depthWrite(true);
    vdp_depthFunc(DB_LESS);
    vdp_setVsyncHandler(frame);
    return 0;
}
