/* The Dreambox's whole interface, for C and C++ on wasm32. docs/webassembly.md is the manual.
 *
 * A program defines db_main, which runs once and passes vdp_setVsyncHandler the function to run each frame.
 * With no C library, one source file defines DREAMBOX_RUNTIME before it includes this header. That supplies
 * malloc, free and errno, which the console needs of a program that uses files.
 */
#ifndef DREAMBOX_H
#define DREAMBOX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DB_IMPORT(result, name) __attribute__((import_module("env"), import_name(#name))) result name
#define DB_EXPORT(name) __attribute__((export_name(name)))

/* ---- The program ---- */

/* It has its own name because clang renames a C `main` on this target. Both arguments are 0. */
DB_EXPORT("main") int db_main(int argc, char **argv);

DB_IMPORT(void, vdp_setVsyncHandler)(void (*handler)(void)); /* NULL for none */
DB_IMPORT(void, bios_loadProgram)(const void *wasm, uint32_t length); /* from the next frame */
DB_IMPORT(void, db_log)(const char *text);
DB_IMPORT(void, __assert_fail)(const char *expression, const char *file, int line, const char *function)
    __attribute__((noreturn));
DB_IMPORT(void, emscripten_memcpy_big)(void *to, const void *from, uint32_t length);
DB_IMPORT(bool, emscripten_resize_heap)(uint32_t total_bytes); /* up to 16 MiB */

#define DB_ASSERT(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))

/* ---- The launcher. The original console lacks these six. ---- */

DB_IMPORT(void, game_win)(void) __attribute__((noreturn));
DB_IMPORT(void, game_lose)(void) __attribute__((noreturn));
DB_IMPORT(bool, game_args_valid)(void); /* whether a launcher started the game */
DB_IMPORT(int, game_get_difficulty)(void); /* 1 to 10 */
DB_IMPORT(int, game_get_width)(void); /* of the launcher's window; the screen is always 640x480 */
DB_IMPORT(int, game_get_height)(void);

/* ---- Video ---- */

enum { DB_SCREEN_WIDTH = 640, DB_SCREEN_HEIGHT = 480, DB_NO_TEXTURE = -1, DB_SCREEN = -1 };

typedef struct { float x, y, z, w; } DbVec4;
typedef struct { uint8_t r, g, b, a; } DbColor;
typedef struct { int32_t x, y, width, height; } DbRect;
typedef struct { DbVec4 position; float u, v; DbColor color, offset_color; } DbPackedVertex;
typedef struct { DbVec4 position, color, offset_color, texcoord; } DbVertex;

typedef enum {
    DB_NEVER = 0x200, DB_LESS, DB_EQUAL, DB_LEQUAL, DB_GREATER, DB_NOTEQUAL, DB_GEQUAL, DB_ALWAYS
} DbCompare;
typedef enum { DB_ADD = 0x8006, DB_SUBTRACT = 0x800A, DB_REVERSE_SUBTRACT } DbEquation;
typedef enum {
    DB_ZERO, DB_ONE,
    DB_SRC_COLOR = 0x300, DB_ONE_MINUS_SRC_COLOR, DB_SRC_ALPHA, DB_ONE_MINUS_SRC_ALPHA,
    DB_DST_ALPHA, DB_ONE_MINUS_DST_ALPHA, DB_DST_COLOR, DB_ONE_MINUS_DST_COLOR
} DbFactor;
typedef enum { DB_CW = 0x900, DB_CCW } DbWinding;
typedef enum { DB_LINES, DB_LINE_STRIP, DB_TRIANGLES, DB_TRIANGLE_STRIP } DbTopology;
typedef enum { DB_RGB565, DB_RGBA4444, DB_RGBA8888, DB_DXT1, DB_DXT3, DB_YUV420 } DbTextureFormat;
typedef enum { DB_NEAREST = 0x2600, DB_LINEAR } DbFilter;
typedef enum { DB_CLAMP = 0x812F, DB_REPEAT = 0x2901, DB_MIRROR = 0x8370 } DbWrap;
typedef enum {
    DB_COMBINE_NONE, DB_COMBINE_MUL, DB_COMBINE_ADD, DB_COMBINE_SUB, DB_COMBINE_MIX, DB_COMBINE_DOT3
} DbCombiner;
typedef enum { DB_FLOAT1, DB_FLOAT2, DB_FLOAT3, DB_FLOAT4, DB_UNORM4, DB_SNORM4 } DbVertexFormat;

