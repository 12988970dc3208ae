"""Made-up music for the tests, in any format that FFmpeg can write."""

import av
import numpy as np

CODECS = {
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".ogg": "libvorbis" if "libvorbis" in av.codecs_available else "vorbis",
    ".opus": "libopus",
    ".m4a": "aac",
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".au": "pcm_s16be",
    ".wma": "wmav2",
    ".wv": "wavpack",
    ".aac": "aac",
    ".mka": "flac",
}


def tune(seconds=8.0, seed=0, rate=44100):
    """Drums, a bass line, chords and a melody; each seed has its own key, tempo and notes."""
    random = np.random.default_rng(seed)
    beat = int(rate * 30 / random.uniform(105, 135))
    time = np.arange(beat) / rate
    key = random.integers(38, 48)

    def note(pitch, harmonics, decay):
        hertz = 440 * 2 ** ((key + pitch - 69) / 12)
        partials = [
            np.sin(2 * np.pi * hertz * n * time) / n for n in range(1, harmonics) if hertz * n < rate / 2
        ]
        return sum(partials) * np.exp(-decay * time) * np.minimum(1, 200 * (time[-1] - time))

    kick = np.sin(2 * np.pi * (50 * time + 4 * (1 - np.exp(-30 * time)))) * np.exp(-14 * time)
    beats = []
    for number in range(min(int(seconds * rate / beat) + 1, 64)):
        root = (0, 8, 3, 10)[number // 8 % 4]
        noise = random.normal(size=beat)
        drums = 0.08 * np.diff(noise, prepend=0) * np.exp(-60 * time)
        drums += 1.2 * kick * (number % 2 == 0) + 0.4 * noise * np.exp(-22 * time) * (number % 4 == 2)
        chord = sum(note(root + 12 + step, 6, 3) for step in (0, 7, 12))
        melody = note(24 + random.choice([0, 3, 5, 7, 10, 12]), 5, 5)
        beats.append(drums + 0.5 * note(root - 12, 6, 4) + 0.12 * chord + 0.3 * melody)
    return np.resize(0.25 * np.concatenate(beats), int(seconds * rate)).astype(np.float32)


def write_samples(path, samples, rate=44100, codec=None, options=None):
    """Write mono `samples` as stereo, in the format of the path's suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    codec = codec or CODECS[path.suffix]
    with av.open(path, "w", container_options=options or {}) as container:
        stream = container.add_stream(codec, rate=48000 if codec == "libopus" else rate, layout="stereo")
        stream.codec_context.options = {"strict": "experimental"}
        stream.codec_context.bit_rate = 96000  # at 128000, the MP3 encoder overflows its last buffer
        for start in range(0, len(samples), rate):
            block = np.tile(samples[start : start + rate].astype(np.float32), (2, 1))
            frame = av.AudioFrame.from_ndarray(block, "fltp", "stereo")
            frame.sample_rate, frame.pts = rate, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def write_audio(path, seconds=8.0, seed=0, codec=None, rate=44100):
    return write_samples(path, tune(seconds, seed, rate), rate, codec)
