"""The names of the teachers' outputs, in their checkpoints' order."""

from tagger_core.training.built_in.teachers import COLUMNS

_MSD = """
    rock pop alternative indie electronic female-vocalists dance 00s alternative-rock jazz beautiful metal
    chillout male-vocalists classic-rock soul indie-rock mellow electronica 80s folk 90s chill instrumental
    punk oldies blues hard-rock ambient acoustic experimental female-vocalist guitar hip-hop 70s party
    country easy-listening sexy catchy funk electro heavy-metal progressive-rock 60s rnb indie-pop sad house
    happy
"""
_MTT = """
    guitar classical slow techno strings drums electronic rock fast piano ambient beat violin vocal synth
    female indian opera male singing vocals no-vocals harpsichord loud quiet flute woman male-vocal no-vocal
    pop soft sitar solo man classic choir voice new-age dance male-voice female-vocal beats harp cello
    no-voice weird country metal female-voice choral
"""
_JAMENDO = """
    alternative ambient atmospheric chillout classical dance downtempo easylistening electronic experimental
    folk funk hiphop house indie instrumentalpop jazz lounge metal newage orchestral pop popfolk poprock
    reggae rock soundtrack techno trance triphop world acousticguitar bass computer drummachine drums
    electricguitar electricpiano guitar keyboard piano strings synthesizer violin voice emotional energetic
    film happy relaxing
"""
_AUDIOSET = """
    music instrument plucked guitar electric-guitar bass-guitar acoustic-guitar steel-guitar tapping strum
    banjo sitar mandolin zither ukulele keyboard piano electric-piano organ electronic-organ hammond
    synthesizer sampler harpsichord percussion drum-kit drum-machine drum snare rimshot drum-roll bass-drum
    timpani tabla cymbal hi-hat wood-block tambourine rattle maraca gong tubular-bells mallets marimba
    glockenspiel vibraphone steelpan orchestra brass french-horn trumpet trombone bowed string-section violin
    pizzicato cello double-bass woodwind flute saxophone clarinet harp bell church-bell jingle-bell
    bicycle-bell tuning-fork chime wind-chime change-ringing harmonica accordion bagpipes didgeridoo shofar
    theremin singing-bowl scratching pop hip-hop beatboxing rock metal punk grunge progressive-rock
    rock-and-roll psychedelic r&b soul reggae country swing bluegrass funk folk middle-eastern jazz disco
    classical opera electronic house techno dubstep drum-and-bass electronica edm ambient trance latin salsa
    flamenco blues children new-age vocal a-cappella african afrobeat christian gospel asian carnatic
    bollywood ska traditional indie song background theme jingle soundtrack lullaby video-game christmas dance
    wedding happy sad tender exciting angry scary
"""
_OUTPUTS = {
    "msd": {"msd": _MSD, "msd-fcn": _MSD},
    "mtt": {"mtt": _MTT},
    "jamendo": {"jamendo": _JAMENDO},
    "audioset": {"yamnet": _AUDIOSET},
}


def columns_of(name: str) -> list[int]:
    """Where a name such as `msd:jazz` is in the teachers' row. Two teachers know MSD's tags."""
    dataset, tag = name.split(":")
    return [COLUMNS[teacher].start + tags.split().index(tag) for teacher, tags in _OUTPUTS[dataset].items()]