DB_IMPORT(void, vdp_clearColor)(const DbColor *color);
DB_IMPORT(void, vdp_clearDepth)(float depth);
DB_IMPORT(void, vdp_clearStencil)(int value); /* does nothing: there is no stencil */
DB_IMPORT(void, vdp_depthWrite)(bool on);
DB_IMPORT(void, vdp_depthFunc)(DbCompare compare);
DB_IMPORT(void, vdp_blendEquation)(DbEquation equation);
DB_IMPORT(void, vdp_blendFunc)(DbFactor source, DbFactor destination);
DB_IMPORT(void, vdp_setWinding)(DbWinding front);
DB_IMPORT(void, vdp_setCulling)(bool on);
DB_IMPORT(void, vdp_viewport)(int x, int y, int width, int height);

/* Sides are powers of two, but for YUV420. Both return a handle, or -1 when the 8 MiB are used up. */
DB_IMPORT(int, vdp_allocTexture)(bool mipmap, DbTextureFormat format, int width, int height);
DB_IMPORT(int, vdp_allocRenderTexture)(int width, int height);
DB_IMPORT(void, vdp_releaseTexture)(int texture);
DB_IMPORT(uint32_t, vdp_getUsage)(void);
DB_IMPORT(void, vdp_setTextureData)(int texture, int level, const void *data, uint32_t length);
DB_IMPORT(void, vdp_setTextureDataRegion)(
    int texture, int level, const DbRect *rect, const void *data, uint32_t length);
DB_IMPORT(void, vdp_setTextureDataYUV)(
    int texture, const void *y, uint32_t y_length, const void *u, uint32_t u_length,
    const void *v, uint32_t v_length);
DB_IMPORT(void, vdp_copyFbToTexture)(const DbRect *source, const DbRect *destination, int texture);
DB_IMPORT(void, vdp_setRenderTarget)(int texture);
DB_IMPORT(void, vdp_bindTexture)(int texture);
DB_IMPORT(void, vdp_bindTextureSlot)(int unit, int texture);
DB_IMPORT(void, vdp_setSampleParams)(DbFilter filter, DbWrap wrap_u, DbWrap wrap_v);
DB_IMPORT(void, vdp_setSampleParamsSlot)(int unit, DbFilter filter, DbWrap wrap_u, DbWrap wrap_v);
/* texel = texture_op(unit 0, unit 1), and then vertex_op(texel, vertex colour). */
DB_IMPORT(void, vdp_setTexCombine)(DbCombiner texture_op, DbCombiner vertex_op);

DB_IMPORT(void, vdp_setVUCData)(int slot, const DbVec4 *value);
DB_IMPORT(void, vdp_setVULayout)(int slot, int offset, DbVertexFormat format);
DB_IMPORT(void, vdp_setVUStride)(int bytes);
DB_IMPORT(void, vdp_uploadVUProgram)(const uint32_t *words, uint32_t bytes);
DB_IMPORT(void, vdp_submitVU)(DbTopology topology, const void *vertices, uint32_t bytes);
DB_IMPORT(void, vdp_drawGeometry)(DbTopology topology, int first, int count, const DbVertex *vertices);
DB_IMPORT(void, vdp_drawGeometryPacked)(
    DbTopology topology, int first, int count, const DbPackedVertex *vertices);

/* Counts the pixels of the rectangle where `reference compare stored` holds. */
DB_IMPORT(void, vdp_submitDepthQuery)(float reference, DbCompare compare, int x, int y, int width, int height);
DB_IMPORT(uint32_t, vdp_getDepthQueryResult)(void);

/* ---- The matrix register, for row vectors ---- */

typedef struct { DbVec4 rows[4]; } DbMatrix;

DB_IMPORT(void, mat4_loadSIMD)(const DbMatrix *matrix);
DB_IMPORT(void, mat4_storeSIMD)(DbMatrix *matrix);
DB_IMPORT(void, mat4_mulSIMD)(const DbMatrix *matrix); /* register = register x matrix */
/* Each vector x register. `stride` is in bytes, or 0 for an array of DbVec4. `target` may be `source`. */
DB_IMPORT(void, mat4_transformSIMD)(const DbVec4 *source, DbVec4 *target, int count, int stride);

/* ---- Gamepads, in ports 0 to 3 ---- */

