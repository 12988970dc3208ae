"""The built-in model's tags, and where the evidence for each comes from."""

from dataclasses import dataclass

from tagger_core.tag import Category, Tag
from tagger_core.training.built_in import captions
from tagger_core.training.built_in.corpus import LabelledClip


@dataclass(frozen=True)
class Source:
    """A tag is human-labelled if some data set judges it, and model-labelled if it has a `share`."""

    name: str
    hints: str  # teachers' tags that speak for it, or with "-" against it
    judged_by: str = ""  # data sets, besides the captions
    also: tuple[str, ...] = ()  # labels, besides its own name, that mean yes
    unsure: tuple[str, ...] = ()  # labels that mean neither yes nor no
    felt: tuple[str, float, float] | None = None  # Emotify's emotion: no under one share, yes over another
    opposite: str = ""  # a model-labelled tag that means no, on training music that nobody judged
    share: float = 0.0  # model-labelled: yes for this share of the training music, the hints' highest

    def verdict(self, category: Category, clip: LabelledClip) -> bool | None:
        """What the people who labelled `clip` said of this tag; None if they didn't judge it."""
        if self.felt and clip.dataset == "emotify":
            emotion, few, many = self.felt
            [listeners] = (float(label.split(":")[2]) for label in clip.labels if f":{emotion}:" in label)
            return None if few <= listeners <= many else listeners > many
        own = f"{category}:{self.name}"
        by_caption = clip.dataset == captions.DATASET and own in captions.WORDS
        if not by_caption and clip.dataset not in self.judged_by.split():
            return None
        if clip.dataset != "4q" and not any(label.startswith(category) for label in clip.labels):
            return None
        if clip.labels & {own, *self.also}:
            return True
        return None if clip.labels & set(self.unsure) else False


POP_ROCK = "source:genre:Pop/Rock"  # one label of 4Q's for Pop, Rock and Metal


def _moods(*names: str) -> tuple[str, ...]:
    return tuple(f"source:mood:{name}" for name in names)


