"""A decoding process: reads requests from standard input and answers on standard output, until input ends."""

import os
import pickle
from contextlib import suppress

from tagger_core.audio.clips import read_clips
from tagger_core.errors import FileError


def serve() -> None:
    # By number, because a Python with no console may have None for sys.stdin and sys.stdout.
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a codec that prints must not corrupt an answer
    with suppress(EOFError, BrokenPipeError):
        pickle.dump("ready", answers)
        while True:
            answers.flush()
            path, front_end = pickle.load(requests)
            answer: object
            try:
                answer = read_clips(path, front_end)
            except FileError as error:
                answer = error
            except Exception as error:  # one file must not end a run of days, whatever it sets off
                answer = FileError(path, f"the audio can't be decoded ({error!r})")
            pickle.dump(answer, answers, protocol=5)


if __name__ == "__main__":
    serve()