enum {
    DB_BUTTON_A = 1 << 0, DB_BUTTON_B = 1 << 1, DB_BUTTON_X = 1 << 2, DB_BUTTON_Y = 1 << 3,
    DB_BUTTON_UP = 1 << 4, DB_BUTTON_DOWN = 1 << 5, DB_BUTTON_LEFT = 1 << 6, DB_BUTTON_RIGHT = 1 << 7,
    DB_BUTTON_L1 = 1 << 8, DB_BUTTON_L2 = 1 << 9, DB_BUTTON_L3 = 1 << 10,
    DB_BUTTON_R1 = 1 << 11, DB_BUTTON_R2 = 1 << 12, DB_BUTTON_R3 = 1 << 13,
    DB_BUTTON_START = 1 << 14, DB_BUTTON_SELECT = 1 << 15
};

/* Up and right are positive. */
typedef struct { uint16_t buttons; int16_t left_x, left_y, right_x, right_y; } DbPad;

DB_IMPORT(bool, gamepad_isConnected)(int port);
DB_IMPORT(void, gamepad_readState)(int port, DbPad *state);
DB_IMPORT(void, gamepad_setRumble)(int port, bool on);

/* ---- Audio: 32 mono voices at 48 kHz. Times are those of audio_getTime, and a past one means now. ---- */

typedef enum { DB_PCM_S8, DB_PCM_S16 } DbSampleFormat;
typedef enum {
    DB_VOICE_VOLUME,     /* float, 1 at boot */
    DB_VOICE_PITCH,      /* float, 1 */
    DB_VOICE_DETUNE,     /* float, cents */
    DB_VOICE_PAN,        /* float, from -1 (left) to 1 */
    DB_VOICE_SAMPLE,     /* int, a handle */
    DB_VOICE_RATE,       /* int, 44100 */
    DB_VOICE_LOOP,       /* int */
    DB_VOICE_LOOP_START, /* int, samples */
    DB_VOICE_LOOP_END,   /* int, samples; 0 is the end */
    DB_VOICE_REVERB,     /* int */
    DB_VOICE_FADE_IN,    /* float, seconds */
    DB_VOICE_FADE_OUT    /* float, seconds */
} DbVoiceParam;

/* Both return a handle, or -1 when the 2 MiB are used up. Compressed data is IMA ADPCM. */
DB_IMPORT(int, audio_alloc)(const void *data, uint32_t length, DbSampleFormat format);
DB_IMPORT(int, audio_allocCompressed)(const void *data, uint32_t length, uint32_t block_bytes);
DB_IMPORT(void, audio_free)(int sample);
DB_IMPORT(uint32_t, audio_getUsage)(void);
DB_IMPORT(double, audio_getTime)(void);
DB_IMPORT(bool, audio_getVoiceState)(int voice);
DB_IMPORT(void, audio_queueSetParam_i)(int voice, DbVoiceParam param, int value, double time);
DB_IMPORT(void, audio_queueSetParam_f)(int voice, DbVoiceParam param, float value, double time);
DB_IMPORT(void, audio_queueStartVoice)(int voice, double time);
DB_IMPORT(void, audio_queueStopVoice)(int voice, double time);
DB_IMPORT(void, audio_setReverbParams)(float room, float damp, float width, float wet, float dry);
DB_IMPORT(bool, audio_initSynth)(const void *soundfont, uint32_t length);
DB_IMPORT(bool, audio_playMidi)(const void *midi, uint32_t length, bool loop);
DB_IMPORT(void, audio_setMidiVolume)(float volume);
DB_IMPORT(void, audio_setMidiReverb)(bool on);

/* ---- Files, under /cd/, /ma/ and /mb/. Every call sets errno, to 0 on success, and returns 0 on failure. */

enum {
    DB_EACCES = 2, DB_EBADF = 8, DB_EEXIST = 20, DB_EFBIG = 22, DB_EINVAL = 28, DB_EIO = 29,
    DB_ENAMETOOLONG = 37, DB_ENFILE = 41, DB_ENODEV = 43, DB_ENOENT = 44, DB_ENOSPC = 51, DB_ENOTTY = 59,
    DB_EROFS = 69, DB_ESPIPE = 70
};
enum { DB_SECTOR_BYTES = 512 };
typedef enum { DB_READ, DB_WRITE } DbFileMode; /* writing changes an existing card file in place */
typedef enum { DB_SEEK_START, DB_SEEK_CURRENT, DB_SEEK_END } DbWhence;
typedef struct { char name[128]; uint64_t created, modified; uint32_t size, is_directory; } DbDirEntry;