_GENRES = (
    Source("Alternative", "msd:alternative msd:alternative-rock jamendo:alternative", share=0.05),
    Source("Ambient", "msd:ambient mtt:ambient jamendo:ambient audioset:ambient", share=0.066),
    Source("Blues", "msd:blues", "gtzan 4q"),
    Source("Classic Rock", "msd:classic-rock", share=0.018),
    Source("Classical", "mtt:classical jamendo:classical audioset:classical", "gtzan 4q emotify"),
    Source("Country", "msd:country mtt:country audioset:country", "gtzan 4q"),
    Source("Dance", "msd:dance mtt:dance jamendo:dance", share=0.055),
    Source(
        "Disco",
        "msd:dance msd:70s msd:80s msd:funk audioset:disco",
        "gtzan 4q",
        unsure=("genre:R&B", "genre:Electronic", POP_ROCK),
    ),
    Source("Downtempo", "msd:chillout jamendo:downtempo jamendo:chillout", share=0.065),
    Source(
        "Easy Listening",
        "msd:easy-listening jamendo:easylistening",
        "gtzan 4q",
        ("source:genre:Vocal",),
        ("genre:Pop",),
    ),
    Source(
        "Electronic",
        "msd:electronic mtt:electronic jamendo:electronic audioset:electronic",
        "gtzan 4q emotify",
        unsure=("genre:Pop", "genre:Disco"),
    ),
    Source("Experimental", "msd:experimental jamendo:experimental mtt:weird", share=0.049),
    Source(
        "Folk", "msd:folk jamendo:folk audioset:folk", "gtzan 4q", unsure=("genre:Country", "genre:Blues")
    ),
    Source("Funk", "msd:funk jamendo:funk audioset:funk", share=0.021),
    Source("Hard Rock", "msd:hard-rock", share=0.019),
    Source("Hip-Hop", "msd:hip-hop jamendo:hiphop audioset:hip-hop", "gtzan 4q"),
    Source("House", "msd:house jamendo:house audioset:house", share=0.017),
    Source("Indie", "msd:indie msd:indie-rock msd:indie-pop", share=0.051),
    Source("Jazz", "msd:jazz jamendo:jazz audioset:jazz", "gtzan 4q"),
    Source("Latin", "audioset:latin audioset:salsa jamendo:world", "gtzan 4q"),
    Source(
        "Metal",
        "msd:metal msd:heavy-metal jamendo:metal mtt:metal audioset:metal",
        "gtzan 4q emotify",
        unsure=(POP_ROCK, "genre:Rock"),
    ),
    Source("New Age", "mtt:new-age jamendo:newage audioset:new-age", "gtzan 4q"),
    Source("Oldies", "msd:oldies msd:60s", share=0.018),
    Source("Orchestral", "jamendo:orchestral audioset:orchestra", share=0.03),
    Source(
        "Pop",
        "msd:pop mtt:pop jamendo:pop audioset:pop",
        "gtzan 4q emotify",
        unsure=(POP_ROCK, "genre:Disco", "genre:Rock"),
    ),
    Source("Punk", "msd:punk audioset:punk", share=0.014),
    Source(
        "R&B",
        "msd:rnb msd:soul audioset:r&b audioset:soul",
        "gtzan 4q",
        unsure=("genre:Pop", "genre:Disco", "genre:Blues"),
    ),
    Source("Reggae", "jamendo:reggae audioset:reggae", "gtzan 4q"),
    Source(
        "Rock",
        "msd:rock mtt:rock jamendo:rock audioset:rock",
        "gtzan 4q emotify",
        unsure=(POP_ROCK, "genre:Metal", "genre:Pop"),
    ),
    Source("Soul", "msd:soul audioset:soul", share=0.02),
    Source("Soundtrack", "jamendo:soundtrack jamendo:film", share=0.07),
    Source("Techno", "mtt:techno jamendo:techno audioset:techno", share=0.03),
    Source("Trance", "jamendo:trance audioset:trance", share=0.014),
    Source(
        "World",
        "jamendo:world mtt:indian audioset:traditional audioset:african audioset:middle-eastern",
        "gtzan 4q",
        unsure=("genre:Reggae",),
    ),
)
_NO_VOICE = "mtt:no-vocals mtt:no-vocal msd:instrumental -mtt:vocal -mtt:vocals -mtt:singing -mtt:voice"
_INSTRUMENTS = (
    Source("Acoustic Guitar", "msd:acoustic jamendo:acousticguitar mtt:guitar audioset:acoustic-guitar"),
    Source("Brass", "audioset:brass audioset:trumpet audioset:trombone", "gtzan"),
    Source("Cello", "mtt:cello audioset:cello", share=0.016),
    Source("Drum Machine", "jamendo:drummachine mtt:beat mtt:beats audioset:drum-machine", share=0.1),
    Source("Drums", "mtt:drums jamendo:drums audioset:drum-kit audioset:drum", "gtzan"),
    Source("Electric Guitar", "jamendo:electricguitar mtt:rock audioset:electric-guitar"),
    Source("Female Vocals", "mtt:female mtt:woman mtt:female-vocal msd:female-vocalists", "gtzan"),
    Source("Flute", "mtt:flute audioset:flute"),
    Source("Guitar", "mtt:guitar msd:guitar jamendo:guitar audioset:guitar audioset:plucked", "gtzan"),
    Source("Instrumental", _NO_VOICE, share=0.35),
    Source("Male Vocals", "mtt:male mtt:man mtt:male-vocal mtt:male-voice"),
    Source("Piano", "mtt:piano jamendo:piano audioset:piano", "gtzan"),
    Source("Saxophone", "audioset:saxophone msd:jazz", "gtzan"),
    Source("Strings", "mtt:strings mtt:violin jamendo:strings audioset:bowed audioset:violin", "gtzan"),
    Source("Synthesizer", "mtt:synth jamendo:synthesizer audioset:synthesizer", "gtzan"),
    Source("Violin", "mtt:violin jamendo:violin audioset:violin"),
)
_MOODS = (
    Source("Aggressive", "mtt:loud msd:metal msd:punk", "4q mirex", felt=("power", 0.35, 1)),
    Source("Atmospheric", "jamendo:atmospheric mtt:ambient", share=0.096),
    # The labelled clips hold no battle music, so without an opposite any orchestra would be Calm.
    Source("Calm", "mtt:soft mtt:slow jamendo:relaxing", "4q", felt=("calmness", 0.35, 0.5), opposite="Epic"),
    Source("Chill", "msd:chill msd:chillout jamendo:lounge", share=0.082),
    Source(
        "Dark",
        "mtt:loud mtt:weird -msd:happy",
        "4q",
        _moods("Ominous", "Menacing", "Malevolent", "Eerie", "Bleak", "Gloomy"),
        felt=("tension", 0.15, 1),
    ),
    Source("Dreamy", "msd:beautiful msd:ambient", "4q", _moods("Dreamy", "Ethereal", "Atmospheric")),
    Source("Energetic", "mtt:fast jamendo:energetic", "mirex", felt=("joyful_activation", 0.2, 1)),
    Source("Epic", "jamendo:film jamendo:orchestral -mtt:quiet", share=0.032),
    Source("Happy", "msd:happy jamendo:happy", "4q mirex", felt=("joyful_activation", 0.3, 0.5)),
    Source("Mellow", "msd:mellow", share=0.081),
    Source("Party", "msd:party msd:dance", share=0.056),
    Source("Playful", "msd:happy msd:catchy", "mirex", felt=("joyful_activation", 0.2, 1)),
    Source(
        "Romantic",
        "msd:beautiful msd:easy-listening",
        "4q",
        _moods("Romantic", "Sentimental", "Sensual", "Intimate", "Sweet"),
        felt=("tenderness", 0.2, 0.42),
    ),
    Source("Sad", "msd:sad mtt:slow", "4q", felt=("sadness", 0.2, 0.38)),
    Source("Wistful", "msd:sad msd:mellow", "mirex", felt=("nostalgia", 0.32, 0.42)),
)

# In chain order.
SOURCES = {
    Tag(category, source.name): source
    for category, sources in (
        (Category.GENRE, _GENRES),
        (Category.INSTRUMENT, _INSTRUMENTS),
        (Category.MOOD, _MOODS),
    )
    for source in sources
}
# These data sets give each clip just one of their moods.
MOOD_CHOICES = {
    "4q": ("Happy", "Aggressive", "Sad", "Calm"),
    "mirex": ("Energetic", "Happy", "Wistful", "Playful", "Aggressive"),
}
MAIN_GENRES = (
    *("Blues", "Classical", "Country", "Disco", "Electronic", "Folk", "Hip-Hop", "Jazz", "Latin", "Metal"),
    *("New Age", "Pop", "R&B", "Reggae", "Rock", "Soundtrack", "World"),
)
