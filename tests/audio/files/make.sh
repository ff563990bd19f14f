#!/bin/sh
# Makes the files beside it, with ffmpeg: 0.4 s at 44.1 kHz, with 440 Hz on the left and 660 Hz on the right.
# The tags loop 0.1 s to 0.3 s, each in another of the usual ways.
cd "$(dirname "$0")" || exit
tone() {
    ffmpeg -v error -y -f lavfi -i "aevalsrc=0.5*sin(440*2*PI*t)|0.5*sin(660*2*PI*t):s=44100" \
        -af atrim=end_sample=17640 -fflags +bitexact "$@"
}
tone -metadata LOOPSTART=4410 -metadata LOOPLENGTH=8820 -q:a 6 tone.ogg
tone -metadata loop_start=0.1 -metadata loop_end=0:00.3 -sample_fmt s16 -metadata_header_padding 0 tone.flac
tone -metadata LOOPSTART=4410 -metadata LOOPEND=13230 -b:a 96k tone.mp3