DB_IMPORT(bool, fs_deviceExists)(const char *name); /* "cd", "ma" or "mb" */
DB_IMPORT(void, fs_deviceEject)(const char *name);
DB_IMPORT(bool, fs_fileExists)(const char *path);
DB_IMPORT(int, fs_open)(const char *path, DbFileMode mode);
/* A new card file, open for writing. Its icon is 16x16 at 4 bits, with RGB565 colours. */
DB_IMPORT(int, fs_allocMemoryCard)(
    const char *path, const uint8_t icon[128], const uint16_t palette[16], int sectors);
DB_IMPORT(uint32_t, fs_read)(int file, void *target, uint32_t length);
DB_IMPORT(uint32_t, fs_write)(int file, const void *source, uint32_t length);
DB_IMPORT(uint32_t, fs_seek)(int file, int offset, DbWhence whence);
DB_IMPORT(uint32_t, fs_tell)(int file);
DB_IMPORT(bool, fs_eof)(int file);
DB_IMPORT(void, fs_flush)(int file);
DB_IMPORT(void, fs_close)(int file);
DB_IMPORT(int, fs_openDir)(const char *path);
DB_IMPORT(const DbDirEntry *, fs_readDir)(int directory); /* NULL at the end; valid until the next read */
DB_IMPORT(void, fs_rewindDir)(int directory);
DB_IMPORT(void, fs_closeDir)(int directory);

/* ---- The clock, in Unix seconds and local time, and the player's preferences ---- */

typedef struct { uint16_t year; uint8_t month, day, hour, minute, second; } DbDatetime;
typedef enum { DB_VIDEO_DEFAULT, DB_VIDEO_VGA, DB_VIDEO_COMPOSITE, DB_VIDEO_S_VIDEO } DbVideoOutput;

DB_IMPORT(int64_t, clock_getTimestamp)(void);
DB_IMPORT(void, clock_timestampToDatetime)(int64_t timestamp, DbDatetime *local);
DB_IMPORT(int64_t, clock_datetimeToTimestamp)(const DbDatetime *local);

DB_IMPORT(void, bios_getPrefLang)(char code[16]);
DB_IMPORT(void, bios_setPrefLang)(const char *code);
DB_IMPORT(float, bios_getPrefAudioVolume)(void);
DB_IMPORT(void, bios_setPrefAudioVolume)(float volume);
DB_IMPORT(DbVideoOutput, bios_getPrefVideoOutput)(void);
DB_IMPORT(void, bios_setPrefVideoOutput)(DbVideoOutput mode);
DB_IMPORT(bool, bios_getPref24HrClock)(void);
DB_IMPORT(void, bios_setPref24HrClock)(bool on);
DB_IMPORT(void, bios_savePrefs)(void);

/* ---- What the console calls back: from DREAMBOX_RUNTIME, or a C library's, linked with --export ---- */

DB_EXPORT("malloc") void *malloc(size_t size);
DB_EXPORT("free") void free(void *memory);
DB_EXPORT("__errno_location") int *__errno_location(void);
#define db_errno (*__errno_location())

#ifdef DREAMBOX_RUNTIME

int *__errno_location(void) {
    static int code;
    return &code;
}

/* Blocks lie end to end from the linker's __heap_base. The first free one that fits is taken. */
typedef struct __attribute__((aligned(16))) { size_t units; bool used; } DbBlock; /* it is one unit */
extern DbBlock __heap_base[];
static DbBlock *db_heap_end = __heap_base;

void *malloc(size_t size) {
    if (size >= 16u << 20) return NULL;
    size_t units = 1 + (size + sizeof(DbBlock) - 1) / sizeof(DbBlock);
    DbBlock *block = __heap_base;
    for (; block < db_heap_end; block += block->units) {
        if (block->used) continue;
        while (block + block->units < db_heap_end && !block[block->units].used)
            block->units += block[block->units].units;
        if (block->units >= units) break;
        if (block + block->units == db_heap_end) { /* the last one can be stretched */
            db_heap_end = block;
            break;
        }
    }
    if (block == db_heap_end) {
        if (!emscripten_resize_heap((uint32_t)(uintptr_t)(block + units))) return NULL;
        db_heap_end = block + units;
    } else if (block->units > units) {
        block[units].units = block->units - units;
        block[units].used = false;
    }
    block->units = units;
    block->used = true;
    return block + 1;
}

void free(void *memory) {
    if (memory) ((DbBlock *)memory - 1)->used = false;
}

#endif /* DREAMBOX_RUNTIME */

#ifdef __cplusplus
}
#endif

#endif /* DREAMBOX_H */
